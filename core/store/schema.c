#include "store/schema.h"

#include <stdlib.h>

/* A group is stored as the bytes of its struct that its fields cover, in their order and without the gaps. */
static void lay_out_group(Layout *layout, Group group) {
    bool covered[sizeof(AnyState)] = {false};
    for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++)
        if (field->group == group) memset(covered + field->offset, true, field->size);

    uint16_t stored_offset[sizeof(AnyState)], size = 0;
    size_t block_count = layout->first_block[group];
    for (size_t at = 0; at < sizeof(AnyState); at++) {
        stored_offset[at] = size;
        if (!covered[at]) continue;
        if (at == 0 || !covered[at - 1]) layout->blocks[block_count++] = (Block){(uint16_t)at, 0};
        layout->blocks[block_count - 1].size++;
        size++;
    }
    layout->first_block[group + 1] = block_count;
    layout->schema.group_sizes[group] = size;

    for (size_t i = 0; i < FIELD_COUNT; i++) {
        const Field *field = &FIELDS[i];
        if (field->group != group) continue;
        uint8_t bit = field->type == TYPE_FLAG ? (uint8_t)__builtin_ctz(field->mask) : 0;
        layout->schema.fields[i] = (StoredField){
            field->id, stored_offset[field->offset], field->size, field->group, field->type, bit, field->role == HINT};
    }
}

const Layout *world_layout(gait_world *world) {
    if (world->layout) return world->layout;
    Layout *layout = world->layout = calloc(1, sizeof *layout);
    if (!layout) return NULL;
    layout->schema.field_count = (uint16_t)FIELD_COUNT;
    for (Group group = 0; group < GROUP_COUNT; group++) lay_out_group(layout, group);
    for (Group owner = 0; owner <= GROUP_PAWN; owner++) fields_set_defaults(owner, &layout->defaults[owner]);
    return layout;
}

static const uint8_t *defaults_of(const Layout *layout, Group group) {
    return (const uint8_t *)&layout->defaults[struct_of(group)];
}

bool group_has_defaults(const Layout *layout, Group group, const void *state) {
    const uint8_t *defaults = defaults_of(layout, group);
    for (const Block *block = first_block(layout, group); block < first_block(layout, group + 1); block++)
        if (memcmp((const uint8_t *)state + block->offset, defaults + block->offset, block->size) != 0) return false;
    return true;
}

static gait_status fail_newer(gait_error *error, uint16_t id) {
    return FAIL(error, GAIT_BAD_DATA, "a newer gait stored this state: its field %d is unknown to gait %s", id,
                gait_version());
}

gait_status unpacker_prepare(Unpacker *unpacker, gait_error *error) {
    const Schema *schema = &unpacker->schema;
    unpacker->is_direct = !unpacker->drops_hints && memcmp(schema, &unpacker->layout->schema, schema_size(schema)) == 0;
    for (size_t i = 0; !unpacker->is_direct && i < schema->field_count; i++) {
        const StoredField *stored = &schema->fields[i];
        const Field *field = field_find(stored->id);
        if (!field && !stored->is_hint) return fail_newer(error, stored->id);
        if (field && field->role == HINT && unpacker->drops_hints) field = NULL;
        unpacker->targets[i] = field;
        if (!field) continue;
        bool fits = stored->group < GROUP_COUNT && struct_of(stored->group) == struct_of(field->group) &&
                    stored->type == field->type && stored->size == field->size && stored->bit < 32 &&
                    stored->offset + stored->size <= schema->group_sizes[stored->group];
        if (!fits) return FAIL(error, GAIT_BAD_DATA, "the snapshot is damaged in its field %d", stored->id);
    }
    return GAIT_OK;
}

static void read_field_by_field(Reader *reader, const Unpacker *unpacker, unsigned groups, void *state) {
    const Schema *schema = &unpacker->schema;
    const uint8_t *bytes[GROUP_COUNT];
    for (Group group = 0; group < GROUP_COUNT; group++)
        bytes[group] = groups >> group & 1 ? reader_skip(reader, schema->group_sizes[group]) : NULL;
    for (size_t i = 0; i < schema->field_count; i++) {
        const StoredField *stored = &schema->fields[i];
        if (unpacker->targets[i] && bytes[stored->group])
            field_set(unpacker->targets[i], state, bytes[stored->group] + stored->offset, 1U << stored->bit);
    }
}

void read_packed(Reader *reader, const Unpacker *unpacker, unsigned groups, void *state, size_t state_size) {
    const Layout *layout = unpacker->layout;
    Group owner = (Group)__builtin_ctz(groups);
    const uint8_t *defaults = defaults_of(layout, owner);
    if (!unpacker->is_direct) {
        memcpy(state, defaults, state_size);
        read_field_by_field(reader, unpacker, groups, state);
        return;
    }
    for (Group group = owner; group < GROUP_COUNT && struct_of(group) == owner; group++)
        for (const Block *block = first_block(layout, group); block < first_block(layout, group + 1); block++) {
            uint8_t *members = (uint8_t *)state + block->offset;
            if (groups >> group & 1) read_bytes(reader, members, block->size);
            else memcpy(members, defaults + block->offset, block->size);
        }
}

typedef struct Tag {
    uint16_t id, size;
} Tag;

void write_tagged(Writer *writer, const Layout *layout, Group owner, const void *state, bool for_another_world) {
    const uint8_t *defaults = defaults_of(layout, owner);
    for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++) {
        if (struct_of(field->group) != owner) continue;
        if (for_another_world && (field->role == HINT || field->role == REFERENCE)) continue;
        const void *value = (const uint8_t *)state + field->offset;
        uint32_t flag;
        if (field->type == TYPE_FLAG) {
            flag = field_flag(field, state);
            if (flag == field_flag(field, defaults)) continue;
            value = &flag;
        } else if (memcmp(value, defaults + field->offset, field->size) == 0) {
            continue;
        }
        write_bytes(writer, &(Tag){field->id, field->size}, sizeof(Tag));
        write_bytes(writer, value, field->size);
    }
    write_bytes(writer, &(Tag){0}, sizeof(Tag));
}

gait_status read_tagged(Reader *reader, Group owner, AnyState *state, gait_error *error) {
    fields_set_defaults(owner, state);
    for (;;) {
        Tag tag;
        read_bytes(reader, &tag, sizeof tag);
        if (tag.id == 0) return GAIT_OK;
        const Field *field = field_find(tag.id);
        if (!field) return fail_newer(error, tag.id);
        reader_require(reader, struct_of(field->group) == owner && tag.size == field->size);
        const uint8_t *value = reader_skip(reader, tag.size);
        if (value && field->role != HINT && field->role != REFERENCE) field_set(field, state, value, 1);
    }
}
