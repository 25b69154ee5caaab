#include "world/pawn.h"

#include <stdlib.h>
#include <string.h>

bool occupancy_reserve(Occupancy *occupancy, size_t count) {
    if (count <= FEW_TRIGGERS || count <= occupancy->room) return true;
    uint32_t *ids = malloc(2 * count * sizeof *ids);
    if (!ids) return false;
    memcpy(ids, occupancy_ids(occupancy), occupancy->count * sizeof *ids);
    if (occupancy->room) free(occupancy->many);
    occupancy->many = ids;
    occupancy->room = (uint32_t)(2 * count);
    return true;
}

void pawn_free(Pawn *pawn) {
    own_tuning_destroy(pawn->own);
    if (pawn->occupancy.room) free(pawn->occupancy.many);
    if (pawn->name) free(pawn->name);
    if (pawn->route) free(pawn->route);
}

void pawn_resolve_tuning(Pawn *pawn, const Profiles *profiles) {
    const Profile *profile = &profiles->items[pawn->profile];
    OwnTuning *own = pawn->own;
    pawn->tuning = own ? &own->tuning : &profile->tuning;
    if (own) own_tuning_resolve(own, profile);
    pawn->collides = pawn->tuning->collide_pawns != 0;
}

OUT_OF_LINE const Tuning *pawn_tuning_on(const Pawn *pawn, const Profiles *profiles, const Collider *floor,
                                         Tuning *room) {
    if (!floor || floor->properties.surface_count == 0) return pawn->tuning;
    memcpy(room->values, pawn->own ? pawn->own->values : profiles->items[pawn->profile].values, sizeof room->values);
    for (uint32_t i = 0; i < floor->properties.surface_count; i++)
        room->values[floor->surface[i].parameter] *= floor->surface[i].factor;
    tuning_finish(room);
    /* A surface cannot make a floor into a wall, or the pawn would fall and land for ever. It makes it slippery. */
    if (room->tan_slope < pawn->tuning->tan_slope) {
        room->cos_slope = pawn->tuning->cos_slope;
        room->sin_slope = pawn->tuning->sin_slope;
        room->tan_slope = pawn->tuning->tan_slope;
    }
    return room;
}
