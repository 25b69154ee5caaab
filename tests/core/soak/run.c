/* This file plays a trial tick by tick. It tells the judge what was done to each pawn and what came of it, walks pawns
 * back along their routes for `way_back`, and compares the world with its twin for `restore` and `seams`. */
#include "soak/run.h"

#include <stdlib.h>

enum { MAX_WAYPOINTS = 6, RESTORED_TICKS = 40 };

/* Places on level ground that a pawn has come by, near enough to each other that the way between them is known. */
typedef struct Route {
    Vec waypoints[MAX_WAYPOINTS];
    int count;
    bool followed; /* back, to its last waypoint */
    bool resumes;  /* that was reached, and the one before is next */
} Route;

typedef struct Run {
    const Trial *trial;
    const RunOptions *options;
    Judge judge;
    Driver driver, twin;
    Geometry geometries[MAX_SOLIDS], twin_geometries[MAX_SOLIDS];
    Vec homes[MAX_PAWNS];
    Action scripted_moves[MAX_PAWNS];
    Action mice[MAX_PAWNS];
    Route routes[MAX_PAWNS];
    double apart[MAX_PAWNS]; /* cm from its seamed twin a tick ago, or INFINITY once they have parted */
    bool has_belts;
    bool has_changed; /* a solid has been moved, or added or removed after the start */
} Run;

static void expect_ok(Run *run, const Driver *driver, gait_status status) {
    if (status != GAIT_OK)
        judge_check(&run->judge, run->judge.pawns, REFUSED, false, "%.150s", gait_world_error(driver->world)->message);
}

static void look_at(const Run *run, int index, PawnSample *sample) {
    gait_pawn_info *info = &sample->info;
    gait_pawn_get(run->driver.world, run->driver.pawns[index], info);
    gait_pawn_get_floor(run->driver.world, run->driver.pawns[index], &sample->floor);
    sample->capsule = (Capsule){v_step(info->position, info->up, info->radius),
                                v_step(info->position, info->up, info->height - info->radius), info->radius};
}

static void note_pawn_action(Run *run, const Action *action) {
    TrackedPawn *pawn = &run->judge.pawns[action->target];
    TickEvents *events = &pawn->events;
    Verb verb = action->verb;
    if (verb == SPAWN) {
        pawn->present = true;
        if (action->target >= run->judge.pawn_count) run->judge.pawn_count = action->target + 1;
        run->homes[action->target] = vector_of(action);
        for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) pawn->tuning[i] = gait_parameter_describe(i)->default_value;
    }
    if (verb == TUNE) pawn->tuning[(int)action->value[0]] = action->value[1];
    if (verb == MOVE_BY) events->move_by += v_size(vector_of(action));
    bool teleported = verb == TELEPORT || verb == TELEPORT_MOVING;
    bool directed = verb == MOVE || verb == STEER || verb == WALK_TO;
    if (directed || teleported) pawn->has_goal = verb == WALK_TO;
    if (directed) pawn->is_steered = verb == STEER;
    if (verb == WALK_TO) pawn->goal = vector_of(action);
    events->launched |= verb == LAUNCH;
    events->velocity_set |= verb == SET_VELOCITY;
    events->new_input |= verb != FACE;
    events->dropped |= verb == DROP;
    events->mode_set |= verb == SET_MODE;
    events->disturbed |= verb == SPAWN || teleported || verb == SET_UP || verb == TUNE;
    if (verb == MOVE_BY) return;

    Vec expected = verb == TELEPORT_MOVING ? pawn->is.info.velocity : verb == TELEPORT ? v_all(0) : vector_of(action);
    look_at(run, action->target, &pawn->is);
    if (!teleported && verb != LAUNCH && verb != SET_VELOCITY) return;
    Vec error = v_sub(pawn->is.info.velocity, expected);
    if (pawn->is.info.mode == GAIT_WALKING) error = v_across(error, pawn->is.info.up); /* The floor takes the rest. */
    judge_check(&run->judge, pawn, SET_SPEED, v_size(error) < 1e-3, "its velocity is %g cm/s off", v_size(error));
}

static void note_solid_action(Run *run, const Action *action) {
    Body *body = &run->judge.model.bodies[action->target];
    body->collider = run->driver.colliders[action->target];
    run->has_changed |= action->verb != ADD || action->tick > 0 || body->solid->role == PROP;
    body->driven = body->was_thrown = true;
    if (action->verb != ADD && action->verb != PLACE && action->verb != REMOVE) return;
    if (!body->appeared) body->left = body->bounds;
    body->appeared = true;
    if (action->verb == REMOVE) return;
    gait_collider_info info;
    gait_collider_get(run->driver.world, body->collider, &info);
    body->last_id = body->collider.id;
    body->frame = frame_of_pose(info.def.pose);
    body_move(body, info.def.pose);
}

static void perform(Run *run, const Action *action) {
    if (run->options->trace && (action->verb >= ADD || action->target == run->options->pawn))
        action_write(run->options->trace, action);
    expect_ok(run, &run->driver, (run->options->act ? run->options->act : driver_do)(&run->driver, action));
    if (run->twin.world) expect_ok(run, &run->twin, driver_do(&run->twin, action));
    if (action->verb < ADD) note_pawn_action(run, action);
    else note_solid_action(run, action);
}

static double near_enough(const TrackedPawn *pawn) { return MOST_STANDOFF + pawn->is.capsule.radius / 10; }

static void walk_to_last_waypoint(Run *run, int index) {
    Route *route = &run->routes[index];
    route->followed = route->count > 0;
    if (!route->followed) return;
    Vec waypoint = route->waypoints[route->count - 1];
    double within = near_enough(&run->judge.pawns[index]);
    perform(run, &(Action){run->judge.tick, WALK_TO, index, {waypoint.x, waypoint.y, waypoint.z, within}});
}

static void take_action(Run *run, const Action *action) {
    if (!driver_can_do(&run->driver, action)) return;
    Route *route = &run->routes[action->verb < ADD ? action->target : 0];
    bool steering = action->verb == MOVE || action->verb == STEER || action->verb == FACE || action->verb == MOUSE ||
                    action->verb == GO_BACK;
    if (action->verb < ADD && route->followed) {
        if (steering) return;
        *route = (Route){0};
    }
    if (action->verb == MOVE_BY) run->scripted_moves[action->target] = *action;
    else if (action->verb == MOUSE) run->mice[action->target] = *action;
    else if (action->verb == GO_BACK) walk_to_last_waypoint(run, action->target);
    else perform(run, action);
}

static void follow_route(Run *run, int index, bool reached) {
    Route *route = &run->routes[index];
    TrackedPawn *pawn = &run->judge.pawns[index];
    pawn->has_goal = false;
    pawn->events.new_input = true;
    if (!route->followed) return;
    Vec left = v_across(v_sub(route->waypoints[--route->count], pawn->is.info.position), pawn->is.info.up);
    bool stopped = v_distance(pawn->is.info.position, pawn->was.info.position) < LEAST_MOVE; /* and not swept away */
    bool arrived = reached || v_size(left) <= near_enough(pawn);
    if (!arrived && !stopped) judge_excuse(&run->judge, WAY_BACK_SWEPT);
    else judge_check(&run->judge, pawn, WAY_BACK, arrived, "gave up %.2f cm short", v_size(left));
    route->followed = false;
    if (reached) route->resumes = true;
}

static void add_waypoint(Run *run, int index) {
    Route *route = &run->routes[index];
    const TrackedPawn *pawn = &run->judge.pawns[index];
    const gait_pawn_info *is = &pawn->is.info;
    Vec move = v_sub(is->position, pawn->was.info.position);
    bool level = is->mode == GAIT_WALKING && fabs(v_dot(move, is->up)) < 1e-6 && !pawn->events.disturbed &&
                 is->height == pawn->was.info.height && v_dot(pawn->is.floor.normal, is->up) > 1 - 1e-12;
    gait_hit wall = {0}; /* that a conveyor may have swept it behind */
    if (run->has_belts) gait_pawn_get_wall(run->driver.world, run->driver.pawns[index], &wall);
    if (!level || pawn->is_dashing || gait_hit_found(&wall) || run->has_changed ||
        pawn->tuning[GAIT_COLLIDE_PAWNS] != 0 || v_size(move) > is->radius / 2) {
        *route = (Route){0};
        return;
    }
    if (route->followed ||
        (route->count && v_distance(route->waypoints[route->count - 1], is->position) < is->radius / 4))
        return;
    if (route->count == MAX_WAYPOINTS) {
        route->count--;
        for (int i = 0; i < route->count; i++) route->waypoints[i] = route->waypoints[i + 1];
    }
    route->waypoints[route->count++] = is->position;
}

static void prepare_pawn(Run *run, int index) {
    TrackedPawn *pawn = &run->judge.pawns[index];
    Vec home = run->homes[index];
    if (v_distance(pawn->is.info.position, run->trial->centre) > run->trial->range)
        perform(run, &(Action){run->judge.tick, TELEPORT, index, {home.x, home.y, home.z}});
    if (run->routes[index].resumes) {
        run->routes[index].resumes = false;
        walk_to_last_waypoint(run, index);
    }
    const double *mouse = run->mice[index].value;
    if ((mouse[0] != 0 || mouse[1] != 0) && !pawn->has_goal) {
        /* The tremor depends only on the time since the action, so that a trial can be cut down. */
        int ticks = run->judge.tick - run->mice[index].tick;
        double turn = mouse[0] * run->judge.dt + mouse[1] * (sin(0.9 * (ticks + 1)) - sin(0.9 * ticks));
        perform(run, &(Action){run->judge.tick, FACE, index, {pawn->is.info.yaw + turn}});
    }
    pawn->was = pawn->is;
}

/* move_by is done once every pawn has been seen, and counts as part of the tick. */
static void do_scripted_move(Run *run, int index) {
    const TrackedPawn *pawn = &run->judge.pawns[index];
    if (pawn->was.info.mode == GAIT_CUSTOM && v_size(vector_of(&run->scripted_moves[index])) > 0 &&
        !pawn->events.disturbed)
        perform(run, &run->scripted_moves[index]);
}

static void look_at_bodies(Run *run) {
    Model *model = &run->judge.model;
    for (Body *body = model->bodies; run->has_changed && body < model->bodies + model->count; body++) {
        gait_collider_info info;
        if (!body->collider.id || !(body->driven || body->travel > 0)) continue;
        gait_collider_get(run->driver.world, body->collider, &info);
        body_move(body, info.def.pose);
        body->driven = info.moving || body->solid->role == PROP;
    }
}

static void read_events(Run *run) {
    size_t count;
    const gait_event *events = gait_world_events(run->driver.world, &count);
    for (const gait_event *event = events; event < events + count; event++) {
        int index = 0;
        while (index < run->judge.pawn_count - 1 && run->driver.pawns[index].id != event->pawn.id) index++;
        judge_event(&run->judge, &run->judge.pawns[index], event);
        if (event->type == GAIT_EVENT_ARRIVE) follow_route(run, index, event->reached);
    }
}

static void close_twin(Run *run) {
    gait_world_destroy(run->twin.world);
    run->twin.world = NULL;
}

static double distance_from_twin(const Run *run, int index, int twin_index) {
    Vec position;
    gait_pawn_get_position(run->twin.world, run->twin.pawns[twin_index], &position);
    return v_distance(position, run->judge.pawns[index].is.info.position);
}

static void compare_restored_twin(Run *run) {
    Judge *judge = &run->judge;
    for (int i = 0; i < judge->pawn_count; i++) {
        if (!judge->pawns[i].present) continue;
        double apart = distance_from_twin(run, i, i);
        judge_check(judge, &judge->pawns[i], RESTORE, apart == 0, "%g cm from its twin", apart);
        if (apart == 0) continue;
        close_twin(run);
        return;
    }
    if (judge->tick < run->trial->ticks / 2 + RESTORED_TICKS) return;
    judge_check(judge, judge->pawns, RESTORE, gait_world_hash(run->driver.world) == gait_world_hash(run->twin.world),
                "the hashes differ");
    close_twin(run);
}

/* Whether a pawn that is not where its twin is may have been in this one's way, in either world. */
static bool is_near_parted_pawn(const Run *run, int index) {
    const TrackedPawn *pawn = &run->judge.pawns[index];
    for (int i = 0; i < run->judge.pawn_count && pawn->tuning[GAIT_COLLIDE_PAWNS] != 0; i++) {
        const TrackedPawn *other = &run->judge.pawns[i];
        if (i == index || !other->present || distance_from_twin(run, i, i) <= LEAST_MOVE) continue;
        double reach = pawn->is.info.height + other->is.info.height +
                       (pawn->history.drive + pawn->history.momentum + other->history.drive + other->history.momentum) *
                           run->judge.dt;
        if (min_of(distance_from_twin(run, index, i), v_distance(pawn->is.info.position, other->is.info.position)) <
            reach)
            return true;
    }
    return false;
}

/* A pawn that is alone in a convex room must keep to its twin's path for good. Anything that it can pass on either side
 * magnifies rounding, so elsewhere the fault is to part within one tick from a place that the two still shared. */
static void compare_seamed_twin(Run *run) {
    Judge *judge = &run->judge;
    int together = 0;
    for (int i = 0; i < judge->pawn_count; i++) {
        const TrackedPawn *pawn = &judge->pawns[i];
        if (!pawn->present) continue;
        double before = run->apart[i], apart = isinf(before) ? before : distance_from_twin(run, i, i);
        bool agree = apart <= MOST_STANDOFF, in_room = run->trial->twin == SEAMED_TWIN && !pawn->met_others;
        run->apart[i] = agree ? apart : INFINITY;
        together += agree;
        if (agree ||
            (!isinf(before) && (in_room || (before < 1e-6 && !pawn->had_a_choice && !is_near_parted_pawn(run, i)))))
            judge_check(judge, pawn, SEAMS, agree, "%g cm from its twin", apart);
        else judge_excuse(judge, SEAMS_PARTED);
    }
    if (together == 0 && judge->pawn_count > 0) close_twin(run);
}

static void trace_tick(const Run *run, FILE *file) {
    const TrackedPawn *pawn = &run->judge.pawns[run->options->pawn];
    const gait_pawn_info *is = &pawn->is.info;
    Vec move = v_sub(is->position, pawn->was.info.position);
    fprintf(file, "%5d %-8s at %.4f %.4f %.4f by %.4f %.4f %.4f velocity %.1f %.1f %.1f", run->judge.tick,
            gait_mode_name(is->mode), is->position.x, is->position.y, is->position.z, move.x, move.y, move.z,
            is->velocity.x, is->velocity.y, is->velocity.z);
    for (int type = 0; type < GAIT_EVENT_TYPE_COUNT; type++)
        if (pawn->events.types >> type & 1) fprintf(file, " [%s]", gait_event_name(type));
    Vec twin;
    if (run->twin.world &&
        gait_pawn_get_position(run->twin.world, run->twin.pawns[run->options->pawn], &twin) == GAIT_OK &&
        v_distance(twin, is->position) > LEAST_MOVE)
        fprintf(file, "\n        its twin is at %.4f %.4f %.4f", twin.x, twin.y, twin.z);
    Contacts contacts;
    model_contacts(&run->judge.model, pawn->is.capsule, MOST_STANDOFF, &contacts);
    for (const Contact *c = contacts.items; c < contacts.items + contacts.count && c < contacts.items + 6; c++)
        fprintf(file, "\n        touches solid %d: gap %.4f normal %.4f %.4f %.4f, %.2f above the feet",
                (int)(c->body - run->judge.model.bodies), c->gap, c->normal.x, c->normal.y, c->normal.z,
                v_dot(v_sub(c->point, is->position), is->up));
    for (int i = 0; i < run->judge.pawn_count; i++) {
        const TrackedPawn *other = &run->judge.pawns[i];
        if (other == pawn || !other->present ||
            other->tuning[GAIT_COLLIDE_PAWNS] * pawn->tuning[GAIT_COLLIDE_PAWNS] == 0)
            continue;
        Contact c = capsule_contact(pawn->is.capsule, other->is.capsule);
        if (c.gap < is->radius / 4)
            fprintf(file, "\n        near pawn %d: gap %.4f normal %.4f %.4f %.4f, %s by %.4f", i, c.gap, c.normal.x,
                    c.normal.y, c.normal.z, gait_mode_name(other->is.info.mode),
                    v_distance(other->was.info.position, other->is.info.position));
    }
    fputc('\n', file);
}

static void for_each_pawn(Run *run, void (*visit)(Run *run, int index)) {
    for (int index = 0; index < run->judge.pawn_count; index++)
        if (run->judge.pawns[index].present) visit(run, index);
}

static void look_at_pawn(Run *run, int index) {
    look_at(run, index, &run->judge.pawns[index].is);
    add_waypoint(run, index);
}

static void play_tick(Run *run) {
    Judge *judge = &run->judge;
    const RunOptions *options = run->options;
    for_each_pawn(run, prepare_pawn);
    for_each_pawn(run, do_scripted_move);
    if (options->path) options->path[judge->tick] = judge->pawns[options->pawn].was.info.position;
    expect_ok(run, &run->driver,
              options->step ? options->step(&run->driver, judge->tick) : gait_world_step(run->driver.world));
    if (run->twin.world) expect_ok(run, &run->twin, gait_world_step(run->twin.world));
    look_at_bodies(run);
    for_each_pawn(run, look_at_pawn);
    read_events(run);
    judge_tick(judge);
    if (run->twin.world && run->trial->twin == RESTORED_TWIN) compare_restored_twin(run);
    else if (run->twin.world) compare_seamed_twin(run);
    if (options->trace && judge->pawns[options->pawn].present) trace_tick(run, options->trace);
    for (int i = 0; i < judge->pawn_count; i++) judge->pawns[i].events = (TickEvents){0};
    for (int i = 0; i < judge->model.count; i++)
        judge->model.bodies[i].appeared = judge->model.bodies[i].was_thrown = false;
}

static void set_up(Run *run) {
    const Trial *trial = run->trial;
    Model *model = &run->judge.model;
    run->judge.dt = 1 / trial->rate;
    run->judge.ground_slope = trial->ground_slope;
    run->judge.grip = 1;
    for (int i = 0; i < trial->solid_count; i++) {
        const Solid *solid = &trial->solids[i];
        if (i == 0 && run->options->first_geometry) run->geometries[i] = *run->options->first_geometry;
        else geometry_make(&run->geometries[i], solid);
        model->bodies[model->count++] = (Body){solid, &run->geometries[i]};
        if (solid->role >= TRIGGER) model->triggers[model->trigger_count++] = i;
        run->has_belts |= solid->role == CONVEYOR;
        if (solid->role == ICE) run->judge.grip = ICE_GRIP;
        if (trial->twin < SEAMED_TWIN) continue;
        Solid seamed = solid_with_seams(solid, trial->twin == SEAMED_TWIN ? 4000 : 4 * (double)solid->count);
        geometry_make(&run->twin_geometries[i], &seamed);
        free(seamed.points);
    }
    driver_open(&run->driver, trial, run->geometries, 1, false);
    if (trial->twin >= SEAMED_TWIN) driver_open(&run->twin, trial, run->twin_geometries, 1, false);
}

Verdict trial_run(const Trial *trial, const RunOptions *options) {
    Run *run = resized(NULL, 0, sizeof *run);
    *run = (Run){trial, options};
    set_up(run);
    size_t next = 0;
    for (int tick = 0; tick < trial->ticks; tick++) {
        run->judge.tick = tick;
        if (trial->twin == RESTORED_TWIN && tick == trial->ticks / 2) {
            driver_open(&run->twin, trial, run->geometries, 3, true);
            expect_ok(run, &run->twin, driver_restore(&run->twin, &run->driver));
        }
        for (; next < trial->action_count && trial->actions[next].tick <= tick; next++)
            take_action(run, &trial->actions[next]);
        play_tick(run);
    }
    Verdict verdict = run->judge.verdict;
    close_twin(run);
    gait_world_destroy(run->driver.world);
    for (int i = 0; i < trial->solid_count; i++) {
        if (i > 0 || !options->first_geometry) geometry_free(&run->geometries[i]);
        geometry_free(&run->twin_geometries[i]);
    }
    free(run);
    return verdict;
}
