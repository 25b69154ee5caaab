/* Nothing gets nearer to a capsule that moves along the tangent plane of its contact. So the free ways from a spot are
 * a cone whose edges are the creases between its contacts, and if any way leads on, a crease does. */
#include "solver/detour.h"

#include "solver/air.h"
#include "solver/rut.h"
#include "solver/stance.h"

#define ELBOW_ROOM 0.5 /* cm; what is this near counts as a contact */

enum { MAX_CONTACTS = 10, MAX_CREASES = 4, MAX_SHORTENINGS = 3 };

typedef struct Contacts {
    int count;
    Nearest items[MAX_CONTACTS];
} Contacts;

/* The edge of a flush neighbour is no contact of its own, or seams would be felt. */
static bool hides(const Nearest *near, const Nearest *far) {
    return near->distance <= far->distance && dot(near->normal, sub(far->point, near->point)) < EPSILON;
}

static void add_contact(Contacts *contacts, Nearest nearest) {
    Nearest *items = contacts->items;
    int kept = 0;
    for (int i = 0; i < contacts->count; i++)
        if (hides(&items[i], &nearest)) return;
    for (int i = 0; i < contacts->count; i++)
        if (!hides(&nearest, &items[i])) items[kept++] = items[i];
    if (kept < MAX_CONTACTS) items[kept++] = nearest;
    contacts->count = kept;
}

static void list_contacts(Mover *mover, Contacts *contacts) {
    CapsuleQuery *query = &mover->query;
    double reach = query->radius + ELBOW_ROOM;
    Candidates candidates = query_candidates(query, mover->at, query->height, reach, 0);
    contacts->count = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        Nearest nearest = query_nearest(query, query_primitive(query, candidates.items[i]), mover->at, query->height);
        if (nearest.distance < reach) add_contact(contacts, nearest);
    }
}

/* Whether one of two contacts is a floor, or they lean against each other across their crease. */
static bool carry_together(const Mover *mover, Vec3 a, Vec3 b, Vec2 crease) {
    double a_side = flat_cross(crease, flat(a)), b_side = flat_cross(crease, flat(b));
    return is_walkable(mover, a) || is_walkable(mover, b) ||
           (a_side * b_side < 0 && a.z * fabs(b_side) + b.z * fabs(a_side) > 0);
}

/* The part of `want` that runs along the crease of two normals, as far as the contacts allow. None if that is steep, or
 * a wide turn. */
static Vec3 along_crease(const Mover *mover, const Contacts *contacts, Vec3 a, Vec3 b, Vec2 want) {
    const Vec3 none = {0, 0, 0};
    Vec3 line = cross(a, b);
    double run2 = flat_length2(flat(line));
    if (run2 < square(CREEP_SINE) || !carry_together(mover, a, b, flat(line))) return none;
    Vec3 move = scale(line, flat_dot(want, flat(line)) / run2);
    if (move.z > flat_length(flat(move)) * mover->tuning->tan_slope) return none;
    if (flat_length2(flat(move)) < square(WIDE_TURN) * flat_length2(want)) return none;
    double share = 1, grazing = CREEP_SINE * length(move);
    for (const Nearest *contact = contacts->items; contact < contacts->items + contacts->count; contact++) {
        double closing = -dot(contact->normal, move);
        if (closing > grazing) share = lesser(share, greater(contact->distance - mover->query.radius, 0) / closing);
    }
    return scale(move, share);
}

/* The moves along creases that lead on best, the best first. */
typedef struct Creases {
    int count;
    Vec3 moves[MAX_CREASES];
} Creases;

static void add_crease(Creases *creases, Vec3 move, Vec2 want) {
    double run2 = flat_length2(flat(move));
    if (!leads_on(flat(move), want)) return;
    int place = creases->count < MAX_CREASES ? creases->count++ : MAX_CREASES;
    for (; place > 0 && flat_length2(flat(creases->moves[place - 1])) < run2; place--)
        if (place < MAX_CREASES) creases->moves[place] = creases->moves[place - 1];
    if (place < MAX_CREASES) creases->moves[place] = move;
}

/* A pawn may also go straight on over a floor, or level along a wall. */
static void list_creases(Mover *mover, Vec2 want, bool on_floors, Creases *creases) {
    const Vec3 up = {0, 0, 1}, side = with_z(flat_scale((Vec2){-want.y, want.x}, 1 / flat_length(want)), 0);
    Contacts contacts;
    list_contacts(mover, &contacts);
    creases->count = 0;
    for (int i = 0; i < contacts.count; i++)
        for (int k = 0; k <= i; k++) {
            Vec3 a = contacts.items[i].normal, b = k < i ? contacts.items[k].normal : is_walkable(mover, a) ? side : up;
            if (!on_floors || is_walkable(mover, a) || (k < i && is_walkable(mover, b)))
                add_crease(creases, along_crease(mover, &contacts, a, b, want), want);
        }
}

/* What is further off may be in the way of a long move and not of a short one. */
static Outcome follow_crease(Mover *mover, Vec3 move, Vec2 want) {
    double longest = mover->query.radius * SUBSTEP_UP;
    if (length2(move) > square(longest)) move = scale(move, longest / length(move));
    Place start = place_of(mover);
    Outcome outcome = HALTED;
    for (int i = 0; i < MAX_SHORTENINGS && outcome == HALTED && leads_on(flat(move), want);
         i++, move = scale(move, 0.25)) {
        Walls sides;
        Flight flight;
        if (air_try(mover, move, &sides, &flight) && keep_to_pace(mover, flat_length(want), &flight))
            outcome = keep_out_of_rut(mover, &start, venture(mover, flight.end, NULL, want));
    }
    return outcome;
}

static Outcome try_turn(Mover *mover, Vec2 move, Vec2 want) {
    Vec3 level = add(mover->at, with_z(move, 0));
    Stance stance;
    double stretch = CREEP / flat_length(move); /* a shorter move would fit in the slack of what bars its way */
    if (stretch > 1 && stance_find(mover, flat_along(flat(mover->at), move, stretch), true, &stance) == BLOCKED)
        return HALTED;
    if (stance_find(mover, flat(level), true, &stance) != STANDS)
        return mover_fits(mover, level) ? venture(mover, level, NULL, want) : HALTED;
    stance_take(mover, &stance);
    return WALKED;
}

Outcome try_turns(Mover *mover, Vec2 want) {
    static const Vec2 TURNS[] = {{0.96, 0.28}, {0.8, 0.6}, {0.6, 0.8}, {0.28, 0.96}};
    Place start = place_of(mover);
    Outcome outcome = HALTED;
    for (size_t i = 0; i < 2 * COUNT_OF(TURNS) && outcome == HALTED; i++) {
        Vec2 turn = TURNS[i / 2], move = flat_scale(i % 2 ? flat_unturn(want, turn) : flat_turn(want, turn), turn.x);
        if (!leads_on(move, want)) break;
        outcome = keep_out_of_rut(mover, &start, try_turn(mover, move, want));
    }
    return outcome;
}

Outcome try_creases(Mover *mover, Vec2 want, bool on_floors) {
    Creases creases;
    list_creases(mover, want, on_floors, &creases);
    Outcome outcome = HALTED;
    for (int i = 0; i < creases.count && outcome == HALTED; i++) outcome = follow_crease(mover, creases.moves[i], want);
    return outcome;
}
