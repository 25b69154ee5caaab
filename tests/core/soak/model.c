#include "soak/model.h"

#include <stdlib.h>

enum { FACES_TO_A_LEAF = 4 };

static gait_shape *shape_of(const Solid *solid) {
    if (solid->count == 0) return NULL;
    switch (solid->kind) {
    case GAIT_BOX: return gait_shape_box(solid->points[0], NULL);
    case GAIT_CAPSULE: return gait_shape_capsule(solid->points[0], solid->radius, NULL);
    case GAIT_HULL: return gait_shape_hull(solid->points, solid->count, NULL);
    default: return gait_shape_mesh(solid->points, solid->count, NULL, solid->count / 3, NULL);
    }
}

static void add_faces(Geometry *geometry, const Vec *corners, size_t count) {
    geometry->faces = resized(NULL, count, sizeof *geometry->faces);
    for (const Vec *c = corners; c < corners + 3 * count; c += 3) {
        Vec normal = triangle_normal(c);
        double longest = max_of(v_distance(c[0], c[1]), max_of(v_distance(c[1], c[2]), v_distance(c[2], c[0])));
        if (v_size(normal) <= 1e-6 * longest) continue;
        geometry->faces[geometry->face_count++] = (Face){
            {c[0], c[1], c[2]}, v_unit(normal), {v_min(c[0], v_min(c[1], c[2])), v_max(c[0], v_max(c[1], c[2]))}};
    }
}

/* Puts first the faces before the middle of the longest side, and returns how many they are. */
static size_t halve(Face *faces, size_t count) {
    Vec low = v_all(INFINITY), high = v_all(-INFINITY);
    for (size_t i = 0; i < count; i++) {
        low = v_min(low, v_add(faces[i].bounds.min, faces[i].bounds.max));
        high = v_max(high, v_add(faces[i].bounds.min, faces[i].bounds.max));
    }
    Vec size = v_sub(high, low);
    Vec axis = size.x > max_of(size.y, size.z) ? (Vec){1, 0, 0} : size.y > size.z ? (Vec){0, 1, 0} : (Vec){0, 0, 1};
    size_t before = 0;
    for (size_t i = 0; i < count; i++) {
        Face face = faces[i];
        if (v_dot(axis, v_sub(v_add(face.bounds.min, face.bounds.max), v_mix(low, high, 0.5))) >= 0) continue;
        faces[i] = faces[before];
        faces[before++] = face;
    }
    return before > 0 && before < count ? before : count / 2;
}

static void build_node(Geometry *geometry, size_t first, size_t count) {
    BvhNode *node = &geometry->nodes[geometry->node_count++];
    *node = (BvhNode){{v_all(INFINITY), v_all(-INFINITY)}, first, count <= FACES_TO_A_LEAF ? count : 0};
    for (const Face *face = geometry->faces + first; face < geometry->faces + first + count; face++)
        node->bounds =
            (gait_bounds){v_min(node->bounds.min, face->bounds.min), v_max(node->bounds.max, face->bounds.max)};
    if (count > FACES_TO_A_LEAF) {
        size_t before = halve(geometry->faces + first, count);
        build_node(geometry, first, before);
        build_node(geometry, first + before, count - before);
    }
    node->skip = geometry->node_count;
}

static Capsule capsule_of(const Solid *solid) {
    return (Capsule){v_times(solid->points[0], -1), solid->points[0], solid->radius};
}

/* A hull's faces are the library's, which a test of their own holds to the points. */
void geometry_make(Geometry *geometry, const Solid *solid) {
    *geometry = (Geometry){shape_of(solid)};
    if (!geometry->shape) return;
    if (solid->kind == GAIT_CAPSULE) {
        geometry->bounds = capsule_box(capsule_of(solid), 0);
        return;
    }
    size_t count = solid->kind == GAIT_BOX ? 12 : gait_shape_describe(geometry->shape)->triangle_count;
    Vec *corners = resized(NULL, 3 * count, sizeof *corners);
    if (solid->kind == GAIT_BOX) box_corners(solid->points[0], corners);
    if (solid->kind == GAIT_HULL) gait_shape_triangles(geometry->shape, corners);
    if (solid->kind == GAIT_MESH) add_faces(geometry, solid->points, solid->count / 3);
    else add_faces(geometry, corners, count);
    free(corners);
    geometry->nodes = resized(NULL, 2 * geometry->face_count, sizeof *geometry->nodes);
    build_node(geometry, 0, geometry->face_count);
    geometry->bounds = geometry->nodes[0].bounds;
}

void geometry_free(Geometry *geometry) {
    gait_shape_release(geometry->shape);
    free(geometry->faces);
    free(geometry->nodes);
}

void body_move(Body *body, gait_pose pose) {
    const gait_bounds *own = &body->geometry->bounds;
    body->old_frame = body->frame;
    body->frame = frame_of_pose(pose);
    body->travel = 0;
    body->bounds = (gait_bounds){v_all(INFINITY), v_all(-INFINITY)};
    for (int i = 0; i < 8; i++) {
        Vec corner = {(i & 1 ? own->max : own->min).x, (i & 2 ? own->max : own->min).y,
                      (i & 4 ? own->max : own->min).z};
        Vec was = point_out_of(&body->old_frame, corner), is = point_out_of(&body->frame, corner);
        body->travel = max_of(body->travel, v_distance(was, is));
        body->bounds = (gait_bounds){v_min(body->bounds.min, v_min(was, is)), v_max(body->bounds.max, v_max(was, is))};
    }
    body->travel *= 1.1; /* an arc is longer than its chord */
    body->bounds.min = v_sub(body->bounds.min, v_all(body->travel / 4));
    body->bounds.max = v_add(body->bounds.max, v_all(body->travel / 4));
}

const Face *next_face(FaceWalk *walk) {
    const Geometry *geometry = walk->geometry;
    for (;;) {
        while (walk->face < walk->end)
            if (boxes_meet(&geometry->faces[walk->face++].bounds, &walk->bounds))
                return &geometry->faces[walk->face - 1];
        if (walk->node == geometry->node_count) return NULL;
        const BvhNode *node = &geometry->nodes[walk->node];
        bool met = boxes_meet(&node->bounds, &walk->bounds);
        walk->node = met ? walk->node + 1 : node->skip;
        walk->face = node->first;
        walk->end = node->first + (met ? node->count : 0);
    }
}

bool geometry_holds(const Geometry *geometry, Vec point) {
    for (const Face *face = geometry->faces; face < geometry->faces + geometry->face_count; face++)
        if (v_dot(face->normal, v_sub(point, face->corner[0])) >= 0) return false;
    return true;
}

void contacts_add(Contacts *contacts, Contact contact) {
    contacts->overflowed |= contacts->count == MAX_CONTACTS;
    if (!contacts->overflowed) contacts->items[contacts->count++] = contact;
}

Contact capsule_contact(Capsule capsule, Capsule other) {
    Pair pair = pair_of_segments(capsule.low, capsule.high, other.low, other.high);
    Vec normal = v_unit(v_sub(pair.on_segment, pair.on_other));
    return (Contact){pair.distance - capsule.radius - other.radius, normal,
                     v_step(pair.on_other, normal, other.radius)};
}

static Capsule capsule_into(const Frame *frame, Capsule capsule) {
    return (Capsule){point_into(frame, capsule.low), point_into(frame, capsule.high), capsule.radius};
}

static Contact contact_with(const Body *body, const Face *face, Capsule local) {
    Contact contact;
    if (face) {
        Pair pair = pair_with_triangle(local.low, local.high, face->corner);
        contact = (Contact){pair.distance - local.radius, v_unit(v_sub(pair.on_segment, pair.on_other)), pair.on_other};
    } else {
        contact = capsule_contact(local, capsule_of(body->solid));
    }
    return (Contact){contact.gap, direction_out_of(&body->frame, contact.normal),
                     point_out_of(&body->frame, contact.point), body, face};
}

Contact contact_again(const Contact *contact, Capsule capsule) {
    if (contact->pawn) {
        Contact again = capsule_contact(capsule, *contact->pawn);
        again.pawn = contact->pawn;
        return again;
    }
    return contact_with(contact->body, contact->face, capsule_into(&contact->body->frame, capsule));
}

static bool clears_plane(Capsule capsule, const Face *face, double reach) {
    double low = v_dot(face->normal, v_sub(capsule.low, face->corner[0]));
    double high = v_dot(face->normal, v_sub(capsule.high, face->corner[0]));
    return max_of(min_of(low, high), -max_of(low, high)) >= capsule.radius + reach;
}

void body_contacts(const Body *body, Capsule capsule, double reach, Contacts *contacts) {
    Capsule local = capsule_into(&body->frame, capsule);
    gait_shape_kind kind = body->solid->kind;
    if (kind == GAIT_CAPSULE) {
        Contact contact = contact_with(body, NULL, local);
        if (contact.gap < reach) contacts_add(contacts, contact);
        return;
    }
    if (kind != GAIT_MESH && geometry_holds(body->geometry, local.low))
        contacts_add(contacts, (Contact){-capsule.radius, v_all(0), capsule.low, body, body->geometry->faces});
    FaceWalk walk = {body->geometry, capsule_box(local, reach)};
    for (const Face *face; (face = next_face(&walk));) {
        if (clears_plane(local, face, reach)) continue;
        Contact contact = contact_with(body, face, local);
        if (contact.gap < reach) contacts_add(contacts, contact);
    }
}

bool body_is_near(const Body *body, Capsule capsule, double reach) {
    Contacts contacts;
    contacts.count = 0;
    contacts.overflowed = false;
    body_contacts(body, capsule, reach, &contacts);
    return contacts.count > 0;
}

bool is_hidden(const Contacts *contacts, const Contact *contact) {
    if (!contact->face) return false;
    const Frame *frame = &contact->body->frame;
    if (fabs(v_dot(direction_out_of(frame, contact->face->normal), contact->normal)) > 1 - 1e-9) return false;
    for (const Contact *other = contacts->items; other < contacts->items + contacts->count; other++) {
        if (!other->face || other->body != contact->body || other->gap >= contact->gap - 1e-9) continue;
        Vec point = point_into(frame, contact->point);
        if (pair_with_triangle(point, point, other->face->corner).distance < 1e-6) return true;
    }
    return false;
}

/* A one-way solid counts only where the capsule is above it and not inside it. */
static void add_one_way_contacts(const Body *body, Capsule capsule, double reach, Contacts *contacts) {
    const double most_depth = 0.06; /* cm */
    int first = contacts->count, kept = first;
    body_contacts(body, capsule, reach, contacts);
    for (int i = first; i < contacts->count; i++) {
        const Contact *contact = &contacts->items[i];
        if (contact->gap > -most_depth && v_dot(contact->normal, v_sub(capsule.high, capsule.low)) >= 0)
            contacts->items[kept++] = *contact;
    }
    contacts->count = kept;
}

void model_contacts(const Model *model, Capsule capsule, double reach, Contacts *contacts) {
    gait_bounds box = capsule_box(capsule, reach);
    contacts->count = 0;
    contacts->overflowed = false;
    for (const Body *body = model->bodies; body < model->bodies + model->count; body++) {
        if (!boxes_meet(&body->bounds, &box) || !body_blocks(body)) continue;
        if (body->solid->role == ONE_WAY) add_one_way_contacts(body, capsule, reach, contacts);
        else body_contacts(body, capsule, reach, contacts);
    }
}
