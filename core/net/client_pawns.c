/* This file keeps what a client knows of other pawns, and makes obstacles of those that its own may run into. */
#include "net/client.h"

#include <stdlib.h>

#define FURTHEST_GUESS 0.4 /* seconds for which another pawn is taken to keep its velocity */
#define REACH_SECONDS                                                                                                  \
    0.6                 /* of both pawns' speeds: what they may cover from a snapshot to the prediction after next     \
                         */
#define REACH_SLACK 300 /* cm, for what they may cover by speeding up */

enum { MAX_OBSTACLES = 24 }; /* the nearest */

void free_details(PawnDetails *details) {
    free(details->name);
    free(details->shared.items);
    *details = (PawnDetails){0};
}

gait_status read_details(Reader *record, PawnDetails *details) {
    Name room;
    gait_value_item map;
    uint32_t id = (uint32_t)read_varint(record, GAIT_MAX_ID);
    const char *name = read_name(record, room);
    size_t size = reader_left(record);
    if (record->failed || size > GAIT_MAX_SHARED) return GAIT_BAD_DATA;
    if (size) TRY(gait_value_check(record->at, size, NULL));
    if (gait_value_read(record->at, size, &(size_t){0}, &map) && map.type != GAIT_VALUE_MAP) return GAIT_BAD_DATA;
    free(details->name);
    details->id = id;
    details->name = name ? strdup(name) : NULL;
    Writer shared = writer_over(&details->shared);
    write_bytes(&shared, record->at, size);
    return shared.ran_out || (name && !details->name) ? GAIT_NO_MEMORY : GAIT_OK;
}

gait_status read_pawn_record(ClientSession *session, RecordKind kind, Reader *record) {
    size_t place = (size_t)read_varint(record, GAIT_MAX_IN_VIEW - 1);
    if (record->failed || place > session->pawns.count) return GAIT_BAD_DATA;
    if (place == session->pawns.count && !ARRAY_PUSH(&session->pawns, (OtherPawn){0})) return GAIT_NO_MEMORY;
    OtherPawn *pawn = &session->pawns.items[place];
    session->has_new_pawns = true;
    if (kind == RECORD_PAWN) {
        TRY(read_details(record, &pawn->details));
        return pawn->details.id ? GAIT_OK : GAIT_BAD_DATA;
    }
    pawn->gone_frame = session->snapshot_frame;
    if (pawn->sample_count == 0 || session->departed.count == GAIT_MAX_IN_VIEW) free_details(&pawn->details);
    else if (!ARRAY_PUSH(&session->departed, *pawn)) return GAIT_NO_MEMORY;
    pawn->details = (PawnDetails){0};
    pawn->sample_count = 0;
    return GAIT_OK;
}

static const PawnSample *find_sample(const OtherPawn *pawn, uint64_t snapshot) {
    for (uint64_t age = 0; age < BASELINES_KEPT && age < pawn->sample_count; age++) {
        const PawnSample *sample = &pawn->samples[(pawn->sample_count - 1 - age) % BASELINES_KEPT];
        if (sample->snapshot == snapshot) return sample;
    }
    return NULL;
}

static void list_if_drawn(ClientSession *session, const OtherPawn *pawn, size_t place) {
    bool has_come = (double)pawn->first_frame <= session->clock.drawn;
    uint64_t change = has_come ? pawn->gone_frame : pawn->first_frame;
    if (change < session->listed_until) session->listed_until = change;
    if (has_come) session->by_id.items[session->by_id.count++] = (uint64_t)pawn->details.id << 32 | place;
}

gait_status list_drawn_pawns(ClientSession *session) {
    if (!session->has_new_pawns && session->clock.drawn < (double)session->listed_until) return GAIT_OK;
    if (!ARRAY_RESERVE(&session->by_id, session->pawns.count + session->departed.count)) return GAIT_NO_MEMORY;
    session->by_id.count = 0;
    session->listed_until = UINT64_MAX;
    for (size_t place = 0; place < session->pawns.count; place++)
        if (session->pawns.items[place].sample_count) list_if_drawn(session, &session->pawns.items[place], place);
    for (size_t i = 0; i < session->departed.count;) {
        OtherPawn *pawn = &session->departed.items[i];
        if ((double)pawn->gone_frame > session->clock.drawn && pawn->details.id != session->own.id) {
            list_if_drawn(session, pawn, GAIT_MAX_IN_VIEW + i++);
        } else {
            free_details(&pawn->details);
            *pawn = session->departed.items[--session->departed.count];
        }
    }
    sort_keys(session->by_id.items, session->by_id.count);
    session->has_new_pawns = false;
    return GAIT_OK;
}

void draw_present_pawns(ClientSession *session) {
    for (size_t place = 0; place < session->pawns.count; place++) session->pawns.items[place].first_frame = 0;
    for (size_t i = 0; i < session->departed.count; i++) session->departed.items[i].gone_frame = 0;
    session->has_new_pawns = true;
}

gait_status read_pawn_samples(ClientSession *session, Reader *snapshot) {
    static const PawnSample NOTHING;
    uint64_t acknowledged = session->applied_snapshot - read_varint(snapshot, session->applied_snapshot), place = 0;
    BitReader bits = bits_of(snapshot);
    for (uint64_t left = take_code(&bits, 0); left > 0; left--, place++) {
        place += take_code(&bits, 0);
        if (place >= session->pawns.count || !session->pawns.items[place].details.id) return GAIT_BAD_DATA;
        OtherPawn *pawn = &session->pawns.items[place];
        uint64_t code = take_code(&bits, 0);
        const PawnSample *baseline =
            code == CODE_NO_BASELINE ? &NOTHING : find_sample(pawn, acknowledged - (code ? code - 1 : 0));
        if (!baseline) return GAIT_BAD_DATA;

        PawnSample sample = {session->applied_snapshot, session->snapshot_frame, session->complete_frame};
        double seconds = baseline == &NOTHING ? 0 : (double)(sample.frame - baseline->frame) * session->world->dt;
        take_appearance(&bits, &sample.appearance, &baseline->appearance, seconds);
        if (bits.failed) return GAIT_BAD_DATA;
        if (pawn->sample_count == 0) {
            session->has_new_pawns = true;
            pawn->first_frame = sample.frame;
            pawn->gone_frame = UINT64_MAX;
        } else if (newest_sample(pawn)->frame > sample.start_frame) {
            sample.start_frame = newest_sample(pawn)->frame;
        }
        pawn->samples[pawn->sample_count++ % BASELINES_KEPT] = sample;
    }
    return bits.failed ? GAIT_BAD_DATA : GAIT_OK;
}

void place_on_carriers(ClientSession *session) {
    for (size_t place = 0; place < session->pawns.count; place++) {
        OtherPawn *pawn = &session->pawns.items[place];
        if (pawn->sample_count == 0) continue;
        PawnSample *sample = &pawn->samples[(pawn->sample_count - 1) % BASELINES_KEPT];
        uint32_t id = (uint32_t)sample->appearance.numbers[APPEARANCE_CARRIER];
        const ClientCollider *carrier = id ? session_collider(session, id) : NULL;
        if (!carrier || sample->snapshot != session->applied_snapshot) continue;
        Transform then = transform_of_pose(&carrier->motion.pose);
        sample->has_carrier = true;
        sample->on_carrier =
            untransform_point(&then, appearance_vector(&sample->appearance, APPEARANCE_POSITION, LENGTH_STEPS));
        sample->carrier_yaw = carrier->motion.pose.yaw;
    }
}

void remove_pawns(ClientSession *session, uint32_t kept_id) {
    gait_world *world = session->world;
    for (gait_pawn pawn = {0}; (pawn = gait_world_next_pawn(world, pawn)).id;) {
        bool is_kept = pawn.id == kept_id;
        for (size_t i = 0; i < session->near.count && !is_kept; i++)
            is_kept = session->pawns.items[session->near.items[i]].details.id == pawn.id;
        if (is_kept) continue;
        world_pawn(world, pawn.id)->occupancy.count = 0; /* so that it raises no exits, and cannot fail */
        gait_pawn_remove(world, pawn);
    }
}

gait_status find_near_pawns(ClientSession *session) {
    const Pawn *own = own_pawn(session);
    uint64_t keys[GAIT_MAX_IN_VIEW];
    size_t count = 0;
    for (size_t place = 0; own && own->collides && place < session->pawns.count; place++) {
        const OtherPawn *other = &session->pawns.items[place];
        if (other->sample_count == 0 || other->details.id == own->id) continue;
        const Appearance *appearance = &newest_sample(other)->appearance;
        if (!(appearance->numbers[APPEARANCE_FLAGS] & APPEARS_SOLID)) continue;
        double distance =
            length(sub(appearance_vector(appearance, APPEARANCE_POSITION, LENGTH_STEPS), pawn_position(own)));
        double speeds = length(appearance_vector(appearance, APPEARANCE_VELOCITY, 1)) + length(own->state.velocity);
        double sizes = own->state.height + (double)appearance->numbers[APPEARANCE_HEIGHT] / LENGTH_STEPS;
        if (distance < sizes + speeds * REACH_SECONDS + REACH_SLACK) keys[count++] = (uint64_t)distance << 32 | place;
    }
    sort_keys(keys, count);
    if (!ARRAY_RESERVE(&session->near, MAX_OBSTACLES)) return GAIT_NO_MEMORY;
    session->near.count = count < MAX_OBSTACLES ? count : MAX_OBSTACLES;
    for (size_t i = 0; i < session->near.count; i++) session->near.items[i] = (uint32_t)keys[i];
    remove_pawns(session, own ? own->id : 0);
    return GAIT_OK;
}

static gait_status place_obstacle(ClientSession *session, const OtherPawn *other, uint64_t frame) {
    gait_world *world = session->world;
    const PawnSample *sample = newest_sample(other);
    const Appearance *appearance = &sample->appearance;
    const int32_t *numbers = appearance->numbers;
    if (!world_pawn(world, other->details.id))
        TRY(gait_world_spawn(world, &(gait_pawn_def){.id = other->details.id}, NULL));
    Pawn *pawn = world_pawn(world, other->details.id);

    /* A pawn that complete snapshots have left out is not moving, whatever its velocity. */
    double seconds = sample->frame < session->complete_frame ? 0 : (double)(frame - sample->frame) * world->dt;
    Vec3 velocity = appearance_vector(appearance, APPEARANCE_VELOCITY, 1);
    if (numbers[APPEARANCE_MODE] == GAIT_FALLING) velocity.z = 0; /* It may land or turn back at any moment. */
    Vec3 position = appearance_vector(appearance, APPEARANCE_POSITION, LENGTH_STEPS);
    TRY(gait_pawn_set_up(world, pawn_handle(pawn),
                         raised(appearance_vector(appearance, APPEARANCE_TILT, TILT_STEPS), 1)));
    const gait_parameter_info *radius = gait_parameter_describe(GAIT_RADIUS),
                              *height = gait_parameter_describe(GAIT_HEIGHT);
    pawn->state.radius = clamp((double)numbers[APPEARANCE_RADIUS] / LENGTH_STEPS, radius->min, radius->max);
    pawn->state.height =
        greater(lesser((double)numbers[APPEARANCE_HEIGHT] / LENGTH_STEPS, height->max), 2 * pawn->state.radius);
    pawn->layer = (uint8_t)numbers[APPEARANCE_LAYER];
    pawn->ignores = (uint32_t)numbers[APPEARANCE_IGNORES];
    world->colliding_pawns += !pawn->collides;
    pawn->collides = true;
    const Collider *carrier = numbers[APPEARANCE_MODE] == GAIT_FALLING ? NULL : carrier_of(session, sample);
    if (carrier && numbers[APPEARANCE_CARRIER_SHARE] == WHOLE_SHARE) {
        /* Its velocity includes its floor's, which is known better. */
        Motion next = motion_after_tick(&carrier->motion, world->dt);
        Transform after = transform_of_pose(&next.pose);
        position = transform_point(&after, sample->on_carrier);
        velocity = along(velocity, sub(position, transform_point(&carrier->body.transform, sample->on_carrier)),
                         -world->def.tick_rate);
    }
    position = along(position, velocity, lesser(seconds, FURTHEST_GUESS));
    if (within_limit(position, GAIT_MAX_COORDINATE)) pawn->state.feet = state_from_world(&pawn->state, position);
    pawn_wake(world, pawn);
    pawn_reindex(world, pawn);
    return GAIT_OK;
}

gait_status place_obstacles(ClientSession *session, uint64_t frame) {
    for (size_t i = 0; i < session->near.count; i++)
        TRY(place_obstacle(session, &session->pawns.items[session->near.items[i]], frame));
    return GAIT_OK;
}
