#include "crowd/heap.h"

#include "math/trig.h"

#define GOLDEN_ANGLE 137.50776405003785 /* degrees */
#define SILVER_SHARE 0.41421356237309515
#define TOUCHING 0.25      /* of the radius: members this near each other still touch */
#define LONGEST_SPREAD 3.0 /* seconds; members that are hemmed in always touch, and do better to shove each other */

enum { DEEP_OVERLAPS = 2 }; /* with this many, a member is deep in its heap */

Vec2 spot_of(uint32_t id) {
    double share = id * SILVER_SHARE;
    return flat_scale(direction_of(id * GOLDEN_ANGLE), sqrt(share - floor(share)));
}

/* The square of the distance between two pawns' axes. */
static double axis_distance2(const Proxy *own, const Proxy *other) {
    const Segment *a = &own->capsule.axis, *b = &other->capsule.axis;
    if (own->upright && other->upright)
        return flat_length2(flat(sub(a->from, b->from))) +
               square(greater(0, greater(a->from.z - b->to.z, b->from.z - a->to.z)));
    Segment link = shortest_link(*a, *b);
    return length2(sub(link.to, link.from));
}

HeapPlace heap_find_place(CrowdQuery *query, const Proxy *own, Blockers *found) {
    const Proxy *proxies = query->crowd->proxies.items;
    size_t count = found->count < MAX_NEIGHBOURS ? found->count : MAX_NEIGHBOURS;
    size_t blockers = 0, overlaps = 0, bystander_count = 0, sleepers = 0;
    int32_t bystanders[MAX_NEIGHBOURS];
    bool touches_member = false;
    for (size_t i = 0; i < count; i++) {
        const Proxy *other = &proxies[found->slots[i]];
        if (other == own || !proxies_block(own, other)) continue;
        blockers++;
        /* Once the pawn is known to be deep in its heap, more members tell nothing new. */
        if (other->in_heap && own->in_heap && touches_member && overlaps >= DEEP_OVERLAPS) continue;
        double distance2 = axis_distance2(own, other), radii = own->capsule.radius + other->capsule.radius;
        bool is_overlapped = distance2 < square(radii);
        overlaps += is_overlapped;
        if (other->in_heap) touches_member |= distance2 < square(radii + TOUCHING * own->capsule.radius);
        else if (!is_overlapped) bystanders[bystander_count++] = found->slots[i];
        else if (other->reach == 0)
            query->displaced.items[query->displaced.count + sleepers++] = (uint32_t)found->slots[i];
    }
    /* If the grid's list was cut short, and is mostly of pawns that pass through this one, it tells too little. */
    bool is_telling = count == found->count || 2 * blockers > count;
    bool is_deep = overlaps > HEAP_OVERLAPS || (own->in_heap && touches_member && overlaps >= DEEP_OVERLAPS);
    if (!is_telling || !is_deep) return own->in_heap && touches_member ? HEAP_EDGE : HEAP_OUTSIDE;
    query->displaced.count += sleepers;
    found->count = bystander_count;
    for (size_t i = 0; i < bystander_count; i++) found->slots[i] = bystanders[i];
    return HEAP_DEEP;
}

Vec2 heap_spread(Mover *mover, uint32_t id, HeapPlace place) {
    PawnState *state = mover->state;
    RareState *rare = &state->rare;
    if (place == HEAP_OUTSIDE || rare->spread_time > LONGEST_SPREAD) {
        rare->spread = (Vec2){0, 0};
        rare->spread_time = 0;
        return rare->spread;
    }
    if (rare->spread_time == 0) rare->spread = spot_of(id);
    rare->spread_time += mover->dt;
    if (state->flags & PAWN_TOUCHING && !tag_is_obstacle(rare->wall.tag)) {
        Vec2 normal = flat(rare->wall.normal);
        double into = lesser(0, flat_dot(rare->spread, normal));
        rare->spread = flat_along(rare->spread, normal, -2 * into / (flat_length2(normal) + VANISHING));
    }
    return flat_scale(rare->spread, mover->tuning->max_speed * mover->dt);
}
