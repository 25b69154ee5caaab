/* This file writes a player's snapshots. What must arrive goes as records on the world stream, and a snapshot says how
 * much of that stream comes before it. So a client always sees the tuning, colliders and pawns of one frame together.
 *
 * The player's own pawn is sent only if the hash of the client's prediction was wrong or did not arrive. */
#include "net/host.h"
#include "support/prefetch.h"

#include <stdlib.h>

enum {
    MAX_INLINE_STATE = 600, /* bytes; a larger state goes on the world stream */
    PACKET_OVERHEAD = 12,   /* bytes of a packet that are not its body, as a rule */
    LEAST_PAWN_ROOM = 64,   /* bytes that other pawns get, whatever the budget */
    MAX_PLACE_BITS = 19,    /* in the code of a count of pawns, or of the gap between two places */
    USUAL_GAP_BITS = 2,
    /* bytes by which the gaps can take more than that, since the code of a gap of n takes at most 1 + 2n bits */
    MAX_GAP_EXCESS = 2 * GAIT_MAX_IN_VIEW / 8,
    RANKS = 160
};

#define NEAR_DISTANCE 500 /* cm within which pawns are about equally urgent */

static void release_list(gait_host *host, SentSnapshot *sent) {
    if (sent->pawns.room && !ARRAY_PUSH(&host->spare_lists, sent->pawns)) free(sent->pawns.items);
    *sent = (SentSnapshot){0};
}

void player_acknowledge_snapshot(gait_player *player, uint16_t low_bits) {
    PlayerSession *session = &player->session;
    uint32_t number = session->snapshot_number - (uint16_t)(session->snapshot_number - low_bits);
    SentSnapshot *sent = &session->sent[number % SNAPSHOTS_KEPT];
    if (number <= session->acknowledged_snapshot || sent->number != number) return;
    prefetch(sent->pawns.items, sent->pawns.count * sizeof(SentPawn));
    if (sent->pawns.count) prefetch(session->pawns.items, session->pawns.count * sizeof(KnownPawn));
    for (const SentPawn *pawn = sent->pawns.items; sent->pawns.count > 0; pawn++, sent->pawns.count--) {
        KnownPawn *known = &session->pawns.items[pawn->place];
        if (known->first_snapshot > number) continue; /* Another pawn has taken the place. */
        known->baseline = pawn->appearance;
        known->baseline_snapshot = number;
        known->baseline_count = pawn->sent_count;
        known->baseline_frame = sent->frame;
    }
    for (uint32_t old = number; old > session->acknowledged_snapshot && number - old < SNAPSHOTS_KEPT; old--)
        if (session->sent[old % SNAPSHOTS_KEPT].number == old)
            release_list(player->host, &session->sent[old % SNAPSHOTS_KEPT]);
    session->acknowledged_snapshot = number;
}

/* Whether the client has the pawn as it is, whichever of the snapshots on their way reach it. */
static inline bool is_settled(const KnownPawn *known, const PawnView *view) {
    return known->sent_hash == view->hash && known->baseline_snapshot &&
           known->baseline_snapshot >= known->changed_snapshot &&
           appearances_equal(&view->appearance, &known->baseline);
}

static void put_pawn(const gait_player *player, BitWriter *bits, const Candidate *candidate) {
    static const Appearance NOTHING;
    const gait_host *host = player->host;
    const KnownPawn *known = &player->session.pawns.items[candidate->place];
    const Appearance *appearance = &host->views.items[candidate->slot].appearance;
    bool has_baseline = known->baseline_snapshot && known->sent_count - known->baseline_count < BASELINES_KEPT;
    uint32_t age = player->session.acknowledged_snapshot - known->baseline_snapshot;
    put_code(bits, baseline_code(has_baseline, age), 0);
    double seconds = has_baseline ? (double)(host->frame - known->baseline_frame) * host->world->dt : 0;
    put_appearance(bits, appearance, has_baseline ? &known->baseline : &NOTHING, seconds);
}

static void put_pawns(const gait_player *player, BitWriter *bits) {
    const gait_host *host = player->host;
    put_code(bits, host->candidates.count, 0);
    uint32_t next_place = 0;
    for (size_t i = 0; i < host->candidates.count; i++) {
        Candidate *candidate = &host->candidates.items[i];
        put_code(bits, candidate->place - next_place, 0);
        candidate->first_bit = (uint32_t)bits->count;
        put_pawn(player, bits, candidate);
        candidate->bits = (uint32_t)bits->count - candidate->first_bit;
        next_place = candidate->place + 1;
    }
}

/* A pawn is more urgent the nearer it is and the longer it has waited, so far ones are sent less often but are never
 * starved. The most urgent have the rank 0. A float's leading bits serve as its logarithm, in steps of a quarter. */
static unsigned rank_of(const PlayerSession *session, const Candidate *candidate) {
    const int shift = 32 + 21, one = 127 * 4; /* of a key, and what that leaves of the number 1 */
    double waited = session->snapshot_number - session->pawns.items[candidate->place].last_snapshot;
    int rank = (int)(interest_key((candidate->distance2 + square(NEAR_DISTANCE)) / square(waited), 0) >> shift) - one;
    return rank < 0 ? 0 : rank < RANKS ? (unsigned)rank : RANKS - 1;
}

/* Keeps the most urgent candidates that fit, and at least one. */
static void choose_candidates(const gait_player *player, size_t room) {
    gait_host *host = player->host;
    Candidate *candidates = host->candidates.items;
    size_t count = host->candidates.count;
    uint32_t bits_by_rank[RANKS] = {0};
    uint8_t ranks[GAIT_MAX_IN_VIEW];
    for (size_t i = 0; i < count; i++) {
        ranks[i] = (uint8_t)rank_of(&player->session, &candidates[i]);
        bits_by_rank[ranks[i]] += candidates[i].bits + USUAL_GAP_BITS;
    }
    size_t left = 8 * room - MAX_PLACE_BITS, last_rank = 0;
    while (last_rank < RANKS && bits_by_rank[last_rank] <= left) left -= bits_by_rank[last_rank++];
    bool is_empty = left == 8 * room - MAX_PLACE_BITS;
    host->candidates.count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t bits = candidates[i].bits + USUAL_GAP_BITS;
        if (ranks[i] > last_rank || (ranks[i] == last_rank && bits > left && !is_empty)) continue;
        if (ranks[i] == last_rank) left -= bits < left ? bits : left;
        is_empty = false;
        candidates[host->candidates.count++] = candidates[i];
    }
}

/* Writes the candidates that are left, by copying what put_pawns wrote of each. */
static void copy_pawns(const gait_host *host, const BitWriter *from, BitWriter *bits) {
    put_code(bits, host->candidates.count, 0);
    uint32_t next_place = 0;
    for (size_t i = 0; i < host->candidates.count; i++) {
        const Candidate *candidate = &host->candidates.items[i];
        BitReader reader = {from->bytes, bits_size(from), candidate->first_bit};
        put_code(bits, candidate->place - next_place, 0);
        for (unsigned left = candidate->bits, count; left > 0; left -= count) {
            count = left < MAX_CODE_BITS ? left : MAX_CODE_BITS;
            put_bits(bits, take_bits(&reader, count), count);
        }
        next_place = candidate->place + 1;
    }
}

static bool remember_snapshot(gait_player *player) {
    gait_host *host = player->host;
    PlayerSession *session = &player->session;
    uint32_t number = session->snapshot_number;
    SentSnapshot *sent = &session->sent[number % SNAPSHOTS_KEPT];
    release_list(host, sent);
    *sent = (SentSnapshot){number, host->frame};
    if (host->candidates.count && host->spare_lists.count)
        sent->pawns = host->spare_lists.items[--host->spare_lists.count];
    if (!ARRAY_RESERVE(&sent->pawns, host->candidates.count)) return false;
    sent->pawns.count = host->candidates.count;
    for (size_t i = 0; i < host->candidates.count; i++) {
        const Candidate *candidate = &host->candidates.items[i];
        const Appearance *appearance = &host->views.items[candidate->slot].appearance;
        KnownPawn *known = &session->pawns.items[candidate->place];
        uint64_t hash = host->views.items[candidate->slot].hash;
        if (hash != known->sent_hash) known->changed_snapshot = number;
        known->sent_hash = hash;
        known->last_snapshot = number;
        sent->pawns.items[i] = (SentPawn){candidate->place, ++known->sent_count, *appearance};
    }
    return true;
}

/* Returns whether all that have moved were written. */
static bool write_pawns(gait_player *player, Writer *body) {
    gait_host *host = player->host;
    size_t count = 0;
    for (size_t i = 0; i < host->candidates.count; i++) {
        const Candidate *candidate = &host->candidates.items[i];
        if (!is_settled(&player->session.pawns.items[candidate->place], &host->views.items[candidate->slot]))
            host->candidates.items[count++] = *candidate;
    }
    host->candidates.count = count;
    body->ran_out |= !ARRAY_RESERVE(&host->bits, 2 * (count + 1) * (MAX_APPEARANCE_BYTES + 2 * MAX_CODE_BYTES));
    if (body->ran_out) return false;

    double budget =
        lesser(host->def.snapshot_bandwidth / host->def.snapshot_rate - PACKET_OVERHEAD, MAX_BODY - MAX_GAP_EXCESS);
    size_t room = (size_t)greater(budget - (double)body->bytes->count, LEAST_PAWN_ROOM);
    BitWriter bits = {host->bits.items};
    put_pawns(player, &bits);
    if (bits_size(&bits) > room) {
        choose_candidates(player, room);
        BitWriter all = bits;
        bits = (BitWriter){all.bytes + bits_size(&all)};
        copy_pawns(host, &all, &bits);
    }
    write_bytes(body, bits.bytes, bits_size(&bits));
    body->ran_out |= !remember_snapshot(player);
    return host->candidates.count == count;
}

/* Tells the player which pawn is its own, and of that pawn's details and turns. */
static bool update_own_pawn(gait_player *player, const Pawn *pawn) {
    PlayerSession *session = &player->session;
    gait_pawn handle = pawn ? pawn_handle(pawn) : (gait_pawn){0};
    const PawnExtras *extras = pawn ? host_find_extras(player->host, handle) : NULL;
    uint32_t shared_version = extras ? extras->shared_version : 0;
    player_notice_turns(player);
    if (same_pawn(handle, session->told_pawn) && shared_version == session->own_shared_version &&
        (!pawn || player->turn == session->told_turn))
        return true;
    session->told_pawn = handle;
    session->own_shared_version = shared_version;
    session->told_turn = player->turn;
    return player_tell_pawn(player, RECORD_OWN_PAWN, player->turn, pawn);
}

/* Leaves in the host's `record` what the snapshot is to say of the pawn, and returns the snapshot's flags for that. */
static unsigned write_own_state(gait_player *player, const Pawn *pawn, bool is_needed, bool *ran_out) {
    gait_host *host = player->host;
    EncodedState state;
    *ran_out |=
        gait_pawn_save(host->world, pawn_handle(pawn), host->saved) != GAIT_OK || !encode_state(host->saved, &state);
    if (*ran_out) return 0;
    const ReceivedInput *input = &player->session.inputs[host->frame & (host->frames_kept - 1)];
    if (!is_needed && input->frame == host->frame && input->state_hash == state.hash) return 0;

    player->totals.states_sent++;
    Writer writer = writer_over(&host->record);
    write_compressed(&writer, state.bytes, state.size);
    if (host->record.count <= MAX_INLINE_STATE) {
        *ran_out |= writer.ran_out;
        return SNAPSHOT_HAS_STATE;
    }
    writer = writer_over(&host->record);
    write_u8(&writer, RECORD_OWN_STATE);
    write_u16(&writer, player->session.snapshot_number);
    write_compressed(&writer, state.bytes, state.size);
    *ran_out |= !player_add_record(player, STREAM_WORLD, &writer);
    return 0;
}

bool player_write_snapshot(gait_player *player) {
    gait_host *host = player->host;
    PlayerSession *session = &player->session;
    const OutStream *stream = &session->connection.out[STREAM_WORLD];
    const Pawn *pawn = player_pawn(player);
    if (!host_look(host)) return false;
    prefetch(session->pawns.items, session->pawns.count * sizeof(KnownPawn));
    if (pawn) prefetch(pawn, sizeof *pawn);
    session->snapshot_number++;

    /* A hash says nothing to a client whose pawn or tuning is new, since it has to start again from the state. */
    bool is_new =
        session->definitions_version != host->definitions_version || !same_pawn(player->pawn, session->told_pawn);
    if (session->definitions_version != host->definitions_version &&
        !player_add_record(player, STREAM_WORLD, &(Writer){&host->definitions, false}))
        return false;
    session->definitions_version = host->definitions_version;
    if (pawn) player->centre = pawn_position(pawn);
    if (!player_update_colliders(player) || !player_update_pawns(player) || !update_own_pawn(player, pawn))
        return false;

    Writer body = writer_over(&host->body);
    unsigned flags = pawn ? write_own_state(player, pawn, is_new, &body.ran_out) : 0;
    if (host->timescale != 1) flags |= SNAPSHOT_HAS_TIMESCALE;
    write_u8(&body, flags);
    write_u16(&body, session->snapshot_number);
    write_varint(&body, host->frame);
    write_varint(&body, stream->position);
    if (flags & SNAPSHOT_HAS_TIMESCALE) write_f64(&body, host->timescale);
    if (flags & SNAPSHOT_HAS_STATE) write_block(&body, host->record.items, host->record.count);
    write_varint(&body, session->snapshot_number - session->acknowledged_snapshot);
    if (write_pawns(player, &body) && !body.ran_out) host->body.items[0] |= SNAPSHOT_COMPLETE;
    return !body.ran_out;
}
