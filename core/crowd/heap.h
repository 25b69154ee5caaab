/* This file spreads out a heap, such as a crowd that was spawned at one point.
 *
 * Pawns that shove each other apart would take long over that, and each would have hundreds of obstacles. So a pawn
 * that overlaps very many others joins their heap, and walks off at a velocity of its own. These velocities fill a disc
 * evenly, so the heap opens as a whole. While a member overlaps several others it passes through other members, but
 * through no bystander. It turns back from walls, and leaves the heap once it touches no other member, or after a few
 * seconds. */
#ifndef GAIT_CROWD_HEAP_H
#define GAIT_CROWD_HEAP_H

#include "crowd/crowd.h"

enum { HEAP_OVERLAPS = 32 }; /* a pawn that overlaps more than this joins a heap */

/* A point in the unit disc for each id. Those of any run of ids are spread evenly. */
Vec2 spot_of(uint32_t id);

/* Tells from the pawns that the grid found near `own` where it is in a heap. For a pawn that is deep in one, it drops
 * those that the pawn passes through. */
HeapPlace heap_find_place(CrowdQuery *query, const Proxy *own, Blockers *found);

/* Has the pawn join a heap, go on in it or leave it. Returns what that adds to its move in this tick. */
Vec2 heap_spread(Mover *mover, uint32_t id, HeapPlace place);

#endif
