/* Text files as editors save them. */
#ifndef GAIT_LUA_TEXT_H
#define GAIT_LUA_TEXT_H

#include "args.h"

/* Pushes the bytes as UTF-8 with no byte order mark, and returns NULL. Or pushes nothing, and returns why not. */
const char *text_push_decoded(lua_State *L, const char *bytes, size_t size);

/* Pushes at most `limit` bytes of a file, and returns 0. Or pushes nothing, and returns errno. */
int text_push_file(lua_State *L, const char *path, size_t limit);

#endif
