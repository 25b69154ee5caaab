/* This file shows a host's players the pawns of other servers, such as those beyond a zone's border.
 *
 * One host lists some of its pawns as bytes, and another takes the list. Those pawns are in no world here. They fill
 * the slots after the world's own, so the rest of the host sends them as it sends any pawn. */
#include "net/host.h"

#include <stdlib.h>

#define LONGEST_GUESS 0.15 /* seconds for which a remote pawn is taken to keep its velocity */

enum { MAX_LIST_BYTES = 512 << 10, REMOTE_ID_BITS = 24 };

const void *gait_host_list_pawns(gait_host *host, gait_vec min, gait_vec max, size_t *size) {
    const gait_world *world = host->world;
    Writer writer = writer_over(&host->record);
    for (size_t slot = 0; slot < world_slot_count(world) && host->record.count < MAX_LIST_BYTES; slot++) {
        if (world->sleep_states.items[slot] == GONE) continue;
        const Pawn *pawn = &world->pawns.items[slot];
        Vec3 at = pawn_position(pawn);
        if (at.x < min.x || at.x > max.x || at.y < min.y || at.y > max.y || at.z < min.z || at.z > max.z) continue;
        const PawnExtras *extras = host_find_extras(host, pawn_handle(pawn));
        if (extras && extras->hidden) continue;
        Appearance appearance;
        appearance_of(&appearance, pawn, extras ? extras->pitch : 0);
        write_varint(&writer, pawn->id);
        write_name(&writer, pawn->name);
        write_varint(&writer, extras ? extras->shared_version : 0);
        write_varint(&writer, extras ? extras->shared.count : 0);
        if (extras) write_bytes(&writer, extras->shared.items, extras->shared.count);
        for (int i = 0; i < APPEARANCE_NUMBERS; i++) write_varint(&writer, zigzag(appearance.numbers[i]));
    }
    *size = writer.ran_out ? 0 : host->record.count;
    return host->record.items;
}

/* A client closes on what it cannot read, so nothing passes here that it would refuse. */
static void read_remote_pawn(Reader *reader, uint32_t source, RemotePawn *pawn) {
    Name name;
    gait_value_item map;
    uint32_t id = (uint32_t)read_varint(reader, GAIT_MAX_ID) & ((1U << REMOTE_ID_BITS) - 1);
    pawn->id = GAIT_MAX_ID - (source << REMOTE_ID_BITS | id);
    pawn->details = reader->at;
    read_name(reader, name);
    pawn->shared_version = (uint32_t)read_varint(reader, UINT32_MAX);
    size_t size = (size_t)read_varint(reader, GAIT_MAX_SHARED);
    const uint8_t *shared = reader_skip(reader, size);
    if (size > 0 && !reader->failed)
        reader_require(reader, gait_value_check(shared, size, NULL) == GAIT_OK &&
                                   gait_value_read(shared, size, &(size_t){0}, &map) && map.type == GAIT_VALUE_MAP);
    pawn->details_size = (size_t)(reader->at - pawn->details);
    int32_t *numbers = pawn->appearance.numbers;
    for (int i = 0; i < APPEARANCE_NUMBERS; i++) numbers[i] = (int32_t)unzigzag(read_varint(reader, UINT32_MAX));
    numbers[APPEARANCE_FLAGS] &= ~APPEARS_SOLID; /* The server does not stop a pawn at one, so no client may. */
}

static int by_id(const void *a, const void *b) {
    uint32_t first = ((const RemotePawn *)a)->id, second = ((const RemotePawn *)b)->id;
    return (first > second) - (first < second);
}

gait_status gait_host_set_remote_pawns(gait_host *host, uint32_t source, const void *list, size_t size) {
    gait_error *error = &host->world->error;
    if (source >= GAIT_MAX_REMOTE_SOURCES || size > 2 * (size_t)MAX_LIST_BYTES)
        return FAIL(error, GAIT_INVALID, "the source's number or its list of pawns is too large");
    size_t kept = 0;
    for (size_t i = 0; i < host->remote_pawns.count; i++)
        if ((GAIT_MAX_ID - host->remote_pawns.items[i].id) >> REMOTE_ID_BITS != source)
            host->remote_pawns.items[kept++] = host->remote_pawns.items[i];
    host->remote_pawns.count = kept;
    host->has_looked = false;
    if (size == 0) return GAIT_OK;

    Writer copy = writer_over(&host->remote_lists[source]);
    write_bytes(&copy, list, size);
    if (copy.ran_out) return FAIL_NO_MEMORY(error);
    Reader reader = reader_of(copy.bytes->items, size);
    bool has_room = true;
    while (reader_left(&reader) > 0 && !reader.failed && has_room) {
        RemotePawn pawn = {.frame = host->frame};
        read_remote_pawn(&reader, source, &pawn);
        has_room = ARRAY_PUSH(&host->remote_pawns, pawn);
    }
    if (reader.failed || !has_room) {
        host->remote_pawns.count = kept;
        return has_room ? FAIL(error, GAIT_BAD_DATA, "the list of pawns is damaged") : FAIL_NO_MEMORY(error);
    }
    qsort(host->remote_pawns.items, host->remote_pawns.count, sizeof(RemotePawn), by_id);
    return GAIT_OK;
}

size_t host_remote_slot(const gait_host *host, uint32_t id) {
    const RemotePawn *first = host->remote_pawns.items;
    const RemotePawn *found =
        first ? bsearch(&(RemotePawn){.id = id}, first, host->remote_pawns.count, sizeof *first, by_id) : NULL;
    return found ? world_slot_count(host->world) + (size_t)(found - first) : NO_SLOT;
}

/* Lists do not come in step with snapshots, so each pawn is moved on to the present frame, or it would stutter. */
bool host_view_remote_pawns(gait_host *host) {
    if (!ARRAY_RESERVE(&host->remote_positions, host->remote_pawns.count)) return false;
    for (size_t i = 0; i < host->remote_pawns.count; i++) {
        const RemotePawn *pawn = &host->remote_pawns.items[i];
        PawnView *view = &host->views.items[world_slot_count(host->world) + i];
        *view = (PawnView){pawn->appearance, .round = host->round, .shared_version = pawn->shared_version};
        int32_t *numbers = view->appearance.numbers;
        double seconds = lesser((double)(host->frame - pawn->frame) * host->world->dt, LONGEST_GUESS);
        for (int axis = 0; axis < 3; axis++) {
            double travel = numbers[APPEARANCE_VELOCITY + axis] * seconds * LENGTH_STEPS;
            int32_t *position = &numbers[APPEARANCE_POSITION + axis];
            *position = (int32_t)clamp(*position + travel, INT32_MIN, INT32_MAX);
        }
        view->hash = appearance_hash(&view->appearance);
        host->remote_positions.items[i] = appearance_vector(&view->appearance, APPEARANCE_POSITION, LENGTH_STEPS);
    }
    return true;
}

bool player_tell_remote_pawn(gait_player *player, size_t place, const RemotePawn *pawn) {
    Name room;
    Reader details = reader_of(pawn->details, pawn->details_size);
    Writer writer = writer_over(&player->host->record);
    write_u8(&writer, RECORD_PAWN);
    write_varint(&writer, place);
    write_varint(&writer, pawn->id);
    write_name(&writer, read_name(&details, room));
    read_varint(&details, UINT32_MAX); /* the version of the shared values */
    size_t size = (size_t)read_varint(&details, GAIT_MAX_SHARED);
    write_bytes(&writer, details.at, size);
    return player_add_record(player, STREAM_WORLD, &writer);
}
