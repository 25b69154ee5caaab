/* This file gives a trial its solids: one of several kinds of world, and then movers, surfaces, triggers and edits. */
#include "soak/designs.h"
#include "soak/generate.h"

#include <stdlib.h>

enum { CELLS = 14 }; /* along a side of a terrain */

static double units(Generator *generator, double least, double most) {
    return generator->unit * of_any_size(&generator->random, least, most);
}

static Vec any_size(Generator *generator, double least, double most) {
    double x = units(generator, least, most);
    double y = units(generator, least, most);
    return (Vec){x, y, units(generator, least, most)};
}

static Vec any_spot(Generator *generator, double height) {
    return in_box(&generator->random, (Vec){-generator->half, -generator->half, 0},
                  (Vec){generator->half, generator->half, height});
}

static gait_pose upright_at(Generator *generator, Vec position) {
    return (gait_pose){position, one_in(&generator->random, 3) ? 0 : between(&generator->random, -180, 180)};
}

static Solid *new_solid(Generator *generator, gait_shape_kind kind, gait_pose pose) {
    Frame frame = frame_of_pose(pose);
    frame.origin = point_out_of(&generator->frame, frame.origin);
    for (int i = 0; i < 3; i++) frame.axis[i] = direction_out_of(&generator->frame, frame.axis[i]);
    Trial *trial = generator->trial;
    if (trial->solid_count == MAX_SOLIDS) abort();
    act(generator, 0, ADD, trial->solid_count, v_all(0), 0);
    trial->solids[trial->solid_count] = (Solid){kind, .pose = pose_of_frame(&frame)};
    return &trial->solids[trial->solid_count++];
}

static Solid *add_box(Generator *generator, gait_pose pose, Vec size, bool as_mesh) {
    Solid *solid = new_solid(generator, as_mesh ? GAIT_MESH : GAIT_BOX, pose);
    solid->sealed = as_mesh;
    if (as_mesh) append_box(solid, (gait_pose){0}, size);
    else solid_append(solid, &size, 1);
    return solid;
}

/* A closed room of thin walls, whose floor is `depth` below 0. */
static void add_arena(Generator *generator, double depth) {
    double height = max_of(30 * generator->unit, 400) + depth;
    add_box(generator, (gait_pose){{0, 0, height / 2 - depth}}, (Vec){2 * generator->half, 2 * generator->half, height},
            true);
}

static Solid *add_anything(Generator *generator, bool may_be_mesh) {
    Random *random = &generator->random;
    Vec spot = any_spot(generator, units(generator, 0.2, 8)), size = any_size(generator, 0.3, 14);
    gait_pose pose = one_in(random, 2) ? upright_at(generator, spot) : any_pose(random, spot);
    size_t kind = below(random, may_be_mesh ? 6 : 5);
    if (kind < 2 || kind == 5) return add_box(generator, pose, size, kind == 5);
    Solid *solid = new_solid(generator, kind == 2 ? GAIT_HULL : GAIT_CAPSULE, pose);
    for (size_t i = 0, count = 4 + below(random, 12); kind == 2 && i < count; i++)
        solid_append(solid, (Vec[]){in_box(random, v_times(size, -0.7), v_times(size, 0.7))}, 1);
    if (kind == 2) return solid;
    solid->radius = units(generator, 0.1, 4);
    solid_append(solid, (Vec[]){kind == 3 ? v_all(0) : one_in(random, 2) ? (Vec){size.x} : (Vec){0, 0, size.z}}, 1);
    return solid;
}

static void make_clutter(Generator *generator) {
    add_arena(generator, 0);
    for (size_t i = 0, count = 10 + below(&generator->random, 50); i < count; i++) {
        Solid *solid = add_anything(generator, true);
        if (one_in(&generator->random, 12)) solid->role = UNSTEPPABLE;
    }
}

/* Returns its steepest slope. */
static double add_terrain(Generator *generator, double roughness) {
    double cell = 2.2 * generator->half / CELLS, steepest = 0;
    Vec points[CELLS + 1][CELLS + 1];
    for (int i = 0; i <= CELLS; i++)
        for (int k = 0; k <= CELLS; k++)
            points[i][k] = (Vec){(i - CELLS / 2.0) * cell, (k - CELLS / 2.0) * cell,
                                 -between(&generator->random, 0, roughness * cell)};
    Solid *mesh = new_solid(generator, GAIT_MESH, (gait_pose){0});
    for (int i = 0; i < CELLS; i++)
        for (int k = 0; k < CELLS; k++)
            append_quad(mesh, points[i][k], points[i + 1][k], points[i + 1][k + 1], points[i][k + 1]);
    for (size_t i = 0; i < mesh->count; i += 3)
        steepest = max_of(steepest, acos(v_unit(triangle_normal(&mesh->points[i])).z) / DEGREE);
    add_arena(generator, roughness * cell + generator->unit);
    return steepest;
}

static void make_terrain(Generator *generator) {
    generator->half = units(generator, 4, 60);
    double steepest = add_terrain(generator, of_any_size(&generator->random, 0.1, 3));
    bool only_ground = !generator->has[MOVERS] && !generator->has[MODES] && !generator->has[EDITS];
    if (only_ground) generator->trial->ground_slope = steepest + 0.01;
}

static void make_soup(Generator *generator) {
    Random *random = &generator->random;
    if (one_in(random, 2)) add_terrain(generator, of_any_size(random, 0.1, 1.5));
    else add_arena(generator, 0);
    Solid *mesh = new_solid(generator, GAIT_MESH, (gait_pose){0});
    for (size_t i = 0, count = 30 + below(random, 200); i < count; i++) {
        Vec spot = any_spot(generator, units(generator, 1, 10)), corners[3];
        double size = units(generator, 0.1, 10);
        for (int k = 0; k < 3; k++) corners[k] = v_add(spot, in_cube(random, size));
        if (one_in(random, 10)) corners[2] = v_step(v_mix(corners[0], corners[1], 0.5), any_direction(random), 1e-3);
        solid_append(mesh, corners, 3);
    }
}

/* Straight or winding, of blocks or of open treads. */
static void add_flight(Generator *generator) {
    Random *random = &generator->random;
    Vec size = any_size(generator, 2, 10);
    double rise = units(generator, 0.2, 1.6), run = units(generator, 0.3, 3);
    double turn = one_in(random, 3) ? between(random, 5, 30) : 0;
    bool open = one_in(random, 3);
    Solid *mesh = new_solid(generator, GAIT_MESH, upright_at(generator, any_spot(generator, 0)));
    gait_pose pose = {0};
    for (size_t step = 1, count = 2 + below(random, 9); step <= count; step++) {
        size.x = step == count ? 6 * generator->unit : run * (turn > 0 ? 1.5 : 1);
        size.z = open ? rise / 5 : rise * (double)step;
        Vec ahead = frame_of_pose(pose).axis[0];
        gait_pose block = {v_step(pose.position, ahead, size.x / 2), pose.yaw};
        block.position.z = rise * (double)step - size.z / 2;
        append_box(mesh, block, size);
        pose = (gait_pose){v_step(pose.position, ahead, run), pose.yaw + turn};
    }
}

/* A ramp, a skirting or an overhang: a face at an angle that is often near the default limit. */
static void add_ramp(Generator *generator) {
    Random *random = &generator->random;
    Vec size = any_size(generator, 0.5, 16);
    double angle = (one_in(random, 2) ? 40 + 5.0 * below(random, 3) : between(random, 5, 170)) * DEGREE;
    Vec top = {size.x * cos(angle), 0, size.x * sin(angle)}, side = {0, 4 * generator->unit + size.y, 0};
    Vec beyond = v_add(top, one_in(random, 2) ? (Vec){size.z, 0, 0} : (Vec){0, 0, size.z});
    Solid *mesh = new_solid(generator, GAIT_MESH, upright_at(generator, any_spot(generator, 0)));
    append_quad(mesh, v_all(0), top, v_add(top, side), side);
    append_quad(mesh, top, beyond, v_add(beyond, side), v_add(top, side));
}

static void make_stairs(Generator *generator) {
    add_arena(generator, 0);
    for (int i = 0; i < 8; i++) add_flight(generator);
    for (size_t i = 0, count = below(&generator->random, 16); i < count; i++) add_ramp(generator);
}

/* Upright things on a level floor, with gaps between them that a pawn just fits or just does not. */
static void make_maze(Generator *generator) {
    Random *random = &generator->random;
    add_arena(generator, 0);
    for (int i = 0; i < 25; i++) {
        gait_pose pose = upright_at(generator, any_spot(generator, 0));
        Vec size = any_size(generator, 0.1, 10);
        size.z = 30 * generator->unit;
        add_box(generator, pose, size, one_in(random, 2));
        double gap = generator->unit * between(random, 1.9, 2.1);
        pose.position = v_step(pose.position, frame_of_pose(pose).axis[1], size.y + gap);
        if (one_in(random, 2)) pose.yaw += between(random, -10, 10);
        add_box(generator, pose, size, one_in(random, 2));
    }
}

static void make_design(Generator *generator) {
    generator->half = DESIGN_HALF_WIDTH;
    generator->top = 300;
    generator->trial->range += 3 * DESIGN_HALF_WIDTH;
    add_arena(generator, 0);
    append_design(new_solid(generator, GAIT_MESH, (gait_pose){0}), below(&generator->random, DESIGN_COUNT));
}

static void make_room(Generator *generator) {
    if (one_in(&generator->random, 2)) {
        Vec tilt = in_cube(&generator->random, 20);
        add_box(generator, (gait_pose){{0, 0, 0.8 * generator->half}, 0, tilt.y, tilt.z}, v_all(2 * generator->half),
                true);
        generator->half /= 2;
    } else {
        add_arena(generator, 0);
    }
    const bool *has = generator->has;
    generator->trial->twin = has[MOVERS] || has[EDITS] ? SEAMED_CLUTTER_TWIN : SEAMED_TWIN;
}

static void add_mover(Generator *generator) {
    Random *random = &generator->random;
    if (one_in(random, 2)) {
        Vec size = any_size(generator, 4, 20);
        size.z = units(generator, 0.1, 2);
        gait_pose pose = upright_at(generator, any_spot(generator, 2 * generator->unit));
        if (one_in(random, 4)) pose.position.z = -size.z / 2; /* Its top is level with the ground. */
        add_box(generator, pose, size, one_in(random, 3));
    } else {
        add_anything(generator, true);
    }
    int index = generator->trial->solid_count - 1;
    double fastest = generator->has[SPEEDS] ? 300 : 15;
    for (int tick = 1; tick < generator->trial->ticks; tick = tick_after(generator, tick, 0.3, 4)) {
        Vec way = one_in(random, 3) ? (Vec){0, 0, 1} : any_direction(random);
        if (one_in(random, 3)) way = v_unit((Vec){way.x, way.y, 0});
        way = direction_out_of(&generator->frame, one_in(random, 2) ? way : v_times(way, -1));
        switch (below(random, 4)) {
        case 0: act(generator, tick, VELOCITY, index, v_times(way, units(generator, 0.2, fastest)), 0); break;
        case 1: act(generator, tick, SPIN, index, v_times(way, of_any_size(random, 5, 180)), 0); break;
        default: {
            Vec shift = v_times(way, units(generator, 0.5, 12));
            act(generator, tick, MOVE_TO, index, shift, of_any_size(random, 10 / fastest, 3));
        }
        }
    }
}

static void add_extras(Generator *generator) {
    Random *random = &generator->random;
    for (int i = 0; generator->has[MOVERS] && i < 8; i++) add_mover(generator);
    for (int i = 0; generator->has[MODES] && i < 10; i++) {
        Role role = ICE + below(random, ROLE_COUNT - ICE);
        Vec size = any_size(generator, 8, 24);
        if (role <= CONVEYOR) size.z = generator->unit / 2;
        if (role == LADDER) size.x = generator->unit / 2;
        Solid *solid = role == TRIGGER ? add_anything(generator, true)
                                       : add_box(generator, upright_at(generator, any_spot(generator, 0)), size, false);
        solid->role = role;
    }
    for (int i = 0; generator->has[EDITS] && i < 8; i++) {
        add_anything(generator, true);
        int index = generator->trial->solid_count - 1;
        for (int tick = tick_after(generator, 0, 0.5, 4); tick < generator->trial->ticks;
             tick = tick_after(generator, tick, 0.1, 4)) {
            Vec shift = direction_out_of(&generator->frame, any_spot(generator, 0));
            act(generator, tick, (Verb[]){ADD, REMOVE, PLACE}[below(random, 3)], index, shift, 0);
        }
    }
}

/* Makes some of the boxes one-way, moving ones too, adds low shelves, and lets the pawns drop now and then. */
static void add_one_way_floors(Generator *generator) {
    Random *random = &generator->random;
    Trial *trial = generator->trial;
    for (int i = 1; i < trial->solid_count; i++)
        if (trial->solids[i].kind == GAIT_BOX && trial->solids[i].role == PLAIN && one_in(random, 3))
            trial->solids[i].role = ONE_WAY;
    for (int i = 0; i < 6 && trial->solid_count < MAX_SOLIDS; i++) {
        Vec size = any_size(generator, 4, 20);
        size.z = units(generator, 0.05, 2);
        add_box(generator, upright_at(generator, any_spot(generator, 5 * generator->unit)), size, false)->role =
            ONE_WAY;
    }
    for (int pawn = 0; pawn < generator->pawn_count; pawn++)
        for (int tick = tick_after(generator, 0, 0.5, 8); tick < trial->ticks;
             tick = tick_after(generator, tick, 0.5, 8))
            act(generator, tick, DROP, pawn, v_all(0), 0);
}

/* Drops boxes into the world, some on each other, and now and then throws, moves or removes one. */
static void add_props(Generator *generator) {
    Random *random = &generator->random;
    Trial *trial = generator->trial;
    Vec spot = v_all(0);
    for (int i = 0; i < 10 && trial->solid_count < MAX_SOLIDS; i++) {
        spot = one_in(random, 3)
                   ? v_add(spot, (Vec){0, 0, 4 * generator->unit})
                   : v_add(v_times(any_spot(generator, generator->top), 0.7), (Vec){0, 0, 3 * generator->unit});
        Vec size = v_max(any_size(generator, 1, 5), v_all(1));
        add_box(generator, one_in(random, 6) ? any_pose(random, spot) : upright_at(generator, spot), size, false)
            ->role = PROP;
        int index = trial->solid_count - 1;
        for (int tick = tick_after(generator, 0, 2, 20); tick < trial->ticks;
             tick = tick_after(generator, tick, 2, 20)) {
            Verb verb = generator->has[EDITS] ? (Verb[]){VELOCITY, ADD, REMOVE, PLACE}[below(random, 4)] : VELOCITY;
            Vec direction = any_direction(random);
            double speed = of_any_size(random, 100, generator->has[SPEEDS] ? 1e5 : 1500);
            act(generator, tick, verb, index, v_times(direction, verb == PLACE ? generator->unit : speed), 0);
        }
    }
}

static void add_pushers(Generator *generator) {
    Random *random = &generator->random;
    for (int pawn = 0; pawn < generator->pawn_count; pawn++) {
        act(generator, 0, TUNE, pawn, (Vec){GAIT_MASS, round(of_any_size(random, 10, 1000))}, 0);
        if (one_in(random, 4)) act(generator, 0, TUNE, pawn, (Vec){GAIT_PUSH_PAWNS, 1}, 0);
        if (one_in(random, 3)) act(generator, 0, TUNE, pawn, (Vec){GAIT_STANDABLE, 1}, 0);
    }
}

static void place_level(Generator *generator) {
    gait_bounds bounds = generator->level->bounds;
    new_solid(generator, GAIT_MESH, (gait_pose){0});
    generator->trial->centre = point_out_of(&generator->frame, v_mix(bounds.min, bounds.max, 0.5));
    generator->trial->range = v_distance(bounds.min, bounds.max) / 2 + 1000;
}

static void choose_setting(Generator *generator, unsigned features, bool life_size) {
    static const double RATES[] = {10, 20, 30, 60, 60, 60, 120, 144, 240};
    Random *random = &generator->random;
    Trial *trial = generator->trial;
    for (int i = 0; i <= UPS; i++) generator->has[i] = one_in(random, i <= SIZES ? 2 : 5) && features >> i & 1;
    trial->rate = one_in(random, 8) ? round(between(random, 10, 240)) : RATES[below(random, LENGTH_OF(RATES))];
    trial->ticks = (int)max_of(8 * trial->rate, 400);
    trial->twin = one_in(random, 4) ? RESTORED_TWIN : NO_TWIN;
    if (trial->twin == NO_TWIN && !generator->level && one_in(random, 8)) trial->twin = SEAMED_CLUTTER_TWIN;
    generator->unit = generator->has[SIZES] && !life_size ? of_any_size(random, 1, 500) : 34;
    generator->half = units(generator, 12, 30);
    generator->half *= sqrt(max_of((double)generator->pawn_count / USUAL_PAWNS, 1)); /* A larger crowd is no denser. */
    generator->top = 8 * generator->unit;
    Vec origin = one_in(random, 3) ? in_cube(random, 1.1e6) : v_all(0);
    generator->frame = frame_of_pose(generator->has[UPS] ? any_pose(random, origin) : upright_at(generator, origin));
    trial->centre = origin;
    trial->range = 70 * generator->unit + 2 * generator->half + 500;
}

Setting generate_trial(Trial *trial, uint64_t seed, unsigned features, const Geometry *level, int pawn_count) {
    static const struct {
        WorldKind kind;
        void (*make)(Generator *generator);
    } MAKERS[] = {{CLUTTER, make_clutter}, {SOUP, make_soup},       {STAIRS, make_stairs},
                  {TERRAIN, make_terrain}, {CLUTTER, make_clutter}, {SOUP, make_soup},
                  {MAZE, make_maze},       {ROOM, make_room},       {DESIGN, make_design}};
    *trial = (Trial){.ground_slope = -1};
    Generator generator = {trial, {seed << 24}, .pawn_count = pawn_count, .level = level};
    size_t maker = below(&generator.random, LENGTH_OF(MAKERS));
    Setting setting = {level ? LEVEL : MAKERS[maker].kind};
    choose_setting(&generator, features, level || setting.world == DESIGN);
    if (level) {
        place_level(&generator);
    } else {
        MAKERS[maker].make(&generator);
        add_extras(&generator);
    }
    generate_pawns(&generator);
    if (generator.has[MODES] && !level && trial->ground_slope < 0 && trial->twin != SEAMED_TWIN)
        add_one_way_floors(&generator);
    /* These are drawn last, so that they leave the rest of a seed's trial as it is. */
    bool is_open = !level && trial->twin < SEAMED_TWIN;
    generator.has[PROPS] = one_in(&generator.random, 6) && features >> PROPS & 1 && is_open && trial->ground_slope < 0;
    generator.has[PUSHERS] =
        one_in(&generator.random, 3) && features >> PUSHERS & 1 && is_open && generator.has[CROWDS];
    if (generator.has[PROPS]) add_props(&generator);
    if (generator.has[PUSHERS]) add_pushers(&generator);
    generator.has[MOVES] = one_in(&generator.random, 4) && features >> MOVES & 1;
    if (generator.has[MOVES]) generate_moves(&generator);
    for (int i = 0; i < FEATURE_COUNT; i++) setting.features |= (unsigned)generator.has[i] << i;
    return setting;
}
