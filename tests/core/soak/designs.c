#include "soak/designs.h"

static void block(Solid *mesh, Vec min, Vec max) {
    append_box(mesh, (gait_pose){v_mix(min, max, 0.5)}, v_sub(max, min));
}

/* A face from one (x, z) to another, across the whole width. */
static void strip(Solid *mesh, double x, double z, double to_x, double to_z) {
    const double y = DESIGN_HALF_WIDTH;
    append_quad(mesh, (Vec){x, -y, z}, (Vec){to_x, -y, to_z}, (Vec){to_x, y, to_z}, (Vec){x, y, z});
}

static Vec around(Vec centre, double radius, double degrees) {
    return v_add(centre, (Vec){radius * cos(degrees * DEGREE), radius * sin(degrees * DEGREE), 0});
}

static void tube(Solid *mesh, Vec base, double radius, double height, int sides) {
    Vec top = v_add(base, (Vec){0, 0, height});
    for (int i = 0; i < sides; i++) {
        double from = 360.0 * i / sides, to = 360.0 * (i + 1) / sides;
        append_quad(mesh, around(base, radius, from), around(base, radius, to), around(top, radius, to),
                    around(top, radius, from));
    }
}

/* Treads 18 cm and 15 degrees apart, from 0 degrees, with risers. */
static void spiral_stairs(Solid *mesh) {
    tube(mesh, v_all(0), 80, 900, 24);
    for (int i = 0; i < 36; i++) {
        Vec low = {0, 0, 18 * i}, high = {0, 0, 18 * (i + 1)};
        append_quad(mesh, around(low, 80, 15 * i), around(low, 330, 15 * i), around(high, 330, 15 * i),
                    around(high, 80, 15 * i));
        append_quad(mesh, around(high, 80, 15 * i), around(high, 330, 15 * i), around(high, 330, 15 * (i + 1)),
                    around(high, 80, 15 * (i + 1)));
    }
}

/* To a landing at 216. */
static void open_risers(Solid *mesh) {
    for (int i = 0; i < 12; i++)
        block(mesh, (Vec){28 * i - 300, -600, 18 * i + 15}, (Vec){i < 11 ? 28 * i - 272 : 600, 600, 18 * i + 18});
}

static void ramp_into_wall(Solid *mesh) {
    strip(mesh, -200, 0, 200, 200);
    strip(mesh, 200, 0, 200, 700);
}

static void ramp_into_ceiling(Solid *mesh) {
    strip(mesh, -200, 0, 400, 300);
    strip(mesh, -400, 300, 400, 300);
}

static void ridge(Solid *mesh) {
    strip(mesh, -200, 0, 0, 190);
    strip(mesh, 0, 190, 200, 0);
}

/* Both sides rise at 60 degrees. */
static void valley(Solid *mesh) {
    strip(mesh, -200, 200 * sqrt(3), 0, 0);
    strip(mesh, 0, 0, 200, 200 * sqrt(3));
}

/* The gap at y = 0 is 72 cm wide, and that at y = 166 is 60. */
static void pillars(Solid *mesh) {
    const double places[] = {-400, -86, 86, 246};
    for (size_t i = 0; i < LENGTH_OF(places); i++) tube(mesh, (Vec){0, places[i], 0}, 50, 600, 16);
}

static void round_room(Solid *mesh) { tube(mesh, v_all(0), 400, 600, 48); }

/* It comes down to the floor at x = 300. */
static void overhang(Solid *mesh) { strip(mesh, -500, 400, 300, 0); }

static void banks(Solid *mesh) {
    block(mesh, (Vec){-700, -700, 0}, (Vec){-300, 700, 200});
    block(mesh, (Vec){300, -700, 0}, (Vec){700, 700, 200});
}

static void beam(Solid *mesh) {
    banks(mesh);
    block(mesh, (Vec){-300, -4, 190}, (Vec){300, 4, 200});
}

static void grate(Solid *mesh) {
    banks(mesh);
    for (int x = -285; x < 300; x += 15) block(mesh, (Vec){x - 1, -700, 196}, (Vec){x + 1, 700, 200});
}

/* Two doors 80 cm wide, over sills of 4: one at y = 0 that is high enough, and one at y = 300 that is not. */
static void door_frames(Solid *mesh) {
    const double walls[][2] = {{-700, -40}, {40, 260}, {340, 700}}, doors[][2] = {{0, 183}, {300, 170}};
    for (size_t i = 0; i < LENGTH_OF(walls); i++) block(mesh, (Vec){-10, walls[i][0], 0}, (Vec){10, walls[i][1], 400});
    for (size_t i = 0; i < LENGTH_OF(doors); i++) {
        double y = doors[i][0], top = doors[i][1];
        block(mesh, (Vec){-13, y - 40, 0}, (Vec){13, y + 40, 4});
        block(mesh, (Vec){-13, y - 48, top}, (Vec){13, y + 48, 400});
        block(mesh, (Vec){-13, y - 48, 0}, (Vec){13, y - 40, top});
        block(mesh, (Vec){-13, y + 40, 0}, (Vec){13, y + 48, top});
    }
}

/* Tumbled blocks, none of which reaches higher than a step. */
static void rubble(Solid *mesh) {
    Random random = {1};
    for (int i = 0; i < 150; i++) {
        Vec size = in_box(&random, v_all(10), v_all(40));
        append_box(mesh, any_pose(&random, in_box(&random, (Vec){-300, -300, 0}, (Vec){300, 300, 5})), size);
    }
}

static void ledge(Solid *mesh) { block(mesh, (Vec){-700, -700, 0}, (Vec){0, 700, 200}); }

void append_design(Solid *mesh, Design design) {
    static void (*const BUILDERS[DESIGN_COUNT])(Solid *) = {
        spiral_stairs, open_risers, ramp_into_wall, ramp_into_ceiling, ridge,  valley, pillars, round_room,
        overhang,      beam,        grate,          door_frames,       rubble, ledge};
    BUILDERS[design](mesh);
}
