/* Keeps two servers from using one saved game.
 *
 * The save itself is replaced each time that it is written, so the lock is on a file beside it. It is a flock, which
 * the kernel drops when the process ends, so the file that a crash leaves behind stands in nobody's way.
 */
#include "native.h"
#include "replace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK "gait.save_lock"
#define SUFFIX ".lock"

enum { MAX_TRIES = 10 };

typedef struct save_lock {
    int file; /* -1 unless it is held */
    char path[PATH_MAX + sizeof SUFFIX];
} save_lock;

static int release(lua_State *L) {
    save_lock *lock = luaL_checkudata(L, 1, LOCK);
    if (lock->file < 0) return 0;
    unlink(lock->path);
    close(lock->file);
    lock->file = -1;
    return 0;
}

/* Returns 0 or an errno value. A holder removes the file as it lets go, so the one that was opened may be gone by the
 * time it is locked, and then another try is needed. */
static int acquire(save_lock *lock) {
    for (int tries = 0; tries < MAX_TRIES; tries++) {
        int file = open(lock->path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0666);
        if (file < 0) return errno;
        int error = flock(file, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
        struct stat held, named;
        if (error == 0 && fstat(file, &held) == 0 && stat(lock->path, &named) == 0 && held.st_ino == named.st_ino) {
            lock->file = file;
            return 0;
        }
        close(file);
        if (error != 0) return error;
    }
    return EWOULDBLOCK;
}

static int lock_save(lua_State *L) {
    char path[PATH_MAX];
    int error = follow_links(luaL_checkstring(L, 1), path);
    if (error != 0) return push_failure(L, strerror(error));
    struct stat save;
    if (stat(path, &save) == 0) {
        if (!S_ISREG(save.st_mode)) return push_failure(L, "is not a regular file");
        if (access(path, W_OK) != 0) return push_failure(L, strerror(errno));
    }

    save_lock *lock = lua_newuserdatauv(L, sizeof *lock, 0);
    lock->file = -1;
    luaL_setmetatable(L, LOCK);
    snprintf(lock->path, sizeof lock->path, "%s" SUFFIX, path);
    error = acquire(lock);
    if (error == 0) return 1;
    if (error == EWOULDBLOCK) return push_failure(L, "is in use by another server");
    return push_failure(L, lua_pushfstring(L, "cannot make %s: %s", lock->path, strerror(error)));
}

void open_save_lock(lua_State *L) {
    luaL_newmetatable(L, LOCK);
    lua_pushcfunction(L, release);
    lua_setfield(L, -2, "__gc");
    lua_pop(L, 1);
    lua_pushcfunction(L, lock_save);
    lua_setfield(L, -2, "lock_save");
}
