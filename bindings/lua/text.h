/* Text files as editors save them. */
#ifndef GAIT_LUA_TEXT_H
#define GAIT_LUA_TEXT_H

#include "args.h"

/* Pushes the bytes as UTF-8 with no byte order mark, and returns NULL. Or pushes why not, and returns that. */
const char *text_push_decoded(lua_State *L, const char *bytes, size_t size);

/* host.encode_like(original, text): UTF-8 text in the encoding of the original bytes, with their byte order mark. */
int bind_encode_like(lua_State *L);

/* Pushes at most `limit` bytes of a file, and returns 0. Or pushes nothing, and returns errno. */
int text_push_file(lua_State *L, const char *path, size_t limit);

#endif
