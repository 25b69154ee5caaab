#include "soak/run.h"

#include "soak/stage.h"

#include <stdlib.h>

enum { MAX_CRUMBS = 6, RESTORED_TICKS = 40 };

/* Places on level ground that a pawn has come by, near enough to each other that the way between them is known. */
typedef struct Trail {
    Vec crumbs[MAX_CRUMBS];
    int count;
    bool followed; /* back, to its last crumb */
    bool resumes;  /* that was reached, and the one before is next */
} Trail;

typedef struct Run {
    const Trial *trial;
    const RunOptions *options;
    Court court;
    Stage stage, twin;
    Figure figures[MAX_SOLIDS], twin_figures[MAX_SOLIDS];
    Vec homes[MAX_PAWNS];
    Action drifts[MAX_PAWNS];
    Trail trails[MAX_PAWNS];
    bool has_belts;
    bool stirred; /* a solid has been moved, or added or removed after the start */
} Run;

static void expect_ok(Run *run, const Stage *stage, gait_status status) {
    if (status != GAIT_OK)
        rule(&run->court, run->court.subjects, REFUSED, false, "%.150s", gait_world_error(stage->world)->message);
}

static void look_at(const Run *run, int index, Sight *sight) {
    gait_pawn_info *info = &sight->info;
    gait_pawn_get(run->stage.world, run->stage.pawns[index], info);
    gait_pawn_get_floor(run->stage.world, run->stage.pawns[index], &sight->floor);
    sight->capsule = (Capsule){v_step(info->position, info->up, info->radius),
                               v_step(info->position, info->up, info->height - info->radius), info->radius};
}

static void note_pawn_action(Run *run, const Action *action) {
    Subject *subject = &run->court.subjects[action->target];
    News *news = &subject->news;
    Verb verb = action->verb;
    if (verb == SPAWN) {
        subject->present = true;
        run->homes[action->target] = vector_of(action);
        for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) subject->tuning[i] = gait_parameter_describe(i)->default_value;
    }
    if (verb == TUNE) subject->tuning[(int)action->value[0]] = action->value[1];
    if (verb == LAUNCH) news->launch = v_size(vector_of(action));
    if (verb == DRIFT) news->drift += v_size(vector_of(action));
    if (verb == MOVE || verb == TELEPORT || verb == WALK_TO) subject->guided = verb == WALK_TO;
    news->steered = true;
    news->mode_set |= verb == SET_MODE;
    news->disturbed |= verb == SPAWN || verb == TELEPORT || verb == SET_UP || verb == TUNE;
    if (verb != DRIFT) look_at(run, action->target, &subject->is);
}

static void note_solid_action(Run *run, const Action *action) {
    Prop *prop = &run->court.model.props[action->target];
    prop->collider = run->stage.colliders[action->target];
    run->stirred |= action->verb != ADD || action->tick > 0;
    prop->driven = true;
    if (action->verb != ADD && action->verb != PLACE && action->verb != REMOVE) return;
    if (!prop->appeared) prop->left = prop->bounds;
    prop->appeared = true;
    if (action->verb == REMOVE) return;
    gait_collider_info info;
    gait_collider_get(run->stage.world, prop->collider, &info);
    prop->last_id = prop->collider.id;
    prop->frame = frame_of_pose(info.def.pose);
    prop_move(prop, info.def.pose);
}

static void perform(Run *run, const Action *action) {
    if (run->options->trace && (action->verb >= ADD || action->target == run->options->pawn))
        action_write(run->options->trace, action);
    expect_ok(run, &run->stage, stage_do(&run->stage, action));
    if (run->twin.world) expect_ok(run, &run->twin, stage_do(&run->twin, action));
    if (action->verb < ADD) note_pawn_action(run, action);
    else note_solid_action(run, action);
}

static double near_enough(const Subject *subject) { return MOST_STANDOFF + subject->is.capsule.radius / 10; }

static void walk_to_last_crumb(Run *run, int index) {
    Trail *trail = &run->trails[index];
    trail->followed = trail->count > 0;
    if (!trail->followed) return;
    Vec crumb = trail->crumbs[trail->count - 1];
    double within = near_enough(&run->court.subjects[index]);
    perform(run, &(Action){run->court.tick, WALK_TO, index, {crumb.x, crumb.y, crumb.z, within}});
}

static void take_action(Run *run, const Action *action) {
    if (!stage_can_do(&run->stage, action)) return;
    Trail *trail = &run->trails[action->verb < ADD ? action->target : 0];
    bool steering = action->verb == MOVE || action->verb == FACE || action->verb == GO_BACK;
    if (action->verb < ADD && trail->followed) {
        if (steering) return;
        *trail = (Trail){0};
    }
    if (action->verb == DRIFT) run->drifts[action->target] = *action;
    else if (action->verb == GO_BACK) walk_to_last_crumb(run, action->target);
    else perform(run, action);
}

static void follow_trail(Run *run, int index, bool reached) {
    Trail *trail = &run->trails[index];
    Subject *subject = &run->court.subjects[index];
    subject->guided = false;
    if (!trail->followed) return;
    Vec left = v_across(v_sub(trail->crumbs[--trail->count], subject->is.info.position), subject->is.info.up);
    bool stopped =
        v_distance(subject->is.info.position, subject->was.info.position) < LEAST_MOVE; /* and not swept away */
    rule(&run->court, subject, WAY_BACK, reached || !stopped || v_size(left) <= near_enough(subject),
         "gave up %.2f cm short", v_size(left));
    trail->followed = false;
    if (reached) trail->resumes = true;
}

static void drop_crumb(Run *run, int index) {
    Trail *trail = &run->trails[index];
    const Subject *subject = &run->court.subjects[index];
    const gait_pawn_info *is = &subject->is.info;
    Vec move = v_sub(is->position, subject->was.info.position);
    bool level = is->mode == GAIT_WALKING && fabs(v_dot(move, is->up)) < 1e-6 && !subject->news.disturbed &&
                 is->height == subject->was.info.height && v_dot(subject->is.floor.normal, is->up) > 1 - 1e-12;
    gait_hit wall = {0}; /* that a conveyor may have swept it behind */
    if (run->has_belts) gait_pawn_get_wall(run->stage.world, run->stage.pawns[index], &wall);
    if (!level || gait_hit_found(&wall) || run->stirred || subject->tuning[GAIT_COLLIDE_PAWNS] != 0 ||
        v_size(move) > is->radius / 2) {
        *trail = (Trail){0};
        return;
    }
    if (trail->followed || (trail->count && v_distance(trail->crumbs[trail->count - 1], is->position) < is->radius / 4))
        return;
    if (trail->count == MAX_CRUMBS) {
        trail->count--;
        for (int i = 0; i < trail->count; i++) trail->crumbs[i] = trail->crumbs[i + 1];
    }
    trail->crumbs[trail->count++] = is->position;
}

static void prepare_pawn(Run *run, int index) {
    Subject *subject = &run->court.subjects[index];
    Vec home = run->homes[index];
    if (v_distance(subject->is.info.position, run->trial->centre) > run->trial->range)
        perform(run, &(Action){run->court.tick, TELEPORT, index, {home.x, home.y, home.z}});
    if (run->trails[index].resumes) {
        run->trails[index].resumes = false;
        walk_to_last_crumb(run, index);
    }
    subject->was = subject->is;
}

/* move_by is done once every pawn has been seen, and counts as part of the tick. */
static void drift(Run *run, int index) {
    const Subject *subject = &run->court.subjects[index];
    if (subject->was.info.mode == GAIT_CUSTOM && v_size(vector_of(&run->drifts[index])) > 0 && !subject->news.disturbed)
        perform(run, &run->drifts[index]);
}

static void look_at_props(Run *run) {
    Model *model = &run->court.model;
    for (Prop *prop = model->props; run->stirred && prop < model->props + model->count; prop++) {
        gait_collider_info info;
        if (!prop->collider.id || !(prop->driven || prop->travel > 0)) continue;
        gait_collider_get(run->stage.world, prop->collider, &info);
        prop_move(prop, info.def.pose);
        prop->driven = info.moving;
    }
}

static void hear_events(Run *run) {
    size_t count;
    const gait_event *events = gait_world_events(run->stage.world, &count);
    for (const gait_event *event = events; event < events + count; event++) {
        int index = 0;
        while (index < MAX_PAWNS - 1 && run->stage.pawns[index].id != event->pawn.id) index++;
        judge_event(&run->court, &run->court.subjects[index], event);
        if (event->type == GAIT_EVENT_ARRIVE) follow_trail(run, index, event->reached);
    }
}

static void close_twin(Run *run) {
    gait_world_destroy(run->twin.world);
    run->twin.world = NULL;
}

static void compare_twin(Run *run) {
    Court *court = &run->court;
    bool restored = run->trial->twin == RESTORED_TWIN, last = court->tick == run->trial->ticks / 2 + RESTORED_TICKS;
    for (int i = 0; i < MAX_PAWNS; i++) {
        Vec position;
        if (!court->subjects[i].present) continue;
        gait_pawn_get_position(run->twin.world, run->twin.pawns[i], &position);
        double apart = v_distance(position, court->subjects[i].is.info.position);
        bool agree = apart <= (restored ? 0 : MOST_STANDOFF);
        rule(court, &court->subjects[i], restored ? RESTORE : SEAMS, agree, "%g cm from its twin", apart);
        if (agree) continue;
        close_twin(run);
        return;
    }
    if (!restored || !last) return;
    rule(court, court->subjects, RESTORE, gait_world_hash(run->stage.world) == gait_world_hash(run->twin.world),
         "the hashes differ");
    close_twin(run);
}

static void trace_tick(const Run *run, FILE *file) {
    const Subject *subject = &run->court.subjects[run->options->pawn];
    const gait_pawn_info *is = &subject->is.info;
    Vec move = v_sub(is->position, subject->was.info.position);
    fprintf(file, "%5d %-8s at %.4f %.4f %.4f by %.4f %.4f %.4f velocity %.1f %.1f %.1f", run->court.tick,
            gait_mode_name(is->mode), is->position.x, is->position.y, is->position.z, move.x, move.y, move.z,
            is->velocity.x, is->velocity.y, is->velocity.z);
    for (int type = 0; type < GAIT_EVENT_TYPE_COUNT; type++)
        if (subject->news.events >> type & 1) fprintf(file, " [%s]", gait_event_name(type));
    Contacts contacts;
    model_contacts(&run->court.model, subject->is.capsule, MOST_STANDOFF, &contacts);
    for (const Contact *c = contacts.items; c < contacts.items + contacts.count && c < contacts.items + 6; c++)
        fprintf(file, "\n        touches solid %d: gap %.4f normal %.4f %.4f %.4f, %.2f above the feet",
                (int)(c->prop - run->court.model.props), c->gap, c->normal.x, c->normal.y, c->normal.z,
                v_dot(v_sub(c->point, is->position), is->up));
    fputc('\n', file);
}

static void for_each_pawn(Run *run, void (*visit)(Run *run, int index)) {
    for (int index = 0; index < MAX_PAWNS; index++)
        if (run->court.subjects[index].present) visit(run, index);
}

static void look_at_pawn(Run *run, int index) {
    look_at(run, index, &run->court.subjects[index].is);
    drop_crumb(run, index);
}

static void play_tick(Run *run) {
    Court *court = &run->court;
    const RunOptions *options = run->options;
    for_each_pawn(run, prepare_pawn);
    for_each_pawn(run, drift);
    if (options->path) options->path[court->tick] = court->subjects[options->pawn].was.info.position;
    expect_ok(run, &run->stage, gait_world_step(run->stage.world));
    if (run->twin.world) expect_ok(run, &run->twin, gait_world_step(run->twin.world));
    look_at_props(run);
    for_each_pawn(run, look_at_pawn);
    hear_events(run);
    judge_tick(court);
    if (run->twin.world) compare_twin(run);
    if (options->trace && court->subjects[options->pawn].present) trace_tick(run, options->trace);
    for (int i = 0; i < MAX_PAWNS; i++) court->subjects[i].news = (News){0};
    for (int i = 0; i < court->model.count; i++) court->model.props[i].appeared = false;
}

static void set_up(Run *run) {
    const Trial *trial = run->trial;
    Model *model = &run->court.model;
    run->court.dt = 1 / trial->rate;
    run->court.ground_slope = trial->ground_slope;
    run->court.grip = 1;
    for (int i = 0; i < trial->solid_count; i++) {
        const Solid *solid = &trial->solids[i];
        if (i == 0 && run->options->first_figure) run->figures[i] = *run->options->first_figure;
        else figure_make(&run->figures[i], solid);
        model->props[model->count++] = (Prop){solid, &run->figures[i]};
        if (solid->role >= TRIGGER) model->triggers[model->trigger_count++] = i;
        run->has_belts |= solid->role == CONVEYOR;
        if (solid->role == ICE) run->court.grip = ICE_GRIP;
        if (trial->twin != SEAMED_TWIN) continue;
        Solid seamed = solid_with_seams(solid);
        figure_make(&run->twin_figures[i], &seamed);
        free(seamed.points);
    }
    stage_open(&run->stage, trial, run->figures, 1, false);
    if (trial->twin == SEAMED_TWIN) stage_open(&run->twin, trial, run->twin_figures, 1, false);
}

Verdict trial_run(const Trial *trial, const RunOptions *options) {
    Run *run = resized(NULL, 0, sizeof *run);
    *run = (Run){trial, options};
    set_up(run);
    size_t next = 0;
    for (int tick = 0; tick < trial->ticks; tick++) {
        run->court.tick = tick;
        if (trial->twin == RESTORED_TWIN && tick == trial->ticks / 2) {
            stage_open(&run->twin, trial, run->figures, 3, true);
            expect_ok(run, &run->twin, stage_restore(&run->twin, &run->stage));
        }
        for (; next < trial->action_count && trial->actions[next].tick <= tick; next++)
            take_action(run, &trial->actions[next]);
        play_tick(run);
    }
    Verdict verdict = run->court.verdict;
    close_twin(run);
    gait_world_destroy(run->stage.world);
    for (int i = 0; i < trial->solid_count; i++) {
        if (i > 0 || !options->first_figure) figure_free(&run->figures[i]);
        figure_free(&run->twin_figures[i]);
    }
    free(run);
    return verdict;
}
