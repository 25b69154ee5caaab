/* Short ways to build a world and look into it. Each fails the test if its call does. */
#ifndef GAIT_TESTS_SCENE_H
#define GAIT_TESTS_SCENE_H

#include "support/check.h"

#include <gait/gait.h>

gait_world *new_world(double tick_rate);
gait_world *new_world_on(int threads, bool portable);

/* Takes over the shape. `def` may be NULL. */
gait_collider add_shape(gait_world *world, gait_shape *shape, gait_pose pose, const gait_collider_def *def);
gait_collider add_box(gait_world *world, Vec min, Vec max);

/* Its top is at 0. */
gait_collider add_floor(gait_world *world);

gait_pawn spawn_at(gait_world *world, Vec position);
void tune_pawn(gait_world *world, gait_pawn pawn, gait_parameter parameter, double value);
void walk(gait_world *world, gait_pawn pawn, double yaw);
void step(gait_world *world, int ticks);
gait_pawn_info look_at(gait_world *world, gait_pawn pawn);
Vec position_of(gait_world *world, gait_pawn pawn);

/* In the last tick. */
size_t count_events(const gait_world *world, gait_event_type type);

/* A walled yard with some of everything: hills, every shape, movers, volumes, surfaces, and a crowd in every mode. It
 * is made with + - * / alone, so it is the same on every processor. */
void bustle_build(gait_world *world, int pawns);

/* Steers some pawns, by the tick's number alone, and takes the tick. */
void bustle_step(gait_world *world, int ticks);

#endif
