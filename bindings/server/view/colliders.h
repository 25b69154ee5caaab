/* What one page has been told of the colliders, so that a frame holds only what has changed. All zeros is a page that
 * knows nothing.
 */
#ifndef GAIT_SERVER_VIEW_COLLIDERS_H
#define GAIT_SERVER_VIEW_COLLIDERS_H

#include "view.h"

#include <gait/gait.h>

typedef struct view_colliders {
    buffer known;  /* in order of id */
    size_t patrol; /* the first of those that the next frame looks at although they have never moved */
    uint64_t edits, tick;
} view_colliders;

/* Writes a record for each collider that is new, changed or removed. Returns how many it looked at. */
size_t view_colliders_write(view_colliders *told, gait_world *world, view_message *message);

#endif
