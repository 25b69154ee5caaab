/* The client's side: a socket that blocks, and a libedit prompt above which pushed lines appear as they come. */
#include "native.h"

#include <errno.h>
#include <fcntl.h>
#include <histedit.h>
#include <locale.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

enum { HISTORY_LINES = 1000 };
enum { PROMPT = 1, RECEIVE, COMPLETE, HISTORY_FILE }; /* arguments of edit_line */

static struct {
    int socket;
    lua_State *L; /* which is in edit_line */
    EditLine *editor;
    History *history;
} client = {.socket = -1};

static int connect_to(lua_State *L) {
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV}, *address;
    int status = getaddrinfo(luaL_checkstring(L, 1), luaL_checkstring(L, 2), &hints, &address);
    if (status != 0) return push_failure(L, gai_strerror(status));
    client.socket = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool connected = client.socket >= 0 && connect(client.socket, address->ai_addr, address->ai_addrlen) == 0;
    int cause = errno;
    freeaddrinfo(address);
    if (!connected) return push_failure(L, strerror(cause));
    lua_pushboolean(L, true);
    return 1;
}

/* A failure shows as the end of what is received. */
static int send_all(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    for (ssize_t sent; size > 0 && (sent = write(client.socket, text, size)) > 0; size -= (size_t)sent) text += sent;
    return 0;
}

static int receive(lua_State *L) {
    char block[64 * 1024];
    ssize_t size = read(client.socket, block, sizeof block);
    if (size <= 0) return 0;
    lua_pushlstring(L, block, (size_t)size);
    return 1;
}

/* Calls one of edit_line's callbacks. An error must not unwind through libedit, so it counts as no result. */
static void call_back(int callback, int arguments, int results) {
    lua_State *L = client.L;
    lua_pushvalue(L, callback);
    lua_insert(L, -arguments - 1);
    if (lua_pcall(L, arguments, results, 0) == LUA_OK) return;
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
    lua_settop(L, HISTORY_FILE);
    lua_settop(L, HISTORY_FILE + results);
}

static void show_above_prompt(EditLine *editor, const char *text) {
    printf("\r\x1b[K%s", text);
    el_set(editor, EL_REFRESH);
    fflush(stdout);
}

/* Returns false once the server has closed the connection. */
static bool wait_for_key(EditLine *editor) {
    struct pollfd sources[] = {{STDIN_FILENO, POLLIN}, {client.socket, POLLIN}};
    for (;;) {
        if (poll(sources, 2, -1) < 0) continue;
        if (sources[0].revents) return true;
        call_back(RECEIVE, 0, 1);
        const char *text = lua_tostring(client.L, -1);
        if (text && *text) show_above_prompt(editor, text);
        lua_pop(client.L, 1);
        if (!text) return false;
    }
}

static int read_key(EditLine *editor, wchar_t *key) {
    mbstate_t state = {0};
    for (char byte; wait_for_key(editor) && read(STDIN_FILENO, &byte, 1) == 1;) {
        size_t size = mbrtowc(key, &byte, 1, &state);
        if (size == (size_t)-1) state = (mbstate_t){0};
        else if (size != (size_t)-2) return 1;
    }
    return 0;
}

static unsigned char complete(EditLine *editor, int key) {
    (void)key;
    const LineInfo *line = el_line(editor);
    lua_pushlstring(client.L, line->buffer, (size_t)(line->cursor - line->buffer));
    call_back(COMPLETE, 1, 2);
    const char *addition = lua_tostring(client.L, -2), *choices = lua_tostring(client.L, -1);
    if (choices && *choices) show_above_prompt(editor, choices);
    bool added = addition && el_insertstr(editor, addition) == 0;
    lua_pop(client.L, 2);
    return added ? CC_REFRESH : CC_REFRESH_BEEP;
}

static const char *prompt(EditLine *editor) {
    (void)editor;
    return lua_tostring(client.L, PROMPT);
}

static void start_editor(lua_State *L, const char *history_file) {
    /* Only the character set: numbers keep their decimal point. */
    if (!setlocale(LC_CTYPE, "") || MB_CUR_MAX == 1) setlocale(LC_CTYPE, "C.UTF-8");
    client.editor = el_init("gait", stdin, stdout, stderr);
    client.history = history_init();
    if (!client.editor || !client.history) luaL_error(L, "cannot start the line editor");
    HistEvent event;
    history(client.history, &event, H_SETSIZE, HISTORY_LINES);
    history(client.history, &event, H_SETUNIQUE, true);
    struct stat file;
    if (history_file && stat(history_file, &file) == 0 && S_ISREG(file.st_mode))
        history(client.history, &event, H_LOAD, history_file);

    el_set(client.editor, EL_EDITOR, "emacs");
    el_set(client.editor, EL_SIGNAL, true);
    el_set(client.editor, EL_PROMPT, prompt);
    el_set(client.editor, EL_HIST, history, client.history);
    el_wset(client.editor, EL_GETCFN, read_key);
    el_set(client.editor, EL_ADDFN, "complete", "Complete the word before the cursor", complete);
    el_set(client.editor, EL_BIND, "^I", "complete", NULL);
    el_set(client.editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(client.editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(client.editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    el_source(client.editor, NULL);
}

static int edit_line(lua_State *L) {
    luaL_checkstring(L, PROMPT);
    lua_settop(L, HISTORY_FILE);
    client.L = L;
    if (!client.editor) start_editor(L, lua_tostring(L, HISTORY_FILE));
    int size;
    const char *line = el_gets(client.editor, &size);
    if (!line) return 0;
    lua_pushlstring(L, line, strcspn(line, "\n"));
    return 1;
}

/* libedit can only write the whole file anew, which would erase another console's lines and change the file's mode.
 * This adds one line in its format: a new file starts with a header, and spaces and control characters are in octal. */
static void append_to_history(lua_State *L, const char *path, const char *line) {
    luaL_Buffer entry;
    luaL_buffinit(L, &entry);
    for (const unsigned char *byte = (const unsigned char *)line; *byte; byte++) {
        char escape[8];
        snprintf(escape, sizeof escape, *byte <= ' ' || *byte == '\\' ? "\\%03o" : "%c", *byte);
        luaL_addstring(&entry, escape);
    }
    luaL_pushresult(&entry);

    int file = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0600);
    if (file < 0) return;
    flock(file, LOCK_EX);
    struct stat status;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
        char last = '\n';
        bool is_cut_short = status.st_size > 0 && pread(file, &last, 1, status.st_size - 1) == 1 && last != '\n';
        dprintf(file, "%s%s\n", status.st_size == 0 ? "_HiStOrY_V2_\n" : is_cut_short ? "\n" : "", lua_tostring(L, -1));
    }
    close(file);
}

static int remember_line(lua_State *L) {
    const char *line = luaL_checkstring(L, 1), *history_file = lua_tostring(L, 2);
    HistEvent event;
    if (client.history) history(client.history, &event, H_ENTER, line);
    if (client.history && history_file) append_to_history(L, history_file, line);
    return 0;
}

static int is_terminal(lua_State *L) {
    lua_pushboolean(L, isatty(STDIN_FILENO) && isatty(STDOUT_FILENO));
    return 1;
}

void open_terminal(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"connect", connect_to},
        {"send", send_all},
        {"receive", receive},
        {"edit_line", edit_line},
        {"is_terminal", is_terminal},
        {"remember_line", remember_line},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
