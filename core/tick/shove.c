#include "tick/shove.h"

#include "movement/wish.h"
#include "tick/early_move.h"

#define LEAST_REACH 0.2 /* cm that a pawn looks ahead however slow it is, so that it can start a push from rest */
#define LEAST_LEAN 0.1  /* the level part of the way between two pawns, under which one is on top and pushes nothing */

enum { MAX_LINKS = 256 }; /* pawns that one pusher moves, with itself */

/* The two velocities that are passed on: that which input asks for, and momentum. */
enum { WISH, MOMENTUM, KINDS };

/* One pawn of a chain. Vectors are in the world's frame. */
typedef struct Link {
    size_t slot, parent;
    Vec3 direction;   /* level, and of length 1: the way that it is shoved */
    double gap;       /* cm that its parent goes that way before the two touch */
    double depth;     /* and cm that it would go on after that */
    Vec3 reach;       /* the furthest that it might go */
    Vec3 full[KINDS]; /* the velocity that it would get if it had no mass */
    Vec3 own[KINDS];  /* and that which it has */
    double mass;
    bool is_held_up; /* by a link further on that is slower than the push */
} Link;

typedef struct Chain {
    size_t count;
    Link links[MAX_LINKS];
} Chain;

static Link link_of(gait_world *world, size_t slot) {
    Pawn *pawn = &world->pawns.items[slot];
    PawnState *state = &pawn->state;
    Link link = {slot, .reach = state_to_world(state, with_z(flat(world->updates.items[slot].plan.move), 0))};
    Tuning room;
    bool is_modified = world->surface_count || state->flags & PAWN_ACTING;
    const Tuning *tuning = is_modified ? world_tuning_of(world, pawn, &room) : pawn->tuning;
    link.mass = tuning->mass;
    link.own[WISH] = state_to_world(state, with_z(wished_velocity(state, tuning), 0));
    link.own[MOMENTUM] = state_to_world(state, with_z(state->momentum, 0));
    return link;
}

static bool can_be_shoved(const PawnState *state) {
    return state->mode != GAIT_CUSTOM && state->mode != GAIT_CLIMBING && !(state->flags & PAWN_CRUSHED);
}

/* Adds to the chain the pawns that one of its links would run into. */
static void extend(gait_world *world, Chain *chain, size_t place) {
    const Link *parent = &chain->links[place];
    const Proxy *proxies = world->crowd.proxies.items, *own = &proxies[parent->slot];
    EarlyMove *moves = world->early_moves.items;
    double distance = length(parent->reach);
    if (distance < LEAST_MOVE) return;
    Vec3 way = scale(parent->reach, greater(1, LEAST_REACH / distance));
    Cylinder cylinder = cylinder_near(&own->capsule, own->capsule.radius + SKIN + length(way));
    Blockers near;
    find_blockers(&world->workers->crowd, own, &cylinder, &near);
    for (size_t i = 0; i < near.count; i++) {
        size_t slot = (size_t)near.slots[i];
        const PawnState *state = &world->pawns.items[slot].state;
        bool ride_together = moves[slot].carrier == parent->slot + 1 || moves[parent->slot].carrier == slot + 1;
        /* One that is in the chain already may yet turn out to be pushed harder by this link. */
        size_t at = chain->count;
        if (moves[slot].pusher == chain->links[0].slot + 1)
            for (at = 0; chain->links[at].slot != slot;) at++;
        if (at <= place || at == MAX_LINKS || ride_together || !can_be_shoved(state)) continue;
        Vec3 normal;
        double depth =
            conflict_depth(&own->capsule, &proxies[slot].capsule, own->upright && proxies[slot].upright, way, &normal);
        Vec2 level = flat(state_from_world(state, negate(normal)));
        double lean = flat_length(level);
        if (depth <= 0 || lean < LEAST_LEAN || (at < chain->count && depth / lean <= chain->links[at].depth)) continue;

        early_move_join(world, slot)->pusher = (uint32_t)chain->links[0].slot + 1;
        chain->count += at == chain->count;
        Link *link = &chain->links[at];
        *link = link_of(world, slot);
        link->parent = place;
        link->depth = depth / lean;
        link->direction = state_to_world(state, with_z(flat_scale(level, 1 / lean), 0));
        link->gap = greater(0, dot(way, link->direction) - (depth + SKIN) / lean);
        double more = dot(parent->reach, link->direction) - link->gap - dot(link->reach, link->direction);
        link->reach = along(link->reach, link->direction, greater(0, more));
        for (int kind = 0; kind < KINDS; kind++)
            link->full[kind] = scale(link->direction, greater(0, dot(parent->full[kind], link->direction)));
    }
}

/* Follows the push outward, always from the pawn that it drives furthest, so that a fast pusher reaches the second of a
 * row through the first. */
static void build_chain(gait_world *world, Chain *chain, size_t pusher) {
    EarlyMove *moves = world->early_moves.items;
    Link *links = chain->links;
    links[0] = link_of(world, pusher);
    for (int kind = 0; kind < KINDS; kind++) links[0].full[kind] = links[0].own[kind];
    moves[pusher].pusher = (uint32_t)pusher + 1;
    chain->count = 1;
    extend(world, chain, 0);
    for (size_t place = 1; place < chain->count; place++) {
        size_t best = place;
        for (size_t i = place + 1; i < chain->count; i++)
            if (links[i].depth > links[best].depth) best = i;
        Link next = links[best];
        links[best] = links[place];
        links[place] = next;
        uint32_t behind = moves[links[next.parent].slot].depth;
        if (moves[next.slot].depth <= behind) moves[next.slot].depth = behind + 1;
        extend(world, chain, place);
    }
}

/* The share of its full velocity that every link gets. In a straight row that stands still, it is the pusher's mass
 * over that of all. A link that is shoved at an angle counts for less, and one that goes against the push for more.
 * `head` is set to the first link that the pusher meets most squarely. */
static double share_of(Chain *chain, int kind, const Link **head) {
    double moving = 0, whole = 0;
    *head = &chain->links[1];
    for (size_t i = 0; i < chain->count; i++) chain->links[i].is_held_up = false;
    for (Link *link = &chain->links[chain->count - 1]; link > chain->links; link--) {
        if (link->parent == 0 && length2(link->full[kind]) > length2((*head)->full[kind])) *head = link;
        double mass = link->mass, full = length2(link->full[kind]);
        double own = dot(link->own[kind], link->full[kind]);
        if (own >= full && !link->is_held_up) continue;
        chain->links[link->parent].is_held_up = true;
        moving += mass * lesser(own, full);
        whole += mass * full;
    }
    double pusher = chain->links[0].mass * length2((*head)->full[kind]);
    return whole > 0 ? greater(0, (pusher + moving) / (pusher + whole)) : 1;
}

/* How far the link's parent is about to come beyond where the two touch. */
static double advance_of_parent(const gait_world *world, const Chain *chain, const Link *link) {
    size_t parent = chain->links[link->parent].slot;
    Vec3 move =
        state_to_world(&world->pawns.items[parent].state, with_z(flat(world->updates.items[parent].plan.move), 0));
    return dot(move, link->direction) - link->gap;
}

/* The change moves the pawn for only `seconds` of this tick, which is the part after the impact. */
static void add_momentum(gait_world *world, size_t slot, Vec3 change, double seconds) {
    PawnState *state = &world->pawns.items[slot].state;
    Plan *plan = &world->updates.items[slot].plan;
    Vec2 own = flat(state_from_world(state, change));
    state->momentum = flat_add(state->momentum, own);
    state->flags |= PAWN_THROWN | PAWN_KNOCKED;
    plan->move = along(plan->move, with_z(own, 0), seconds);
}

static void share_momentum(gait_world *world, Chain *chain) {
    const Link *head;
    double share = share_of(chain, MOMENTUM, &head);
    if (share >= 1 - EPSILON || is_zero(head->full[MOMENTUM])) return;
    early_move_join(world, chain->links[0].slot);
    double advance = greater(0, advance_of_parent(world, chain, head));
    add_momentum(world, chain->links[0].slot, scale(head->full[MOMENTUM], share - 1),
                 world->dt * advance / (advance + head->gap + EPSILON));
    for (const Link *link = &chain->links[1]; link < chain->links + chain->count; link++) {
        double gain = share * length(link->full[MOMENTUM]) - dot(link->own[MOMENTUM], link->direction);
        if (gain == 0 || (gain < 0 && !link->is_held_up) || is_zero(link->full[MOMENTUM])) continue;
        double needed = advance_of_parent(world, chain, link) - dot(link->own[MOMENTUM], link->direction) * world->dt;
        add_momentum(world, link->slot, scale(link->direction, gain), clamp(needed / gain, 0, world->dt));
    }
}

/* Each link goes at its shared speed, but no further than its parent is about to come. */
static void share_speed(gait_world *world, Chain *chain) {
    const Link *head;
    double share = share_of(chain, WISH, &head);
    for (const Link *link = &chain->links[1]; link < chain->links + chain->count; link++) {
        const PawnState *state = &world->pawns.items[link->slot].state;
        Plan *plan = &world->updates.items[link->slot].plan;
        Vec2 direction = flat(state_from_world(state, link->direction));
        double speed = share * length(link->full[WISH]);
        double wanted = lesser((speed + greater(0, flat_dot(state->momentum, direction))) * world->dt,
                               advance_of_parent(world, chain, link));
        double more = wanted - flat_dot(flat(plan->move), direction);
        if (speed < EPSILON || wanted <= 0 || more <= 0) continue;
        plan->move = along(plan->move, with_z(direction, 0), more);
        Vec2 *shove = &world->early_moves.items[link->slot].shove;
        *shove = flat_along(*shove, direction, more / world->dt);
    }
}

void plan_shoves(gait_world *world) {
    EarlyMove *moves = world->early_moves.items;
    for (const Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++)
        for (size_t i = 0; i < worker->pushers.count; i++) moves[worker->pushers.items[i]].pushes = true;
    Chain chain;
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        if (!moves[slot].pushes) continue;
        build_chain(world, &chain, slot);
        if (chain.count == 1) continue;
        share_momentum(world, &chain);
        if (world->pawns.items[slot].tuning->push_pawns != 0) share_speed(world, &chain);
    }
}
