#include "world/world.h"

#include <stdlib.h>

#define FAST_SPEED 2000  /* cm/s, above which a pawn is listed apart. Few pawns run or fall faster. */
#define CARRIER_FADE 0.5 /* seconds in which a carrier's share grows or fades */

void past_free(Past *past) {
    for (size_t i = 0; i < past->room; i++) {
        free(past->frames[i].pawns.items);
        free(past->frames[i].fast_pawns.items);
        free(past->frames[i].carried_pawns.items);
        free(past->frames[i].moves.items);
    }
    free(past->frames);
    *past = (Past){.newest = past->newest};
}

gait_status gait_world_keep_past(gait_world *world, double seconds) {
    TRY(check_number(&world->error, "seconds", seconds, 0, GAIT_MAX_PAST_SECONDS));
    size_t room = seconds > 0 ? (size_t)world_ticks_in(world, seconds) + 1 : 0;
    if (room == world->past.room) return GAIT_OK;
    Frame *frames = room ? calloc(room, sizeof *frames) : NULL;
    if (room && !frames) return FAIL_NO_MEMORY(&world->error);
    past_free(&world->past);
    world->past.frames = frames;
    world->past.room = room;
    return GAIT_OK;
}

static PastPawn *find_pawn(const Frame *frame, gait_pawn handle) {
    size_t low = 0, high = frame->pawns.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (frame->pawns.items[middle].handle.id < handle.id) low = middle + 1;
        else high = middle;
    }
    if (low == frame->pawns.count) return NULL;
    PastPawn *found = &frame->pawns.items[low];
    return found->handle.id == handle.id && found->handle.generation == handle.generation ? found : NULL;
}

/* Adds a pawn's move from `before` to the frame's measure of how far pawns have moved. */
static void measure_move(gait_world *world, Frame *frame, PastPawn *pawn, const Capsule *before) {
    const Capsule *after = &pawn->capsule;
    double squared =
        greater(length2(sub(after->axis.from, before->axis.from)), length2(sub(after->axis.to, before->axis.to)));
    double move = sqrt(squared) + fabs(after->radius - before->radius);
    if (move <= FAST_SPEED * world->dt) {
        frame->longest_move = greater(frame->longest_move, move);
    } else if (!pawn->is_fast) {
        pawn->is_fast = true;
        if (!ARRAY_PUSH(&frame->fast_pawns, pawn->handle.id)) past_forget(&world->past);
    }
}

void past_begin_tick(gait_world *world) {
    Past *past = &world->past;
    Frame *frame = past_frame(past, ++past->newest);
    frame->pawns.count = frame->fast_pawns.count = frame->carried_pawns.count = frame->moves.count = 0;
    frame->longest_move = 0;
    if (past->count < past->room) past->count++;
}

const Collider *pawn_support(const gait_world *world, const Pawn *pawn) {
    const PawnState *state = &pawn->state;
    return state->mode == GAIT_CLIMBING ? world_collider(world, state->ground.tag.owner) : world_floor_of(world, pawn);
}

/* A pawn in the air keeps its carrier, since it is likely to come down on that again. */
static void update_carrier(const gait_world *world, Pawn *pawn) {
    Carrier *carrier = &pawn->carrier;
    if (!carrier->id && (!world->moving.count || !(pawn->state.flags & PAWN_RIDING))) return;
    if (pawn->state.mode == GAIT_FALLING) return;
    const Collider *support = pawn_support(world, pawn);
    uint32_t step = (uint32_t)ceil(WHOLE_SHARE * world->dt / CARRIER_FADE), id = support ? support->body.id : 0;
    if (!carrier->id) carrier->id = id;
    if (id && id == carrier->id)
        carrier->share = carrier->share + step < WHOLE_SHARE ? carrier->share + step : WHOLE_SHARE;
    else if (carrier->share > step) carrier->share -= step;
    else *carrier = (Carrier){0};
}

void past_end_tick(gait_world *world) {
    Past *past = &world->past;
    Frame *frame = past_frame(past, past->newest);
    if (!ARRAY_RESERVE(&frame->pawns, world->pawn_handles.living)) {
        past_forget(past);
        return;
    }
    const Frame *last = past_frame(past, past->newest - 1);
    size_t last_count = past->count > 1 ? last->pawns.count : 0, place = 0;
    for (size_t slot = 0; slot < world_slot_count(world); slot++) {
        if (world->sleep_states.items[slot] == GONE) continue;
        Pawn *pawn = &world->pawns.items[slot];
        update_carrier(world, pawn);
        PastPawn *now = &frame->pawns.items[frame->pawns.count++];
        *now = (PastPawn){pawn_handle(pawn), pawn_capsule(pawn), pawn->carrier};
        while (place < last_count && last->pawns.items[place].handle.id < pawn->id) place++;
        bool has_past = place < last_count && last->pawns.items[place].handle.id == pawn->id;
        if (has_past) measure_move(world, frame, now, &last->pawns.items[place].capsule);
        bool is_carried = pawn->carrier.id || (has_past && last->pawns.items[place].carrier.id);
        if (is_carried && !ARRAY_PUSH(&frame->carried_pawns, pawn->id)) past_forget(past);
    }
}

void past_note_pawn(gait_world *world, const Pawn *pawn) {
    Past *past = &world->past;
    if (!past->count) return;
    Frame *frame = past_frame(past, past->newest);
    PastPawn *now = find_pawn(frame, pawn_handle(pawn));
    if (!now) {
        /* A new pawn is put in its place by id, which is nearly always the end. */
        if (!ARRAY_RESERVE(&frame->pawns, frame->pawns.count + 1)) {
            past_forget(past);
            return;
        }
        now = &frame->pawns.items[frame->pawns.count++];
        for (; now > frame->pawns.items && now[-1].handle.id >= pawn->id; now--) *now = now[-1];
        *now = (PastPawn){pawn_handle(pawn)};
    }
    now->capsule = pawn_capsule(pawn);
    const PastPawn *before = past->count > 1 ? find_pawn(past_frame(past, past->newest - 1), now->handle) : NULL;
    if (before) measure_move(world, frame, now, &before->capsule);
}

void past_note_collider(gait_world *world, Collider *collider, const gait_pose *before, const gait_pose *after) {
    Past *past = &world->past;
    if (!past->count) return;
    Frame *frame = past_frame(past, past->newest);
    if (collider->moved_in_frame == past->newest) {
        frame->moves.items[collider->move_place].after = *after;
    } else if (ARRAY_PUSH(&frame->moves,
                          (ColliderMove){collider_handle(collider), collider->moved_in_frame, *before, *after})) {
        collider->moved_in_frame = past->newest;
        collider->move_place = (uint32_t)frame->moves.count - 1;
    } else {
        past_forget(past);
    }
}

/* The moment that is `age` ticks ago, or the nearest that is remembered. */
static Moment moment_ago(const Past *past, double age) {
    age = clamp(age, 0, past->count ? (double)past->count - 1 : 0);
    uint64_t from = past->newest - (uint64_t)ceil(age);
    return (Moment){from, from < past->newest ? from + 1 : from, ceil(age) - age};
}

Moment past_moment_of_pawns(const gait_world *world, const gait_view *view) {
    const Past *past = &world->past;
    uint64_t tick = world->tick;
    if (view->to_tick <= tick && tick - view->from_tick < past->count)
        return (Moment){past->newest - (tick - view->from_tick), past->newest - (tick - view->to_tick), view->share};
    return moment_ago(past,
                      (double)tick - (double)view->from_tick - view->share * (double)(view->to_tick - view->from_tick));
}

Moment past_moment_of_colliders(const gait_world *world, const gait_view *view) {
    return moment_ago(&world->past, (double)world->tick - view->collider_tick);
}

static Transform transform_at(const Past *past, const Collider *collider, Moment moment) {
    for (uint64_t number = moment.from + 1; number <= collider->moved_in_frame; number++) {
        const Frame *frame = past_frame(past, number);
        for (size_t i = 0; i < frame->moves.count; i++)
            if (frame->moves.items[i].handle.id == collider->body.id)
                return past_transform(&frame->moves.items[i], number, moment);
    }
    return collider->body.transform;
}

/* A pawn of the frame `number`, moved as a client draws it: see Carrier. */
static Capsule carried_capsule(const gait_world *world, const PastPawn *pawn, uint64_t number, Moment collider_time) {
    Capsule capsule = pawn->capsule;
    const Collider *carrier = pawn->carrier.id ? world_collider(world, pawn->carrier.id) : NULL;
    if (!carrier) return capsule;
    Transform then = transform_at(&world->past, carrier, (Moment){number, number});
    Transform drawn = transform_at(&world->past, carrier, collider_time);
    Vec3 feet = raised(capsule.axis.from, -capsule.radius);
    Vec3 way = sub(transform_point(&drawn, untransform_point(&then, feet)), feet);
    double share = (double)pawn->carrier.share / WHOLE_SHARE;
    capsule.axis = (Segment){along(capsule.axis.from, way, share), along(capsule.axis.to, way, share)};
    return capsule;
}

bool past_capsule(const gait_world *world, const Pawn *pawn, Moment moment, Moment collider_time, Capsule *capsule) {
    const PastPawn *from = find_pawn(past_frame(&world->past, moment.from), pawn_handle(pawn));
    const PastPawn *to = find_pawn(past_frame(&world->past, moment.to), pawn_handle(pawn));
    if (!to) return false;
    Capsule last = carried_capsule(world, to, moment.to, collider_time);
    Capsule first = from ? carried_capsule(world, from, moment.from, collider_time) : last;
    const Capsule *a = &first, *b = &last;
    *capsule = (Capsule){{along(a->axis.from, sub(b->axis.from, a->axis.from), moment.share),
                          along(a->axis.to, sub(b->axis.to, a->axis.to), moment.share)},
                         a->radius + (b->radius - a->radius) * moment.share};
    return true;
}

Transform past_transform(const ColliderMove *move, uint64_t number, Moment moment) {
    Transform before = transform_of_pose(&move->before);
    if (number != moment.to || moment.share == 0) return before;
    Transform after = transform_of_pose(&move->after);
    Rotation back = rotation_inverse(&before.rotation), whole = rotation_then(&back, &after.rotation);
    Rotation part = rotation_of_turn(scale(turn_of_rotation(&whole), moment.share));
    return (Transform){rotation_then(&before.rotation, &part),
                       along(before.origin, sub(after.origin, before.origin), moment.share)};
}
