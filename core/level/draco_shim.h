/* Draco's decoder, which is C++, behind plain C functions. No exception leaves them. */
#ifndef GAIT_LEVEL_DRACO_SHIM_H
#define GAIT_LEVEL_DRACO_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DracoMesh DracoMesh;

typedef struct DracoCounts {
    uint32_t triangles, vertices;
} DracoCounts;

/* What the data's header says that it holds, without decoding it. False unless it is a mesh of bitstream 2.2, which
 * is the version that glTF names. */
bool draco_measure(const uint8_t *bytes, size_t size, DracoCounts *counts);

/* NULL if the data is damaged or memory runs out. Seams may make more vertices than the header said. */
DracoMesh *draco_decode(const uint8_t *bytes, size_t size, DracoCounts *counts);
void draco_free(DracoMesh *mesh);

/* Writes three for each triangle. */
void draco_copy_indices(const DracoMesh *mesh, uint32_t *indices);

/* Writes `width` numbers for each vertex. False if the mesh has no such attribute. */
bool draco_copy_attribute(DracoMesh *mesh, uint32_t id, size_t width, bool normalized, float *values);

#ifdef __cplusplus
}
#endif

#endif
