#include "tick/props.h"

#include "movement/dash.h"
#include "props/props.h"
#include "props/push.h"

static bool list_props(gait_world *world) {
    Props *props = &world->props;
    props->all.count = 0;
    box_tree_clear(&props->tree);
    if (!ARRAY_RESERVE(&props->all, world->prop_count) || !ARRAY_RESERVE(&props->active, world->prop_count) ||
        !box_tree_reserve(&props->tree, world->prop_count))
        return false;
    for (size_t slot = 0; slot < world->collider_handles.slots.count; slot++) {
        Collider *collider = world->colliders.items[slot];
        if (!collider || !collider_is_prop(collider) || collider->properties.disabled) continue;
        Prop *prop = &props->all.items[props->all.count++];
        *prop = (Prop){&collider->body, &collider->motion, collider->properties.mass};
        prop->leaf = box_tree_insert(&props->tree, body_bounds(prop->body), prop);
    }
    world->props_are_listed = true;
    return true;
}

static PropSurface surface_of(const Body *floor) {
    const Collider *collider = collider_of(floor);
    PropSurface surface = {collider->properties.surface_velocity, 1};
    for (uint32_t i = 0; i < collider->properties.surface_count; i++)
        if (collider->surface[i].parameter == GAIT_DECELERATION) surface.grip = collider->surface[i].factor;
    return surface;
}

/* Pawns have not moved yet, so a rider is taken to be where its floor is bringing it. */
static Vec3 ride_of(const gait_world *world, const Pawn *pawn, double time) {
    const Collider *floor = world_floor_at(world, pawn, 0);
    Vec3 feet = pawn_position(pawn);
    const Prop *prop = props_find(&world->props, floor ? &floor->body : NULL);
    if (prop) return prop->step.is_active ? sub(prop_position(prop), prop->step.start.pose.position) : (Vec3){0, 0, 0};
    if (floor) return sub(body_carry(&floor->body, feet, 0, time), feet);
    return scale(state_to_world(&pawn->state, pawn->state.rare.floor_velocity), world->dt * time);
}

static void sweep_pawns(const Props *props, const Body *body, const BoxSweep *sweep, BoxHit *hit) {
    gait_world *world = props->world;
    if (world_index_pawns(world) != GAIT_OK) {
        props->scratch->ran_out = true;
        return;
    }
    const Prop *prop = props_find(props, body);
    Bounds start = box_bounds(&sweep->box), end = {add(start.min, sweep->way), add(start.max, sweep->way)};
    Bounds reach =
        bounds_union(bounds_union(start, end), transform_bounds(&prop->step.start_transform, body->shape->info.bounds));
    reach = bounds_grown(reach, 2 * SKIN);
    BoxSearch search;
    box_search_begin(&search, &world->pawn_index, reach);
    for (const Pawn *pawn; (pawn = pawn_search_next(world, &search));) {
        Capsule capsule = pawn_capsule(pawn);
        Bounds exact = capsule_bounds(capsule.axis, capsule.radius);
        if (pawn->ignores & body->layer_bit || !bounds_meet(&exact, &reach)) continue;
        const Collider *floor = world_floor_at(world, pawn, 0);
        if (floor && &floor->body == body) continue;
        capsule = (Capsule){segment_moved(capsule.axis, ride_of(world, pawn, props->time)), capsule.radius + SKIN};
        box_sweep_capsule(sweep, &capsule, hit);
    }
}

/* Props move before the pawns, so a copy of the pawn is taken as far into the tick as its actions decide its push. */
static bool push_while_acting(gait_world *world, Pawn *pawn, const Tuning *tuning, Tuning *room) {
    PawnState copy = pawn->state;
    Report report = {0};
    actions_advance(&copy, &world->actions, world->dt, &report);
    tuning = actions_modify(&copy, &world->actions, tuning, room);
    Mover mover = {.state = &copy, .tuning = tuning, .actions = &world->actions, .report = &report, .dt = world->dt};
    dash_begin_or_end(&mover);
    actions_launch(&mover);
    if (copy.rare.dash == DASH_ON) dash_plan(&mover);
    Vec2 momentum = copy.momentum;
    if (!props_push(&world->props, &copy, tuning, ~pawn->ignores)) return false;
    pawn->state.momentum = flat_add(pawn->state.momentum, flat_sub(copy.momentum, momentum));
    return true;
}

static void push_props(gait_world *world, Pawn *pawn) {
    PawnState *state = &pawn->state;
    bool acts = state->flags & PAWN_ACTING;
    if (is_zero(state->input) && flat_is_zero(state->momentum) && !acts) return;
    if (state->mode == GAIT_CUSTOM || state->mode == GAIT_CLIMBING || state->flags & (PAWN_CRUSHED | PAWN_PLACED))
        return;
    Tuning room;
    const Collider *floor = world->surface_count ? world_floor_at(world, pawn, 0) : NULL;
    const Tuning *tuning = floor ? pawn_tuning_on(pawn, &world->profiles, floor, &room) : pawn->tuning;
    if (acts ? push_while_acting(world, pawn, tuning, &room) : props_push(&world->props, state, tuning, ~pawn->ignores))
        pawn_wake(world, pawn);
}

bool move_props(gait_world *world, Pawn *only) {
    Props *props = &world->props;
    if (!world->props_are_listed && !list_props(world)) return false;
    if (!box_tree_reserve(&world->scene.moving, world->moving.count + props->all.count)) return false;
    props->scene = &world->scene;
    props->scratch = &world->workers->scratch;
    props->dt = world->dt;
    props->gravity = world->def.gravity;
    props->kill_z = world->def.kill_z;
    props->world = world;
    props->surface_of = surface_of;
    props->sweep_pawns = sweep_pawns;

    props_begin_tick(props);
    if (only) push_props(world, only);
    for (size_t slot = 0; !only && slot < world_slot_count(world); slot++)
        if (world->sleep_states.items[slot] == AWAKE) push_props(world, &world->pawns.items[slot]);
    props_move(props);

    for (size_t i = 0; i < props->active.count; i++) {
        Prop *prop = props_active(props, i);
        prop->step.is_active = false;
        collider_end_prop_move(world, world_collider(world, prop->body->id), &prop->step.start);
    }
    bool ran_out = props->scratch->ran_out;
    props->scratch->ran_out = false;
    world->workers->ran_out |= ran_out;
    return true;
}
