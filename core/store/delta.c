#include "store/delta.h"

static bool differs(const Field *field, const void *state, const void *base) {
    if (field->type == TYPE_FLAG) return field_flag(field, state) != field_flag(field, base);
    return memcmp((const uint8_t *)state + field->offset, (const uint8_t *)base + field->offset, field->size) != 0;
}

bool fields_equal(Group owner, const void *a, const void *b) {
    for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++)
        if (struct_of(field->group) == owner && differs(field, a, b)) return false;
    return true;
}

void write_delta(Writer *writer, Group owner, const void *state, const void *base) {
    for (const Field *field = FIELDS; field < FIELDS + FIELD_COUNT; field++) {
        if (struct_of(field->group) != owner || !differs(field, state, base)) continue;
        write_bytes(writer, &field->id, sizeof field->id);
        if (field->type == TYPE_FLAG) write_bytes(writer, &(uint8_t){field_flag(field, state)}, 1);
        else write_bytes(writer, (const uint8_t *)state + field->offset, field->size);
    }
}

void read_delta(Reader *reader, Group owner, void *state) {
    uint16_t id, last_id = 0;
    for (; reader_left(reader) > 0 && !reader->failed; last_id = id) {
        read_bytes(reader, &id, sizeof id);
        if (id == 0) return;
        const Field *field = field_find(id);
        reader_require(reader, field && struct_of(field->group) == owner && id > last_id);
        if (!field || reader->failed) return;
        const uint8_t *value = reader_skip(reader, field->type == TYPE_FLAG ? 1 : field->size);
        if (!value) return;
        if (field->type == TYPE_FLAG) field_set(field, state, &(uint32_t){*value != 0}, 1);
        else field_set(field, state, value, 0);
    }
}
