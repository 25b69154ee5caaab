#include "world/layers.h"

#include "support/error.h"

#include <string.h>

void layers_begin(Layers *layers) { *layers = (Layers){3, {"static", "dynamic", "pawn"}}; }

int layers_find(const Layers *layers, const char *name) {
    for (int i = 0; name && i < layers->count; i++)
        if (strcmp(layers->names[i], name) == 0) return i;
    return -1;
}

gait_status layers_take(Layers *layers, const char *name, uint8_t *index, gait_error *error) {
    TRY(check_name(error, "layer", name));
    int found = layers_find(layers, name);
    if (found < 0) {
        if (layers->count == GAIT_MAX_LAYERS)
            return FAIL(error, GAIT_INVALID, "no room for the layer '%s': a world has at most %d layers", name,
                        GAIT_MAX_LAYERS);
        found = layers->count++;
        memcpy(layers->names[found], name, strlen(name) + 1);
    }
    *index = (uint8_t)found;
    return GAIT_OK;
}

gait_status layers_take_all(Layers *layers, const char *const *names, size_t count, uint32_t *bits, gait_error *error) {
    int before = layers->count;
    *bits = 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t index;
        gait_status status = layers_take(layers, names[i], &index, error);
        if (status != GAIT_OK) {
            layers->count = before;
            return status;
        }
        *bits |= 1U << index;
    }
    return GAIT_OK;
}
