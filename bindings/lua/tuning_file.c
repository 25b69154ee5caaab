/* Reading a tuning file: it is outlined, run in a sandbox and checked there, and only then copied to the caller. */
#include "outline.h"
#include "sandbox.h"
#include "text.h"
#include "tuning.h"
#include "world.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MAX_FILE_BYTES = 4 << 20, MAX_ENTRIES = 200000 };

/* The sandbox's stack. LINES maps "owner\0name", "\0name" and "owner\0" to a line. */
enum { LINES = 1, PROFILES, SOURCE, GLOBALS, RESULT };

#define GLOBAL_OWNER "_ENV" /* in LINES, of what a statement sets */

typedef struct tuning_file {
    sandbox box;
    outline_span text;
    outline outline;
    gait_world *world; /* whose profiles may be extended, or NULL */
    size_t profile_count;
    bool has_profiles, has_result;
    int fault_line; /* 0 while there is no fault */
    char fault[sizeof(((gait_error *)NULL)->message) + GAIT_MAX_NAME];
} tuning_file;

/* Tables are walked in no fixed order, so the fault that is told is the earliest in the file. */
static __attribute__((format(printf, 3, 4))) void note_fault(tuning_file *file, int line, const char *format, ...) {
    if (file->fault_line != 0 && file->fault_line <= line) return;
    file->fault_line = line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(file->fault, sizeof file->fault, format, arguments);
    va_end(arguments);
}

static outline_span span_of(const char *text) { return (outline_span){text, text ? strnlen(text, GAIT_MAX_NAME) : 0}; }

static void push_pair(lua_State *S, outline_span first, outline_span second) {
    lua_pushlstring(S, first.start, first.size < GAIT_MAX_NAME ? first.size : GAIT_MAX_NAME);
    lua_pushlstring(S, "", 1);
    lua_pushlstring(S, second.start, second.size < GAIT_MAX_NAME ? second.size : GAIT_MAX_NAME);
    lua_concat(S, 3);
}

static int line_under(lua_State *S, outline_span first, outline_span second) {
    push_pair(S, first, second);
    lua_rawget(S, LINES);
    int line = (int)lua_tointeger(S, -1);
    lua_pop(S, 1);
    return line;
}

static void file_line(lua_State *S, outline_span first, outline_span second, int line) {
    push_pair(S, first, second);
    lua_pushinteger(S, line);
    lua_rawset(S, LINES);
}

/* Where a value was set, or failing that its profile, or failing that the file's last line to run. */
static int line_of(lua_State *S, const tuning_file *file, const char *profile, const char *name) {
    const outline_span none = {0};
    int line = name ? line_under(S, span_of(profile), span_of(name)) : 0;
    if (!line && name) line = line_under(S, none, span_of(name));
    if (!line) line = line_under(S, span_of(profile), none);
    return line ? line : file->box.line;
}

static void index_lines(lua_State *S, tuning_file *file) {
    const outline_span none = {0};
    lua_newtable(S);
    int seen = lua_gettop(S);
    for (size_t i = 0; i < file->outline.count; i++) {
        const outline_entry *entry = &file->outline.entries[i];
        file_line(S, entry->owner.size ? entry->owner : span_of("default"), entry->name, entry->line);
        file_line(S, none, entry->name, entry->line);
        file_line(S, entry->name.size ? entry->name : span_of("default"), none, entry->line);
        if (!entry->table && !entry->owner.size) file_line(S, span_of(GLOBAL_OWNER), entry->name, entry->line);
        if (!entry->table) continue;
        push_pair(S, (outline_span){(const char *)&entry->table, sizeof entry->table}, entry->name);
        lua_pushvalue(S, -1);
        if (lua_rawget(S, seen) != LUA_TNIL)
            note_fault(file, entry->line, "'%.*s' is set twice, first on line %d", (int)entry->name.size,
                       entry->name.start, (int)lua_tointeger(S, -1));
        lua_pop(S, 1);
        lua_pushinteger(S, entry->line);
        lua_rawset(S, seen);
    }
    lua_pop(S, 1);
}

/* NULL unless the value can be a profile's name. */
static const char *to_name(lua_State *S, int index) {
    if (lua_type(S, index) != LUA_TSTRING) return NULL;
    size_t size;
    const char *name = lua_tolstring(S, index, &size);
    return size > 0 && size <= GAIT_MAX_NAME && strlen(name) == size ? name : NULL;
}

static void push_profile(lua_State *S, tuning_file *file, const char *profile) {
    if (!luaL_getsubtable(S, PROFILES, profile) && ++file->profile_count > GAIT_MAX_PROFILES)
        note_fault(file, line_of(S, file, profile, NULL), "a world has at most %d profiles", GAIT_MAX_PROFILES);
}

/* Takes the key and value on top of the stack, and leaves them there. */
static void take_value(lua_State *S, tuning_file *file, const char *profile) {
    const char *name = to_name(S, -2);
    int line = line_of(S, file, profile, name);
    gait_setting setting;
    gait_error error;
    if (name && strcmp(name, "extends") == 0) {
        if (!to_name(S, -1)) note_fault(file, line, "extends must be a profile's name, in quotes");
    } else if (!name || !bind_read_setting(S, -2, -1, &setting, &error)) {
        if (!name) note_fault(file, line, "a value with no name; write name = value");
        else if (gait_nearest_name(name, (const char *const[]){"extends"}, 1))
            note_fault(file, line, "no parameter '%s'; did you mean 'extends'?", name);
        else note_fault(file, line, "%s", error.message);
        return;
    }
    push_profile(S, file, profile);
    if (lua_getfield(S, -1, name) != LUA_TNIL) note_fault(file, line, "'%s' is set twice in '%s'", name, profile);
    lua_pushvalue(S, -3);
    lua_setfield(S, -3, name);
    lua_pop(S, 2);
}

/* A table in it is a profile, and any other value tunes "default". */
static void take_table(lua_State *S, tuning_file *file, int table) {
    for (lua_pushnil(S); lua_next(S, table); lua_pop(S, 1)) {
        const char *name = to_name(S, -2);
        gait_parameter parameter;
        if (!name || !lua_istable(S, -1) || gait_parameter_find(name, &parameter, NULL) == GAIT_OK) {
            take_value(S, file, "default");
            continue;
        }
        if (strcasecmp(name, "default") == 0 && strcmp(name, "default") != 0)
            note_fault(file, line_of(S, file, name, NULL), "'%s' is in the wrong case; did you mean 'default'?", name);
        if (file->profile_count > GAIT_MAX_PROFILES) continue;
        file->has_profiles = true;
        push_profile(S, file, name);
        lua_pop(S, 1);
        size_t taken = 0;
        for (lua_pushnil(S); lua_next(S, -2); lua_pop(S, 1)) {
            take_value(S, file, name);
            if (++taken <= GAIT_MAX_PROFILES) continue;
            lua_pop(S, 2); /* so many cannot all be parameters, and a fault has been noted */
            break;
        }
    }
}

/* Beside a returned table, `height = 200` may be meant as a parameter or as a variable. */
static void refuse_globals(lua_State *S, tuning_file *file) {
    for (lua_pushnil(S); lua_next(S, GLOBALS); lua_pop(S, 1)) {
        if (lua_rawequal(S, -1, RESULT)) continue;
        const char *name = to_name(S, -2);
        note_fault(file, line_of(S, file, GLOBAL_OWNER, name),
                   "'%s' is set outside the table that is returned; move it in, or put 'local' before it",
                   name ? name : "?");
    }
}

/* What `profile` will extend once the file is applied, or NULL for "default" and for a profile that is unknown. */
static const char *parent_of(lua_State *S, const tuning_file *file, const char *profile, bool *known) {
    int top = lua_gettop(S);
    bool in_file = lua_getfield(S, PROFILES, profile) != LUA_TNIL;
    const char *parent = in_file && lua_getfield(S, -1, "extends") != LUA_TNIL ? lua_tostring(S, -1) : NULL;
    lua_settop(S, top);
    gait_profile_info info;
    bool in_world = !parent && file->world && gait_world_get_profile(file->world, profile, &info) == GAIT_OK;
    *known = in_file || in_world || strcmp(profile, "default") == 0;
    return in_world ? info.extends : parent;
}

static void note_unknown_parent(lua_State *S, tuning_file *file, int line, const char *parent) {
    const char *names[2 * GAIT_MAX_PROFILES + 1] = {"default"};
    size_t count = 1;
    for (lua_pushnil(S); lua_next(S, PROFILES); lua_pop(S, 1)) names[count++] = lua_tostring(S, -2);
    for (size_t i = 0; file->world && i < gait_world_profile_count(file->world); i++)
        names[count++] = gait_world_profile_name(file->world, i);
    const char *nearest = gait_nearest_name(parent, names, count);
    if (nearest) note_fault(file, line, "no profile '%s' to extend; did you mean '%s'?", parent, nearest);
    else note_fault(file, line, "no profile '%s' to extend", parent);
}

static void check_ancestors(lua_State *S, tuning_file *file, const char *profile, const char *parent) {
    int line = line_of(S, file, profile, "extends");
    if (file->fault_line != 0 && file->fault_line <= line) return;
    if (strcmp(profile, "default") == 0) note_fault(file, line, "'default' cannot extend a profile: that makes a ring");
    bool known;
    parent_of(S, file, parent, &known);
    if (!known) note_unknown_parent(S, file, line, parent);
    const char *ancestor = parent;
    for (int steps = 0; ancestor && steps < 2 * GAIT_MAX_PROFILES; steps++) {
        if (strcmp(ancestor, profile) == 0) {
            note_fault(file, line, "'%s' extends '%s', and so itself: the profiles form a ring", profile, parent);
            return;
        }
        ancestor = parent_of(S, file, ancestor, &known);
    }
}

/* Runs in the sandbox, and returns the profiles. */
static int evaluate(lua_State *S) {
    tuning_file *file = lua_touserdata(S, 1);
    lua_settop(S, 0);
    lua_newtable(S);
    lua_newtable(S);
    lua_pushstring(S, file->outline.is_bare_table ? "return " : "");
    lua_pushlstring(S, file->text.start, file->text.size);
    lua_concat(S, 2);
    sandbox_run(S);

    file->has_result = lua_gettop(S) >= RESULT;
    if (lua_gettop(S) > RESULT || (file->has_result && !lua_istable(S, RESULT))) {
        note_fault(file, file->box.line, "a tuning file returns one table");
        return 0;
    }
    luaL_checkstack(S, LUA_MINSTACK, NULL);
    index_lines(S, file);
    if (file->has_result) refuse_globals(S, file);
    take_table(S, file, file->has_result ? RESULT : GLOBALS);
    if (!file->has_result && file->profile_count == 0 && !file->outline.is_empty)
        note_fault(file, file->box.line, "the file sets nothing; does it lack a 'return'?");
    if (file->fault_line) return 0;

    for (lua_pushnil(S); lua_next(S, PROFILES); lua_pop(S, 2))
        if (lua_getfield(S, -1, "extends") != LUA_TNIL)
            check_ancestors(S, file, lua_tostring(S, -3), lua_tostring(S, -1));
    lua_settop(S, PROFILES);
    return 1;
}

/* Copies the value on top of the sandbox's stack, which has been checked: two levels of tables, keyed by strings. */
static void push_copy(lua_State *L, lua_State *S) {
    switch (lua_type(S, -1)) {
    case LUA_TBOOLEAN: lua_pushboolean(L, lua_toboolean(S, -1)); break;
    case LUA_TSTRING: lua_pushstring(L, lua_tostring(S, -1)); break;
    case LUA_TNUMBER:
        if (lua_isinteger(S, -1)) lua_pushinteger(L, lua_tointeger(S, -1));
        else lua_pushnumber(L, lua_tonumber(S, -1));
        break;
    default:
        lua_newtable(L);
        for (lua_pushnil(S); lua_next(S, -2); lua_pop(S, 1)) {
            push_copy(L, S);
            lua_setfield(L, -2, lua_tostring(S, -2));
        }
    }
}

static void put_span(lua_State *L, const char *name, outline_span span, const char *if_empty) {
    if (span.size) lua_pushlstring(L, span.start, span.size);
    else lua_pushstring(L, if_empty);
    lua_setfield(L, -2, name);
}

static void push_places(lua_State *L, const tuning_file *file) {
    lua_newtable(L);
    put_string(L, "form", !file->has_result ? "lines" : file->has_profiles ? "profiles" : "flat");
    lua_Integer count = 0;
    for (size_t i = 0; i < file->outline.count; i++) {
        const outline_entry *entry = &file->outline.entries[i];
        if (entry->is_local || (entry->name.size == 0 && file->has_profiles)) continue;
        lua_createtable(L, 0, 5);
        put_span(L, "profile", entry->is_table ? entry->name : entry->owner, "default");
        if (!entry->is_table) put_span(L, "name", entry->name, NULL);
        put_integer(L, "line", entry->line);
        put_integer(L, "first", entry->value.start - file->text.start + 1);
        put_integer(L, "last", entry->value.start - file->text.start + (lua_Integer)entry->value.size);
        lua_rawseti(L, -2, ++count);
    }
}

static int refuse(lua_State *L, const char *name, int line, const char *why) {
    luaL_pushfail(L);
    if (line > 0) lua_pushfstring(L, "%s:%d: %s", name, line, why);
    else lua_pushfstring(L, "%s: %s", name, why);
    return 2;
}

/* Lua's word on a slip of syntax says little to one who knows only other formats. */
static const char *hint_for(const char *message) {
    static const struct {
        const char *sign, *hint;
    } hints[] = {
        {"near '#'", "; a comment starts with --"},
        {"near '//'", "; a comment starts with --"},
        {"near ':'", "; write name = value"},
        {"<name> expected", "; write name = value"},
        {"syntax error", "; write name = value, with no unit"},
        {"malformed number", "; write a plain number, with no unit"},
        {"near '['", "; a profile is written name = { ... }"},
        {"'}' expected", "; is a comma or a brace missing?"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (strstr(message, hints[i].sign)) return hints[i].hint;
    return "";
}

static int report_failed_run(lua_State *L, const char *name, const tuning_file *file, int status) {
    const char *message = lua_tostring(file->box.state, -1);
    if (status == LUA_ERRMEM) return refuse(L, name, file->box.line, "the file takes too much memory");
    if (*message != ':') return refuse(L, name, file->box.line, message);
    luaL_pushfail(L);
    lua_pushfstring(L, "%s%s%s", name, message, hint_for(message));
    return 2;
}

static void close_sandbox(void *box) { sandbox_close(box); }

static int parse(lua_State *L, const char *bytes, size_t size, const char *name, const bind_world *world) {
    if (size > MAX_FILE_BYTES) return refuse(L, name, 0, "a tuning file is at most 4 MB");
    const char *fault = text_push_decoded(L, bytes, size);
    if (fault) return refuse(L, name, 0, fault);
    const char *text = lua_tolstring(L, -1, &size);
    size_t room = outline_room(text, size);
    if (room > MAX_ENTRIES) return refuse(L, name, 0, "a tuning file has at most 200000 values");
    outline found = outline_read(text, size, bind_scratch(L, room, sizeof(outline_entry)));
    if (found.fault) return refuse(L, name, found.fault_line, found.fault);

    bind_guard *guard = guard_new(L, close_sandbox);
    tuning_file *file = bind_scratch(L, 1, sizeof *file);
    lua_setiuservalue(L, -2, GUARD_MEMORY);
    *file = (tuning_file){.text = {text, size}, .outline = found, .world = world ? world_core(L, world) : NULL};
    if (!sandbox_open(&file->box)) bind_raise(L, "not enough memory");
    guard->resource = &file->box;

    lua_State *S = file->box.state;
    lua_pushcfunction(S, evaluate);
    lua_pushlightuserdata(S, file);
    int status = lua_pcall(S, 1, 1, 0);
    if (file->fault_line) refuse(L, name, file->fault_line, file->fault);
    else if (status != LUA_OK) report_failed_run(L, name, file, status);
    else {
        push_copy(L, S);
        push_places(L, file);
    }
    guard_release(guard);
    return 2;
}

static const bind_world *optional_world(lua_State *L, int index) {
    return lua_isnoneornil(L, index) ? NULL : class_check(L, index, &bind_world_class);
}

int bind_parse_tuning(lua_State *L) {
    size_t size;
    const char *bytes = arg_string(L, 1, "the text", &size), *name = arg_text(L, 2, "the file's name");
    return parse(L, bytes, size, name, optional_world(L, 3));
}

int bind_read_tuning(lua_State *L) {
    const char *path = arg_text(L, 1, "the path");
    const bind_world *world = optional_world(L, 2);
    int failure = text_push_file(L, path, MAX_FILE_BYTES + 1);
    if (failure) return refuse(L, path, 0, strerror(failure));
    return parse(L, lua_tostring(L, -1), lua_rawlen(L, -1), path, world);
}
