/* This file gives each layer's name an index, so that a set of layers is one word of bits. A layer is never removed. */
#ifndef GAIT_WORLD_LAYERS_H
#define GAIT_WORLD_LAYERS_H

#include <gait/base.h>

typedef struct Layers {
    int count;
    char names[GAIT_MAX_LAYERS][GAIT_MAX_NAME + 1];
} Layers;

void layers_begin(Layers *layers);
int layers_find(const Layers *layers, const char *name); /* or -1 */

/* These add the names that are new. A caller that fails later takes them back by putting `count` back. */
gait_status layers_take(Layers *layers, const char *name, uint8_t *index, gait_error *error);
gait_status layers_take_all(Layers *layers, const char *const *names, size_t count, uint32_t *bits, gait_error *error);

#endif
