/* The frames for one page. A frame is its kind, the tick, and then sections that each start with their size in bytes:
 * the trace of the chosen pawn, all pawns, their names if those have changed, and the colliders that have. A message of
 * the kind VIEW_TRACE ends after the first.
 */
#include "colliders.h"
#include "lua/module.h"

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define FEED "gait.view_feed"

enum { MAX_SAMPLES = 256, MAX_NAMES = 2000, MAX_PAWNS = 200000 };
enum { ON_FLOOR = 1, AT_WALL = 2, CROUCHED = 4 };
enum { IS_CROUCHED = 0x40, NEW_BUILD = 0x80 }; /* beside a pawn's mode, in the same byte */

typedef VIEW_RECORD { float x, y, z; }
short_vec;

/* The chosen pawn after one tick. The points of contact are measured from its feet. */
typedef VIEW_RECORD {
    uint32_t id;
    uint8_t mode, flags;
    double tick, position[3];
    short_vec velocity, forward, up;
    float yaw, radius, height;
    short_vec floor_point, floor_normal, wall_point, wall_normal;
}
sample_record;

/* With NEW_BUILD in its mode a build_record follows, which holds for the next pawns too. */
typedef VIEW_RECORD {
    uint32_t id;
    short_vec position; /* from the section's origin */
    int8_t forward[3];
    uint8_t mode;
}
pawn_record;

typedef VIEW_RECORD {
    float radius, height;
    short_vec up;
}
build_record;

typedef struct feed {
    sample_record samples[MAX_SAMPLES]; /* a ring */
    size_t sample_count;
    view_colliders colliders;
    uint64_t roster;     /* a hash of the named pawns whose names the page has */
    uint64_t last_frame; /* a hash of it */
} feed;

static short_vec shorten(gait_vec v) { return (short_vec){(float)v.x, (float)v.y, (float)v.z}; }

static short_vec offset(gait_vec from, gait_vec to) {
    return shorten((gait_vec){to.x - from.x, to.y - from.y, to.z - from.z});
}

static size_t begin_section(view_message *message) {
    view_message_put(message, &(uint32_t){0}, sizeof(uint32_t));
    return message->content.size;
}

static void end_section(view_message *message, size_t start) {
    uint32_t size = (uint32_t)(message->content.size - start);
    if (!message->incomplete) memcpy(buffer_bytes(&message->content) + start - sizeof size, &size, sizeof size);
}

/* Between two ticks a script or the console can move the pawn, so a later sample of one tick replaces an earlier. */
static void add_sample(feed *to, gait_world *world, uint32_t id) {
    gait_pawn pawn = gait_world_pawn_by_id(world, id);
    gait_pawn_info info;
    gait_hit floor, wall;
    if (!pawn.id || gait_pawn_get(world, pawn, &info) || gait_pawn_get_floor(world, pawn, &floor) ||
        gait_pawn_get_wall(world, pawn, &wall))
        return;
    double tick = (double)gait_world_describe(world).tick;
    if (to->sample_count > 0 && to->samples[(to->sample_count - 1) % MAX_SAMPLES].tick == tick) to->sample_count--;
    to->samples[to->sample_count++ % MAX_SAMPLES] = (sample_record){
        .id = id,
        .mode = (uint8_t)info.mode,
        .flags = gait_hit_found(&floor) * ON_FLOOR | gait_hit_found(&wall) * AT_WALL | info.crouched * CROUCHED,
        .tick = tick,
        .position = {info.position.x, info.position.y, info.position.z},
        .velocity = shorten(info.velocity),
        .forward = shorten(info.forward),
        .up = shorten(info.up),
        .yaw = (float)info.yaw,
        .radius = (float)info.radius,
        .height = (float)info.height,
        .floor_point = offset(info.position, floor.point),
        .floor_normal = shorten(floor.normal),
        .wall_point = offset(info.position, wall.point),
        .wall_normal = shorten(wall.normal),
    };
}

static void write_trace(feed *from, view_message *message) {
    size_t start = begin_section(message);
    for (size_t i = from->sample_count > MAX_SAMPLES ? from->sample_count - MAX_SAMPLES : 0; i < from->sample_count;
         i++)
        view_message_put(message, &from->samples[i % MAX_SAMPLES], sizeof(sample_record));
    from->sample_count = 0;
    end_section(message, start);
}

static bool same_build(const gait_pawn_info *a, const gait_pawn_info *b) {
    return a->radius == b->radius && a->height == b->height && a->up.x == b->up.x && a->up.y == b->up.y &&
           a->up.z == b->up.z;
}

static void write_pawn(view_message *message, uint32_t id, const gait_pawn_info *info, gait_vec origin,
                       bool new_build) {
    gait_vec forward = info->forward;
    pawn_record record = {
        .id = id,
        .position = offset(origin, info->position),
        .forward = {(int8_t)(forward.x * INT8_MAX), (int8_t)(forward.y * INT8_MAX), (int8_t)(forward.z * INT8_MAX)},
        .mode = (uint8_t)(info->mode | info->crouched * IS_CROUCHED | new_build * NEW_BUILD),
    };
    view_message_put(message, &record, sizeof record);
    if (!new_build) return;
    build_record build = {(float)info->radius, (float)info->height, shorten(info->up)};
    view_message_put(message, &build, sizeof build);
}

/* The origin is where the first pawn is, to the nearest 100 m, which keeps the floats small in a far-off level. */
static gait_vec choose_origin(gait_world *world) {
    const double grid = 1e4;
    gait_vec at = {0};
    gait_pawn first = gait_world_next_pawn(world, (gait_pawn){0});
    if (first.id) gait_pawn_get_position(world, first, &at);
    return (gait_vec){round(at.x / grid) * grid, round(at.y / grid) * grid, round(at.z / grid) * grid};
}

/* Fills `named` with the first pawns that have names, and returns how many. */
static size_t write_pawns(gait_world *world, view_message *message, gait_pawn named[MAX_NAMES]) {
    size_t start = begin_section(message), name_count = 0;
    gait_vec origin = choose_origin(world);
    view_message_put(message, &origin, sizeof origin);
    gait_pawn pawn = {0};
    gait_pawn_info info, build = {0};
    for (int count = 0; count < MAX_PAWNS && (pawn = gait_world_next_pawn(world, pawn)).id; count++) {
        if (gait_pawn_get(world, pawn, &info) != GAIT_OK) continue;
        bool new_build = !same_build(&info, &build);
        if (new_build) build = info;
        write_pawn(message, pawn.id, &info, origin, new_build);
        if (info.name && name_count < MAX_NAMES) named[name_count++] = pawn;
    }
    end_section(message, start);
    return name_count;
}

/* Empty if the page has them. Otherwise their count, and then for each the pawn's id, a length and the bytes. */
static void write_names(feed *from, gait_world *world, view_message *message, const gait_pawn *named, size_t count) {
    size_t start = begin_section(message);
    uint64_t roster = XXH3_64bits(named, count * sizeof *named);
    if (roster != from->roster) view_message_put(message, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
    for (size_t i = 0; i < count && roster != from->roster; i++) {
        gait_pawn_info info;
        gait_pawn_get(world, named[i], &info);
        uint8_t size = (uint8_t)strlen(info.name);
        view_message_put(message, &named[i].id, sizeof named[i].id);
        view_message_put(message, &size, sizeof size);
        view_message_put(message, info.name, size);
    }
    from->roster = roster;
    end_section(message, start);
}

/* Returns how many pawns and colliders it looked at. */
static size_t write_world(feed *from, gait_world *world, view_message *message) {
    gait_pawn named[MAX_NAMES];
    write_names(from, world, message, named, write_pawns(world, message, named));
    size_t start = begin_section(message);
    size_t colliders = view_colliders_write(&from->colliders, world, message);
    end_section(message, start);
    return gait_world_pawn_count(world) + colliders;
}

static int sample(lua_State *L) {
    add_sample(luaL_checkudata(L, 1, FEED), gait_lua_check_world(L, 2), (uint32_t)luaL_checkinteger(L, 3));
    return 0;
}

static int send_frame(lua_State *L) {
    feed *from = luaL_checkudata(L, 1, FEED);
    gait_world *world = gait_lua_check_world(L, 2);
    view_socket *socket = view_socket_check(L, 3);
    bool whole = lua_toboolean(L, 4);
    view_message message = view_message_start(whole ? VIEW_FRAME : VIEW_TRACE);
    view_message_put(&message, &(double){(double)gait_world_describe(world).tick}, sizeof(double));
    write_trace(from, &message);
    size_t records = whole ? write_world(from, world, &message) : 0;

    /* A paused world is looked at again and again, and mostly has nothing new to show. */
    uint64_t hash = message.incomplete ? 0 : XXH3_64bits(buffer_bytes(&message.content), message.content.size);
    bool is_new = message.incomplete || hash != from->last_frame;
    from->last_frame = hash;
    if (is_new) view_socket_send(socket, &message);
    else buffer_free(&message.content);
    lua_pushboolean(L, is_new);
    lua_pushinteger(L, (lua_Integer)records);
    return 2;
}

static int repeat_frame(lua_State *L) {
    ((feed *)luaL_checkudata(L, 1, FEED))->last_frame = 0;
    return 0;
}

static int destroy(lua_State *L) {
    buffer_free(&((feed *)luaL_checkudata(L, 1, FEED))->colliders.known);
    return 0;
}

static int create(lua_State *L) {
    memset(lua_newuserdatauv(L, sizeof(feed), 0), 0, sizeof(feed));
    luaL_setmetatable(L, FEED);
    return 1;
}

void open_view_feed(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"sample", sample}, {"send", send_frame}, {"repeat_frame", repeat_frame}, {NULL, NULL}};
    define_metatable(L, FEED, methods, destroy);
    lua_pushcfunction(L, create);
    lua_setfield(L, -2, "view_feed");
}
