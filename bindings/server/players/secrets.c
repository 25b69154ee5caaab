/* What tickets need of libsodium: HMAC-SHA256, random bytes, and base64 for URLs. */
#include "players.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

enum { BASE64URL = sodium_base64_VARIANT_URLSAFE_NO_PADDING };

static int hmac_sha256(lua_State *L) {
    size_t key_size, size;
    const char *key = luaL_checklstring(L, 1, &key_size), *text = luaL_checklstring(L, 2, &size);
    crypto_auth_hmacsha256_state state;
    unsigned char mac[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256_init(&state, (const unsigned char *)key, key_size);
    crypto_auth_hmacsha256_update(&state, (const unsigned char *)text, size);
    crypto_auth_hmacsha256_final(&state, mac);
    lua_pushlstring(L, (const char *)mac, sizeof mac);
    return 1;
}

static int random_bytes(lua_State *L) {
    size_t size = (size_t)luaL_checkinteger(L, 1);
    if (sodium_init() < 0) return luaL_error(L, "libsodium cannot start");
    luaL_Buffer bytes;
    randombytes_buf(luaL_buffinitsize(L, &bytes, size), size);
    luaL_pushresultsize(&bytes, size);
    return 1;
}

static int to_base64url(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    size_t room = sodium_base64_encoded_len(size, BASE64URL);
    luaL_Buffer text;
    sodium_bin2base64(luaL_buffinitsize(L, &text, room), room, (const unsigned char *)bytes, size, BASE64URL);
    luaL_pushresultsize(&text, room - 1);
    return 1;
}

static int from_base64url(lua_State *L) {
    size_t size, decoded;
    const char *text = luaL_checklstring(L, 1, &size);
    luaL_Buffer bytes;
    unsigned char *room = (unsigned char *)luaL_buffinitsize(L, &bytes, size);
    if (sodium_base642bin(room, size, text, size, NULL, &decoded, NULL, BASE64URL) != 0) return 0;
    luaL_pushresultsize(&bytes, decoded);
    return 1;
}

/* The file is new, and only its owner can read it from the first moment. */
static int write_secret(lua_State *L) {
    size_t size;
    const char *path = luaL_checkstring(L, 1), *text = luaL_checklstring(L, 2, &size);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return push_failure(L, strerror(errno));
    errno = ENOSPC; /* a short write sets none */
    int error = write(file, text, size) == (ssize_t)size && fsync(file) == 0 ? 0 : errno;
    close(file);
    if (error) {
        unlink(path);
        return push_failure(L, strerror(error));
    }
    lua_pushboolean(L, true);
    return 1;
}

void open_secrets(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"hmac_sha256", hmac_sha256},       {"random_bytes", random_bytes}, {"to_base64url", to_base64url},
        {"from_base64url", from_base64url}, {"write_secret", write_secret}, {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
