/* This file keeps what the network adds to a pawn: whether it is hidden, its shared values, and its player. */
#include "net/host.h"

#include <stdlib.h>

#define KEEP_SECONDS 600 /* after its pawn is removed, since a rewind may bring that back */

/* Multiplying by an odd number mixes the bits, and gives no two pawns the same key. */
static TableKey key_of(gait_pawn pawn) {
    return (TableKey){((uint64_t)pawn.generation << 32 | pawn.id) * UINT64_C(0x9e3779b97f4a7c15), NULL};
}

PawnExtras *host_find_extras(const gait_host *host, gait_pawn pawn) {
    return table_get(&host->extras_by_pawn, key_of(pawn)).pointer;
}

gait_status host_need_extras(gait_host *host, gait_pawn pawn, PawnExtras **extras) {
    Pawn *found;
    TRY(pawn_find(host->world, pawn, &found));
    host->has_looked = false;
    *extras = host_find_extras(host, pawn);
    if (*extras) return GAIT_OK;
    size_t count = host->extras.count + 1;
    if (ARRAY_RESERVE(&host->extras, count) && table_reserve(&host->extras_by_pawn, count))
        *extras = calloc(1, sizeof **extras);
    if (!*extras) return FAIL_NO_MEMORY(&host->world->error);
    **extras = (PawnExtras){pawn, .last_seen = host->frame};
    host->extras.items[host->extras.count++] = *extras;
    table_put(&host->extras_by_pawn, (TableEntry){key_of(pawn), {.pointer = *extras}});
    return GAIT_OK;
}

/* Each call looks at a few, so that it gets round to all of them about every thousand ticks. */
void host_forget_old_extras(gait_host *host) {
    for (size_t left = host->extras.count / 1000 + 1; left > 0 && host->extras.count > 0; left--) {
        size_t index = host->next_extras++ % host->extras.count;
        PawnExtras *extras = host->extras.items[index];
        if (extras->player || gait_pawn_exists(host->world, extras->pawn)) extras->last_seen = host->frame;
        if (host->frame - extras->last_seen < world_ticks_in(host->world, KEEP_SECONDS)) continue;
        table_remove(&host->extras_by_pawn, key_of(extras->pawn));
        host->extras.items[index] = host->extras.items[--host->extras.count];
        free(extras->shared.items);
        free(extras);
    }
}

gait_status gait_host_set_hidden(gait_host *host, gait_pawn pawn, bool hidden) {
    PawnExtras *extras;
    TRY(host_need_extras(host, pawn, &extras));
    extras->hidden = hidden;
    return GAIT_OK;
}

bool gait_host_is_hidden(const gait_host *host, gait_pawn pawn) {
    const PawnExtras *extras = host_find_extras(host, pawn);
    return extras && extras->hidden;
}

const void *gait_host_shared(const gait_host *host, gait_pawn pawn, size_t *size) {
    const PawnExtras *extras = host_find_extras(host, pawn);
    *size = extras ? extras->shared.count : 0;
    return *size ? extras->shared.items : NULL;
}

static void skip_value(const Bytes *bytes, size_t *offset) {
    gait_value_item item;
    for (size_t left = 1; left > 0 && gait_value_read(bytes->items, bytes->count, offset, &item); left--)
        if (item.type >= GAIT_VALUE_ARRAY) left += (size_t)item.count << (item.type == GAIT_VALUE_MAP);
}

/* Writes the map `old` with a new value for `key`, which keeps its place. A `size` of 0 leaves the key out. */
static void write_changed_map(Writer *writer, const Bytes *old, const char *key, const void *value, size_t size) {
    gait_value_item map, item, new_key = {.type = GAIT_VALUE_STRING, .count = (uint32_t)strlen(key), .string = key};
    size_t offset = 0;
    gait_value_read(old->items, old->count, &offset, &map);
    size_t first = offset, pair = old->count, after = old->count;
    while (offset < pair) {
        size_t start = offset;
        gait_value_read(old->items, old->count, &offset, &item);
        skip_value(old, &offset);
        if (item.count != new_key.count || memcmp(item.string, key, item.count) != 0) continue;
        pair = start;
        after = offset;
    }
    map = (gait_value_item){.type = GAIT_VALUE_MAP, .count = map.count - (pair < after) + (size > 0)};
    if (map.count == 0) return;

    uint8_t head[GAIT_MAX_NAME + 8];
    size_t head_size = 0;
    gait_value_write(head, sizeof head, &head_size, &map);
    write_bytes(writer, head, head_size);
    if (pair > first) write_bytes(writer, old->items + first, pair - first);
    head_size = 0;
    if (size) gait_value_write(head, sizeof head, &head_size, &new_key);
    write_bytes(writer, head, head_size);
    write_bytes(writer, value, size);
    if (old->count > after) write_bytes(writer, old->items + after, old->count - after);
}

gait_status gait_host_share(gait_host *host, gait_pawn pawn, const char *key, const void *value, size_t size) {
    gait_error *error = &host->world->error;
    PawnExtras *extras;
    gait_value_item item;
    TRY(check_name(error, "a shared value's key", key));
    if (size) TRY(gait_value_check(value, size, error));
    TRY(host_need_extras(host, pawn, &extras));
    if (gait_value_read(value, size, &(size_t){0}, &item) && item.type == GAIT_VALUE_NIL) size = 0;

    Bytes *changed = &host->record, *shared = &extras->shared;
    Writer writer = writer_over(changed);
    write_changed_map(&writer, shared, key, value, size);
    if (writer.ran_out) return FAIL_NO_MEMORY(error);
    if (changed->count > GAIT_MAX_SHARED)
        return FAIL(error, GAIT_INVALID, "with '%s' the pawn's shared values would take %zu bytes, and the limit is %d",
                    key, changed->count, GAIT_MAX_SHARED);
    if (changed->count) TRY(gait_value_check(changed->items, changed->count, error)); /* It is one deeper now. */
    if (changed->count == shared->count && (!shared->count || !memcmp(changed->items, shared->items, shared->count)))
        return GAIT_OK;
    if (!ARRAY_RESERVE(shared, changed->count)) return FAIL_NO_MEMORY(error);
    writer = writer_over(shared);
    write_bytes(&writer, changed->items, changed->count);
    extras->shared_version = ++host->shared_version;
    return GAIT_OK;
}
