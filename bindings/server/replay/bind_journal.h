/* Journals in Lua. scripts/gait/annotations/replay.lua describes them, and the rest of this folder's part of
 * `gait.native`. */
#ifndef GAIT_SERVER_BIND_JOURNAL_H
#define GAIT_SERVER_BIND_JOURNAL_H

#include "lua/class.h"

/* Pushes an empty journal. */
gait_journal *journal_push(lua_State *L);
gait_journal *journal_check(lua_State *L, int index);

#endif
