/* This file takes a client's snapshots. One is applied once all the records before it have arrived, and only then is it
 * acknowledged, so the server never builds on what the client lacks. */
#include "net/client.h"
#include "net/definitions.h"

#include <stdlib.h>

enum { MAX_WAITING = 32, MAX_RECORD = 4 << 20 };

gait_status receive_snapshot(gait_client *client, Reader *body, double now) {
    ClientSession *session = client->session;
    unsigned flags = read_u8(body);
    uint16_t ahead = (uint16_t)(read_u16(body) - session->received_snapshot);
    uint64_t frame = read_varint(body, GAIT_MAX_TICK / 2), position = read_varint(body, UINT64_MAX);
    double timescale = flags & SNAPSHOT_HAS_TIMESCALE ? read_f64(body) : 1;
    if (body->failed || !(timescale >= 0 && timescale <= MAX_TIMESCALE)) return GAIT_BAD_DATA;
    if (ahead == 0 || ahead > INT16_MAX) return GAIT_OK; /* A newer one has overtaken it. */
    session->received_snapshot += ahead;
    session->timescale = timescale;
    if (session->world && session->connection.last_rtt >= 0)
        clock_sample(&session->clock, (double)frame, timescale * session->world->def.tick_rate,
                     session->connection.last_rtt, now);

    /* With too many waiting, the last is given up, since the first is the nearest to being of use. */
    if (session->snapshots.count == MAX_WAITING) session->snapshots.count--;
    if (!ARRAY_RESERVE(&session->snapshots, session->snapshots.count + 1)) return GAIT_NO_MEMORY;
    WaitingSnapshot *waiting = &session->snapshots.items[session->snapshots.count++];
    *waiting = (WaitingSnapshot){session->received_snapshot, flags, frame, position, reader_left(body)};
    read_bytes(body, waiting->rest, waiting->size);
    return GAIT_OK;
}

static gait_status read_definitions_record(ClientSession *session, Reader *record) {
    session->tick_offset = unzigzag(read_varint(record, 2 * GAIT_MAX_TICK));
    session->snapshot_rate = read_f64(record);
    TRY(check_number(NULL, "snapshot_rate", session->snapshot_rate, 1, MAX_SNAPSHOT_RATE));
    session->near.count = 0;
    session->is_own_placed = false;
    if (session->world) remove_pawns(session, 0);
    TRY(read_definitions(record, &session->world));
    session->needs_replay = true;
    if (session->frames) return GAIT_OK;
    session->frames = calloc(frames_kept(session->world->def.tick_rate), sizeof *session->frames);
    if (session->frames) session->frames_kept = frames_kept(session->world->def.tick_rate);
    return session->frames ? GAIT_OK : GAIT_NO_MEMORY;
}

static gait_status read_own_pawn(ClientSession *session, Reader *record, PawnBefore *before) {
    uint8_t turn = (uint8_t)read_varint(record, UINT8_MAX);
    uint32_t old_id = session->own.id;
    TRY(read_details(record, &session->own));
    if (turn == session->turn && old_id == session->own.id) return GAIT_OK;
    session->turn = turn;
    session->was_turned = session->needs_replay = true;
    if (old_id == session->own.id) return GAIT_OK;
    before->exists = session->is_own_placed = false;
    session->near.count = 0;
    remove_pawns(session, 0);
    return GAIT_OK;
}

static gait_status read_own_state(gait_client *client, Reader *reader) {
    ClientSession *session = client->session;
    Writer bytes = writer_over(&client->record);
    read_compressed(reader, &bytes);
    if (reader->failed) return GAIT_BAD_DATA;
    if (bytes.ran_out || (!session->server_state && !(session->server_state = gait_saved_pawn_create())))
        return GAIT_NO_MEMORY;
    TRY(gait_saved_pawn_decode(session->server_state, NULL, client->record.items, client->record.count, NULL));
    session->has_server_state = true;
    return GAIT_OK;
}

static gait_status read_record(gait_client *client, Reader *record, PawnBefore *before) {
    ClientSession *session = client->session;
    RecordKind kind = read_u8(record);
    if (kind == RECORD_DEFINITIONS) return read_definitions_record(session, record);
    if (!session->world) return GAIT_BAD_DATA;
    switch (kind) {
    case RECORD_OWN_PAWN: return read_own_pawn(session, record, before);
    case RECORD_OWN_STATE: /* It is of no use if its own snapshot was lost. */
        return read_u16(record) == (uint16_t)session->applied_snapshot ? read_own_state(client, record) : GAIT_OK;
    case RECORD_PAWN:
    case RECORD_PAWN_GONE: return read_pawn_record(session, kind, record);
    case RECORD_COLLIDER:
    case RECORD_MOTION:
    case RECORD_COLLIDER_GONE: return client->def.no_prediction ? GAIT_OK : read_collider_record(client, kind, record);
    default: return GAIT_BAD_DATA;
    }
}

static gait_status apply_snapshot(gait_client *client, const WaitingSnapshot *snapshot) {
    ClientSession *session = client->session;
    InStream *stream = &session->connection.in[STREAM_WORLD];
    const Pawn *pawn = own_pawn(session);
    PawnBefore before = {0};
    if (pawn) before = (PawnBefore){true, pawn->state, position_between_frames(session, pawn)};
    if (snapshot->frame < session->snapshot_frame) return GAIT_BAD_DATA;
    session->applied_snapshot = snapshot->number;
    session->snapshot_frame = snapshot->frame;
    session->has_server_state = false;
    client->stats.snapshots++;

    for (Reader record; stream->position < snapshot->position; stream_take_record(stream, &record)) {
        if (!stream_peek_record(stream, MAX_RECORD, &record)) return GAIT_BAD_DATA;
        TRY(read_record(client, &record, &before));
        if (record.failed) return GAIT_BAD_DATA;
    }
    if (!session->world) return GAIT_BAD_DATA;
    Reader rest = reader_of(snapshot->rest, snapshot->size);
    if (snapshot->flags & SNAPSHOT_HAS_STATE) {
        Reader state = read_block(&rest);
        TRY(read_own_state(client, &state));
    }
    TRY(read_pawn_samples(session, &rest));
    if (snapshot->flags & SNAPSHOT_COMPLETE) session->complete_frame = snapshot->frame;
    TRY(settle_colliders(client));
    place_on_carriers(session);
    TRY(reconcile(client, &before));
    session->is_playing |= session->missing_colliders == 0 && session->clock.sample_count > 0;
    return GAIT_OK;
}

gait_status apply_snapshots(gait_client *client) {
    ClientSession *session = client->session;
    const InStream *stream = &session->connection.in[STREAM_WORLD];
    WaitingSnapshot *snapshots = session->snapshots.items;
    size_t done = 0;
    for (; done < session->snapshots.count && snapshots[done].position <= stream->position + stream_waiting(stream);
         done++)
        TRY(apply_snapshot(client, &snapshots[done]));
    session->snapshots.count -= done;
    if (done) memmove(snapshots, snapshots + done, session->snapshots.count * sizeof *snapshots);
    return GAIT_OK;
}
