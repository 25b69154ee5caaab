/* The program `gait`. It finds its Lua half, and hands the command line to gait.cli. */
#include "native.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Relative to the executable, so that an installed prefix can be moved. */
static bool find_lua_files(char root[PATH_MAX]) {
    char program[PATH_MAX], path[2 * PATH_MAX];
    size_t size = sizeof program;
    if (uv_exepath(program, &size) != 0) {
        fputs("gait: cannot tell where this program is; is /proc mounted?\n", stderr);
        return false;
    }
    int folder = (int)(strrchr(program, '/') - program);
    snprintf(path, sizeof path, "%.*s/%s", folder, program, GAIT_LUA_FILES);
    if (realpath(path, root)) return true;
    fprintf(stderr, "gait: its Lua files are missing from %s\n", path);
    return false;
}

static int run_command_line(lua_State *L) {
    char **words = lua_touserdata(L, 1);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "gait.cli");
    lua_call(L, 1, 1);
    lua_getfield(L, -1, "main");
    lua_newtable(L);
    for (int i = 1; words[i]; i++) {
        lua_pushstring(L, words[i]);
        lua_rawseti(L, -2, i);
    }
    lua_call(L, 1, 1);
    return 1;
}

/* Otherwise a socket could be given the descriptor of a standard stream that was closed, and get the log. */
static void fill_standard_streams(void) {
    int descriptor;
    while ((descriptor = open("/dev/null", O_RDWR)) >= 0 && descriptor <= STDERR_FILENO) continue;
    if (descriptor >= 0) close(descriptor);
}

int main(int count, char **words) {
    fill_standard_streams();
    char root[PATH_MAX];
    if (count < 1 || !find_lua_files(root)) return EXIT_FAILURE;
    signals_survive_failed_writes();

    lua_State *L = state_create(root);
    if (!L) {
        fputs("gait: not enough memory to start\n", stderr);
        return EXIT_FAILURE;
    }
    lua_pushcfunction(L, run_command_line);
    lua_pushlightuserdata(L, words);
    int status = loop_call(1, 1) ? (int)lua_tointeger(L, -1) : EXIT_FAILURE;
    state_destroy(L);
    return status;
}
