/* Recordings as Lua objects, one kind to write and one to read. */
#include "bind_journal.h"
#include "native.h"
#include "recording.h"

#include <unistd.h>

typedef struct bind_recording {
    const bind_class *class;
    recording_writer *writer;
    recording_reader *reader;
} bind_recording;

static const bind_class writer_class, reader_class;

static bind_recording *check_open(lua_State *L, const bind_class *class) {
    bind_recording *recording = class_check(L, 1, class);
    if (!recording->writer && !recording->reader) bind_raise(L, "the recording is closed");
    return recording;
}

static int close_recording(lua_State *L) {
    bind_recording *recording = class_test(L, 1, &writer_class);
    if (!recording) recording = class_check(L, 1, &reader_class);
    recording_close_writer(recording->writer);
    recording_close_reader(recording->reader);
    *recording = (bind_recording){recording->class};
    return 0;
}

static int create(lua_State *L) {
    const char *path = arg_text(L, 1, "the path");
    double tick_rate = arg_number(L, 2, "the tick rate");
    bind_recording *recording = class_new(L, &writer_class);
    gait_error error;
    char kept[PATH_MAX];
    recording->writer = recording_create(path, tick_rate, kept, &error);
    if (!recording->writer) luaL_pushfail(L);
    lua_pushstring(L, recording->writer ? NULL : error.message);
    lua_pushstring(L, *kept ? kept : NULL);
    return 3;
}

static int write_changes(lua_State *L) {
    gait_error error;
    bool written = recording_write(check_open(L, &writer_class)->writer, journal_check(L, 2), &error);
    return written ? return_boolean(L, true) : push_failure(L, error.message);
}

static int finish(lua_State *L) {
    gait_error error;
    bool written = recording_finish(check_open(L, &writer_class)->writer, &error);
    return written ? return_boolean(L, true) : push_failure(L, error.message);
}

static int get_written(lua_State *L) {
    return return_count(L, recording_bytes_written(check_open(L, &writer_class)->writer));
}

static int open_for_reading(lua_State *L) {
    const char *path = arg_text(L, 1, "the path");
    bind_recording *recording = class_new(L, &reader_class);
    gait_error error;
    recording->reader = recording_open(path, &error);
    return recording->reader ? 1 : push_failure(L, error.message);
}

static int read_changes(lua_State *L) {
    static const char *const OUTCOMES[] = {
        [RECORDING_CHANGES] = "changes", [RECORDING_END] = "end", [RECORDING_CUT_SHORT] = "cut short"};
    gait_error error;
    recording_outcome outcome = recording_read(check_open(L, &reader_class)->reader, journal_check(L, 2), &error);
    return outcome == RECORDING_FAILED ? push_failure(L, error.message) : return_string(L, OUTCOMES[outcome]);
}

static int describe(lua_State *L) {
    recording_info info = recording_describe(check_open(L, &reader_class)->reader);
    lua_newtable(L);
    put_integer(L, "format", info.format);
    put_integer(L, "rules", info.rules);
    put_number(L, "tick_rate", info.tick_rate);
    put_string(L, "made_by", info.made_by);
    put_integer(L, "read", (lua_Integer)info.read);
    put_integer(L, "size", (lua_Integer)info.size);
    return 1;
}

static int error_is_terminal(lua_State *L) { return return_boolean(L, isatty(STDERR_FILENO)); }

static const luaL_Reg metamethods[] = {{"__gc", close_recording}, {"__close", close_recording}, {NULL, NULL}};
static const luaL_Reg writer_methods[] = {
    {"write", write_changes}, {"finish", finish}, {"close", close_recording}, {NULL, NULL}};
static const bind_property writer_properties[] = {{"size", get_written}, {NULL}};
static const luaL_Reg reader_methods[] = {
    {"read", read_changes}, {"describe", describe}, {"close", close_recording}, {NULL, NULL}};

static const bind_class writer_class = {
    .name = "recording_writer",
    .description = "a recording being written",
    .size = sizeof(bind_recording),
    .methods = {writer_methods},
    .properties = {writer_properties},
    .metamethods = metamethods,
};

static const bind_class reader_class = {
    .name = "recording_reader",
    .description = "a recording being read",
    .size = sizeof(bind_recording),
    .methods = {reader_methods},
    .metamethods = metamethods,
};

void open_recording(lua_State *L) {
    static const luaL_Reg functions[] = {{"create_recording", create},
                                         {"open_recording", open_for_reading},
                                         {"error_is_terminal", error_is_terminal},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    put_integer(L, "rules_version", gait_rules_version());
}
