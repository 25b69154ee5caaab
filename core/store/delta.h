/* This file compares two copies of a struct by the table of fields, and spells the difference as bytes, so that a
 * network need send only what has changed. A new row in the table is compared and sent with no change here.
 *
 * Each field that differs comes as its u16 id and its value, and a flag's value is one byte. The fields are in order of
 * id. */
#ifndef GAIT_STORE_DELTA_H
#define GAIT_STORE_DELTA_H

#include "store/bytes.h"
#include "store/fields.h"

/* `owner` names the struct, as struct_of gives it. */
bool fields_equal(Group owner, const void *a, const void *b);
void write_delta(Writer *writer, Group owner, const void *state, const void *base);

/* Changes `state`, which is a copy of the base. It reads to the reader's end, or else up to and including the id 0. */
void read_delta(Reader *reader, Group owner, void *state);

#endif
