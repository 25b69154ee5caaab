/* A steep contact is a step if a probe finds a floor on it. The probe moves toward the contact until an edge would be
 * walkable or a face would end, drops again, and repeats. This one rule covers kerbs, bevels, logs and stacked blocks.
 */
#include "movement/floor.h"

/* The cosine within which an obstacle faces the probe. It minds no others, or a side wall would veto the stairs. */
#define FACING 0.8
#define WELL_WALKABLE 0.95 /* of the sine of max_slope: how far an edge is rolled under the foot */
#define LEAST_UPRIGHT 0.5  /* the sine of the gentlest slope that stands in a probe's way */

enum { MAX_PROBES = 4 };

typedef struct Probe {
    Vec2 at, ahead;
    double limit; /* of a contact's height */
    Foothold top;
} Probe;

static bool faces(const Probe *probe, Vec3 normal) {
    double against = -flat_dot(flat(normal), probe->ahead);
    return against >= 0 && square(against) >= square(FACING) * flat_length2(flat(normal));
}

static bool is_blocked(Mover *mover, const Probe *probe, double z, double height) {
    double reach = mover->space.radius - SLACK;
    Vec3 base = with_z(probe->at, z);
    Suspects suspects = space_suspects(&mover->space, base, height, reach, 0);
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(&mover->space, suspects.items[i]);
        if (tag_is_pawn(facet.tag)) continue;
        Nearest nearest = space_nearest(&mover->space, facet, base, height);
        if (nearest.distance < reach && flat_length2(flat(nearest.normal)) > square(LEAST_UPRIGHT) &&
            faces(probe, nearest.normal))
            return true;
    }
    return false;
}

/* Drops the foot from the highest step. False if it comes to nothing that could be stood on, or to something lower. */
static bool drop_probe(Mover *mover, Probe *probe) {
    double radius = mover->space.radius, low = probe->top.rest.z - SLACK, high = probe->limit + radius;
    if (is_blocked(mover, probe, high, 0)) return false;
    Suspects suspects = space_suspects(&mover->space, with_z(probe->at, low), greater(high - low, 0), radius, 0);
    Rest top = {.z = low};
    FacetRef top_facet = {NULL};
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(&mover->space, suspects.items[i]);
        Rest rest;
        if (tag_is_pawn(facet.tag) || !space_drop(&mover->space, facet, probe->at, &rest) || rest.z <= low ||
            rest.z > high)
            continue;
        bool is_floor = is_walkable(mover, rest.normal) && rest.point.z <= probe->limit && tag_can_step(facet.tag);
        if (is_floor ? rest.z <= top.z - TIE : rest.z <= top.z + TIE || !faces(probe, rest.normal)) continue;
        top = rest;
        top_facet = facet;
    }
    if (!top_facet.form || top.point.z > probe->limit || !tag_can_step(top_facet.tag)) return false;
    probe->top = (Foothold){top, facet_copy(top_facet)};
    return true;
}

/* False if the contact is on a face that goes on past the highest step. */
static bool advance_probe(const Mover *mover, Probe *probe) {
    const Rest *rest = &probe->top.rest;
    const Facet *facet = &probe->top.facet;
    double radius = mover->space.radius, sine = flat_length(flat(rest->normal));
    double roll_radius = radius + (tag_is_round(facet->tag) ? facet->form.rod.radius : 0);
    double run = greater(0, roll_radius * (sine - WELL_WALKABLE * mover->tuning->sin_slope));
    if (rest->on_face) {
        double top = triangle_top(&facet->form.triangle);
        double up_the_face = (lesser(probe->limit, top) - rest->point.z) * rest->normal.z / sine;
        Rest there;
        if (top > probe->limit &&
            triangle_drop_on_face(&facet->form.triangle, flat_along(probe->at, probe->ahead, up_the_face), radius,
                                  &there))
            return false;
        run += up_the_face;
    }
    /* A gentle face or a huge ball could send it a long way. A step is near. */
    probe->at = flat_along(probe->at, probe->ahead, lesser(run, 4 * (radius + mover->tuning->step_up)));
    return true;
}

/* The probe passes through side walls, so it can come to rest on a seam of one, or on its crease with a steep face.
 * Then a face whose plane holds the contact reaches into the foot, which none does on a true ridge. */
static bool is_in_crease(Mover *mover, const Probe *probe) {
    if (is_floor_facet(mover, facet_ref(&probe->top.facet))) return false;
    Space *space = &mover->space;
    Vec3 centre = with_z(probe->at, probe->top.rest.z);
    Suspects suspects = space_suspects(space, centre, 0, space->radius - SLACK, 0);
    for (size_t i = 0; i < suspects.count; i++) {
        FacetRef facet = space_facet(space, suspects.items[i]);
        const Triangle *face = &facet.form->triangle;
        if (tag_is_round(facet.tag) || fabs(dot(face->normal, sub(probe->top.rest.point, face->corner[0]))) > SLACK)
            continue;
        if (space_nearest(space, facet, centre, 0).distance < space->radius - SLACK) return true;
    }
    return false;
}

bool is_step(Mover *mover, const Foothold *contact, Vec2 at) {
    double limit = floor_step_limit(mover, contact->rest.point), sine = flat_length(flat(contact->rest.normal));
    if (contact->rest.point.z > limit) return false;
    if (sine < TIE) return true;
    Probe probe = {at, flat_scale(flat(contact->rest.normal), -1 / sine), limit, *contact};
    for (int i = 0; i < MAX_PROBES; i++) {
        if (!advance_probe(mover, &probe) || !drop_probe(mover, &probe)) return false;
        if (is_walkable(mover, probe.top.rest.normal))
            return !is_blocked(mover, &probe, probe.top.rest.z, mover->space.height) && !is_in_crease(mover, &probe);
    }
    return false;
}
