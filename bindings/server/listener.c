/* Addresses, and the socket on which clients arrive. */
#include "native.h"

#include <netdb.h>
#include <sys/resource.h>

enum { BACKLOG = 4096, LOOPBACK_NETWORK = 127 };

typedef struct listener {
    uv_tcp_t socket;
    int on_client;
} listener;

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6) return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == LOOPBACK_NETWORK;
}

/* Prefers IPv4, so that a server and a client that both say "localhost" meet. */
static int resolve(lua_State *L) {
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    int status = getaddrinfo(luaL_checkstring(L, 1), NULL, &hints, &found);
    if (status != 0) return push_failure(L, gai_strerror(status));
    const struct addrinfo *best = found;
    while (best->ai_family != AF_INET && best->ai_next) best = best->ai_next;
    if (best->ai_family != AF_INET) best = found;

    char number[NI_MAXHOST] = "";
    getnameinfo(best->ai_addr, best->ai_addrlen, number, sizeof number, NULL, 0, NI_NUMERICHOST);
    bool loopback = is_loopback(best->ai_addr);
    freeaddrinfo(found);
    lua_pushstring(L, number);
    lua_pushboolean(L, loopback);
    return 2;
}

static int accept_client(lua_State *L) {
    listener *door = lua_touserdata(L, 1);
    lua_rawgeti(L, LUA_REGISTRYINDEX, door->on_client);
    if (connection_accept(L, (uv_stream_t *)&door->socket)) lua_call(L, 1, 0);
    return 0;
}

/* With no descriptor left, libuv itself turns the waiting clients away. */
static void on_connection(uv_stream_t *stream, int status) {
    if (status < 0) return;
    lua_pushcfunction(loop_state(), accept_client);
    lua_pushlightuserdata(loop_state(), stream->data);
    loop_call(1, 0);
}

static int start_listening(lua_State *L) {
    const char *number = luaL_checkstring(L, 1);
    int port = (int)luaL_checkinteger(L, 2);
    luaL_checktype(L, 3, LUA_TFUNCTION);
    lua_settop(L, 3);
    int on_client = luaL_ref(L, LUA_REGISTRYINDEX);
    listener *door = lua_newuserdatauv(L, sizeof *door, 0);
    *door = (listener){.socket.data = door, .on_client = on_client};
    luaL_ref(L, LUA_REGISTRYINDEX); /* it lasts as long as the loop */
    uv_tcp_init(uv_default_loop(), &door->socket);

    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address;
    int size = sizeof address;
    int status = uv_ip4_addr(number, port, &address.v4) == 0 ? 0 : uv_ip6_addr(number, port, &address.v6);
    if (status == 0) status = uv_tcp_bind(&door->socket, &address.any, 0);
    if (status == 0) status = uv_listen((uv_stream_t *)&door->socket, BACKLOG, on_connection);
    if (status == 0) status = uv_tcp_getsockname(&door->socket, &address.any, &size);
    if (status != 0) return push_failure(L, uv_strerror(status));
    lua_pushinteger(L, ntohs(address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port));
    return 1;
}

static int allow_descriptors(lua_State *L) {
    rlim_t wanted = (rlim_t)luaL_checkinteger(L, 1);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur < wanted) {
        limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
        getrlimit(RLIMIT_NOFILE, &limit);
    }
    lua_pushinteger(L, (lua_Integer)(limit.rlim_cur < wanted ? limit.rlim_cur : wanted));
    return 1;
}

/* Takes a time that depends on the length of the guess alone. */
static int is_secret(lua_State *L) {
    size_t guess_size, secret_size;
    const char *guess = luaL_checklstring(L, 1, &guess_size), *secret = luaL_checklstring(L, 2, &secret_size);
    luaL_argcheck(L, secret_size > 0, 2, "is empty");
    volatile size_t difference = guess_size ^ secret_size;
    for (size_t i = 0; i < guess_size; i++) difference |= (unsigned char)(guess[i] ^ secret[i % secret_size]);
    lua_pushboolean(L, difference == 0);
    return 1;
}

void open_listener(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"resolve", resolve},
        {"listen", start_listening},
        {"allow_descriptors", allow_descriptors},
        {"is_secret", is_secret},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
    open_http(L);
}
