/* A heightfield is a mesh of two triangles to a cell, cut from its lowest X and Y to its highest. */
#include "math/vec.h"
#include "support/error.h"

#include <gait/shape.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_SPACING 0.01 /* cm */

static gait_status check_field(const gait_heightfield *field, gait_error *error) {
    if (field->columns < 2 || field->rows < 2)
        return FAIL(error, GAIT_INVALID, "a heightfield needs at least 2 rows of 2 heights");
    TRY(check_number(error, "the number of triangles", 2 * (double)(field->columns - 1) * (double)(field->rows - 1), 2,
                     GAIT_MAX_TRIANGLES));
    TRY(check_number(error, "spacing", field->spacing_x, LEAST_SPACING, GAIT_MAX_COORDINATE));
    TRY(check_number(error, "spacing", field->spacing_y, LEAST_SPACING, GAIT_MAX_COORDINATE));
    TRY(check_vector(error, "origin", field->origin, GAIT_MAX_COORDINATE));
    for (size_t i = 0; i < field->columns * field->rows; i++)
        TRY(check_number(error, "a height", field->heights[i], -GAIT_MAX_COORDINATE, GAIT_MAX_COORDINATE));
    return GAIT_OK;
}

static void triangulate(const gait_heightfield *field, Vec3 *vertices, uint32_t *indices) {
    uint32_t columns = (uint32_t)field->columns;
    for (uint32_t row = 0; row < field->rows; row++)
        for (uint32_t column = 0; column < columns; column++) {
            uint32_t at = row * columns + column;
            vertices[at] =
                add(field->origin, (Vec3){column * field->spacing_x, row * field->spacing_y, field->heights[at]});
            if (row == 0 || column == 0) continue;
            const uint32_t cell[] = {at - columns - 1, at - columns, at, at - columns - 1, at, at - 1};
            memcpy(indices, cell, sizeof cell);
            indices += 6;
        }
}

gait_shape *gait_shape_heightfield(const gait_heightfield *field, gait_error *error) {
    if (check_field(field, error) != GAIT_OK) return NULL;
    size_t vertex_count = field->columns * field->rows, triangle_count = 2 * (field->columns - 1) * (field->rows - 1);
    Vec3 *vertices = malloc(vertex_count * sizeof *vertices);
    uint32_t *indices = malloc(3 * triangle_count * sizeof *indices);
    gait_shape *shape = NULL;
    if (vertices && indices) {
        triangulate(field, vertices, indices);
        shape = gait_shape_mesh(vertices, vertex_count, indices, triangle_count, error);
    } else {
        (void)FAIL_NO_MEMORY(error);
    }
    free(vertices);
    free(indices);
    return shape;
}
