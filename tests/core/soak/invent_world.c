#include "soak/designs.h"
#include "soak/invent.h"

#include <stdlib.h>

enum { CELLS = 14 }; /* along a side of a terrain */

static double units(Draft *draft, double least, double most) {
    return draft->unit * of_any_size(&draft->random, least, most);
}

static Vec any_size(Draft *draft, double least, double most) {
    double x = units(draft, least, most);
    double y = units(draft, least, most);
    return (Vec){x, y, units(draft, least, most)};
}

static Vec any_spot(Draft *draft, double height) {
    return in_box(&draft->random, (Vec){-draft->half, -draft->half, 0}, (Vec){draft->half, draft->half, height});
}

static gait_pose upright_at(Draft *draft, Vec position) {
    return (gait_pose){position, one_in(&draft->random, 3) ? 0 : between(&draft->random, -180, 180)};
}

static Solid *new_solid(Draft *draft, gait_shape_kind kind, gait_pose pose) {
    Frame frame = frame_of_pose(pose);
    frame.origin = point_out_of(&draft->frame, frame.origin);
    for (int i = 0; i < 3; i++) frame.axis[i] = direction_out_of(&draft->frame, frame.axis[i]);
    Trial *trial = draft->trial;
    if (trial->solid_count == MAX_SOLIDS) abort();
    act(draft, 0, ADD, trial->solid_count, v_all(0), 0);
    trial->solids[trial->solid_count] = (Solid){kind, .pose = pose_of_frame(&frame)};
    return &trial->solids[trial->solid_count++];
}

static Solid *add_box(Draft *draft, gait_pose pose, Vec size, bool as_mesh) {
    Solid *solid = new_solid(draft, as_mesh ? GAIT_MESH : GAIT_BOX, pose);
    solid->sealed = as_mesh;
    if (as_mesh) append_box(solid, (gait_pose){0}, size);
    else solid_append(solid, &size, 1);
    return solid;
}

/* A closed room of thin walls, whose floor is `depth` below 0. */
static void add_arena(Draft *draft, double depth) {
    double height = max_of(30 * draft->unit, 400) + depth;
    add_box(draft, (gait_pose){{0, 0, height / 2 - depth}}, (Vec){2 * draft->half, 2 * draft->half, height}, true);
}

static Solid *add_anything(Draft *draft, bool may_be_mesh) {
    Random *random = &draft->random;
    Vec spot = any_spot(draft, units(draft, 0.2, 8)), size = any_size(draft, 0.3, 14);
    gait_pose pose = one_in(random, 2) ? upright_at(draft, spot) : any_pose(random, spot);
    size_t kind = below(random, may_be_mesh ? 6 : 5);
    if (kind < 2 || kind == 5) return add_box(draft, pose, size, kind == 5);
    Solid *solid = new_solid(draft, kind == 2 ? GAIT_HULL : GAIT_CAPSULE, pose);
    for (size_t i = 0, count = 4 + below(random, 12); kind == 2 && i < count; i++)
        solid_append(solid, (Vec[]){in_box(random, v_times(size, -0.7), v_times(size, 0.7))}, 1);
    if (kind == 2) return solid;
    solid->radius = units(draft, 0.1, 4);
    solid_append(solid, (Vec[]){kind == 3 ? v_all(0) : one_in(random, 2) ? (Vec){size.x} : (Vec){0, 0, size.z}}, 1);
    return solid;
}

static void make_clutter(Draft *draft) {
    add_arena(draft, 0);
    for (size_t i = 0, count = 10 + below(&draft->random, 50); i < count; i++) {
        Solid *solid = add_anything(draft, true);
        if (one_in(&draft->random, 12)) solid->role = UNSTEPPABLE;
    }
}

/* Returns its steepest slope. */
static double add_terrain(Draft *draft, double roughness) {
    double cell = 2.2 * draft->half / CELLS, steepest = 0;
    Vec points[CELLS + 1][CELLS + 1];
    for (int i = 0; i <= CELLS; i++)
        for (int k = 0; k <= CELLS; k++)
            points[i][k] = (Vec){(i - CELLS / 2.0) * cell, (k - CELLS / 2.0) * cell,
                                 -between(&draft->random, 0, roughness * cell)};
    Solid *mesh = new_solid(draft, GAIT_MESH, (gait_pose){0});
    for (int i = 0; i < CELLS; i++)
        for (int k = 0; k < CELLS; k++)
            append_quad(mesh, points[i][k], points[i + 1][k], points[i + 1][k + 1], points[i][k + 1]);
    for (size_t i = 0; i < mesh->count; i += 3)
        steepest = max_of(steepest, acos(v_unit(triangle_normal(&mesh->points[i])).z) / DEGREE);
    add_arena(draft, roughness * cell + draft->unit);
    return steepest;
}

static void make_terrain(Draft *draft) {
    draft->half = units(draft, 4, 60);
    double steepest = add_terrain(draft, of_any_size(&draft->random, 0.1, 3));
    bool only_ground = !draft->has[MOVERS] && !draft->has[MODES] && !draft->has[EDITS];
    if (only_ground) draft->trial->ground_slope = steepest + 0.01;
}

static void make_soup(Draft *draft) {
    Random *random = &draft->random;
    if (one_in(random, 2)) add_terrain(draft, of_any_size(random, 0.1, 1.5));
    else add_arena(draft, 0);
    Solid *mesh = new_solid(draft, GAIT_MESH, (gait_pose){0});
    for (size_t i = 0, count = 30 + below(random, 200); i < count; i++) {
        Vec spot = any_spot(draft, units(draft, 1, 10)), corners[3];
        double size = units(draft, 0.1, 10);
        for (int k = 0; k < 3; k++) corners[k] = v_add(spot, in_cube(random, size));
        if (one_in(random, 10)) corners[2] = v_step(v_mix(corners[0], corners[1], 0.5), any_direction(random), 1e-3);
        solid_append(mesh, corners, 3);
    }
}

/* Straight or winding, of blocks or of open treads. */
static void add_flight(Draft *draft) {
    Random *random = &draft->random;
    Vec size = any_size(draft, 2, 10);
    double rise = units(draft, 0.2, 1.6), run = units(draft, 0.3, 3);
    double turn = one_in(random, 3) ? between(random, 5, 30) : 0;
    bool open = one_in(random, 3);
    Solid *mesh = new_solid(draft, GAIT_MESH, upright_at(draft, any_spot(draft, 0)));
    gait_pose pose = {0};
    for (size_t step = 1, count = 2 + below(random, 9); step <= count; step++) {
        size.x = step == count ? 6 * draft->unit : run * (turn > 0 ? 1.5 : 1);
        size.z = open ? rise / 5 : rise * (double)step;
        Vec ahead = frame_of_pose(pose).axis[0];
        gait_pose block = {v_step(pose.position, ahead, size.x / 2), pose.yaw};
        block.position.z = rise * (double)step - size.z / 2;
        append_box(mesh, block, size);
        pose = (gait_pose){v_step(pose.position, ahead, run), pose.yaw + turn};
    }
}

/* A ramp, a skirting or an overhang: a face at an angle that is often near the default limit. */
static void add_ramp(Draft *draft) {
    Random *random = &draft->random;
    Vec size = any_size(draft, 0.5, 16);
    double angle = (one_in(random, 2) ? 40 + 5.0 * below(random, 3) : between(random, 5, 170)) * DEGREE;
    Vec top = {size.x * cos(angle), 0, size.x * sin(angle)}, side = {0, 4 * draft->unit + size.y, 0};
    Vec beyond = v_add(top, one_in(random, 2) ? (Vec){size.z, 0, 0} : (Vec){0, 0, size.z});
    Solid *mesh = new_solid(draft, GAIT_MESH, upright_at(draft, any_spot(draft, 0)));
    append_quad(mesh, v_all(0), top, v_add(top, side), side);
    append_quad(mesh, top, beyond, v_add(beyond, side), v_add(top, side));
}

static void make_stairs(Draft *draft) {
    add_arena(draft, 0);
    for (int i = 0; i < 8; i++) add_flight(draft);
    for (size_t i = 0, count = below(&draft->random, 16); i < count; i++) add_ramp(draft);
}

/* Upright things on a level floor, with gaps between them that a pawn just fits or just does not. */
static void make_maze(Draft *draft) {
    Random *random = &draft->random;
    add_arena(draft, 0);
    for (int i = 0; i < 25; i++) {
        gait_pose pose = upright_at(draft, any_spot(draft, 0));
        Vec size = any_size(draft, 0.1, 10);
        size.z = 30 * draft->unit;
        add_box(draft, pose, size, one_in(random, 2));
        double gap = draft->unit * between(random, 1.9, 2.1);
        pose.position = v_step(pose.position, frame_of_pose(pose).axis[1], size.y + gap);
        if (one_in(random, 2)) pose.yaw += between(random, -10, 10);
        add_box(draft, pose, size, one_in(random, 2));
    }
}

static void make_design(Draft *draft) {
    draft->half = DESIGN_HALF_WIDTH;
    draft->top = 300;
    draft->trial->range += 3 * DESIGN_HALF_WIDTH;
    add_arena(draft, 0);
    append_design(new_solid(draft, GAIT_MESH, (gait_pose){0}), below(&draft->random, DESIGN_COUNT));
}

static void make_room(Draft *draft) {
    if (one_in(&draft->random, 2)) {
        Vec tilt = in_cube(&draft->random, 20);
        add_box(draft, (gait_pose){{0, 0, 0.8 * draft->half}, 0, tilt.y, tilt.z}, v_all(2 * draft->half), true);
        draft->half /= 2;
    } else {
        add_arena(draft, 0);
    }
    bool repeatable = !draft->has[CROWDS] && !draft->has[MOVERS] && !draft->has[EDITS]; /* those amplify rounding */
    if (repeatable) draft->trial->twin = SEAMED_TWIN;
}

static void add_mover(Draft *draft) {
    Random *random = &draft->random;
    if (one_in(random, 2)) {
        Vec size = any_size(draft, 4, 20);
        size.z = units(draft, 0.1, 2);
        gait_pose pose = upright_at(draft, any_spot(draft, 2 * draft->unit));
        add_box(draft, pose, size, one_in(random, 3));
    } else {
        add_anything(draft, true);
    }
    int index = draft->trial->solid_count - 1;
    double fastest = draft->has[SPEEDS] ? 300 : 15;
    for (int tick = 1; tick < draft->trial->ticks; tick = tick_after(draft, tick, 0.3, 4)) {
        Vec way = one_in(random, 3) ? (Vec){0, 0, 1} : any_direction(random);
        if (one_in(random, 3)) way = v_unit((Vec){way.x, way.y, 0});
        way = direction_out_of(&draft->frame, one_in(random, 2) ? way : v_times(way, -1));
        switch (below(random, 4)) {
        case 0: act(draft, tick, VELOCITY, index, v_times(way, units(draft, 0.2, fastest)), 0); break;
        case 1: act(draft, tick, SPIN, index, v_times(way, of_any_size(random, 5, 180)), 0); break;
        default: {
            Vec shift = v_times(way, units(draft, 0.5, 12));
            act(draft, tick, MOVE_TO, index, shift, of_any_size(random, 10 / fastest, 3));
        }
        }
    }
}

static void add_extras(Draft *draft) {
    Random *random = &draft->random;
    for (int i = 0; draft->has[MOVERS] && i < 8; i++) add_mover(draft);
    for (int i = 0; draft->has[MODES] && i < 10; i++) {
        Role role = ICE + below(random, ROLE_COUNT - ICE);
        Vec size = any_size(draft, 8, 24);
        if (role <= CONVEYOR) size.z = draft->unit / 2;
        if (role == LADDER) size.x = draft->unit / 2;
        Solid *solid = role == TRIGGER ? add_anything(draft, false)
                                       : add_box(draft, upright_at(draft, any_spot(draft, 0)), size, false);
        solid->role = role;
    }
    for (int i = 0; draft->has[EDITS] && i < 8; i++) {
        add_anything(draft, true);
        int index = draft->trial->solid_count - 1;
        for (int tick = tick_after(draft, 0, 0.5, 4); tick < draft->trial->ticks;
             tick = tick_after(draft, tick, 0.1, 4)) {
            Vec shift = direction_out_of(&draft->frame, any_spot(draft, 0));
            act(draft, tick, (Verb[]){ADD, REMOVE, PLACE}[below(random, 3)], index, shift, 0);
        }
    }
}

static void place_level(Draft *draft) {
    gait_bounds bounds = draft->level->bounds;
    new_solid(draft, GAIT_MESH, (gait_pose){0});
    draft->trial->centre = point_out_of(&draft->frame, v_mix(bounds.min, bounds.max, 0.5));
    draft->trial->range = v_distance(bounds.min, bounds.max) / 2 + 1000;
}

static void choose_setting(Draft *draft, unsigned features, bool life_size) {
    static const double RATES[] = {10, 20, 30, 60, 60, 60, 120, 144, 240};
    Random *random = &draft->random;
    Trial *trial = draft->trial;
    for (int i = 0; i < FEATURE_COUNT; i++) draft->has[i] = one_in(random, i <= SIZES ? 2 : 5) && features >> i & 1;
    trial->rate = one_in(random, 8) ? round(between(random, 10, 240)) : RATES[below(random, LENGTH_OF(RATES))];
    trial->ticks = (int)max_of(8 * trial->rate, 400);
    trial->twin = one_in(random, 4) ? RESTORED_TWIN : NO_TWIN;
    draft->unit = draft->has[SIZES] && !life_size ? of_any_size(random, 1, 500) : 34;
    draft->half = units(draft, 12, 30);
    draft->top = 8 * draft->unit;
    Vec origin = one_in(random, 3) ? in_cube(random, 1.1e6) : v_all(0);
    draft->frame = frame_of_pose(draft->has[UPS] ? any_pose(random, origin) : upright_at(draft, origin));
    trial->centre = origin;
    trial->range = 70 * draft->unit + 2 * draft->half + 500;
}

Setting invent_trial(Trial *trial, uint64_t seed, unsigned features, const Figure *level) {
    static const struct {
        WorldKind kind;
        void (*make)(Draft *draft);
    } MAKERS[] = {{CLUTTER, make_clutter}, {SOUP, make_soup},       {STAIRS, make_stairs},
                  {TERRAIN, make_terrain}, {CLUTTER, make_clutter}, {SOUP, make_soup},
                  {MAZE, make_maze},       {ROOM, make_room},       {DESIGN, make_design}};
    *trial = (Trial){.ground_slope = -1};
    Draft draft = {trial, {seed << 24}, .level = level};
    size_t maker = below(&draft.random, LENGTH_OF(MAKERS));
    Setting setting = {level ? LEVEL : MAKERS[maker].kind};
    choose_setting(&draft, features, level || setting.world == DESIGN);
    if (level) {
        place_level(&draft);
    } else {
        MAKERS[maker].make(&draft);
        add_extras(&draft);
    }
    invent_pawns(&draft);
    for (int i = 0; i < FEATURE_COUNT; i++) setting.features |= (unsigned)draft.has[i] << i;
    return setting;
}
