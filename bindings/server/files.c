/* What watching and saving files takes beyond Lua's own library. */
#include "native.h"
#include "replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define FOLDER_WATCH "gait.folder_watch"

static int stamp(lua_State *L) {
    struct stat file;
    if (stat(luaL_checkstring(L, 1), &file) != 0 || !S_ISREG(file.st_mode) || file.st_size == 0) return 0;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const int64_t marks[] = {(int64_t)file.st_dev, (int64_t)file.st_ino, file.st_size, file.st_ctim.tv_sec,
                             file.st_ctim.tv_nsec};
    lua_pushinteger(L, (lua_Integer)XXH3_64bits(marks, sizeof marks));
    double age = (double)(now.tv_sec - file.st_ctim.tv_sec) + (double)(now.tv_nsec - file.st_ctim.tv_nsec) * 1e-9;
    lua_pushnumber(L, fabs(age));
    return 2;
}

static int digest(lua_State *L) {
    int file = open(luaL_checkstring(L, 1), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return 0;
    char block[64 * 1024];
    XXH64_hash_t hash = 0;
    ssize_t size;
    while ((size = read(file, block, sizeof block)) > 0) hash = XXH3_64bits_withSeed(block, (size_t)size, hash);
    close(file);
    if (size < 0) return 0;
    lua_pushinteger(L, (lua_Integer)hash);
    return 1;
}

static int real_path(lua_State *L) {
    char path[PATH_MAX];
    if (!realpath(luaL_checkstring(L, 1), path)) return push_failure(L, strerror(errno));
    lua_pushstring(L, path);
    return 1;
}

/* Replacements are numbered, and each waits for the one before it. So an older content never lands on a newer one. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    uint64_t asked, finished;
} order = {.lock = PTHREAD_MUTEX_INITIALIZER, .advanced = PTHREAD_COND_INITIALIZER};

typedef struct replacement {
    uv_work_t work;
    const char *path, *bytes; /* Lua's strings, which the userdata keeps */
    size_t size;
    bool atomic_only;
    uint64_t number;
    int error;
    int reference; /* keeps the userdata until the work is done */
} replacement;

static void replace_in_order(uv_work_t *work) {
    replacement *job = (replacement *)work;
    pthread_mutex_lock(&order.lock);
    while (order.finished != job->number) pthread_cond_wait(&order.advanced, &order.lock);
    job->error = replace_file(job->path, job->bytes, job->size, job->atomic_only);
    order.finished++;
    pthread_cond_broadcast(&order.advanced);
    pthread_mutex_unlock(&order.lock);
}

static int push_outcome(lua_State *L, const replacement *job) {
    if (job->error == ENOTSUP) return push_failure(L, "not a regular file");
    if (job->error == EBUSY)
        return push_failure(
            L, "cannot be replaced safely: its folder must be writable, and it must not be mounted by itself");
    if (job->error) return push_failure(L, strerror(job->error));
    lua_pushboolean(L, true);
    return 1;
}

static void on_replaced(uv_work_t *work, int status) {
    (void)status;
    replacement *job = (replacement *)work;
    lua_State *L = loop_state();
    lua_rawgeti(L, LUA_REGISTRYINDEX, job->reference);
    luaL_unref(L, LUA_REGISTRYINDEX, job->reference);
    lua_getiuservalue(L, -1, 3);
    loop_call(push_outcome(L, job), 0);
    lua_pop(L, 1);
}

static int start_replacing(lua_State *L) {
    replacement asked = {.path = luaL_checkstring(L, 1), .atomic_only = lua_toboolean(L, 4)};
    asked.bytes = luaL_checklstring(L, 2, &asked.size);
    if (lua_isnoneornil(L, 3)) {
        asked.number = order.asked++;
        replace_in_order(&asked.work);
        return push_outcome(L, &asked);
    }
    luaL_checktype(L, 3, LUA_TFUNCTION);
    replacement *job = lua_newuserdatauv(L, sizeof *job, 3);
    *job = asked;
    for (int argument = 1; argument <= 3; argument++) {
        lua_pushvalue(L, argument);
        lua_setiuservalue(L, -2, argument);
    }
    job->reference = luaL_ref(L, LUA_REGISTRYINDEX);
    job->number = order.asked++;
    uv_queue_work(uv_default_loop(), &job->work, replace_in_order, on_replaced);
    return 0;
}

typedef struct folder_watch {
    uv_fs_event_t handle;
    int reference; /* keeps the userdata until the handle is closed */
} folder_watch;

static void on_folder_event(uv_fs_event_t *handle, const char *name, int events, int status) {
    (void)name, (void)events, (void)status;
    lua_State *L = loop_state();
    lua_rawgeti(L, LUA_REGISTRYINDEX, ((folder_watch *)handle)->reference);
    lua_getiuservalue(L, -1, 1);
    loop_call(0, 0);
    lua_pop(L, 1);
}

static void on_watch_closed(uv_handle_t *handle) {
    luaL_unref(loop_state(), LUA_REGISTRYINDEX, ((folder_watch *)handle)->reference);
}

static int close_watch(lua_State *L) {
    uv_handle_t *handle = luaL_checkudata(L, 1, FOLDER_WATCH);
    if (!uv_is_closing(handle)) uv_close(handle, on_watch_closed);
    return 0;
}

static int watch_folder(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    luaL_checktype(L, 2, LUA_TFUNCTION);
    folder_watch *watch = lua_newuserdatauv(L, sizeof *watch, 1);
    luaL_setmetatable(L, FOLDER_WATCH);
    lua_pushvalue(L, 2);
    lua_setiuservalue(L, -2, 1);
    lua_pushvalue(L, -1);
    watch->reference = luaL_ref(L, LUA_REGISTRYINDEX);
    uv_fs_event_init(uv_default_loop(), &watch->handle);
    int status = uv_fs_event_start(&watch->handle, on_folder_event, path, 0);
    if (status == 0) return 1;
    uv_close((uv_handle_t *)&watch->handle, on_watch_closed);
    return push_failure(L, uv_strerror(status));
}

void open_files(lua_State *L) {
    static const luaL_Reg methods[] = {{"close", close_watch}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"stamp", stamp},
        {"digest", digest},
        {"real_path", real_path},
        {"replace_file", start_replacing},
        {"watch_folder", watch_folder},
        {NULL, NULL},
    };
    define_metatable(L, FOLDER_WATCH, methods, NULL);
    luaL_setfuncs(L, functions, 0);
}
