/* This file says where a client should draw its own pawn, the other pawns and the colliders. */
#include "math/trig.h"
#include "net/client.h"

#define LARGEST_SMOOTHED 500 /* cm; a larger correction is a teleport */
#define TELEPORT_SLACK 100   /* cm that another pawn may go between two samples beyond what its speed explains */
#define DRAWN_SKIN 0.1       /* cm that a pawn may be drawn into a wall, which covers the rounding of its position */

enum { MAX_SLIDES = 4, MAX_PASSED = 16 };

/* It falls off much like exp(-t), but reaches zero. */
Vec3 smoothing_offset(const gait_client *client, const Smoothing *smoothing) {
    double left = clamp(1 - (client->now - smoothing->time) / (4 * client->def.smoothing), 0, 1);
    return scale(smoothing->offset, square(square(left)));
}

void smoothing_add(const gait_client *client, Smoothing *smoothing, Vec3 error) {
    if (is_zero(error)) return;
    Vec3 offset = add(smoothing_offset(client, smoothing), error);
    *smoothing = (Smoothing){length(offset) > LARGEST_SMOOTHED ? (Vec3){0, 0, 0} : offset, client->now};
}

static Vec3 mixed(Vec3 from, Vec3 to, double share) { return share >= 1 ? to : along(from, sub(to, from), share); }

static double mixed_angle(double from, double to, double share) { return to - angle_wrapped(to - from) * (1 - share); }

/* How much of the predicted frame is drawn. */
static double frame_share(const ClientSession *session) {
    return session->clock.speed > 0 ? clamp(session->clock.predicted + 1 - (double)session->frame, 0, 1) : 1;
}

double colliders_frame(const ClientSession *session) { return (double)session->frame - 1 + frame_share(session); }

Vec3 position_between_frames(const ClientSession *session, const Pawn *pawn) {
    return mixed(session->previous_position, pawn_position(pawn), frame_share(session));
}

/* Sweeps among the colliders that block the pawn and are drawn where the world has them. */
static bool sweep_walls(const gait_client *client, gait_capsule capsule, uint32_t ignores, Vec3 from, Vec3 to,
                        gait_hit *hit) {
    const ClientSession *session = shown_session(client);
    gait_pawn pawns[MAX_PASSED];
    gait_collider colliders[MAX_PASSED];
    gait_filter filter = {.ignored_pawns = pawns, .ignored_colliders = colliders};
    while (filter.ignored_pawn_count + filter.ignored_collider_count < MAX_PASSED) {
        if (gait_world_sweep(session->world, capsule, from, to, &filter, hit) != GAIT_OK || !gait_hit_found(hit)) break;
        const ClientCollider *collider = session_collider(session, hit->collider.id);
        if (!collider) pawns[filter.ignored_pawn_count++] = hit->pawn;
        else if (collider->previous_frame == session->frame || ignores >> collider->properties.layer & 1 ||
                 !is_zero(smoothing_offset(client, &collider->smoothing)))
            colliders[filter.ignored_collider_count++] = hit->collider;
        else return true;
    }
    return false;
}

/* Pushes a capsule out of what it is in. It is false if that did not succeed. */
static bool push_out(const gait_client *client, gait_capsule capsule, uint32_t ignores, Vec3 *feet) {
    double top = greater(capsule.height - capsule.radius, capsule.radius);
    for (int i = 0; i < MAX_SLIDES; i++) {
        gait_hit hit;
        if (!sweep_walls(client, capsule, ignores, *feet, *feet, &hit) || !hit.started_inside) return true;
        Vec3 on_axis = raised(*feet, clamp(hit.point.z - feet->z, capsule.radius, top));
        *feet = along(*feet, hit.normal, capsule.radius + DRAWN_SKIN / 2 - length(sub(on_axis, hit.point)));
    }
    return false;
}

/* Moves a capsule by `offset`, as far as the walls allow. Stairs and corners do not stop it, if its middle can get by.
 */
static Vec3 moved_among_walls(const gait_client *client, gait_capsule capsule, uint32_t ignores, Vec3 feet,
                              Vec3 offset) {
    gait_hit hit;
    Vec3 middle = raised(feet, greater(capsule.height / 2, capsule.radius) - 1), target = add(feet, offset);
    if (!sweep_walls(client, (gait_capsule){1, 0}, ignores, middle, add(middle, offset), &hit) &&
        push_out(client, capsule, ignores, &target))
        return target;
    for (int i = 0; i < MAX_SLIDES; i++) {
        if (!sweep_walls(client, capsule, ignores, feet, add(feet, offset), &hit)) return add(feet, offset);
        if (hit.started_inside) break;
        feet = along(hit.position, hit.normal, DRAWN_SKIN / 4);
        offset = scale(offset, 1 - hit.fraction);
        offset = along(offset, hit.normal, -dot(offset, hit.normal));
    }
    return feet;
}

/* A straight line between two good places can cut a corner or a stair, and an offset can lead anywhere. */
static void keep_out_of_walls(const gait_client *client, gait_client_pawn_info *info, uint32_t ignores, Vec3 offset) {
    gait_capsule capsule = {info->radius - DRAWN_SKIN, info->height - 2 * DRAWN_SKIN};
    Vec3 lift = {0, 0, DRAWN_SKIN};
    if (info->up.z < 1) { /* Sweeps are upright, so of a tilted pawn only the middle is kept out. */
        capsule.height = 0;
        lift = raised(scale(info->up, info->height / 2), -capsule.radius);
    }
    Vec3 start = add(info->position, lift), feet = start;
    push_out(client, capsule, ignores, &feet);
    if (!is_zero(offset)) feet = moved_among_walls(client, capsule, ignores, feet, offset);
    info->position = add(info->position, sub(feet, start));
}

static void set_details(gait_client_pawn_info *info, const PawnDetails *details) {
    info->id = details->id;
    info->name = details->name;
    info->shared_size = (uint32_t)details->shared.count;
    info->shared = details->shared.count ? details->shared.items : NULL;
}

int32_t gait_client_predicted_pawn(const gait_client *client, gait_client_pawn_info *info) {
    const ClientSession *session = shown_session(client);
    const Pawn *pawn = session->is_playing ? own_pawn(session) : NULL;
    if (!pawn) return false;
    const PawnState *state = &pawn->state;
    *info = (gait_client_pawn_info){.position = pawn_position(pawn),
                                    .velocity = state_to_world(state, state->velocity),
                                    .up = state_to_world(state, (Vec3){0, 0, 1}),
                                    .yaw = state->yaw,
                                    .pitch = client->pitch,
                                    .radius = state->radius,
                                    .height = state->height,
                                    .mode = state->mode,
                                    .crouched = (state->flags & PAWN_CROUCHED) != 0};
    set_details(info, &session->own);
    return true;
}

int32_t gait_client_own_pawn(gait_client *client, gait_client_pawn_info *info) {
    if (!gait_client_predicted_pawn(client, info)) return false;
    const ClientSession *session = shown_session(client);
    const Pawn *pawn = own_pawn(session);
    info->position = position_between_frames(session, pawn);
    info->yaw = mixed_angle(session->previous_yaw, info->yaw, frame_share(session));
    Vec3 offset = smoothing_offset(client, &session->smoothing);
    if (info->mode == GAIT_CUSTOM) info->position = add(info->position, offset); /* It may mean to be in a wall. */
    else keep_out_of_walls(client, info, pawn->ignores, offset);
    return true;
}

uint32_t gait_client_pawn_count(gait_client *client) {
    const ClientSession *session = shown_session(client);
    return session->is_playing && !session->has_new_pawns ? (uint32_t)session->by_id.count : 0;
}

/* Finds the samples on either side of the drawn time, and returns how far that is from one to the other. Past the
 * newest it does not guess, since a guess could be inside a wall, and no query on the server would agree with it. */
static double samples_around(const ClientSession *session, const OtherPawn *pawn, const PawnSample **from,
                             const PawnSample **to) {
    double time = session->clock.drawn;
    *from = *to = newest_sample(pawn);
    for (uint64_t age = 1; (double)(*from)->frame > time; age++) {
        *to = *from;
        if (age == BASELINES_KEPT || age == pawn->sample_count) return 1;
        *from = &pawn->samples[(pawn->sample_count - 1 - age) % BASELINES_KEPT];
    }
    if (*from == *to) return 1;
    double frames = (double)((*to)->frame - (*to)->start_frame);
    const Appearance *first = &(*from)->appearance, *second = &(*to)->appearance;
    double speed = greater(length(appearance_vector(first, APPEARANCE_VELOCITY, 1)),
                           length(appearance_vector(second, APPEARANCE_VELOCITY, 1)));
    double distance = length(sub(appearance_vector(first, APPEARANCE_POSITION, LENGTH_STEPS),
                                 appearance_vector(second, APPEARANCE_POSITION, LENGTH_STEPS)));
    if (frames == 0 || distance > 2 * speed * frames * session->world->dt + TELEPORT_SLACK) return 0;
    return greater((time - (double)(*to)->start_frame) / frames, 0);
}

static Vec3 mixed_vector(const Appearance *from, const Appearance *to, int first, double steps, double share) {
    return mixed(appearance_vector(from, first, steps), appearance_vector(to, first, steps), share);
}

static bool is_moving(const ClientSession *session, const ClientCollider *collider) {
    return collider->previous_frame == session->frame && session->frame > 0;
}

gait_pose pose_between_frames(const ClientSession *session, const ClientCollider *collider) {
    gait_pose pose = world_collider(session->world, collider->id)->motion.pose;
    if (is_moving(session, collider)) {
        const gait_pose *from = &collider->previous;
        double share = frame_share(session);
        pose = (gait_pose){mixed(from->position, pose.position, share), mixed_angle(from->yaw, pose.yaw, share),
                           mixed_angle(from->pitch, pose.pitch, share), mixed_angle(from->roll, pose.roll, share)};
    }
    return pose;
}

static gait_pose drawn_pose(const gait_client *client, const ClientCollider *collider) {
    gait_pose pose = pose_between_frames(shown_session(client), collider);
    pose.position = add(pose.position, smoothing_offset(client, &collider->smoothing));
    return pose;
}

/* Moves and turns a drawn pawn by `weight` of what its carrier has done since the sample: see Carrier. */
static void carry_on(const gait_client *client, const PawnSample *sample, double weight, gait_client_pawn_info *info) {
    const ClientSession *session = shown_session(client);
    const Collider *carrier = carrier_of(session, sample);
    if (!carrier) return;
    gait_pose pose = drawn_pose(client, session_collider(session, carrier->body.id));
    Transform drawn = transform_of_pose(&pose);
    Vec3 way = sub(transform_point(&drawn, sample->on_carrier),
                   appearance_vector(&sample->appearance, APPEARANCE_POSITION, LENGTH_STEPS));
    weight *= (double)sample->appearance.numbers[APPEARANCE_CARRIER_SHARE] / WHOLE_SHARE;
    info->position = along(info->position, way, weight);
    info->yaw = angle_wrapped(info->yaw + angle_wrapped(pose.yaw - sample->carrier_yaw) * weight);
}

int32_t gait_client_pawn(gait_client *client, uint32_t index, gait_client_pawn_info *info) {
    if (index >= gait_client_pawn_count(client)) return false;
    const ClientSession *session = shown_session(client);
    const OtherPawn *pawn = drawn_pawn(session, index);
    const PawnSample *before, *after;
    double share = samples_around(session, pawn, &before, &after);
    const Appearance *from = &before->appearance, *to = &after->appearance;
    const int32_t *first = from->numbers, *second = to->numbers, *nearer = share < 0.5 ? first : second;
    Vec3 up = raised(mixed_vector(from, to, APPEARANCE_TILT, TILT_STEPS, share), 1);
    double yaw =
        mixed_angle((double)first[APPEARANCE_YAW] / ANGLE_STEPS, (double)second[APPEARANCE_YAW] / ANGLE_STEPS, share);
    *info = (gait_client_pawn_info){.position = mixed_vector(from, to, APPEARANCE_POSITION, LENGTH_STEPS, share),
                                    .velocity = mixed_vector(from, to, APPEARANCE_VELOCITY, 1, share),
                                    .up = is_zero(up) ? (Vec3){0, 0, 1} : unit(up),
                                    .yaw = angle_wrapped(yaw),
                                    .pitch = mixed_angle((double)first[APPEARANCE_PITCH] / ANGLE_STEPS,
                                                         (double)second[APPEARANCE_PITCH] / ANGLE_STEPS, share),
                                    .radius = (double)nearer[APPEARANCE_RADIUS] / LENGTH_STEPS,
                                    .height = (double)nearer[APPEARANCE_HEIGHT] / LENGTH_STEPS,
                                    .mode = nearer[APPEARANCE_MODE],
                                    .crouched = (nearer[APPEARANCE_FLAGS] & APPEARS_CROUCHED) != 0};
    set_details(info, &pawn->details);
    carry_on(client, before, 1 - lesser(share, 1), info);
    carry_on(client, after, lesser(share, 1), info);
    bool is_as_sent = !(share > 0 && share < 1) && !before->has_carrier && !after->has_carrier;
    if (!is_as_sent && info->mode != GAIT_CUSTOM)
        keep_out_of_walls(client, info, (uint32_t)nearer[APPEARANCE_IGNORES], (Vec3){0, 0, 0});
    return true;
}

uint32_t gait_client_collider_count(gait_client *client) {
    const ClientSession *session = shown_session(client);
    return session->is_playing ? (uint32_t)gait_world_collider_count(session->world) : 0;
}

int32_t gait_client_collider(gait_client *client, uint32_t index, gait_client_collider_info *info) {
    if (index >= gait_client_collider_count(client)) return false;
    const ClientSession *session = shown_session(client);
    const ClientCollider *collider = &session->colliders.items[index];
    if (gait_client_collider_count(client) < session->colliders.count) { /* Those without a shape are passed over. */
        collider = session->colliders.items;
        for (uint32_t left = index; !collider->is_in_world || left-- > 0;) collider++;
    }
    const Collider *placed = world_collider(session->world, collider->id);
    Vec3 velocity = {0, 0, 0};
    if (is_moving(session, collider))
        velocity = scale(sub(placed->motion.pose.position, collider->previous.position), session->world->def.tick_rate);
    *info = (gait_client_collider_info){.pose = drawn_pose(client, collider),
                                        .velocity = velocity,
                                        .shape_hash = collider->properties.shape_hash,
                                        .id = collider->id,
                                        .trigger = collider->properties.trigger,
                                        .volume = collider->properties.volume,
                                        .moving = is_moving(session, collider),
                                        .name = collider->name,
                                        .layer = session->world->layers.names[collider->properties.layer],
                                        .shape = placed->body.shape};
    return true;
}
