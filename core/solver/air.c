#include "solver/air.h"

/* A contact whose normal rises less than this carries nothing, even in a wedge. */
#define LEAST_SUPPORT 1e-3

enum { MAX_HALVINGS = 6 };

/* A slope or a crease may lengthen a move, but not so far that it could cross a triangle. */
static bool is_overlong(const Mover *mover, Vec3 move, Vec3 want) {
    double most = 2 / square(lesser(mover->tuning->sin_slope, mover->tuning->cos_slope));
    return length2(move) > lesser(most * length2(want) + 1, square(0.9 * mover->query.radius));
}

static void describe(const Mover *mover, const Barrier *barriers, int count, Vec3 move, Walls *walls, Flight *flight) {
    double flattest = LEAST_SUPPORT;
    for (const Barrier *barrier = barriers; barrier < barriers + count; barrier++) {
        const Contact *contact = &barrier->contact;
        Vec3 normal = contact->normal;
        if (dot(normal, move) > barrier->least + SLACK) continue;
        bool can_step = tag_can_step(contact->tag);
        if (flight->held && can_step && normal.z > flattest) {
            flattest = normal.z;
            flight->stands = true;
            flight->support = *contact;
        }
        flight->on_slope |= flight->held && is_walkable(mover, normal) && !tag_is_obstacle(contact->tag);
        if (fabs(normal.z) < mover->tuning->cos_slope)
            walls->items[walls->count++] = (Wall){flat_scale(flat(normal), 1 / flat_length(flat(normal))), 0, *contact};
        else if (normal.z < 0 || !can_step) walls->items[walls->count++] = (Wall){.contact = *contact};
    }
}

/* Without one, only the move across can be keeping the pawn up, in a corner of ceilings. */
static bool any_faces_up(const Barrier *barriers, int count) {
    for (int i = 0; i < count; i++)
        if (barriers[i].contact.normal.z > 0) return true;
    return false;
}

bool air_try(Mover *mover, Vec3 want, Walls *walls, Flight *flight) {
    Barrier barriers[MAX_PLANES];
    int count = 0;
    Vec3 move = want;
    walls_clear(walls);
    for (Penetration touch; mover_penetration(mover, add(mover->at, move), &touch);) {
        if (count == MAX_PLANES) return false;
        barriers[count++] = barrier_of(mover, &touch, add(mover->at, move));
        slide_on_newest_barrier(mover->tuning, barriers, count, want, &move);
        if (is_overlong(mover, move, want)) return false;
    }
    flight->end = add(mover->at, move);
    flight->held = move.z > want.z + EPSILON;
    if (flight->held && !any_faces_up(barriers, count)) return false;
    flight->pressed = move.z < want.z - EPSILON;
    flight->stands = flight->on_slope = false;
    describe(mover, barriers, count, move, walls, flight);
    return true;
}

static bool try_less(Mover *mover, Vec3 want, Walls *walls, Flight *flight) {
    for (int i = 0; i < MAX_HALVINGS; i++) {
        if (air_try(mover, (Vec3){0, 0, want.z}, walls, flight)) return walls->dead_stop = true;
        want = scale(want, 0.5);
        if (air_try(mover, want, walls, flight)) return true;
    }
    return false;
}

/* With no answer even straight down, the pawn is jammed, and stands on whatever it met. */
static Flight jammed(Mover *mover, double rise) {
    Flight flight = {.end = mover->at, .held = rise<0, .pressed = rise> 0};
    Penetration touch;
    if (flight.held && mover_penetration(mover, raised(mover->at, rise), &touch)) {
        flight.stands = tag_can_step(touch.primitive.tag);
        flight.support = (Contact){touch.nearest.normal, touch.nearest.point, touch.primitive.tag};
    }
    return flight;
}

Flight air_step(Mover *mover, Vec3 want, Walls *walls) {
    Flight flight;
    if (!air_try(mover, want, walls, &flight) && !try_less(mover, want, walls, &flight)) {
        flight = jammed(mover, want.z);
        walls->dead_stop = true;
    }
    mover->at = flight.end;
    return flight;
}
