/* Cuts polygons into triangles: concave ones too, and those that reach a hole through a slit. */
#ifndef GAIT_LEVEL_POLYGON_H
#define GAIT_LEVEL_POLYGON_H

#include "level/reader.h"

/* Memory that is used again for each polygon of a file. It starts as zeros. */
typedef struct PolygonCutter {
    ARRAY(struct Corner) corners;
    ARRAY(struct Blocker) blockers;
    ARRAY(uint32_t) queue;
    uint64_t steps, allowance; /* of work, over the whole file */
} PolygonCutter;

/* `ring` holds at least three of the reader's vertices. Writes count - 2 triangles, some perhaps with no area. */
bool polygon_cut(PolygonCutter *cutter, LevelReader *reader, const uint32_t *ring, size_t count, uint32_t *triangles);
void polygon_cutter_free(PolygonCutter *cutter);

#endif
