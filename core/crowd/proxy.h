/* This file says what pawns may know of each other within a tick. Each publishes a proxy before any of them moves, and
 * reads only the proxies of the others, so the order in which the pawns move makes no difference. */
#ifndef GAIT_CROWD_PROXY_H
#define GAIT_CROWD_PROXY_H

#include "collision/grid.h"

/* A pawn takes account of at most this many others, the nearest. */
enum { MAX_NEIGHBOURS = 255 };

/* Its points and vectors are in the world's frame. */
typedef struct Proxy {
    Capsule capsule;   /* before the pawn's own move */
    Vec2 plan;         /* its planned move across, if it is upright */
    Vec3 moved;        /* the move that it made at its first try, if it has an UNSEPARATED neighbour */
    float reach;       /* cm that it may go across */
    float velocity[3]; /* in the last tick */
    float wish[3];     /* its input across */
    uint32_t id, layer_bit, ignores;
    uint32_t push_order; /* its place, counted from 1, among the pawns that a push has reached in this tick, or 0 */
    uint8_t pressure;
    uint8_t pushes; /* how many have reached it in this tick */
    bool upright, is_slow, standable;
    bool hung;        /* it lies on other pawns, and cannot slide off */
    bool in_heap;     /* see heap.h */
    bool is_blocked;  /* it has been pushed as far as it can go */
    bool in_conflict; /* its first try at its move came too near another pawn's */
} Proxy;

static inline bool proxies_block(const Proxy *a, const Proxy *b) {
    return !((a->layer_bit & b->ignores) | (b->layer_bit & a->ignores));
}

/* The slots of the other pawns that block one pawn, in order. */
typedef struct Blockers {
    size_t count;
    bool is_heap; /* the pawn overlaps more than MAX_NEIGHBOURS */
    int32_t slots[MAX_NEIGHBOURS + 1 + LANES];
} Blockers;

#endif
