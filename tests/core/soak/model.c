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

static void add_faces(Figure *figure, const Vec *corners, size_t count) {
    figure->faces = resized(NULL, count, sizeof *figure->faces);
    for (const Vec *c = corners; c < corners + 3 * count; c += 3) {
        Vec normal = triangle_normal(c);
        double longest = max_of(v_distance(c[0], c[1]), max_of(v_distance(c[1], c[2]), v_distance(c[2], c[0])));
        if (v_size(normal) <= 1e-6 * longest) continue;
        figure->faces[figure->face_count++] = (Face){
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

static void grow_branch(Figure *figure, size_t first, size_t count) {
    Branch *branch = &figure->branches[figure->branch_count++];
    *branch = (Branch){{v_all(INFINITY), v_all(-INFINITY)}, first, count <= FACES_TO_A_LEAF ? count : 0};
    for (const Face *face = figure->faces + first; face < figure->faces + first + count; face++)
        branch->bounds =
            (gait_bounds){v_min(branch->bounds.min, face->bounds.min), v_max(branch->bounds.max, face->bounds.max)};
    if (count > FACES_TO_A_LEAF) {
        size_t before = halve(figure->faces + first, count);
        grow_branch(figure, first, before);
        grow_branch(figure, first + before, count - before);
    }
    branch->skip = figure->branch_count;
}

static Capsule capsule_of(const Solid *solid) {
    return (Capsule){v_times(solid->points[0], -1), solid->points[0], solid->radius};
}

/* A hull's faces are the library's, which a test of their own holds to the points. */
void figure_make(Figure *figure, const Solid *solid) {
    *figure = (Figure){shape_of(solid)};
    if (!figure->shape) return;
    if (solid->kind == GAIT_CAPSULE) {
        figure->bounds = capsule_box(capsule_of(solid), 0);
        return;
    }
    size_t count = solid->kind == GAIT_BOX ? 12 : gait_shape_describe(figure->shape)->triangle_count;
    Vec *corners = resized(NULL, 3 * count, sizeof *corners);
    if (solid->kind == GAIT_BOX) box_corners(solid->points[0], corners);
    if (solid->kind == GAIT_HULL) gait_shape_triangles(figure->shape, corners);
    if (solid->kind == GAIT_MESH) add_faces(figure, solid->points, solid->count / 3);
    else add_faces(figure, corners, count);
    free(corners);
    figure->branches = resized(NULL, 2 * figure->face_count, sizeof *figure->branches);
    grow_branch(figure, 0, figure->face_count);
    figure->bounds = figure->branches[0].bounds;
}

void figure_free(Figure *figure) {
    gait_shape_release(figure->shape);
    free(figure->faces);
    free(figure->branches);
}

void prop_move(Prop *prop, gait_pose pose) {
    const gait_bounds *own = &prop->figure->bounds;
    prop->old_frame = prop->frame;
    prop->frame = frame_of_pose(pose);
    prop->travel = 0;
    prop->bounds = (gait_bounds){v_all(INFINITY), v_all(-INFINITY)};
    for (int i = 0; i < 8; i++) {
        Vec corner = {(i & 1 ? own->max : own->min).x, (i & 2 ? own->max : own->min).y,
                      (i & 4 ? own->max : own->min).z};
        Vec was = point_out_of(&prop->old_frame, corner), is = point_out_of(&prop->frame, corner);
        prop->travel = max_of(prop->travel, v_distance(was, is));
        prop->bounds = (gait_bounds){v_min(prop->bounds.min, v_min(was, is)), v_max(prop->bounds.max, v_max(was, is))};
    }
    prop->travel *= 1.1; /* an arc is longer than its chord */
    prop->bounds.min = v_sub(prop->bounds.min, v_all(prop->travel / 4));
    prop->bounds.max = v_add(prop->bounds.max, v_all(prop->travel / 4));
}

const Face *next_face(FaceWalk *walk) {
    const Figure *figure = walk->figure;
    for (;;) {
        while (walk->face < walk->end)
            if (boxes_meet(&figure->faces[walk->face++].bounds, &walk->bounds)) return &figure->faces[walk->face - 1];
        if (walk->branch == figure->branch_count) return NULL;
        const Branch *branch = &figure->branches[walk->branch];
        bool met = boxes_meet(&branch->bounds, &walk->bounds);
        walk->branch = met ? walk->branch + 1 : branch->skip;
        walk->face = branch->first;
        walk->end = branch->first + (met ? branch->count : 0);
    }
}

bool figure_holds(const Figure *figure, Vec point) {
    for (const Face *face = figure->faces; face < figure->faces + figure->face_count; face++)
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

static Contact contact_with(const Prop *prop, const Face *face, Capsule local) {
    Contact contact;
    if (face) {
        Pair pair = pair_with_triangle(local.low, local.high, face->corner);
        contact = (Contact){pair.distance - local.radius, v_unit(v_sub(pair.on_segment, pair.on_other)), pair.on_other};
    } else {
        contact = capsule_contact(local, capsule_of(prop->solid));
    }
    return (Contact){contact.gap, direction_out_of(&prop->frame, contact.normal),
                     point_out_of(&prop->frame, contact.point), prop, face};
}

Contact contact_again(const Contact *contact, Capsule capsule) {
    return contact_with(contact->prop, contact->face, capsule_into(&contact->prop->frame, capsule));
}

static bool clears_plane(Capsule capsule, const Face *face, double reach) {
    double low = v_dot(face->normal, v_sub(capsule.low, face->corner[0]));
    double high = v_dot(face->normal, v_sub(capsule.high, face->corner[0]));
    return max_of(min_of(low, high), -max_of(low, high)) >= capsule.radius + reach;
}

void prop_contacts(const Prop *prop, Capsule capsule, double reach, Contacts *contacts) {
    Capsule local = capsule_into(&prop->frame, capsule);
    gait_shape_kind kind = prop->solid->kind;
    if (kind == GAIT_CAPSULE) {
        Contact contact = contact_with(prop, NULL, local);
        if (contact.gap < reach) contacts_add(contacts, contact);
        return;
    }
    if (kind != GAIT_MESH && figure_holds(prop->figure, local.low))
        contacts_add(contacts, (Contact){-capsule.radius, v_all(0), capsule.low, prop, prop->figure->faces});
    FaceWalk walk = {prop->figure, capsule_box(local, reach)};
    for (const Face *face; (face = next_face(&walk));) {
        if (clears_plane(local, face, reach)) continue;
        Contact contact = contact_with(prop, face, local);
        if (contact.gap < reach) contacts_add(contacts, contact);
    }
}

void model_contacts(const Model *model, Capsule capsule, double reach, Contacts *contacts) {
    gait_bounds box = capsule_box(capsule, reach);
    contacts->count = 0;
    contacts->overflowed = false;
    for (const Prop *prop = model->props; prop < model->props + model->count; prop++)
        if (boxes_meet(&prop->bounds, &box) && prop_blocks(prop)) prop_contacts(prop, capsule, reach, contacts);
}
