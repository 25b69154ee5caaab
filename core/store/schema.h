/* This file stores the fields of a struct, in one of two ways.
 *
 * Packed: a file starts with a schema that says where each field lies, and each group is then a few blocks of bytes.
 * A snapshot is written so, because when its schema is this build's own, a crowd is read by copying alone.
 *
 * Tagged: each field that does not have its default comes with its id, in order of id. This is independent of the
 * table's other rows, so hashes are taken of it. It is also the shorter form for a single pawn. */
#ifndef GAIT_STORE_SCHEMA_H
#define GAIT_STORE_SCHEMA_H

#include "store/bytes.h"
#include "store/fields.h"

enum { MAX_FIELDS = 512 };

typedef struct StoredField {
    uint16_t id;
    uint16_t offset, size; /* in its group, in bytes */
    uint8_t group, type;
    uint8_t bit; /* of a flag */
    uint8_t is_hint;
} StoredField;

/* A file holds it up to the last of its fields. */
typedef struct Schema {
    uint16_t field_count;
    uint16_t group_sizes[GROUP_COUNT];
    StoredField fields[MAX_FIELDS];
} Schema;

_Static_assert(sizeof(StoredField) == 10 && offsetof(Schema, fields) == 12, "files hold these as they are");

static inline size_t schema_size(const Schema *schema) {
    return offsetof(Schema, fields) + schema->field_count * sizeof(StoredField);
}

/* Fields that lie next to each other in their struct. */
typedef struct Block {
    uint16_t offset, size;
} Block;

/* What follows from the table. A world works it out once. */
typedef struct Layout {
    Schema schema;
    size_t first_block[GROUP_COUNT + 1]; /* by group */
    Block blocks[MAX_FIELDS];
    AnyState defaults[GROUP_PAWN + 1]; /* by struct_of */
} Layout;

/* NULL when memory runs out. */
const Layout *world_layout(gait_world *world);

static inline const Block *first_block(const Layout *layout, Group group) {
    return &layout->blocks[layout->first_block[group]];
}

static inline void write_packed(Writer *writer, const Layout *layout, Group group, const void *state) {
    for (const Block *block = first_block(layout, group); block < first_block(layout, group + 1); block++)
        write_bytes(writer, (const uint8_t *)state + block->offset, block->size);
}

bool group_has_defaults(const Layout *layout, Group group, const void *state);

/* How to read the packed groups of one file. */
typedef struct Unpacker {
    const Layout *layout;
    bool is_direct;   /* the file has this build's schema and rules, so what follows is not needed */
    bool drops_hints; /* the file was made under other rules */
    Schema schema;
    const Field *targets[MAX_FIELDS]; /* for each of the schema's fields; NULL if it is skipped */
} Unpacker;

/* Matches `unpacker->schema` with the table. It fails on a schema that is damaged, or has an essential field that is
 * unknown here. */
gait_status unpacker_prepare(Unpacker *unpacker, gait_error *error);

/* Reads into `state` the groups of its struct that are in `groups`, which has the bit 1 << group for each. A field that
 * they lack gets its default. */
void read_packed(Reader *reader, const Unpacker *unpacker, unsigned groups, void *state, size_t state_size);

/* Writes the fields of the struct `owner`, and then the id 0. If they are for another world, it leaves out hints and
 * references. Each has a u16 id, a u16 size and its value; a flag's value is a u32 that is 0 or 1. */
void write_tagged(Writer *writer, const Layout *layout, Group owner, const void *state, bool for_another_world);

/* Reads what was written for another world. It fails on a field that is unknown here. */
gait_status read_tagged(Reader *reader, Group owner, AnyState *state, gait_error *error);

#endif
