/* A triangle answers for itself alone, so its edge can seem a ledge or a wall where the surface just goes on. */
#ifndef GAIT_SOLVER_SEAM_H
#define GAIT_SOLVER_SEAM_H

#include "solver/floor.h"

/* Whether the point of a primitive that is nearest to an axis is on a seam. */
bool touches_seam(const CapsuleQuery *query, Candidates candidates, PrimitiveRef primitive, Vec3 base, double height,
                  const Nearest *nearest);

/* The same for a foot that has come to rest. In both, the candidates must include all that touches there. */
bool rests_on_seam(const Mover *mover, Candidates candidates, PrimitiveRef primitive, Vec2 at, const GroundHit *rest);

/* The same for a floor, where only the seam of two triangles in one plane counts, and not a bend. */
bool rests_within_floor(const Mover *mover, Candidates candidates, PrimitiveRef primitive, Vec2 at,
                        const GroundHit *rest);

/* Raises a foothold from seam to seam, until the surface itself carries it. False if that is out of a step's reach. */
bool rise_past_seams(Mover *mover, Vec2 at, Foothold *hold);

#endif
