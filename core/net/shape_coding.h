/* This file spells a shape as bytes from which the same shape is made again, to the bit.
 *
 * A mesh is compressed by naming each vertex and each coordinate once, and referring back to it afterwards. That needs
 * no library, which matters because a browser's client has none. */
#ifndef GAIT_NET_SHAPE_CODING_H
#define GAIT_NET_SHAPE_CODING_H

#include "net/wire.h"

/* Such a shape is sent with its collider, and any other only when a client asks for it. */
static inline bool shape_is_small(const gait_shape *shape) {
    return shape->info.kind == GAIT_BOX || shape->info.kind == GAIT_CAPSULE;
}

void write_shape(Writer *writer, const gait_shape *shape);

/* It is NULL, with `error` filled in, if the bytes are damaged or memory runs out. */
gait_shape *read_shape(Reader *reader, gait_error *error);

#endif
