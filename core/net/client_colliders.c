/* This file keeps a client's colliders, and fetches and caches their shapes. A collider whose shape is missing is kept
 * out of the world, and holds up nothing else. */
#include "net/client.h"
#include "net/shape_coding.h"
#include "store/delta.h"

#include <stdlib.h>

enum {
    MAX_PIECE = 65536,         /* bytes in a record */
    MAX_SHAPE_BYTES = 1 << 30, /* as a shape is sent */
    CACHE_BYTES = 256 << 20,   /* of shapes, past which those that no collider has are dropped */
    MAX_CATCH_UP = 1 << 16     /* frames by which a collider is advanced at once, which is more than any timeout */
};

static size_t place_of(const ClientSession *session, uint32_t id) {
    size_t low = 0, high = session->colliders.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (session->colliders.items[middle].id < id) low = middle + 1;
        else high = middle;
    }
    return low;
}

ClientCollider *session_collider(const ClientSession *session, uint32_t id) {
    size_t place = place_of(session, id);
    bool exists = place < session->colliders.count && session->colliders.items[place].id == id;
    return exists ? &session->colliders.items[place] : NULL;
}

static gait_shape *cached_shape(const gait_client *client, uint64_t hash) {
    return table_get(&client->shapes, (TableKey){hash, NULL}).pointer;
}

static void drop_unused_shapes(gait_client *client) {
    for (size_t i = 0; i < client->shapes.room;) {
        TableEntry entry = client->shapes.entries[i];
        gait_shape *shape = entry.pointer;
        if (!shape || atomic_load(&shape->references) > 1) {
            i++;
            continue;
        }
        client->shape_bytes -= shape->info.bytes;
        table_remove(&client->shapes, entry.key);
        gait_shape_release(shape);
    }
}

/* Reads a shape into the cache, and gives its hash. */
static gait_status cache_shape(gait_client *client, Reader *reader, uint64_t *hash) {
    gait_shape *shape = read_shape(reader, &client->error);
    if (!shape) return client->error.status;
    *hash = shape->info.hash;
    bool is_new = !cached_shape(client, *hash);
    if (!is_new || !table_reserve(&client->shapes, client->shapes.count + 1)) {
        gait_shape_release(shape);
        return is_new ? FAIL_NO_MEMORY(&client->error) : GAIT_OK;
    }
    table_put(&client->shapes, (TableEntry){{*hash, NULL}, {.pointer = shape}});
    client->shape_bytes += shape->info.bytes;
    return GAIT_OK;
}

int32_t gait_client_add_shape(gait_client *client, const void *bytes, size_t size) {
    Reader reader = reader_of(bytes, size);
    return (int32_t)cache_shape(client, &reader, &(uint64_t){0});
}

static gait_status forget_collider(ClientSession *session, ClientCollider *collider) {
    if (collider->is_in_world)
        TRY(gait_collider_remove(session->world, gait_world_collider_by_id(session->world, collider->id)));
    free(collider->name);
    free(collider->surface);
    const ClientCollider *end = session->colliders.items + --session->colliders.count;
    memmove(collider, collider + 1, (size_t)(end - collider) * sizeof *collider);
    return GAIT_OK;
}

static void read_fields(Reader *record, Group group, AnyState *state) {
    fields_set_defaults(group, state);
    read_delta(record, group, state);
}

static gait_status read_collider(gait_client *client, uint32_t id, Reader *record) {
    ClientSession *session = client->session;
    Name name_room;
    AnyState state;
    const char *name = read_name(record, name_room);
    read_fields(record, GROUP_COLLIDER, &state);
    size_t factors = state.properties.surface_count, place = place_of(session, id);
    if (record->failed || factors > GAIT_PARAMETER_COUNT || session->colliders.count == GAIT_MAX_COLLIDERS)
        return GAIT_BAD_DATA;
    if (!ARRAY_RESERVE(&session->colliders, session->colliders.count + 1)) return GAIT_NO_MEMORY;
    ClientCollider *collider = &session->colliders.items[place];
    memmove(collider + 1, collider, (session->colliders.count++ - place) * sizeof *collider);
    *collider = (ClientCollider){id, name ? strdup(name) : NULL, state.properties,
                                 factors ? calloc(factors, sizeof(gait_factor)) : NULL};
    if ((name && !collider->name) || (factors && !collider->surface)) return GAIT_NO_MEMORY;
    for (size_t i = 0; i < factors; i++) {
        collider->surface[i].parameter = read_u8(record);
        collider->surface[i].factor = read_f64(record);
    }
    return read_u8(record) ? cache_shape(client, record, &(uint64_t){0}) : GAIT_OK;
}

gait_status read_collider_record(gait_client *client, RecordKind kind, Reader *record) {
    ClientSession *session = client->session;
    uint32_t id = (uint32_t)read_varint(record, GAIT_MAX_ID);
    ClientCollider *collider = session_collider(session, id);
    if (id == 0 || (!collider && kind != RECORD_COLLIDER)) return GAIT_BAD_DATA;
    session->needs_replay = true;
    if (collider && kind != RECORD_MOTION) TRY(forget_collider(session, collider));
    if (kind == RECORD_COLLIDER_GONE) return GAIT_OK;
    if (kind == RECORD_COLLIDER) TRY(read_collider(client, id, record));

    AnyState state;
    collider = session_collider(session, id);
    uint64_t frame = read_varint(record, session->snapshot_frame);
    read_fields(record, GROUP_MOTION, &state);
    TRY(check_motion(NULL, &state.motion));
    bool is_steered = read_u8(record) != 0;

    /* Only what two measurements agree on is carried on, so that one sudden change of speed is not repeated. */
    Vec3 measured = {0, 0, 0}, last = collider->last_acceleration;
    if (is_steered && collider->is_steered && frame > collider->frame)
        measured = scale(sub(state.motion.velocity, collider->motion.velocity),
                         session->world->def.tick_rate / (double)(frame - collider->frame));
    collider->acceleration = dot(measured, last) <= 0            ? (Vec3){0, 0, 0}
                             : length2(measured) < length2(last) ? measured
                                                                 : last;
    collider->last_acceleration = measured;
    collider->is_steered = is_steered;
    collider->motion = state.motion;
    collider->frame = frame;
    return GAIT_OK;
}

/* It goes in by the public call, which checks all that the server has said of it. */
static gait_status add_to_world(gait_world *world, ClientCollider *collider, gait_shape *shape) {
    if (collider->properties.layer >= world->layers.count) return GAIT_BAD_DATA;
    gait_collider_def def = collider_def_of(world, &collider->properties, collider->surface);
    def.pose = collider->motion.pose;
    def.id = collider->id;
    TRY(gait_world_add_collider(world, shape, &def, NULL));
    collider->is_in_world = collider->is_new = true;
    return GAIT_OK;
}

static gait_status want_shape(gait_client *client, uint64_t hash) {
    ClientSession *session = client->session;
    TableKey key = {hash, NULL};
    if (table_get(&session->wanted_shapes, key).number) return GAIT_OK;
    QueuedEvent event = {{.type = GAIT_CLIENT_NEED_SHAPE, .shape_hash = hash}};
    if (!table_reserve(&session->wanted_shapes, session->wanted_shapes.count + 1) ||
        !ARRAY_PUSH(&session->shapes_to_ask, hash) || !ARRAY_PUSH(&client->events, event))
        return GAIT_NO_MEMORY;
    table_put(&session->wanted_shapes, (TableEntry){key, {.number = 1}});
    return GAIT_OK;
}

static void stop_wanting(ClientSession *session, uint64_t hash) {
    TableKey key = {hash, NULL};
    if (table_get(&session->wanted_shapes, key).number) table_remove(&session->wanted_shapes, key);
}

gait_status settle_colliders(gait_client *client) {
    ClientSession *session = client->session;
    session->missing_colliders = 0;
    for (size_t i = 0; i < session->colliders.count; i++) {
        ClientCollider *collider = &session->colliders.items[i];
        /* A prop is not in steady motion: each change to it is sent. The client's guess has to be checked against that
         * even if none has come, since the server may not have moved the prop at all. */
        bool is_prop = collider->properties.mass > 0;
        if (is_prop) collider->frame = session->snapshot_frame;
        if (is_prop && collider->is_in_world)
            session->needs_replay |=
                !fields_equal(GROUP_MOTION, &world_collider(session->world, collider->id)->motion, &collider->motion);
        for (int steps = 0; collider->frame < session->snapshot_frame && motion_goes_on(&collider->motion); steps++) {
            if (steps == MAX_CATCH_UP) return GAIT_BAD_DATA;
            collider->motion = motion_after_tick(&collider->motion, session->world->dt);
            collider->frame++;
        }
        if (collider->is_in_world) continue;
        gait_shape *shape = cached_shape(client, collider->properties.shape_hash);
        TRY(shape ? add_to_world(session->world, collider, shape)
                  : want_shape(client, collider->properties.shape_hash));
        session->needs_replay |= shape != NULL;
        session->missing_colliders += !shape;
    }
    if (client->shape_bytes > CACHE_BYTES && session->needs_replay) drop_unused_shapes(client);
    return GAIT_OK;
}

gait_status ask_for_shapes(gait_client *client) {
    ClientSession *session = client->session;
    for (size_t i = 0; i < session->shapes_to_ask.count; i++) {
        uint64_t hash = session->shapes_to_ask.items[i];
        if (cached_shape(client, hash)) stop_wanting(session, hash);
        else if (!stream_add_record(&session->connection.out[STREAM_SHAPES], &hash, sizeof hash)) return GAIT_NO_MEMORY;
    }
    session->shapes_to_ask.count = 0;
    return GAIT_OK;
}

gait_status read_shape_pieces(gait_client *client) {
    ClientSession *session = client->session;
    InStream *stream = &session->connection.in[STREAM_SHAPES];
    Bytes *bytes = &session->shape_bytes;
    for (Reader piece; stream_peek_record(stream, MAX_PIECE, &piece); stream_take_record(stream, &piece)) {
        uint64_t hash, true_hash = 0;
        read_bytes(&piece, &hash, sizeof hash);
        bool is_last = read_u8(&piece);
        if (piece.failed || bytes->count > MAX_SHAPE_BYTES) return GAIT_BAD_DATA;
        Writer writer = {bytes, false};
        write_bytes(&writer, piece.at, reader_left(&piece));
        if (writer.ran_out) return GAIT_NO_MEMORY;
        if (is_last) stop_wanting(session, hash);
        if (!is_last || bytes->count == 0) continue;

        Reader reader = reader_of(bytes->items, bytes->count);
        TRY(cache_shape(client, &reader, &true_hash));
        if (true_hash != hash) return GAIT_BAD_DATA;
        gait_client_event event = {
            .type = GAIT_CLIENT_GOT_SHAPE, .shape_hash = hash, .size = (uint32_t)bytes->count, .bytes = bytes->items};
        if (!ARRAY_PUSH(&client->events, (QueuedEvent){event, bytes->items})) return GAIT_NO_MEMORY;
        *bytes = (Bytes){0};
    }
    return GAIT_OK;
}

void free_colliders(ClientSession *session) {
    for (size_t i = 0; i < session->colliders.count; i++) {
        free(session->colliders.items[i].name);
        free(session->colliders.items[i].surface);
    }
    free(session->colliders.items);
    free(session->wanted_shapes.entries);
    free(session->shapes_to_ask.items);
    free(session->shape_bytes.items);
}
