/* libgait: a collision world and the movement of capsules in it.
 *
 * Units are centimetres, seconds and degrees. X is forward, Y is right and Z is up.
 *
 * The library has no globals. One world is used by one thread at a time, and worlds may share shapes.
 * A call that fails changes nothing. Pointers that are passed in are read during the call and not kept.
 */
#ifndef GAIT_GAIT_H
#define GAIT_GAIT_H

#include <gait/action.h>
#include <gait/base.h>
#include <gait/collider.h>
#include <gait/journal.h>
#include <gait/pawn.h>
#include <gait/predict.h>
#include <gait/query.h>
#include <gait/route.h>
#include <gait/shape.h>
#include <gait/snapshot.h>
#include <gait/tuning.h>
#include <gait/world.h>

#endif
