/* Stepping a world, and handing each tick's events to those who listen. */
#include "world.h"

typedef struct subscription {
    const bind_class *class;
    bind_world *world; /* NULL once it is cancelled */
    gait_event_type type;
} subscription;

enum { SUBSCRIPTION_WORLD = 1, SUBSCRIPTION_HANDLER };

/* The stack of `dispatch`. */
enum { WORLD = 1, ON_ERROR, TRACEBACK, FIRST_ERROR, LISTENERS, PAWN, EVENT };

static const lua_Integer MAX_TICKS = 1000000000; /* in one call */

void bind_event_names(const char *names[GAIT_EVENT_TYPE_COUNT + 1]) {
    for (int type = 0; type <= GAIT_EVENT_TYPE_COUNT; type++) names[type] = gait_event_name((gait_event_type)type);
}

static int push_listeners(lua_State *L, int world, gait_event_type type) {
    lua_getiuservalue(L, world, WORLD_LISTENERS);
    int found = lua_rawgeti(L, -1, type + 1);
    lua_replace(L, -2);
    return found;
}

/* Makes a new list without the cancelled ones, since a dispatch may be walking the old. */
static void renew_listeners(lua_State *L, int world, gait_event_type type) {
    lua_getiuservalue(L, world, WORLD_LISTENERS);
    lua_newtable(L);
    lua_Integer kept = 0, count = push_listeners(L, world, type) == LUA_TNIL ? 0 : (lua_Integer)lua_rawlen(L, -1);
    for (lua_Integer n = 1; n <= count; n++) {
        lua_rawgeti(L, -1, n);
        const subscription *listener = lua_touserdata(L, -1);
        if (listener->world) lua_rawseti(L, -3, ++kept);
        else lua_pop(L, 1);
    }
    lua_pop(L, 1);
    lua_rawseti(L, -2, type + 1);
    lua_pop(L, 1);
}

static int world_on(lua_State *L) {
    bind_world *world = world_self(L);
    const char *names[GAIT_EVENT_TYPE_COUNT + 1];
    bind_event_names(names);
    gait_event_type type = (gait_event_type)arg_choice(L, 2, "event", names);
    arg_function(L, 3, "the handler");

    subscription *listener = class_new(L, &bind_subscription_class);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, SUBSCRIPTION_WORLD);
    lua_pushvalue(L, 3);
    lua_setiuservalue(L, -2, SUBSCRIPTION_HANDLER);
    if (world->listeners[type] == 0) renew_listeners(L, 1, type);
    push_listeners(L, 1, type);
    lua_pushvalue(L, -2);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    lua_pop(L, 1);
    listener->world = world;
    listener->type = type;
    world->listeners[type]++;
    return 1;
}

static int cancel(lua_State *L) {
    subscription *listener = class_check(L, 1, &bind_subscription_class);
    bind_world *world = listener->world;
    if (!world) return 0;
    listener->world = NULL;
    size_t left = --world->listeners[listener->type];
    lua_pushnil(L);
    lua_setiuservalue(L, 1, SUBSCRIPTION_HANDLER);

    lua_getiuservalue(L, 1, SUBSCRIPTION_WORLD);
    int owner = lua_gettop(L);
    push_listeners(L, owner, listener->type);
    if (lua_rawlen(L, -1) > 2 * left) renew_listeners(L, owner, listener->type);
    return 0;
}

static void push_event(lua_State *L, const gait_event *event) {
    bool has_hit = event->type == GAIT_EVENT_LAND || event->type == GAIT_EVENT_HIT;
    lua_createtable(L, 0, has_hit ? 10 : 3);
    put_string(L, "type", gait_event_name(event->type));
    switch (event->type) {
    case GAIT_EVENT_LAND:
    case GAIT_EVENT_HIT:
        put_number(L, "speed", event->speed);
        bind_put_hit(L, WORLD, &event->hit);
        break;
    case GAIT_EVENT_ENTER:
    case GAIT_EVENT_EXIT:
    case GAIT_EVENT_CRUSH:
        gait_lua_push_collider(L, WORLD, event->collider);
        lua_setfield(L, -2, "collider");
        break;
    case GAIT_EVENT_ARRIVE:
        put_boolean(L, "reached", event->reached);
        if (!event->reached) put_string(L, "reason", gait_arrive_reason_name(event->reason));
        break;
    case GAIT_EVENT_LINK: paths_put_link(L, lua_touserdata(L, WORLD), event); break;
    case GAIT_EVENT_ACTION:
    case GAIT_EVENT_ACTION_END:
        put_string(L, "action", gait_world_action_name(world_core(L, lua_touserdata(L, WORLD)), event->action));
        break;
    case GAIT_EVENT_MODE:
        put_string(L, "from", gait_mode_name(event->from));
        put_string(L, "to", gait_mode_name(event->to));
        break;
    default: break;
    }
}

static int add_traceback(lua_State *L) {
    luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
    return 1;
}

/* Calls the handler on top of the stack. Its error must not cost the others their events, so it is put aside. */
static void call_handler(lua_State *L, gait_event_type type, bool *failed) {
    bool reported = !lua_isnil(L, ON_ERROR);
    lua_pushvalue(L, PAWN);
    lua_pushvalue(L, EVENT);
    if (lua_pcall(L, 2, 0, reported ? TRACEBACK : 0) == LUA_OK) return;
    if (reported) {
        lua_pushvalue(L, ON_ERROR);
        lua_insert(L, -2);
        lua_pushstring(L, gait_event_name(type));
        if (lua_pcall(L, 2, 0, 0) == LUA_OK) return;
    }
    if (!*failed) lua_replace(L, FIRST_ERROR);
    *failed = true;
}

/* A pawn that a handler has removed is heard of no more, but that its enters and exits still pair up. */
static bool is_due(lua_State *L, const bind_world *world, const gait_event *event) {
    return event->type == GAIT_EVENT_ENTER || event->type == GAIT_EVENT_EXIT ||
           gait_pawn_exists(world_core(L, world), event->pawn);
}

static void deliver(lua_State *L, const bind_world *world, gait_event event, bool *failed) {
    lua_settop(L, FIRST_ERROR);
    push_listeners(L, WORLD, event.type);
    lua_Integer count = (lua_Integer)lua_rawlen(L, LISTENERS);
    gait_lua_push_pawn(L, WORLD, event.pawn);
    push_event(L, &event);
    for (lua_Integer n = 1; n <= count && is_due(L, world, &event); n++) {
        lua_rawgeti(L, LISTENERS, n);
        if (lua_getiuservalue(L, -1, SUBSCRIPTION_HANDLER) != LUA_TNIL) call_handler(L, event.type, failed);
        lua_settop(L, EVENT);
    }
}

/* The first event from `at` on that has a listener, or NULL. */
static const gait_event *next_heard(lua_State *L, const bind_world *world, size_t *at) {
    size_t count;
    const gait_event *events = gait_world_events(world_core(L, world), &count);
    while (*at < count && world->listeners[events[*at].type] == 0) ++*at;
    return *at < count ? &events[*at] : NULL;
}

static int dispatch(lua_State *L) {
    const bind_world *world = world_self(L);
    lua_getiuservalue(L, WORLD, WORLD_ON_ERROR);
    lua_pushcfunction(L, add_traceback);
    lua_pushnil(L);
    bool failed = false;
    const gait_event *event;
    for (size_t at = 0; (event = next_heard(L, world, &at)); at++) deliver(L, world, *event, &failed);
    lua_settop(L, FIRST_ERROR);
    return failed ? lua_error(L) : 0;
}

static void take_tick(lua_State *L, bind_world *world) {
    paths_before_tick(L, world);
    handles_begin_tick(L, WORLD);
    world_check_status(L, world, gait_world_step(world_core(L, world)));
    size_t at = 0;
    if (next_heard(L, world, &at)) {
        lua_pushcfunction(L, dispatch);
        lua_pushvalue(L, WORLD);
        world->dispatching = true;
        int status = lua_pcall(L, 1, 0, 0);
        world->dispatching = false;
        if (status != LUA_OK) lua_error(L);
    }
    lua_pop(L, 1);
}

/* Ctrl-C and watchdogs work by debug hooks, which only fire in Lua code. */
static void let_hook_fire(lua_State *L) {
    if (lua_gethookmask(L) == 0) return;
    if (luaL_loadbufferx(L, "", 0, "=step", "t") != LUA_OK) lua_error(L);
    lua_call(L, 0, 0);
}

static int world_step(lua_State *L) {
    bind_world *world = world_self(L);
    lua_Integer ticks = lua_isnoneornil(L, 2) ? 1 : arg_integer(L, 2, "ticks", 0, MAX_TICKS);
    if (world->dispatching) bind_raise(L, "cannot step a world inside one of its event handlers");
    for (lua_Integer tick = 0; tick < ticks; tick++) {
        if (tick > 0) let_hook_fire(L);
        take_tick(L, world);
    }
    return 0;
}

const luaL_Reg bind_event_methods[] = {{"step", world_step}, {"on", world_on}, {NULL, NULL}};

static const luaL_Reg subscription_methods[] = {{"cancel", cancel}, {NULL, NULL}};
static const luaL_Reg subscription_metamethods[] = {{"__close", cancel}, {NULL, NULL}};

const bind_class bind_subscription_class = {
    .name = "subscription",
    .description = "a subscription",
    .size = sizeof(subscription),
    .user_values = SUBSCRIPTION_HANDLER,
    .methods = {subscription_methods},
    .metamethods = subscription_metamethods,
};
