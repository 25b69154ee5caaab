/* The connection to NATS and to one key-value bucket. scripts/gait/annotations/zones.lua describes the functions.
 *
 * libnats calls back on its own threads, its key-value calls block, and even a publish blocks once a frozen server has
 * let the socket fill. So after the start, the loop's thread never calls the library. It puts jobs in queues for worker
 * threads, and takes results and messages from another queue. One worker publishes, which keeps messages in order.
 */
#include "buffer.h"
#include "native.h"

#include <nats/nats.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BUCKET "gait"

enum {
    BUCKET_WORKERS = 8,
    MAX_QUEUED_BYTES = 64 << 20, /* of messages in each direction; more are dropped */
    CONNECT_MS = 5000,
    REQUEST_MS = 2000,
    SCAN_MS = 10000, /* for each entry */
    RECONNECT_MS = 100,
    PING_MS = 5000,
    CLOSE_SECONDS = 1,
};

typedef enum job_kind { JOB_GET, JOB_UPDATE, JOB_SCAN, JOB_PUBLISH, JOB_MESSAGE } job_kind;

typedef struct job {
    struct job *next;
    job_kind kind;
    lua_Integer id;
    uint64_t revision;
    natsStatus status;
    char error[200];
    buffer result;
    size_t size;        /* of `data` */
    char *reply, *data; /* both point into `name` */
    char name[];        /* a subject or a key */
} job;

typedef struct queue {
    job *first, *last;
    size_t bytes;
    pthread_cond_t filled;
} queue;

static struct {
    natsConnection *connection;
    natsSubscription *subscriptions[8];
    size_t subscription_count;
    jsCtx *jetstream;
    kvStore *bucket;
    pthread_t workers[BUCKET_WORKERS + 1];
    size_t worker_count;
    lua_Integer last_id;
    int on_ready;
    uv_async_t wake;
    pthread_mutex_t lock; /* guards all that follows */
    queue requests, outgoing, finished;
    bool is_closing;
} nats = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .requests.filled = PTHREAD_COND_INITIALIZER,
          .outgoing.filled = PTHREAD_COND_INITIALIZER,
          .finished.filled = PTHREAD_COND_INITIALIZER};

static job *job_create(job_kind kind, const char *name, const char *reply, const char *data, size_t size) {
    size_t name_size = strlen(name) + 1, reply_size = strlen(reply) + 1;
    job *made = calloc(1, sizeof *made + name_size + reply_size + size + 1);
    if (!made) return NULL;
    made->kind = kind;
    made->size = size;
    made->reply = mempcpy(made->name, name, name_size);
    made->data = mempcpy(made->reply, reply, reply_size);
    if (size > 0) memcpy(made->data, data, size);
    return made;
}

static void job_destroy(job *old) {
    buffer_free(&old->result);
    free(old);
}

/* Takes the job over. Returns false if it was dropped. */
static bool enqueue(queue *to, job *added) {
    pthread_mutex_lock(&nats.lock);
    bool fits = !nats.is_closing && (added->kind < JOB_PUBLISH || to->bytes < MAX_QUEUED_BYTES);
    if (fits) {
        added->next = NULL;
        *(to->first ? &to->last->next : &to->first) = added;
        to->last = added;
        to->bytes += sizeof *added + added->size;
        pthread_cond_signal(&to->filled);
        if (to == &nats.finished) uv_async_send(&nats.wake);
    }
    pthread_mutex_unlock(&nats.lock);
    if (!fits) job_destroy(added);
    return fits;
}

/* Takes the job with this id, or the first if `id` is 0. The caller holds the lock. */
static job *dequeue(queue *from, lua_Integer id) {
    job *before = NULL, *found = from->first;
    for (; found && id != 0 && found->id != id; found = found->next) before = found;
    if (!found) return NULL;
    *(before ? &before->next : &from->first) = found->next;
    if (from->last == found) from->last = before;
    from->bytes -= sizeof *found + found->size;
    return found;
}

/* The library's own text ends with a cause and starts with a place in its source. */
static const char *describe(natsStatus status) {
    natsStatus last;
    const char *text = nats_GetLastError(&last), *cause = text && last == status ? strstr(text, "): ") : NULL;
    return cause ? cause + strlen("): ") : natsStatus_GetText(status);
}

/* This asks the stream's leader. kvStore_Get may be answered by a replica that is behind. */
static natsStatus get(job *work) {
    char subject[1024];
    snprintf(subject, sizeof subject, "$KV." BUCKET ".%s", work->name);
    natsMsg *message = NULL;
    jsErrCode code = 0;
    natsStatus status = js_GetLastMsg(&message, nats.jetstream, "KV_" BUCKET, subject, NULL, &code);
    if (status != NATS_OK) return code == JSNoMessageFoundErr ? NATS_OK : status;
    work->revision = natsMsg_GetSequence(message);
    size_t size = (size_t)natsMsg_GetDataLength(message);
    if (size > 0 && !buffer_append(&work->result, natsMsg_GetData(message), size)) status = NATS_NO_MEMORY;
    natsMsg_Destroy(message);
    return status;
}

static bool append_sized(buffer *to, const void *bytes, size_t size) {
    return buffer_append(to, (const char *)&size, sizeof size) && buffer_append(to, bytes, size);
}

/* Lists the keys that match `name` and have `data` in the first line of their value. */
static natsStatus scan(job *work) {
    kvWatchOptions options = {.IgnoreDeletes = true, .IncludeHistory = true};
    kvWatcher *watcher = NULL;
    kvEntry *entry = NULL;
    natsStatus status = kvStore_Watch(&watcher, nats.bucket, work->name, &options);
    while (status == NATS_OK && (status = kvWatcher_Next(&entry, watcher, SCAN_MS)) == NATS_OK && entry) {
        const char *key = kvEntry_Key(entry), *value = kvEntry_Value(entry);
        const char *end = value ? memchr(value, '\n', (size_t)kvEntry_ValueLen(entry)) : NULL;
        bool is_wanted = end && memmem(value, (size_t)(end - value), work->data, work->size);
        if (is_wanted && !append_sized(&work->result, key, strlen(key))) status = NATS_NO_MEMORY;
        kvEntry_Destroy(entry);
    }
    kvWatcher_Destroy(watcher);
    return status;
}

static natsStatus perform(job *work) {
    int size = (int)work->size;
    if (work->kind == JOB_GET) return get(work);
    if (work->kind == JOB_SCAN) return scan(work);
    if (work->kind == JOB_UPDATE)
        return kvStore_Update(&work->revision, nats.bucket, work->name, work->data, size, work->revision);
    if (*work->reply) return natsConnection_PublishRequest(nats.connection, work->name, work->reply, work->data, size);
    return natsConnection_Publish(nats.connection, work->name, work->data, size);
}

static void *run_worker(void *context) {
    queue *source = context;
    for (;;) {
        pthread_mutex_lock(&nats.lock);
        while (!source->first && !nats.is_closing) pthread_cond_wait(&source->filled, &nats.lock);
        job *work = nats.is_closing && source == &nats.requests ? NULL : dequeue(source, 0);
        pthread_mutex_unlock(&nats.lock);
        if (!work) break;
        work->status = perform(work);
        if (work->status != NATS_OK) snprintf(work->error, sizeof work->error, "%s", describe(work->status));
        if (work->kind == JOB_PUBLISH) job_destroy(work);
        else enqueue(&nats.finished, work);
    }
    nats_ReleaseThreadMemory();
    return NULL;
}

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message, void *context) {
    (void)connection, (void)subscription, (void)context;
    const char *reply = natsMsg_GetReply(message);
    job *made = job_create(JOB_MESSAGE, natsMsg_GetSubject(message), reply ? reply : "", natsMsg_GetData(message),
                           (size_t)natsMsg_GetDataLength(message));
    if (made) enqueue(&nats.finished, made);
    natsMsg_Destroy(message);
}

/* Without a handler, the library would write to standard error itself. */
static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status, void *context) {
    (void)connection, (void)subscription, (void)context;
    char text[200];
    snprintf(text, sizeof text, "NATS: %s", natsStatus_GetText(status));
    notice_post(false, text);
}

static void on_wake(uv_async_t *handle) {
    (void)handle;
    lua_rawgeti(loop_state(), LUA_REGISTRYINDEX, nats.on_ready);
    loop_call(0, 0);
}

typedef struct settings {
    const char *url, *name, *credentials, *authority, *certificate, *key;
} settings;

/* A NATS that was started along with this server may not be listening yet. */
static natsStatus connect_patiently(natsOptions *options) {
    int64_t deadline = nats_Now() + CONNECT_MS;
    natsStatus status;
    while ((status = natsConnection_Connect(&nats.connection, options)) == NATS_NO_SERVER && nats_Now() < deadline)
        nats_Sleep(RECONNECT_MS);
    return status;
}

static natsStatus open_connection_to(const settings *given) {
    natsOptions *options = NULL;
    natsStatus status = natsOptions_Create(&options);
    if (status != NATS_OK) return status;
    natsOptions_SetName(options, given->name);
    natsOptions_SetTimeout(options, CONNECT_MS);
    natsOptions_SetMaxReconnect(options, -1);
    natsOptions_SetReconnectWait(options, RECONNECT_MS);
    natsOptions_SetPingInterval(options, PING_MS);
    natsOptions_SetSendAsap(options, true);
    natsOptions_SetFailRequestsOnDisconnect(options, true);
    natsOptions_SetErrorHandler(options, on_error, NULL);
    status = natsOptions_SetURL(options, given->url);
    if (status == NATS_OK && (given->authority || given->certificate || strncasecmp(given->url, "tls:", 4) == 0))
        status = natsOptions_SetSecure(options, true);
    if (status == NATS_OK && given->authority)
        status = natsOptions_LoadCATrustedCertificates(options, given->authority);
    if (status == NATS_OK && given->certificate)
        status = natsOptions_LoadCertificatesChain(options, given->certificate, given->key);
    if (status == NATS_OK && given->credentials)
        status = natsOptions_SetUserCredentialsFromFiles(options, given->credentials, NULL);
    if (status == NATS_OK) status = connect_patiently(options);
    natsOptions_Destroy(options);
    return status;
}

/* A bucket that exists is used as it is, so an operator can make one with replicas. */
static natsStatus open_bucket(void) {
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = REQUEST_MS;
    natsStatus status = natsConnection_JetStream(&nats.jetstream, nats.connection, &options);
    if (status == NATS_OK) status = js_KeyValue(&nats.bucket, nats.jetstream, BUCKET);
    if (status != NATS_NOT_FOUND) return status;
    kvConfig config = {.Bucket = BUCKET, .History = 1, .StorageType = js_FileStorage};
    status = js_CreateKeyValue(&nats.bucket, nats.jetstream, &config);
    /* Another zone may have been making it at the same moment. */
    return status == NATS_OK ? status : js_KeyValue(&nats.bucket, nats.jetstream, BUCKET);
}

static natsStatus start_workers(void) {
    for (; nats.worker_count <= BUCKET_WORKERS; nats.worker_count++) {
        queue *source = nats.worker_count == 0 ? &nats.outgoing : &nats.requests;
        if (pthread_create(&nats.workers[nats.worker_count], NULL, run_worker, source) != 0) return NATS_SYS_ERROR;
    }
    return NATS_OK;
}

static const char *text_field(lua_State *L, const char *name) {
    lua_getfield(L, 1, name);
    return lua_tostring(L, -1);
}

static int connect_nats(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    luaL_checktype(L, 3, LUA_TFUNCTION);
    size_t count = lua_rawlen(L, 2);
    luaL_argcheck(L, count <= sizeof nats.subscriptions / sizeof(natsSubscription *), 2, "too many subjects");
    luaL_argcheck(L, !nats.on_ready, 1, "there is one connection to a process");
    lua_settop(L, 3);
    nats.on_ready = luaL_ref(L, LUA_REGISTRYINDEX);
    settings given = {text_field(L, "url"),       text_field(L, "name"),        text_field(L, "credentials"),
                      text_field(L, "authority"), text_field(L, "certificate"), text_field(L, "key")};
    luaL_argcheck(L, given.url, 1, "no url");
    uv_async_init(uv_default_loop(), &nats.wake, on_wake);

    /* New threads inherit the mask, and the process's signals are meant for the loop's thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    natsStatus status = open_connection_to(&given);
    for (; status == NATS_OK && nats.subscription_count < count; nats.subscription_count++) {
        lua_rawgeti(L, 2, (lua_Integer)nats.subscription_count + 1);
        status = natsConnection_Subscribe(&nats.subscriptions[nats.subscription_count], nats.connection,
                                          lua_tostring(L, -1), on_message, NULL);
        lua_pop(L, 1);
    }
    bool is_connected = status == NATS_OK;
    if (status == NATS_OK) status = open_bucket();
    if (status == NATS_OK) status = start_workers();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (status != NATS_OK) {
        const char *step = is_connected ? "cannot open the bucket; is JetStream on?" : "cannot connect:";
        return push_failure(L, lua_pushfstring(L, "%s %s", step, describe(status)));
    }
    lua_pushboolean(L, true);
    return 1;
}

static job *check_job(lua_State *L, job_kind kind, const char *reply) {
    size_t size;
    const char *name = luaL_checkstring(L, 1), *data = luaL_optlstring(L, 2, "", &size);
    luaL_argcheck(L, nats.worker_count > 0, 1, "not connected");
    job *made = job_create(kind, name, reply, data, size);
    if (!made) luaL_error(L, "not enough memory");
    return made;
}

static int publish(lua_State *L) {
    lua_pushboolean(L, enqueue(&nats.outgoing, check_job(L, JOB_PUBLISH, luaL_optstring(L, 3, ""))));
    return 1;
}

static int begin_job(lua_State *L) {
    static const char *const kinds[] = {"get", "update", "scan", NULL};
    job_kind kind = (job_kind)luaL_checkoption(L, 1, NULL, kinds);
    lua_Integer revision = luaL_optinteger(L, 4, 0);
    lua_remove(L, 1);
    job *made = check_job(L, kind, "");
    made->revision = (uint64_t)revision;
    made->id = ++nats.last_id;
    enqueue(&nats.requests, made);
    lua_pushinteger(L, nats.last_id);
    return 1;
}

static struct timespec seconds_from_now(double seconds) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    long long nanoseconds = time.tv_nsec + (long long)(seconds * 1e9);
    return (struct timespec){time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static int push_job(lua_State *L) {
    job *done = lua_touserdata(L, 1);
    if (done->kind == JOB_MESSAGE) {
        lua_pushstring(L, done->name);
        lua_pushlstring(L, done->data, done->size);
        lua_pushstring(L, done->reply);
        return 3;
    }
    lua_pushinteger(L, done->id);
    if (done->status == NATS_OK) {
        lua_pushinteger(L, (lua_Integer)done->revision);
        lua_pushlstring(L, done->result.size ? buffer_bytes(&done->result) : "", done->result.size);
        return 3;
    }
    lua_pushnil(L);
    lua_pushstring(L, done->error);
    lua_pushboolean(L, done->status == NATS_MAX_PAYLOAD || done->status == NATS_ERR);
    return 4;
}

static int take(lua_State *L) {
    double seconds = luaL_checknumber(L, 1);
    lua_Integer id = luaL_optinteger(L, 2, 0);
    struct timespec deadline = seconds_from_now(seconds > 0 ? seconds : 0);
    job *done;
    pthread_mutex_lock(&nats.lock);
    while (!(done = dequeue(&nats.finished, id)) && seconds > 0)
        if (pthread_cond_timedwait(&nats.finished.filled, &nats.lock, &deadline) != 0) seconds = 0;
    pthread_mutex_unlock(&nats.lock);
    if (!done) return 0;
    lua_settop(L, 0);
    lua_pushcfunction(L, push_job);
    lua_pushlightuserdata(L, done);
    int status = lua_pcall(L, 1, LUA_MULTRET, 0);
    job_destroy(done);
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

void zones_close(void) {
    if (!nats.on_ready) return;
    queue *queues[] = {&nats.requests, &nats.outgoing, &nats.finished};
    pthread_mutex_lock(&nats.lock);
    nats.is_closing = true;
    pthread_cond_broadcast(&nats.requests.filled);
    pthread_cond_broadcast(&nats.outgoing.filled);
    pthread_mutex_unlock(&nats.lock);

    /* A worker that waits for a frozen server must not hold up the exit, so then all is left to the system. */
    struct timespec deadline = seconds_from_now(CLOSE_SECONDS);
    for (size_t i = 0; i < nats.worker_count; i++)
        if (pthread_timedjoin_np(nats.workers[i], NULL, &deadline) != 0) return;
    for (size_t i = 0; i < sizeof queues / sizeof(queue *); i++)
        for (job *left; (left = dequeue(queues[i], 0));) job_destroy(left);
    for (size_t i = 0; i < nats.subscription_count; i++) natsSubscription_Destroy(nats.subscriptions[i]);
    kvStore_Destroy(nats.bucket);
    jsCtx_Destroy(nats.jetstream);
    /* The library stays open until the exit. Its own thread frees messages, and nats_Close would end that thread
     * while a subscription may still be letting go of one. */
    natsConnection_Destroy(nats.connection);
}

void open_nats(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"nats_connect", connect_nats},
        {"nats_publish", publish},
        {"nats_begin", begin_job},
        {"nats_take", take},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
