/* Messages for the log from places where the program's Lua cannot be called: the collector, which reports an error in
 * a finalizer as a warning, and luv's threads. They wait in a bounded queue until the loop's next turn takes them.
 */
#include "native.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MAX_WAITING = 64, MAX_TEXT = 4096 };

typedef struct notice {
    bool is_error;
    char text[MAX_TEXT];
} notice;

static struct {
    pthread_mutex_t lock;
    notice waiting[MAX_WAITING];
    int first, count;
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER};

void notice_post(bool is_error, const char *text) {
    pthread_mutex_lock(&queue.lock);
    if (queue.count < MAX_WAITING) {
        notice *last = &queue.waiting[(queue.first + queue.count++) % MAX_WAITING];
        last->is_error = is_error;
        snprintf(last->text, sizeof last->text, "%s", text);
    }
    pthread_mutex_unlock(&queue.lock);
    loop_wake();
}

static int take_notice(lua_State *L) {
    notice taken;
    pthread_mutex_lock(&queue.lock);
    bool found = queue.count > 0;
    if (found) {
        taken = queue.waiting[queue.first];
        queue.first = (queue.first + 1) % MAX_WAITING;
        queue.count--;
    }
    pthread_mutex_unlock(&queue.lock);
    if (!found) return 0;
    lua_pushstring(L, taken.text);
    lua_pushboolean(L, taken.is_error);
    return 2;
}

static void on_warning_while_off(void *context, const char *piece, int continues) {
    if (!continues && strcmp(piece, "@on") == 0) notice_warnings(context);
}

/* A warning comes in pieces. One that is a single piece and starts with @ is an order, such as "@off". */
static void on_warning(void *context, const char *piece, int continues) {
    static _Thread_local char text[MAX_TEXT];
    lua_State *L = context;
    if (!text[0] && !continues && piece[0] == '@') {
        if (strcmp(piece, "@off") == 0) lua_setwarnf(L, on_warning_while_off, L);
        return;
    }
    size_t size = strlen(text);
    snprintf(text + size, sizeof text - size, "%s", piece);
    if (continues) return;
    notice_post(false, text);
    text[0] = '\0';
}

void notice_warnings(lua_State *L) { lua_setwarnf(L, on_warning, L); }

void open_notices(lua_State *L) {
    notice_warnings(L);
    lua_pushcfunction(L, take_notice);
    lua_setfield(L, -2, "take_notice");
}
