/* Plain data between Lua and the MessagePack of gait/value.h, for messages and shared values.
 *
 * A sequence is an array and any other table a map. A vector is a map of the floats x, y and z, and such a map comes
 * back as a vector.
 */
#ifndef GAIT_LUA_VALUE_H
#define GAIT_LUA_VALUE_H

#include <lua.h>
#include <stddef.h>

/* Pushes a string that encodes the value at `index`, and returns its bytes. It raises an error if the value is not
 * plain data, or takes more than GAIT_MAX_MESSAGE bytes. */
const char *gait_lua_encode_value(lua_State *L, int index, size_t *size);

/* Pushes the value of bytes that have passed gait_value_check. A size of 0 is nil. */
void gait_lua_push_value(lua_State *L, const void *bytes, size_t size);

#endif
