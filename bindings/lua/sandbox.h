/* A Lua state of its own for a tuning file: it sees the pure functions of `math`, and has limits on time and memory. */
#ifndef GAIT_LUA_SANDBOX_H
#define GAIT_LUA_SANDBOX_H

#include "args.h"

typedef struct sandbox {
    lua_State *state;
    size_t bytes;
    double deadline;
    int line; /* that it last ran */
} sandbox;

/* Returns false for want of memory. `box` must not move until it is closed. */
bool sandbox_open(sandbox *box);
void sandbox_close(sandbox *box);

/* Called in the sandbox's state, under protection. Runs the source on top of the stack, and pushes its globals and
 * then its results. Lua's own errors start with ":LINE:". */
void sandbox_run(lua_State *S);

#endif
