/* Messages to systemd, as sd_notify(3) describes them: one datagram each, to the socket that NOTIFY_SOCKET names.
 *
 * The protocol is stable and meant to be spoken without libsystemd, whose own call waits while the socket is full.
 */
#include "native.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct {
    int socket;
    struct sockaddr_un address;
    socklen_t address_size;
} manager = {.socket = -1};

static int connect_systemd(lua_State *L) {
    const char *path = getenv("NOTIFY_SOCKET"), *period = getenv("WATCHDOG_USEC"), *watched = getenv("WATCHDOG_PID");
    size_t size = path ? strlen(path) : 0;
    if (size == 0 || size >= sizeof manager.address.sun_path) return 0;
    manager.address.sun_family = AF_UNIX;
    memcpy(manager.address.sun_path, path, size);
    if (path[0] == '@') manager.address.sun_path[0] = '\0'; /* an abstract socket */
    manager.address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size);
    manager.socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    bool is_watched = period && (!watched || strtol(watched, NULL, 10) == getpid());
    double seconds = is_watched ? (double)strtoull(period, NULL, 10) * 1e-6 : 0;
    /* Otherwise a program that a script starts could speak for the server. */
    unsetenv("NOTIFY_SOCKET");
    unsetenv("WATCHDOG_USEC");
    unsetenv("WATCHDOG_PID");
    lua_pushnumber(L, seconds);
    return seconds > 0;
}

static int notify_systemd(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    if (manager.socket >= 0)
        sendto(manager.socket, text, size, MSG_NOSIGNAL, (struct sockaddr *)&manager.address, manager.address_size);
    return 0;
}

void open_systemd(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"connect_systemd", connect_systemd},
        {"notify_systemd", notify_systemd},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
