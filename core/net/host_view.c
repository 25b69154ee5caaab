/* This file decides which pawns a player has in view, and tells it of each that comes, changes its details or goes. */
#include "net/definitions.h"
#include "net/host.h"
#include "support/prefetch.h"

#define LEAVE_FACTOR 1.05 /* of the view distance, so that a pawn at the edge does not come and go all the time */

enum { MAX_ENTER_BYTES = 4000 }; /* of records in one snapshot, after which further pawns wait for the next */

static bool update_definitions(gait_host *host) {
    Writer writer = writer_over(&host->record);
    write_u8(&writer, RECORD_DEFINITIONS);
    write_varint(&writer, zigzag((int64_t)host->world->tick - (int64_t)host->frame));
    write_f64(&writer, host->def.snapshot_rate);
    write_definitions(&writer, host->world);
    if (writer.ran_out) return false;
    Bytes fresh = host->record, old = host->definitions;
    if (fresh.count == old.count && memcmp(fresh.items, old.items, old.count) == 0) return true;
    host->definitions = fresh;
    host->record = old;
    host->definitions_version++;
    return true;
}

/* Changes whenever a pawn is added or removed, or the world is restored. */
static Roster roster_of(const gait_world *world) {
    return (Roster){world->pawn_handles.living, world->pawn_handles.last_id, world->generation};
}

static void fill_view(gait_host *host, size_t slot, const PawnExtras *extras) {
    PawnView *view = &host->views.items[slot];
    appearance_of(&view->appearance, &host->world->pawns.items[slot], extras ? extras->pitch : 0);
    view->hash = appearance_hash(&view->appearance);
    view->round = host->round;
    view->hidden = extras && extras->hidden;
    view->shared_version = extras ? extras->shared_version : 0;
}

/* When most pawns will be needed, it is much quicker to read them all in the order in which they lie in memory. */
static void fill_all_views(gait_host *host) {
    const size_t ahead = 8;
    const gait_world *world = host->world;
    size_t slots = world_slot_count(world);
    for (size_t i = 0; i < host->extras.count; i++) {
        const PawnExtras *extras = host->extras.items[i];
        size_t slot = handles_find_handle(&world->pawn_handles, extras->pawn.id, extras->pawn.generation);
        if (slot != NO_SLOT) fill_view(host, slot, extras);
    }
    for (size_t slot = 0; slot < slots; slot++) {
        if (slot + ahead < slots) prefetch(&world->pawns.items[slot + ahead], offsetof(Pawn, state.rare));
        if (world->sleep_states.items[slot] != GONE && host->views.items[slot].round != host->round)
            fill_view(host, slot, NULL);
    }
}

bool host_look(gait_host *host) {
    Roster roster = roster_of(host->world);
    if (host->has_looked && memcmp(&roster, &host->roster, sizeof roster) == 0) return true;
    const double least_cell = 100; /* cm */
    size_t remote = host->remote_pawns.count, slots = world_slot_count(host->world) + remote;
    if (!ARRAY_RESERVE(&host->views, slots) || !ARRAY_RESERVE(&host->keys, slots + 1) ||
        !ARRAY_RESERVE(&host->candidates, GAIT_MAX_IN_VIEW) || !update_definitions(host))
        return false;
    while (host->views.count < slots) host->views.items[host->views.count++] = (PawnView){0};
    host->round++;
    double cell_size = greater(host->def.view_distance / 2, least_cell);
    if (!host_view_remote_pawns(host) ||
        !interest_build(&host->grid, host->world, host->remote_positions.items, remote, cell_size))
        return false;
    host->roster = roster;
    if (host->views_wanted > slots) fill_all_views(host);
    host->views_wanted = 0;
    host->has_looked = true;
    return true;
}

static inline PawnView *view_at(gait_host *host, size_t slot) {
    PawnView *view = &host->views.items[slot];
    if (view->round != host->round)
        fill_view(host, slot, host_find_extras(host, pawn_handle(&host->world->pawns.items[slot])));
    return view;
}

bool player_tell_pawn(gait_player *player, RecordKind kind, size_t number, const Pawn *pawn) {
    size_t size = 0;
    const void *shared = pawn ? gait_host_shared(player->host, pawn_handle(pawn), &size) : NULL;
    Writer writer = writer_over(&player->host->record);
    write_u8(&writer, kind);
    write_varint(&writer, number);
    write_varint(&writer, pawn ? pawn->id : 0);
    write_name(&writer, pawn ? pawn->name : NULL);
    write_bytes(&writer, shared, size);
    return player_add_record(player, STREAM_WORLD, &writer);
}

/* It is NULL for a slot of the world's. */
static inline const RemotePawn *remote_at(const gait_host *host, size_t slot) {
    size_t own_slots = world_slot_count(host->world);
    return slot < own_slots ? NULL : &host->remote_pawns.items[slot - own_slots];
}

static bool tell_other_pawn(gait_player *player, size_t place, size_t slot) {
    const RemotePawn *remote = remote_at(player->host, slot);
    if (remote) return player_tell_remote_pawn(player, place, remote);
    return player_tell_pawn(player, RECORD_PAWN, place, &player->host->world->pawns.items[slot]);
}

static bool forget_pawn(gait_player *player, size_t place) {
    Writer writer = writer_over(&player->host->record);
    write_u8(&writer, RECORD_PAWN_GONE);
    write_varint(&writer, place);
    player->session.pawns.items[place].pawn = (gait_pawn){0};
    player->session.pawn_count--;
    return player_add_record(player, STREAM_WORLD, &writer);
}

/* Leaves in the host's keys the other pawns that the player may see, and returns their number. With too many for one
 * player, only the nearest are left, in order. */
static size_t find_visible(gait_player *player, bool *is_cut) {
    gait_host *host = player->host;
    gait_pawn own = player->pawn;
    size_t own_slot = own.id ? handles_find_handle(&host->world->pawn_handles, own.id, own.generation) : NO_SLOT;
    if (own_slot != NO_SLOT) player->centre = pawn_position(&host->world->pawns.items[own_slot]);
    uint64_t *keys = host->keys.items;
    size_t found = interest_find(&host->grid, player->centre, player->view_distance, keys), count = 0;
    for (size_t i = 0; i < found && i < GAIT_MAX_IN_VIEW; i++)
        prefetch(&host->views.items[slot_of_key(keys[i])], sizeof(PawnView) + CACHE_LINE / 2);
    *is_cut = found > GAIT_MAX_IN_VIEW;
    if (*is_cut) sort_keys(keys, found);
    for (size_t i = 0; i < found && count < GAIT_MAX_IN_VIEW; i++)
        if (slot_of_key(keys[i]) != own_slot && !view_at(host, slot_of_key(keys[i]))->hidden) keys[count++] = keys[i];
    return count;
}

const gait_pawn *gait_player_visible_pawns(gait_player *player, size_t *count) {
    gait_host *host = player->host;
    bool is_cut;
    *count = 0;
    if (!host_look(host) || !ARRAY_RESERVE(&host->visible, GAIT_MAX_IN_VIEW)) return NULL;
    size_t found = find_visible(player, &is_cut);
    sort_keys(host->keys.items, found);
    for (size_t i = 0; i < found; i++) {
        uint32_t slot = slot_of_key(host->keys.items[i]);
        if (!remote_at(host, slot)) host->visible.items[(*count)++] = pawn_handle(&host->world->pawns.items[slot]);
    }
    return host->visible.items;
}

/* Goes through the pawns that the player knows. Those that it keeps are marked, and become candidates. */
static bool review_known_pawns(gait_player *player, double reach2) {
    gait_host *host = player->host;
    PlayerSession *session = &player->session;
    for (size_t place = 0; place < session->pawns.count; place++) {
        KnownPawn *known = &session->pawns.items[place];
        if (!known->pawn.id) continue;
        size_t slot = known->pawn.generation == REMOTE_GENERATION
                          ? host_remote_slot(host, known->pawn.id)
                          : handles_find_handle(&host->world->pawn_handles, known->pawn.id, known->pawn.generation);
        double distance2 =
            slot == NO_SLOT ? INFINITY : length2(sub(host->grid.by_slot.items[slot].position, player->centre));
        PawnView *view = distance2 <= reach2 ? view_at(host, slot) : NULL;
        if (!view || view->hidden || same_pawn(known->pawn, player->pawn)) {
            if (!forget_pawn(player, place)) return false;
            continue;
        }
        view->known_to = host->viewer;
        if (known->shared_version != view->shared_version && !tell_other_pawn(player, place, slot)) return false;
        known->shared_version = view->shared_version;
        host->candidates.items[host->candidates.count++] =
            (Candidate){(uint32_t)place, (uint32_t)slot, .distance2 = (float)distance2};
    }
    return true;
}

bool player_update_pawns(gait_player *player) {
    gait_host *host = player->host;
    PlayerSession *session = &player->session;
    uint64_t *keys = host->keys.items;
    bool is_cut;
    size_t visible = find_visible(player, &is_cut), fresh = 0;
    double reach2 = square(player->view_distance * LEAVE_FACTOR);
    if (is_cut && visible == GAIT_MAX_IN_VIEW)
        reach2 = length2(sub(host->grid.by_slot.items[slot_of_key(keys[visible - 1])].position, player->centre));
    host->viewer++;
    host->candidates.count = 0;
    host->views_wanted += visible;
    if (!review_known_pawns(player, reach2)) return false;

    for (size_t i = 0; i < visible; i++)
        if (host->views.items[slot_of_key(keys[i])].known_to != host->viewer) keys[fresh++] = keys[i];
    sort_keys(keys, fresh);
    const OutStream *stream = &session->connection.out[STREAM_WORLD];
    uint64_t last_position = stream->position + MAX_ENTER_BYTES;
    size_t place = 0;
    for (size_t i = 0; i < fresh && session->pawn_count < GAIT_MAX_IN_VIEW && stream->position < last_position; i++) {
        uint32_t slot = slot_of_key(keys[i]);
        const RemotePawn *remote = remote_at(host, slot);
        gait_pawn pawn =
            remote ? (gait_pawn){remote->id, REMOTE_GENERATION} : pawn_handle(&host->world->pawns.items[slot]);
        while (place < session->pawns.count && session->pawns.items[place].pawn.id) place++;
        if (place == session->pawns.count && !ARRAY_PUSH(&session->pawns, (KnownPawn){0})) return false;
        session->pawns.items[place] =
            (KnownPawn){pawn, host->views.items[slot].shared_version, .first_snapshot = session->snapshot_number};
        session->pawn_count++;
        if (!tell_other_pawn(player, place, slot)) return false;

        /* The candidates stay in order of place. */
        Candidate *candidates = host->candidates.items;
        size_t at = host->candidates.count++;
        for (; at > 0 && candidates[at - 1].place > place; at--) candidates[at] = candidates[at - 1];
        double distance2 = length2(sub(host->grid.by_slot.items[slot].position, player->centre));
        candidates[at] = (Candidate){(uint32_t)place, slot, .distance2 = (float)distance2};
    }
    return true;
}
