/* Works out what each pawn could have done in a tick, and hands that to the rules. */
#include "soak/hearing.h"

#include <stdarg.h>

void rule(Court *court, const Subject *subject, Property property, bool holds, const char *format, ...) {
    Fault *fault = &court->verdict.faults[property];
    court->verdict.judged[property]++;
    if (holds || fault->count++ > 0) return;
    fault->tick = court->tick;
    fault->pawn = (int)(subject - court->subjects);
    va_list values;
    va_start(values, format);
    vsnprintf(fault->message, sizeof fault->message, format, values);
    va_end(values);
}

void judge_event(Court *court, Subject *subject, const gait_event *event) {
    subject->news.events |= 1U << event->type;
    if (event->type != GAIT_EVENT_ENTER && event->type != GAIT_EVENT_EXIT) return;
    bool entered = event->type == GAIT_EVENT_ENTER;
    for (int i = 0; i < court->model.count; i++) {
        if (court->model.props[i].last_id != event->collider.id) continue;
        rule(court, subject, TRIGGERS, subject->in_trigger[i] != entered, "a second %s of solid %d",
             gait_event_name(event->type), i);
        subject->in_trigger[i] = entered;
    }
}

static double top_speed(const double *tuning, gait_mode mode) {
    double walking = max_of(tuning[GAIT_MAX_SPEED], tuning[GAIT_CROUCH_SPEED]);
    switch (mode) {
    case GAIT_FLYING: return tuning[GAIT_FLY_SPEED];
    case GAIT_SWIMMING: return max_of(walking, tuning[GAIT_SWIM_SPEED]);
    case GAIT_CLIMBING: return max_of(walking, tuning[GAIT_CLIMB_SPEED]);
    default: return walking;
    }
}

/* Axial steering gives each axis the top speed, and one may still be slowing while the other is full. */
static void update_pace(const Hearing *hearing) {
    Record *record = hearing->record;
    const gait_pawn_info *was = &hearing->was->info;
    double top = max_of(top_speed(hearing->tuning, was->mode), top_speed(hearing->tuning, hearing->is->info.mode));

    if (hearing->tuning[GAIT_STEERING] == GAIT_AXIAL &&
        (was->input.y != 0 || fabs(v_dot(was->velocity, was->right)) > 1e-6))
        top *= M_SQRT2;
    if (was->mode == GAIT_WALKING && v_size(was->velocity) == 0 && v_size(was->input) == 0) record->pace = 0;
    record->pace = max_of(max_of(record->pace, top), hearing->subject->news.drift / hearing->court->dt);
}

static void look_at_props(Hearing *hearing) {
    const Model *model = &hearing->court->model;
    gait_bounds near = capsule_box(hearing->was->capsule, 1 + hearing->most_across + v_size(hearing->move));
    for (const Prop *prop = model->props; prop < model->props + model->count; prop++) {
        hearing->displaced |= prop->appeared && prop->solid->role < TRIGGER && boxes_meet(&prop->left, &near);
        if (!boxes_meet(&prop->bounds, &near)) continue;
        hearing->displaced |= prop->appeared && prop->solid->role < TRIGGER;
        if (!prop->collider.id) continue;
        hearing->by_unsteppable |= prop->solid->role == UNSTEPPABLE;
        hearing->in_volume |= prop->solid->role > TRIGGER;
        if (prop->solid->role < TRIGGER) hearing->carried += prop->travel;
        hearing->pushed |= prop->solid->role < TRIGGER && prop->travel > 0;
        if (prop->solid->role == CONVEYOR) hearing->carried += v_size(CONVEYOR_VELOCITY) * hearing->court->dt;
    }
}

static void look_at_pawns(Hearing *hearing) {
    if (hearing->tuning[GAIT_COLLIDE_PAWNS] == 0) return;
    const Subject *subjects = hearing->court->subjects;
    gait_bounds near = capsule_box(hearing->was->capsule, 1 + hearing->most_across + v_size(hearing->move));
    for (const Subject *other = subjects; other < subjects + MAX_PAWNS; other++) {
        if (!can_block(hearing->subject, other)) continue;
        double moved = v_distance(other->was.info.position, other->is.info.position);
        gait_bounds box =
            capsule_box(other->is.capsule, moved + max_of(other->is.capsule.radius, hearing->is->capsule.radius));
        if (!boxes_meet(&near, &box)) continue;
        hearing->in_company = true;
        hearing->in_traffic |=
            moved > 0 || other->news.steered ||
            (other->is.info.mode == GAIT_FALLING && hearing->walked); /* it makes way for one that lies on it */
        hearing->overlaps += capsule_contact(hearing->was->capsule, other->was.capsule).gap < 0;
        hearing->jostled |= hearing->overlaps > 0 || capsule_contact(hearing->is->capsule, other->is.capsule).gap < 0;
    }
}

/* Generous, since a path that is thought too short would make a way round look like a tunnel. */
static void bound_path(Hearing *hearing) {
    const double *tuning = hearing->tuning, dt = hearing->court->dt;
    const Subject *subject = hearing->subject;
    double gravity = GRAVITY * tuning[GAIT_GRAVITY_SCALE], pushed = hearing->carried + subject->news.drift;
    double upward = fabs(v_dot(hearing->was->info.velocity, hearing->up));
    if (happened(subject, GAIT_EVENT_JUMP) || hearing->in_volume) upward += tuning[GAIT_JUMP_SPEED];
    double flight = (upward + gravity * dt + hearing->record->momentum) * dt;
    if (hearing->jostled) pushed += tuning[GAIT_MAX_SPEED] * dt;
    if (hearing->pushed) pushed += hearing->across; /* a closing wedge shoots it out faster than either side moves */
    hearing->most_across = (hearing->record->pace + hearing->record->momentum) * dt + pushed;
    if (hearing->was->info.mode >= GAIT_FLYING || hearing->is->info.mode >= GAIT_FLYING)
        hearing->most_across += flight + (hearing->record->pace + tuning[GAIT_FLOAT_SPEED]) * dt;
    double steps = 1 + ceil(4 * hearing->most_across / hearing->is->capsule.radius);
    hearing->most_upward = flight + hearing->most_across * (1 + hearing->tan_slope) +
                           steps * max_of(tuning[GAIT_STEP_UP], tuning[GAIT_STEP_DOWN]);
}

static void open_hearing(Hearing *hearing, Court *court, Subject *subject) {
    const Sight *was = &subject->was, *is = &subject->is;
    Record *record = &subject->record;
    *hearing = (Hearing){court, subject, record, was, is, subject->tuning, is->info.up};
    hearing->move = v_sub(is->info.position, was->info.position);
    hearing->rise = v_dot(hearing->move, hearing->up);
    hearing->across = v_size(v_across(hearing->move, hearing->up));
    hearing->cos_slope = cos(subject->tuning[GAIT_MAX_SLOPE] * DEGREE);
    hearing->tan_slope = sqrt(1 - hearing->cos_slope * hearing->cos_slope) / hearing->cos_slope;
    hearing->displaced = subject->news.disturbed || record->was_crushed || happened(subject, GAIT_EVENT_CRUSH);
    hearing->walked = was->info.mode == GAIT_WALKING && is->info.mode == GAIT_WALKING &&
                      !happened(subject, GAIT_EVENT_LAND) && !happened(subject, GAIT_EVENT_JUMP);
    update_pace(hearing);
    record->momentum = max_of(record->momentum, subject->news.launch);
    /* A new up turns a fall into momentum, beside what there was. */
    if (subject->news.disturbed) record->momentum = hypot(record->momentum, v_size(was->info.velocity));
    hearing->most_across = (record->pace + record->momentum) * court->dt;
    look_at_props(hearing);
    /* It may have swum or climbed for a part of the tick. */
    if (hearing->in_volume)
        record->pace = max_of(record->pace, max_of(hearing->across / court->dt, v_size(is->info.velocity)));
    look_at_pawns(hearing);
    record->momentum = max_of(record->momentum, hearing->carried / court->dt);
    if (hearing->carried > 0 && !hearing->walked)
        record->momentum = max_of(record->momentum, v_size(v_across(is->info.velocity, hearing->up)));
    bound_path(hearing);
}

/* A crowd makes way for a pawn that stays in another or on top of others, and that passes from pawn to pawn. */
static void look_at_crowd(Court *court, Hearing *hearings, Hearing *end) {
    const double lying = 0.2; /* seconds */
    const int longest_file = 48;
    for (const Hearing *hearing = hearings; hearing < end; hearing++) {
        double *time = &hearing->record->lying;
        bool is_held_up = hearing->in_company && hearing->is->info.mode == GAIT_FALLING &&
                          fabs(v_dot(hearing->is->info.velocity, hearing->up)) <
                              GRAVITY * hearing->tuning[GAIT_GRAVITY_SCALE] * lying / 4;
        *time = is_held_up ? *time + court->dt : 0;
        if (hearing->jostled || *time > lying) court->crowd_settles = court->tick + longest_file;
    }
    for (Hearing *hearing = hearings; hearing < end; hearing++)
        hearing->makes_way = hearing->in_company && court->tick < court->crowd_settles;
}

void judge_tick(Court *court) {
    Hearing hearings[MAX_PAWNS], *end = hearings;
    for (Subject *subject = court->subjects; subject < court->subjects + MAX_PAWNS; subject++)
        if (subject->present) open_hearing(end++, court, subject);
    look_at_crowd(court, hearings, end);
    for (const Hearing *hearing = hearings; hearing < end; hearing++) {
        RULE(hearing, REFUSED, isfinite(v_size(hearing->move) + v_size(hearing->is->info.velocity)), "not finite");
        judge_overlap(hearing);
        judge_passage(hearing);
        judge_triggers(hearing);
        judge_speed(hearing);
        judge_height(hearing);
        judge_riding(hearing);
        judge_poise(hearing);
        for (const Hearing *other = hearings; hearing->in_company && other < hearing; other++)
            judge_pair(hearing, other);
        hearing->record->was_crushed = happened(hearing->subject, GAIT_EVENT_CRUSH);
        court->verdict.pawn_ticks++;
    }
}
