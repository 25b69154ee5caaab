/* This file tells a player of the colliders near it, and serves their shapes. A client moves colliders by the server's
 * own code, so one that rests or is in steady motion is sent only once. */
#include "net/host.h"
#include "net/shape_coding.h"
#include "store/delta.h"
#include "support/checksum.h"

#include <stdlib.h>

#define LEAST_REACH 1500 /* cm. However little a player sees, it has to know what its pawn may run into. */
#define LOOK_AHEAD 0.5   /* seconds of the pawn's velocity that are added to that */
#define SEARCH_SLACK 300 /* cm that a player moves before its colliders are looked for again */

enum {
    MOVERS_EVERY = 4,          /* snapshots, after which a moving collider may have come near */
    SHAPE_BACKLOG = 300000,    /* bytes that may wait in a player's stream */
    SHAPE_PIECE = 16000,       /* bytes in a record */
    MAX_REQUESTS_AT_ONCE = 32, /* that are served in one tick */
};

static void write_fields(Writer *writer, Group group, const void *state) {
    AnyState defaults;
    fields_set_defaults(group, &defaults);
    write_delta(writer, group, state, &defaults);
    write_u16(writer, 0);
}

/* Sends the whole collider if it is new to the player or has other details, and otherwise only its motion. */
static bool tell_collider(gait_player *player, const Collider *collider, KnownCollider *known) {
    Bytes *record = &player->host->record;
    Writer writer = writer_over(record);
    write_u8(&writer, RECORD_COLLIDER);
    write_varint(&writer, collider->body.id);
    size_t head_size = record->count;
    write_name(&writer, collider->name);
    write_fields(&writer, GROUP_COLLIDER, &collider->properties);
    for (size_t i = 0; i < collider->properties.surface_count; i++) {
        write_u8(&writer, collider->surface[i].parameter);
        write_f64(&writer, collider->surface[i].factor);
    }
    write_u8(&writer, shape_is_small(collider->body.shape));
    if (shape_is_small(collider->body.shape)) write_shape(&writer, collider->body.shape);
    if (writer.ran_out) return false;
    uint64_t details_hash = checksum_of(record->items, record->count, 0);
    bool is_known = known->collider.id && known->details_hash == details_hash;
    if (is_known) {
        record->items[0] = RECORD_MOTION;
        record->count = head_size;
    }
    write_varint(&writer, player->host->frame);
    Motion motion;
    bool is_steered = collider_is_steered(player->host->world, collider, &motion);
    write_fields(&writer, GROUP_MOTION, &motion);
    write_u8(&writer, is_steered);

    /* A script that keeps telling a collider to stay where it is changes nothing. */
    uint64_t rest_hash = is_steered || motion_goes_on(&motion) ? 0 : checksum_of(&motion, sizeof motion, 0);
    bool is_news = !is_known || !rest_hash || rest_hash != known->rest_hash;
    *known = (KnownCollider){.collider = collider_handle(collider),
                             .revision = collider->revision,
                             .details_hash = details_hash,
                             .shape_hash = collider->properties.shape_hash,
                             .rest_hash = rest_hash,
                             .is_steered = is_steered};
    return !is_news || player_add_record(player, STREAM_WORLD, &writer);
}

static bool forget_collider(gait_player *player, uint32_t id) {
    Writer writer = writer_over(&player->host->record);
    write_u8(&writer, RECORD_COLLIDER_GONE);
    write_varint(&writer, id);
    return player_add_record(player, STREAM_WORLD, &writer);
}

/* Leaves in the host's keys, in order, twice the id of each collider that the player may keep. One more marks those
 * that are near enough to be sent. */
static bool find_colliders(gait_player *player, double reach) {
    gait_host *host = player->host;
    const BoxTree *trees[] = {&host->world->scene.solids, &host->world->scene.triggers};
    double keep = reach + 2 * SEARCH_SLACK;
    host->keys.count = 0;
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        BoxSearch search;
        box_search_begin(&search, trees[i], bounds_around(player->centre, (Vec3){keep, keep, keep}));
        for (const Collider *collider; (collider = box_search_next(&search));) {
            Bounds bounds = trees[i]->nodes.items[collider->body.leaf].bounds;
            double distance2 = length2(sub(least_of(most_of(player->centre, bounds.min), bounds.max), player->centre));
            uint64_t key = (uint64_t)collider->body.id << 1 | (distance2 <= square(reach + SEARCH_SLACK));
            if (distance2 <= square(keep) && !ARRAY_PUSH(&host->keys, key)) return false;
        }
    }
    sort_keys(host->keys.items, host->keys.count);
    return true;
}

bool player_update_colliders(gait_player *player) {
    gait_host *host = player->host;
    PlayerSession *session = &player->session;
    const gait_world *world = host->world;
    const Pawn *own = player_pawn(player);
    double reach = greater(player->view_distance, LEAST_REACH + (own ? length(own->state.velocity) * LOOK_AHEAD : 0));
    double drift = length(sub(player->centre, session->collider_centre)) + fabs(reach - session->collider_reach);
    if (session->collider_revision == world->collider_revision && drift < SEARCH_SLACK &&
        !session->has_steered_colliders && (world->moving.count == 0 || session->snapshot_number % MOVERS_EVERY != 0))
        return true;
    session->collider_revision = world->collider_revision;
    session->collider_centre = player->centre;
    session->collider_reach = reach;
    session->has_steered_colliders = false;

    KnownColliders old = session->colliders, *fresh = &host->spare_colliders;
    if (!find_colliders(player, reach) || !ARRAY_RESERVE(fresh, host->keys.count)) return false;
    fresh->count = 0;

    size_t next = 0;
    for (size_t i = 0; i < old.count; i++) {
        uint32_t id = old.items[i].collider.id;
        while (next < host->keys.count && host->keys.items[next] >> 1 < id) next++;
        bool is_kept = next < host->keys.count && host->keys.items[next] >> 1 == id;
        if (!is_kept && !forget_collider(player, id)) return false;
    }
    next = 0;
    for (size_t i = 0; i < host->keys.count; i++) {
        uint32_t id = (uint32_t)(host->keys.items[i] >> 1);
        while (next < old.count && old.items[next].collider.id < id) next++;
        KnownCollider known =
            next < old.count && old.items[next].collider.id == id ? old.items[next] : (KnownCollider){0};
        if (!known.collider.id && !(host->keys.items[i] & 1)) continue;
        const Collider *collider = world_collider(world, id);
        bool is_stale = known.revision != collider->revision || known.is_steered;
        if (is_stale && !tell_collider(player, collider, &known)) return false;
        session->has_steered_colliders |= known.is_steered;
        fresh->items[fresh->count++] = known;
    }
    session->colliders = *fresh;
    *fresh = old;
    return true;
}

/* A player may have only the shapes of the colliders that it has been told of. */
static const gait_shape *shape_in_view(const gait_player *player, uint64_t hash) {
    const KnownColliders *known = &player->session.colliders;
    for (size_t i = 0; i < known->count; i++) {
        if (known->items[i].shape_hash != hash) continue;
        const Collider *collider = world_collider(player->host->world, known->items[i].collider.id);
        if (collider && collider->properties.shape_hash == hash) return collider->body.shape;
    }
    return NULL;
}

/* It is NULL when memory runs out. */
static PackedShape *pack_shape(gait_host *host, const gait_shape *shape) {
    for (size_t i = 0; i < host->shapes.count; i++)
        if (host->shapes.items[i]->hash == shape->info.hash) return host->shapes.items[i];
    PackedShape *packed = calloc(1, sizeof *packed);
    if (!packed) return NULL;
    packed->hash = shape->info.hash;
    Writer writer = writer_over(&packed->bytes);
    write_shape(&writer, shape);
    if (!writer.ran_out && ARRAY_PUSH(&host->shapes, packed)) return packed;
    free(packed->bytes.items);
    free(packed);
    return NULL;
}

void host_forget_old_shapes(gait_host *host, double age) {
    for (size_t i = host->shapes.count; i-- > 0;) {
        PackedShape *packed = host->shapes.items[i];
        if (packed->users || host->now - packed->last_used < age) continue;
        host->shapes.items[i] = host->shapes.items[--host->shapes.count];
        free(packed->bytes.items);
        free(packed);
    }
}

/* A piece has the shape's hash, whether it is the last, and some bytes. An empty shape is one that is not to be had. */
static bool send_piece(gait_player *player, uint64_t hash) {
    PlayerSession *session = &player->session;
    PackedShape *packed = session->shape;
    size_t left = packed ? packed->bytes.count - session->shape_offset : 0,
           size = left < SHAPE_PIECE ? left : SHAPE_PIECE;
    Writer writer = writer_over(&player->host->record);
    write_bytes(&writer, &hash, sizeof hash);
    write_u8(&writer, size == left);
    if (packed) write_bytes(&writer, packed->bytes.items + session->shape_offset, size);
    session->shape_offset += size;
    if (packed && size == left) {
        packed->users--;
        packed->last_used = player->host->now;
        session->shape = NULL;
    }
    return player_add_record(player, STREAM_SHAPES, &writer);
}

gait_close_reason player_serve_shapes(gait_player *player) {
    PlayerSession *session = &player->session;
    InStream *requests = &session->connection.in[STREAM_SHAPES];
    for (int served = 0; served < MAX_REQUESTS_AT_ONCE; served++) {
        if (stream_backlog(&session->connection.out[STREAM_SHAPES]) > SHAPE_BACKLOG) break;
        uint64_t hash = session->shape ? session->shape->hash : 0;
        if (!session->shape) {
            Reader request;
            if (!stream_peek_record(requests, sizeof hash, &request)) break;
            read_bytes(&request, &hash, sizeof hash);
            if (request.failed) return GAIT_CLOSE_PROTOCOL;
            stream_take_record(requests, &request);
            const gait_shape *shape = shape_in_view(player, hash);
            if (shape && !(session->shape = pack_shape(player->host, shape))) return GAIT_CLOSE_NO_MEMORY;
            if (shape) session->shape->users++;
            session->shape_offset = 0;
        }
        if (!send_piece(player, hash)) return GAIT_CLOSE_NO_MEMORY;
    }
    return GAIT_CLOSE_NONE;
}
