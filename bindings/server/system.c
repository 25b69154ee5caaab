/* What `gait check` and `gait new` need of the system beyond Lua's own library. */
#include "native.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int make_folder(lua_State *L) {
    if (mkdir(luaL_checkstring(L, 1), 0777) != 0 && errno != EEXIST) return push_failure(L, strerror(errno));
    lua_pushboolean(L, true);
    return 1;
}

/* Safe only while the process has no loop and no threads. */
static int fork_and_wait(lua_State *L) {
    fflush(NULL);
    int status = 0;
    pid_t child = fork();
    if (child < 0 || (child > 0 && waitpid(child, &status, 0) < 0)) return push_failure(L, strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        watchdog_make_timer(L);
    }
    if (WIFSIGNALED(status)) return push_failure(L, strsignal(WTERMSIG(status)));
    lua_pushstring(L, child == 0 ? "child" : WEXITSTATUS(status) == 0 ? "succeeded" : "failed");
    return 1;
}

void open_system(lua_State *L) {
    static const luaL_Reg functions[] = {{"make_folder", make_folder}, {"fork_and_wait", fork_and_wait}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    open_systemd(L);
}
