/* This file saves and loads the exact state of one pawn, for prediction, and spells the difference between two of them.
 *
 *   the fields of the PawnState that differ: see delta.h
 *   if anything else differs: a u16 that is 0, a byte of the parts below, and those parts in order
 */
#include "store/delta.h"
#include "store/stored_route.h"

#include <stdlib.h>

enum {
    DIFFERS_IN_LAYERS = 1,   /* a u32 of ignored layers, the u16 profile and the u8 layer */
    DIFFERS_IN_TUNING = 2,   /* see write_own_tuning */
    DIFFERS_IN_ROUTE = 8,    /* see stored_route.h */
    DIFFERS_IN_TRIGGERS = 4, /* a u32 count, and a u32 id each */
    DIFFERS_IN_ALL = 15
};

/* Of its Pawns, only the members that copy_pawn copies are used. */
struct gait_saved_pawn {
    Pawn pawn;
    Pawn decoded; /* takes the place of `pawn` once it has passed its checks */
    bool is_filled;
    Bytes bytes;
};

gait_saved_pawn *gait_saved_pawn_create(void) { return calloc(1, sizeof(gait_saved_pawn)); }

void gait_saved_pawn_destroy(gait_saved_pawn *saved) {
    if (!saved) return;
    pawn_free(&saved->pawn);
    pawn_free(&saved->decoded);
    free(saved->bytes.items);
    free(saved);
}

static const uint32_t *trigger_ids(const Pawn *pawn) { return occupancy_ids((Occupancy *)&pawn->occupancy); }

/* Copies the state and leaves the tuning to be resolved. If memory runs out, it changes nothing and is false. */
static bool copy_pawn(Pawn *to, const Pawn *from) {
    if (!occupancy_reserve(&to->occupancy, from->occupancy.count)) return false;
    const Route *route = pawn_route(from);
    if (route && !route_reserve(&to->route, route->count)) return false;
    if (from->own) {
        OwnTuning *own = to->own ? to->own : calloc(1, sizeof *own);
        if (!own) return false;
        if (!ARRAY_RESERVE(&own->modifiers, from->own->modifiers.count)) {
            if (!to->own) free(own);
            return false;
        }
        to->own = own;
    }
    if (to->own) own_tuning_copy(to->own, from->own);
    if (route) route_copy(to->route, route);
    else if (to->route) to->route->count = 0;
    to->occupancy.count = from->occupancy.count;
    memcpy(occupancy_ids(&to->occupancy), trigger_ids(from), from->occupancy.count * sizeof(uint32_t));
    to->state = from->state;
    to->ignores = from->ignores;
    to->profile = from->profile;
    to->layer = from->layer;
    return true;
}

static uint8_t parts_that_differ(const Pawn *a, const Pawn *b) {
    uint8_t parts = 0;
    if (a->ignores != b->ignores || a->profile != b->profile || a->layer != b->layer) parts |= DIFFERS_IN_LAYERS;
    if (!own_tuning_equal(a->own, b->own)) parts |= DIFFERS_IN_TUNING;
    if (a->occupancy.count != b->occupancy.count ||
        memcmp(trigger_ids(a), trigger_ids(b), a->occupancy.count * sizeof(uint32_t)) != 0)
        parts |= DIFFERS_IN_TRIGGERS;
    if (pawn_route(a) && !(pawn_route(b) && route_equal(a->route, b->route))) parts |= DIFFERS_IN_ROUTE;
    return parts;
}

bool gait_saved_pawn_equal(const gait_saved_pawn *a, const gait_saved_pawn *b) {
    return fields_equal(GROUP_PAWN, &a->pawn.state, &b->pawn.state) && parts_that_differ(&a->pawn, &b->pawn) == 0;
}

/* Gives the base's pawn, or else fills `room` with the defaults. */
static const Pawn *pawn_or_defaults(const gait_saved_pawn *base, Pawn *room) {
    if (base) return &base->pawn;
    AnyState defaults;
    fields_set_defaults(GROUP_PAWN, &defaults);
    *room = (Pawn){.state = defaults.pawn};
    return room;
}

/* It is false when memory runs out. */
static bool encode(Bytes *bytes, const Pawn *pawn, const gait_saved_pawn *base) {
    Pawn room;
    const Pawn *from = pawn_or_defaults(base, &room);
    Writer writer = {bytes, false};
    bytes->count = 0;
    write_delta(&writer, GROUP_PAWN, &pawn->state, &from->state);
    uint8_t parts = parts_that_differ(pawn, from);
    if (parts) write_bytes(&writer, (const uint8_t[]){0, 0, parts}, 3);
    if (parts & DIFFERS_IN_LAYERS) {
        write_u32(&writer, pawn->ignores);
        write_bytes(&writer, &pawn->profile, sizeof pawn->profile);
        write_bytes(&writer, &pawn->layer, sizeof pawn->layer);
    }
    if (parts & DIFFERS_IN_TUNING) write_own_tuning(&writer, pawn->own, 0);
    if (parts & DIFFERS_IN_ROUTE) write_route(&writer, pawn->route);
    if (parts & DIFFERS_IN_TRIGGERS) {
        write_u32(&writer, pawn->occupancy.count);
        write_bytes(&writer, trigger_ids(pawn), pawn->occupancy.count * sizeof(uint32_t));
    }
    return !writer.ran_out;
}

static gait_status check_filled(gait_error *error, const gait_saved_pawn *saved) {
    return saved->is_filled ? GAIT_OK : FAIL(error, GAIT_INVALID, "the saved pawn is empty");
}

gait_status gait_saved_pawn_encode(gait_saved_pawn *saved, const gait_saved_pawn *base, const void **bytes,
                                   size_t *size, gait_error *error) {
    TRY(check_filled(error, saved));
    if (base) TRY(check_filled(error, base));
    if (!encode(&saved->bytes, &saved->pawn, base)) return FAIL_NO_MEMORY(error);
    *bytes = saved->bytes.items;
    *size = saved->bytes.count;
    return GAIT_OK;
}

/* It is false when memory runs out. */
static bool read_parts(Reader *reader, Pawn *pawn) {
    uint8_t parts;
    read_bytes(reader, &parts, sizeof parts);
    reader_require(reader, parts <= DIFFERS_IN_ALL);
    if (parts & DIFFERS_IN_LAYERS) {
        pawn->ignores = read_u32(reader);
        read_bytes(reader, &pawn->profile, sizeof pawn->profile);
        read_bytes(reader, &pawn->layer, sizeof pawn->layer);
    }
    if (parts & DIFFERS_IN_TUNING && !read_own_tuning(reader, &pawn->own)) return false;
    if (parts & DIFFERS_IN_ROUTE && !read_route(reader, &pawn->route)) return false;
    if (!(parts & DIFFERS_IN_TRIGGERS)) return true;
    size_t count = reader_bound(reader, read_u32(reader), sizeof(uint32_t));
    if (!occupancy_reserve(&pawn->occupancy, count)) return false;
    uint32_t *ids = occupancy_ids(&pawn->occupancy);
    pawn->occupancy.count = (uint32_t)count;
    for (size_t i = 0; i < count; i++) {
        ids[i] = read_u32(reader);
        reader_require(reader, ids[i] > (i > 0 ? ids[i - 1] : 0));
    }
    return true;
}

gait_status gait_saved_pawn_decode(gait_saved_pawn *saved, const gait_saved_pawn *base, const void *bytes, size_t size,
                                   gait_error *error) {
    if (base) TRY(check_filled(error, base));
    Pawn room, *decoded = &saved->decoded;
    if (!copy_pawn(decoded, pawn_or_defaults(base, &room))) return FAIL_NO_MEMORY(error);
    Reader reader = {bytes, size ? (const uint8_t *)bytes + size : bytes, false};
    read_delta(&reader, GROUP_PAWN, &decoded->state);
    if (reader_left(&reader) > 0 && !read_parts(&reader, decoded)) return FAIL_NO_MEMORY(error);
    if (reader.failed || reader_left(&reader) > 0 || !state_is_sound(&decoded->state, true) ||
        !route_fits_state(decoded->route, &decoded->state))
        return FAIL(error, GAIT_BAD_DATA, "the saved pawn is damaged, or a gait of other rules encoded it");
    room = saved->pawn;
    saved->pawn = *decoded;
    *decoded = room;
    saved->is_filled = true;
    return GAIT_OK;
}

gait_status gait_pawn_save(gait_world *world, gait_pawn handle, gait_saved_pawn *saved) {
    Pawn *pawn;
    TRY(pawn_find(world, handle, &pawn));
    world_tell_changes(world); /* which may change the state */
    if (!copy_pawn(&saved->pawn, pawn)) return FAIL_NO_MEMORY(&world->error);
    saved->is_filled = true;
    return GAIT_OK;
}

/* A cache holds what blocks a capsule of one radius, in the frame of that capsule. */
static bool can_share_cache(const Pawn *a, const Pawn *b) {
    const Rotation *first = state_frame(&a->state), *second = state_frame(&b->state);
    bool same_frame = first && second
                          ? same(first->x, second->x) && same(first->y, second->y) && same(first->z, second->z)
                          : first == second;
    return same_frame && a->ignores == b->ignores && a->state.radius == b->state.radius;
}

static void journal_load(gait_journal *journal, const Pawn *pawn) {
    Bytes bytes = {0};
    journal->lost |= !encode(&bytes, pawn, NULL);
    journal_bare(journal, CHANGE_LOAD_PAWN, pawn->id);
    journal_bytes(journal, bytes.items, bytes.count);
    free(bytes.items);
}

gait_status gait_pawn_load(gait_world *world, gait_pawn handle, const gait_saved_pawn *saved) {
    Pawn *pawn;
    const Pawn *from = &saved->pawn;
    TRY(pawn_find(world, handle, &pawn));
    TRY(check_filled(&world->error, saved));
    if (from->profile >= world->profiles.count)
        return FAIL(&world->error, GAIT_NOT_FOUND, "the saved pawn has profile number %d, which this world lacks",
                    from->profile);
    if (from->layer >= world->layers.count)
        return FAIL(&world->error, GAIT_NOT_FOUND, "the saved pawn has layer number %d, which this world lacks",
                    from->layer);

    /* Colliders that have come or gone are told now, or the next tick would disturb the loaded state for them. */
    world_tell_changes(world);
    bool keeps_cache = can_share_cache(pawn, from);
    if (!copy_pawn(pawn, from)) return FAIL_NO_MEMORY(&world->error);
    world->colliding_pawns -= pawn->collides;
    pawn_resolve_tuning(pawn, &world->profiles);
    world->colliding_pawns += pawn->collides;
    world->has_goals |= (pawn->state.flags & PAWN_HAS_GOAL) != 0;
    pawn->jump_is_let_go = false;
    pawn->safe_region.stamp = 0;
    if (!keeps_cache) pawn_invalidate_cache(pawn);
    pawn_wake(world, pawn);
    pawn_reindex(world, pawn);
    NOTE(world, load, pawn);
    return GAIT_OK;
}
