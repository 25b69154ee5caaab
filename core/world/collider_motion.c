/* This file moves the colliders in a tick, and has the calls that set them going. */
#include "math/trig.h"
#include "world/world.h"

#include <string.h>

#define TREE_SLACK 20      /* cm that a moving collider goes before the scene's tree is changed */
#define STEERING_GAP 0.25  /* seconds between two changes of course, up to which they count as steering */
#define FASTEST_GUESS 5000 /* cm/s. A faster move is likelier to be a jump back to the start than to go on. */

enum { STEERING_CHANGES = 3 };

gait_status check_pose(gait_error *error, const gait_pose *pose) {
    TRY(check_vector(error, "position", pose->position, GAIT_MAX_COORDINATE));
    TRY(check_angle(error, "yaw", pose->yaw));
    TRY(check_angle(error, "pitch", pose->pitch));
    return check_angle(error, "roll", pose->roll);
}

gait_status check_motion(gait_error *error, const Motion *motion) {
    TRY(check_pose(error, &motion->pose));
    if (motion->ticks_left) TRY(check_pose(error, &motion->goal));
    if (motion->ticks_left > GAIT_MAX_TICK) return FAIL(error, GAIT_INVALID, "ticks_left is more than 2^53");
    TRY(check_vector(error, "velocity", motion->velocity, GAIT_MAX_VELOCITY));
    TRY(check_vector(error, "carried", motion->carried, GAIT_MAX_VELOCITY));
    if (motion->is_asleep > 1) return FAIL(error, GAIT_INVALID, "is_asleep must be 0 or 1");
    return check_vector(error, "spin", motion->spin, GAIT_MAX_VELOCITY);
}

static bool same_tilt(const gait_pose *a, const gait_pose *b) { return a->pitch == b->pitch && a->roll == b->roll; }
static bool same_pose(const gait_pose *a, const gait_pose *b) {
    return same(a->position, b->position) && a->yaw == b->yaw && same_tilt(a, b);
}

static void list_if_moving(gait_world *world, Collider *collider) {
    Colliders *moving = &world->moving;
    if ((collider->body.moving || motion_goes_on(&collider->motion)) == (collider->moving_place != 0)) return;
    world->motion_edits++;
    world->trigger_edits += collider->properties.trigger;
    if (collider->moving_place) {
        Collider *last = moving->items[--moving->count];
        moving->items[collider->moving_place - 1] = last;
        last->moving_place = collider->moving_place;
        collider->moving_place = 0;
    } else {
        moving->items[moving->count++] = collider;
        collider->moving_place = (uint32_t)moving->count;
    }
}

void collider_set_motion(gait_world *world, Collider *collider, const Motion *motion) {
    if (!same_pose(&motion->pose, &collider->motion.pose)) {
        past_note_collider(world, collider, &collider->motion.pose, &motion->pose);
        body_place(&collider->body, &motion->pose);
        box_tree_move(world_tree_of(world, collider), collider->body.leaf, body_bounds(&collider->body), TREE_SLACK);
        const Prop *prop = world->props_are_listed ? props_find(&world->props, &collider->body) : NULL;
        if (prop) box_tree_move(&world->props.tree, prop->leaf, body_bounds(&collider->body), TREE_SLACK);
        world->collider_edits++;
        world->trigger_edits += collider->properties.trigger;
    }
    collider->motion = *motion;
    /* A motion from a file may be that of a collider which was no prop then. */
    if (collider_is_prop(collider))
        collider->motion = (Motion){motion->pose, motion->velocity, .carried = motion->carried,
                                    .is_asleep = motion->is_asleep && is_zero(motion->velocity)};
    collider->revision = ++world->collider_revision;
    list_if_moving(world, collider);
}

static gait_pose pose_toward_goal(const Motion *motion) {
    if (motion->ticks_left == 1) return motion->goal;
    const gait_pose *pose = &motion->pose, *goal = &motion->goal;
    double share = 1 / (double)motion->ticks_left;
    return (gait_pose){along(pose->position, sub(goal->position, pose->position), share),
                       pose->yaw + angle_wrapped(goal->yaw - pose->yaw) * share,
                       pose->pitch + angle_wrapped(goal->pitch - pose->pitch) * share,
                       pose->roll + angle_wrapped(goal->roll - pose->roll) * share};
}

static gait_pose pose_by_velocity(const Collider *collider, Vec3 turn, double dt) {
    const Vec3 edge = {GAIT_MAX_COORDINATE, GAIT_MAX_COORDINATE, GAIT_MAX_COORDINATE};
    gait_pose pose = collider->motion.pose;
    Vec3 position = least_of(most_of(along(pose.position, collider->motion.velocity, dt), negate(edge)), edge);
    if (turn.x == 0 && turn.y == 0) {
        pose.yaw += turn.z;
    } else {
        Rotation turned = rotation_of_turn(turn);
        pose = pose_of_transform(&(Transform){rotation_then(&collider->body.transform.rotation, &turned), position});
    }
    pose.position = position;
    return pose;
}

static void advance(Collider *collider, double dt) {
    Motion *motion = &collider->motion;
    Body *body = &collider->body;
    gait_pose before = motion->pose;
    body->start = body->transform;
    body->turn = scale(motion->spin, dt);
    motion->pose = motion->ticks_left ? pose_toward_goal(motion) : pose_by_velocity(collider, body->turn, dt);
    if (fabs(motion->pose.yaw) > GAIT_MAX_ANGLE) motion->pose.yaw = angle_wrapped(motion->pose.yaw);
    if (fabs(motion->pose.pitch) > GAIT_MAX_ANGLE) motion->pose.pitch = angle_wrapped(motion->pose.pitch);
    if (fabs(motion->pose.roll) > GAIT_MAX_ANGLE) motion->pose.roll = angle_wrapped(motion->pose.roll);
    body_place(body, &motion->pose);
    body->shift = sub(motion->pose.position, before.position);
    if (motion->ticks_left) {
        Rotation back = rotation_inverse(&body->start.rotation),
                 turned = rotation_then(&back, &body->transform.rotation);
        body->turn = same_tilt(&before, &motion->pose) ? (Vec3){0, 0, angle_wrapped(motion->pose.yaw - before.yaw)}
                                                       : turn_of_rotation(&turned);
        if (--motion->ticks_left == 0) motion->goal = (gait_pose){0};
    }
    body->moving = !is_zero(body->turn) || !same_pose(&before, &motion->pose);
}

Motion motion_after_tick(const Motion *motion, double dt) {
    Collider collider = {.motion = *motion};
    body_place(&collider.body, &motion->pose);
    if (motion_goes_on(motion)) advance(&collider, dt);
    return collider.motion;
}

bool colliders_advance(gait_world *world) {
    size_t count = world->moving.count;
    trigger_list_refresh(world);
    if (!box_tree_reserve(&world->scene.moving, count) || !box_tree_reserve(&world->moving_triggers, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        Collider *collider = world->moving.items[i];
        if (collider_is_prop(collider)) continue;
        gait_pose before = collider->motion.pose;
        advance(collider, world->dt);
        if (!collider->body.moving) continue;
        collider->moved_tick = world->tick + 1;
        past_note_collider(world, collider, &before, &collider->motion.pose);
        Bounds swept = body_bounds(&collider->body);
        box_tree_move(world_tree_of(world, collider), collider->body.leaf, swept, TREE_SLACK);
        box_tree_insert(collider->properties.trigger ? &world->moving_triggers : &world->scene.moving, swept, collider);
    }
    return true;
}

void collider_end_prop_move(gait_world *world, Collider *collider, const Motion *before) {
    Body *body = &collider->body;
    const Motion *motion = &collider->motion;
    if (memcmp((const char *)before, (const char *)motion, sizeof *motion) == 0) return;
    collider->revision = ++world->collider_revision;
    body->moving = !same_pose(&before->pose, &motion->pose);
    list_if_moving(world, collider);
    if (!body->moving) return;
    body->start = transform_of_pose(&before->pose);
    body->shift = sub(motion->pose.position, before->pose.position);
    body->turn = (Vec3){0, 0, angle_wrapped(motion->pose.yaw - before->pose.yaw)};
    past_note_collider(world, collider, &before->pose, &motion->pose);
    Bounds swept = body_bounds(body);
    box_tree_move(&world->scene.solids, body->leaf, swept, TREE_SLACK);
    box_tree_insert(&world->scene.moving, swept, collider);
}

void colliders_end_tick(gait_world *world) {
    box_tree_clear(&world->scene.moving);
    box_tree_clear(&world->moving_triggers);
    for (size_t i = world->moving.count; i-- > 0;) {
        world->moving.items[i]->body.moving = false;
        list_if_moving(world, world->moving.items[i]);
    }
}

static void change_course(gait_world *world, Collider *collider, const Motion *motion) {
    collider_set_motion(world, collider, motion);
    Steering *steering = &collider->steering;
    uint64_t gap = world->tick - steering->tick;
    if (gap > world_ticks_in(world, STEERING_GAP)) *steering = (Steering){world->tick, 0, 1};
    else if (gap > 0)
        *steering = (Steering){world->tick, (uint32_t)gap, steering->count + (steering->count < STEERING_CHANGES)};
}

bool collider_is_steered(const gait_world *world, const Collider *collider, Motion *guess) {
    const Steering *steering = &collider->steering;
    const Motion *motion = &collider->motion;
    *guess = *motion;
    if (collider_is_prop(collider) || steering->count < STEERING_CHANGES ||
        world->tick - steering->tick > steering->gap + 1 || collider->moved_tick != world->tick)
        return false;
    if (!is_zero(motion->velocity) || !is_zero(motion->spin)) return true;

    /* A row of short moves is taken to go on at the speed of the last. */
    double rate = world->def.tick_rate;
    Motion onward = {motion->pose, scale(collider->body.shift, rate), scale(collider->body.turn, rate)};
    if (length(onward.velocity) <= FASTEST_GUESS && check_motion(NULL, &onward) == GAIT_OK) *guess = onward;
    return true;
}

gait_status gait_collider_set_velocity(gait_world *world, gait_collider handle, gait_vec velocity) {
    Collider *collider;
    TRY(collider_find(world, handle, &collider));
    TRY(check_vector(&world->error, "velocity", velocity, GAIT_MAX_VELOCITY));
    if (same(velocity, collider->motion.velocity) && !collider->motion.ticks_left) return GAIT_OK;
    change_course(world, collider, &(Motion){collider->motion.pose, velocity, collider->motion.spin});
    NOTE_NUMBERS(world, CHANGE_VELOCITY, handle.id, XYZ(velocity));
    return GAIT_OK;
}

gait_status gait_collider_set_spin(gait_world *world, gait_collider handle, gait_vec spin) {
    Collider *collider;
    TRY(collider_find(world, handle, &collider));
    TRY(check_vector(&world->error, "spin", spin, GAIT_MAX_VELOCITY));
    if (collider_is_prop(collider) && !is_zero(spin)) return FAIL(&world->error, GAIT_INVALID, "a prop cannot spin");
    if (same(spin, collider->motion.spin) && !collider->motion.ticks_left) return GAIT_OK;
    change_course(world, collider, &(Motion){collider->motion.pose, collider->motion.velocity, spin});
    NOTE_NUMBERS(world, CHANGE_SPIN, handle.id, XYZ(spin));
    return GAIT_OK;
}

gait_status gait_collider_move_to(gait_world *world, gait_collider handle, gait_pose pose, double seconds) {
    Collider *collider;
    TRY(collider_find(world, handle, &collider));
    TRY(check_pose(&world->error, &pose));
    TRY(check_number(&world->error, "seconds", seconds, 0, GAIT_MAX_SECONDS));
    if (collider_is_prop(collider))
        return FAIL(&world->error, GAIT_INVALID, "a prop moves by itself: teleport it, or set its velocity");
    uint64_t ticks = world_ticks_in(world, seconds);
    change_course(world, collider, &(Motion){collider->motion.pose, .goal = pose, .ticks_left = ticks ? ticks : 1});
    NOTE_NUMBERS(world, CHANGE_MOVE_TO, handle.id, POSE(pose), seconds);
    return GAIT_OK;
}

gait_status gait_collider_teleport(gait_world *world, gait_collider handle, gait_pose pose) {
    Collider *collider;
    TRY(collider_find(world, handle, &collider));
    TRY(check_pose(&world->error, &pose));
    TRY(world_expect_changes(world, 2));
    world_note_change(world, &collider->body);
    collider_set_motion(world, collider, &(Motion){pose, collider->motion.velocity, collider->motion.spin});
    world_note_change(world, &collider->body);
    NOTE_NUMBERS(world, CHANGE_TELEPORT_COLLIDER, handle.id, POSE(pose));
    return GAIT_OK;
}

gait_status gait_collider_get_motion(gait_world *world, gait_collider handle, gait_motion *motion) {
    Collider *collider;
    TRY(collider_find(world, handle, &collider));
    *motion = collider->motion;
    return GAIT_OK;
}

gait_status gait_collider_set_motion(gait_world *world, gait_collider handle, const gait_motion *motion) {
    Collider *collider;
    TRY(collider_find(world, handle, &collider));
    TRY(check_motion(&world->error, motion));
    Motion chosen = *motion;
    if (!chosen.ticks_left) chosen.goal = (gait_pose){0};
    Bounds before = body_bounds(&collider->body);
    bool moves = !same_pose(&chosen.pose, &collider->motion.pose);
    collider_set_motion(world, collider, &chosen);
    if (moves) world_refresh_pawns_near(world, collider, bounds_union(before, body_bounds(&collider->body)));
    NOTE_NUMBERS(world, CHANGE_MOTION, handle.id, POSE(chosen.pose), XYZ(chosen.velocity), XYZ(chosen.spin),
                 POSE(chosen.goal), (double)chosen.ticks_left, XYZ(chosen.carried), (double)chosen.is_asleep);
    return GAIT_OK;
}
