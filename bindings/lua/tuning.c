/* Profiles, overrides and modifiers. */
#include "tuning.h"

#include "world.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Its address is gait.inherit. */
static const char inherit_marker;

void bind_push_inherit(lua_State *L) { lua_pushlightuserdata(L, (void *)&inherit_marker); }

static bool is_inherit(lua_State *L, int index) { return lua_touserdata(L, index) == &inherit_marker; }

static __attribute__((format(printf, 2, 3))) bool refuse(gait_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = GAIT_INVALID;
    return false;
}

static bool read_parameter(lua_State *L, int index, gait_parameter *parameter, gait_error *error) {
    if (lua_type(L, index) != LUA_TSTRING)
        return refuse(error, "expected a parameter's name, as in { max_speed = 600 }, not %s", bind_describe(L, index));
    const char *name = lua_tostring(L, index);
    if (strlen(name) != lua_rawlen(L, index)) return refuse(error, "a parameter's name must not hold a zero byte");
    if (gait_parameter_find(name, parameter, error) == GAIT_OK) return true;
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) {
        const char *known = gait_parameter_describe((gait_parameter)i)->name;
        if (strcasecmp(name, known) == 0)
            return refuse(error, "no parameter '%s' (names are in lower case); did you mean '%s'?", name, known);
    }
    return false;
}

static gait_parameter arg_parameter(lua_State *L, int index) {
    gait_parameter parameter = GAIT_PARAMETER_COUNT;
    gait_error error;
    if (!read_parameter(L, index, &parameter, &error)) bind_raise(L, "%s", error.message);
    return parameter;
}

static bool read_choice(lua_State *L, int index, const gait_parameter_info *info, double *value, gait_error *error) {
    const char *given = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : NULL;
    char list[256] = "";
    size_t count = 0;
    for (; info->choices[count]; count++) {
        *value = (double)count;
        if (given && strcmp(given, info->choices[count]) == 0 && strlen(given) == lua_rawlen(L, index)) return true;
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s\"%s\"", count ? " or " : "", info->choices[count]);
    }
    if (!given) return refuse(error, "%s must be %s, not %s", info->name, list, bind_describe(L, index));
    const char *nearest = gait_nearest_name(given, info->choices, count);
    if (!nearest) return refuse(error, "%s must be %s, not \"%.64s\"", info->name, list, given);
    return refuse(error, "%s must be %s, not \"%.64s\"; did you mean \"%s\"?", info->name, list, given, nearest);
}

static bool read_value(lua_State *L, int index, const gait_parameter_info *info, double *value, gait_error *error) {
    if (info->type == GAIT_CHOICE) return read_choice(L, index, info, value, error);
    bool boolean = info->type == GAIT_BOOLEAN;
    const char *expected = boolean ? "true or false" : "a number";
    if (lua_type(L, index) == LUA_TSTRING)
        return refuse(error, "%s must be %s, not the quoted string \"%.64s\"", info->name, expected,
                      lua_tostring(L, index));
    if (lua_type(L, index) != (boolean ? LUA_TBOOLEAN : LUA_TNUMBER))
        return refuse(error, "%s must be %s, not %s", info->name, expected, bind_describe(L, index));
    *value = boolean ? lua_toboolean(L, index) : lua_tonumber(L, index);
    return !isnan(*value) || refuse(error, "%s must be a number, not NaN", info->name);
}

bool bind_read_setting(lua_State *L, int key, int value, gait_setting *setting, gait_error *error) {
    *setting = (gait_setting){.inherit = is_inherit(L, value)};
    if (!read_parameter(L, key, &setting->parameter, error)) return false;
    if (setting->inherit) return true;
    return read_value(L, value, gait_parameter_describe(setting->parameter), &setting->value, error) &&
           gait_setting_check(*setting, error) == GAIT_OK;
}

static bool is_extends(lua_State *L, int key) {
    return lua_type(L, key) == LUA_TSTRING && strcmp(lua_tostring(L, key), "extends") == 0;
}

/* In the order of the parameters, so that the same table makes the same call in every run. */
static size_t arg_settings(lua_State *L, int index, bool of_profile, gait_setting settings[GAIT_PARAMETER_COUNT]) {
    arg_table(L, index, "the values");
    index = lua_absindex(L, index);
    bool given[GAIT_PARAMETER_COUNT] = {false};
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (of_profile && is_extends(L, -2)) continue;
        gait_setting setting;
        gait_error error;
        if (!bind_read_setting(L, -2, -1, &setting, &error)) bind_raise(L, "%s", error.message);
        settings[setting.parameter] = setting;
        given[setting.parameter] = true;
    }
    size_t count = 0;
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        if (given[i]) settings[count++] = settings[i];
    return count;
}

size_t arg_factors(lua_State *L, int index, const char *what, gait_factor factors[GAIT_PARAMETER_COUNT]) {
    arg_table(L, index, what);
    index = lua_absindex(L, index);
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) factors[i] = (gait_factor){(gait_parameter)i, NAN};
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        gait_parameter parameter = arg_parameter(L, -2);
        const gait_parameter_info *info = gait_parameter_describe(parameter);
        if (info->type != GAIT_NUMBER && info->type != GAIT_INTEGER)
            bind_raise(L, "%s is not a number, so it takes no factor", info->name);
        double factor = factors[parameter].factor = arg_number(L, -1, info->name);
        if (factor < 0 || factor > GAIT_MAX_FACTOR)
            bind_raise(L, "the factor on %s must be from 0 to %.0f, not %.14g", info->name, GAIT_MAX_FACTOR, factor);
    }
    size_t count = 0;
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        if (!isnan(factors[i].factor)) factors[count++] = factors[i];
    return count;
}

static void put_value(lua_State *L, const char *name, const gait_parameter_info *info, double value) {
    if (info->type == GAIT_CHOICE) put_string(L, name, info->choices[(int)value]);
    else if (info->type == GAIT_BOOLEAN) put_boolean(L, name, value != 0);
    else if (info->type == GAIT_INTEGER && value == floor(value)) put_integer(L, name, (lua_Integer)value);
    else put_number(L, name, value);
}

/* Pushes the values whose bits are in `wanted`, by name. */
static void push_values(lua_State *L, const double values[GAIT_PARAMETER_COUNT], uint64_t wanted) {
    lua_createtable(L, 0, GAIT_PARAMETER_COUNT);
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) {
        const gait_parameter_info *info = gait_parameter_describe((gait_parameter)i);
        if (wanted >> i & 1) put_value(L, info->name, info, values[i]);
    }
}

void bind_push_parameters(lua_State *L) {
    static const char *const types[] = {
        [GAIT_NUMBER] = "number", [GAIT_INTEGER] = "integer", [GAIT_BOOLEAN] = "boolean", [GAIT_CHOICE] = "choice"};
    lua_createtable(L, 0, GAIT_PARAMETER_COUNT);
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) {
        const gait_parameter_info *info = gait_parameter_describe((gait_parameter)i);
        lua_newtable(L);
        put_string(L, "name", info->name);
        put_integer(L, "index", i + 1);
        put_string(L, "type", types[info->type]);
        put_string(L, "unit", info->unit);
        put_string(L, "doc", info->doc);
        put_value(L, "default", info, info->default_value);
        if (info->type == GAIT_CHOICE) {
            bind_push_names(L, info->choices);
            lua_setfield(L, -2, "choices");
        } else if (info->type != GAIT_BOOLEAN) {
            put_value(L, "min", info, info->min);
            put_value(L, "max", info, info->max);
            put_value(L, "usual_max", info, info->usual_max);
        }
        lua_setfield(L, -2, info->name);
    }
}

/* What a gait_profile_change points to. */
typedef struct profile_values {
    char extends[GAIT_MAX_NAME + 1];
    gait_setting settings[GAIT_PARAMETER_COUNT];
} profile_values;

static gait_profile_change read_change(lua_State *L, const char *profile, int index, profile_values *values) {
    gait_profile_change change = {.profile = profile, .settings = values->settings};
    change.setting_count = arg_settings(L, index, true, values->settings);
    if (!field_push(L, index, "extends")) return change;
    snprintf(values->extends, sizeof values->extends, "%s", is_inherit(L, -1) ? "default" : arg_name(L, -1, "extends"));
    if (!is_inherit(L, -1) || strcmp(profile, "default") != 0) change.extends = values->extends;
    lua_pop(L, 1);
    return change;
}

static int world_tune(lua_State *L) {
    const bind_world *world = world_self(L);
    if (lua_istable(L, 2)) bind_raise(L, "the profile's name comes first, as in world:tune(\"default\", values)");
    profile_values values;
    gait_profile_change change = read_change(L, arg_name(L, 2, "the profile"), 3, &values);
    world_check_status(L, world, gait_world_tune(world_core(L, world), &change, 1));
    return 0;
}

static gait_status tune_profiles(lua_State *L, const bind_world *world, int profiles) {
    size_t count = bind_push_sorted_keys(L, profiles);
    int names = lua_gettop(L);
    if (count > GAIT_MAX_PROFILES) bind_raise(L, "a world has at most %d profiles", GAIT_MAX_PROFILES);
    gait_profile_change *changes = bind_scratch(L, count, sizeof *changes);
    profile_values *values = bind_scratch(L, count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, names, (lua_Integer)i + 1);
        const char *name = lua_tostring(L, -1);
        lua_rawget(L, profiles);
        changes[i] = read_change(L, name, lua_gettop(L), &values[i]);
        lua_pop(L, 1);
    }
    return gait_world_tune(world_core(L, world), changes, count);
}

int bind_tune_profiles(lua_State *L) {
    const bind_world *world = world_self(L);
    arg_table(L, 2, "the profiles");
    world_check_status(L, world, tune_profiles(L, world, 2));
    return 0;
}

static int load_tuning(lua_State *L) {
    const bind_world *world = world_self(L);
    const char *path = arg_text(L, 2, "the path");
    lua_settop(L, 2);
    lua_pushcfunction(L, bind_read_tuning);
    lua_pushvalue(L, 2);
    lua_pushvalue(L, 1);
    lua_call(L, 2, 2);
    if (lua_isnil(L, 3)) return 2;
    if (tune_profiles(L, world, 3) == GAIT_OK) return return_boolean(L, true);
    gait_error error = *gait_world_error(world->core);
    luaL_pushfail(L);
    lua_pushfstring(L, "%s: %s", path, error.message);
    return 2;
}

/* Copies the values of the profile named at index 2, and pushes the name of what it extends. Returns its own bits. */
static uint64_t read_profile(lua_State *L, double values[GAIT_PARAMETER_COUNT]) {
    const bind_world *world = world_self(L);
    const char *name = lua_isnoneornil(L, 2) ? "default" : arg_name(L, 2, "the profile");
    gait_profile_info info;
    world_check_status(L, world, gait_world_get_profile(world_core(L, world), name, &info));
    memcpy(values, info.values, GAIT_PARAMETER_COUNT * sizeof *values);
    lua_pushstring(L, info.extends);
    return info.own;
}

static int world_tuning(lua_State *L) {
    double values[GAIT_PARAMETER_COUNT];
    read_profile(L, values);
    push_values(L, values, UINT64_MAX);
    return 1;
}

int bind_describe_profile(lua_State *L) {
    double values[GAIT_PARAMETER_COUNT];
    uint64_t own = read_profile(L, values);
    lua_createtable(L, 0, 2);
    put_string(L, "extends", lua_tostring(L, -2));
    push_values(L, values, own);
    lua_setfield(L, -2, "own");
    return 1;
}

static int list_profiles(lua_State *L) {
    const bind_world *world = world_self(L);
    lua_newtable(L);
    for (size_t i = 0; i < gait_world_profile_count(world_core(L, world)); i++) {
        lua_pushstring(L, gait_world_profile_name(world->core, i));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

const luaL_Reg bind_world_tuning_methods[] = {
    {"tune", world_tune}, {"tuning", world_tuning}, {"load_tuning", load_tuning}, {"profiles", list_profiles},
    {NULL, NULL},
};

static int pawn_tune(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_setting settings[GAIT_PARAMETER_COUNT];
    size_t count = arg_settings(L, 2, false, settings);
    return handle_finish(L, gait_pawn_tune(PAWN(self), settings, count));
}

static int pawn_untune(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_setting setting = {arg_parameter(L, 2), .inherit = true};
    return handle_finish(L, gait_pawn_tune(PAWN(self), &setting, 1));
}

static int pawn_tuning(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    double values[GAIT_PARAMETER_COUNT];
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        handle_finish(L, gait_pawn_get_value(PAWN(self), (gait_parameter)i, &values[i]));
    push_values(L, values, UINT64_MAX);
    return 1;
}

static int pawn_modify(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    const char *name = arg_name(L, 2, "the modifier's name");
    gait_factor factors[GAIT_PARAMETER_COUNT];
    size_t count = arg_factors(L, 3, "the factors", factors);
    double seconds = lua_isnoneornil(L, 4) ? INFINITY : arg_number(L, 4, "seconds");
    return handle_finish(L, gait_pawn_modify(PAWN(self), name, factors, count, seconds));
}

static int pawn_unmodify(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    const char *name = arg_name(L, 2, "the modifier's name");
    return handle_finish(L, gait_pawn_unmodify(PAWN(self), name));
}

typedef struct copied_source {
    gait_source source;
    char name[GAIT_MAX_NAME + 1];
} copied_source;

/* Counts every source, and copies those that there is room for. */
typedef struct source_list {
    copied_source *items;
    size_t count, room;
} source_list;

static void copy_source(const gait_source *source, void *context) {
    source_list *list = context;
    if (list->count++ >= list->room) return;
    copied_source *copy = &list->items[list->count - 1];
    copy->source = *source;
    snprintf(copy->name, sizeof copy->name, "%s", source->name ? source->name : "");
}

static void push_source(lua_State *L, const gait_parameter_info *info, const copied_source *copy) {
    static const char *const kinds[] = {"default", "profile", "override", "modifier", "surface", "limit", "action"};
    const gait_source *source = &copy->source;
    lua_createtable(L, 0, 5);
    put_string(L, "kind", kinds[source->kind]);
    put_string(L, "name", *copy->name ? copy->name : NULL);
    put_value(L, "value", info, source->value);
    if (source->kind == GAIT_FROM_MODIFIER || source->kind == GAIT_FROM_SURFACE || source->kind == GAIT_FROM_ACTION)
        put_number(L, "factor", source->factor);
    if (source->kind == GAIT_FROM_MODIFIER && isfinite(source->seconds)) put_number(L, "seconds", source->seconds);
}

static int pawn_explain(lua_State *L) {
    const bind_handle *self = pawn_self(L);
    gait_parameter parameter = arg_parameter(L, 2);
    source_list list = {0};
    do {
        lua_settop(L, 2);
        list = (source_list){bind_scratch(L, list.count, sizeof *list.items), .room = list.count};
        handle_finish(L, gait_pawn_explain(PAWN(self), parameter, copy_source, &list));
    } while (list.count > list.room);

    lua_createtable(L, (int)list.count, 0);
    for (size_t i = 0; i < list.count; i++) {
        push_source(L, gait_parameter_describe(parameter), &list.items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

const luaL_Reg bind_pawn_tuning_methods[] = {
    {"tune", pawn_tune},
    {"untune", pawn_untune},
    {"tuning", pawn_tuning},
    {"modify", pawn_modify},
    {"unmodify", pawn_unmodify},
    {"explain", pawn_explain},
    {NULL, NULL},
};
