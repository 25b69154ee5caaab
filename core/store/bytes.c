#include "store/bytes.h"

#include <stdlib.h>

void write_name(Writer *writer, const char *name) {
    uint8_t size = name ? (uint8_t)strlen(name) : 0;
    write_bytes(writer, &size, 1);
    write_bytes(writer, name, size);
}

void write_settings(Writer *writer, const Settings *settings) {
    write_bytes(writer, &settings->own, sizeof settings->own);
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        if (settings_have(settings, i)) write_bytes(writer, &settings->values[i], sizeof(double));
}

void write_own_tuning(Writer *writer, const OwnTuning *own, uint64_t first_tick) {
    static const OwnTuning NONE;
    if (!own) own = &NONE;
    write_settings(writer, &own->overrides);
    write_u32(writer, own->modifiers.count);
    for (size_t i = 0; i < own->modifiers.count; i++) {
        const Modifier *modifier = &own->modifiers.items[i];
        uint64_t end_tick = modifier->end_tick == FOR_GOOD ? FOR_GOOD : modifier_ticks_left(modifier, first_tick);
        write_name(writer, modifier->name);
        write_bytes(writer, &end_tick, sizeof end_tick);
        write_settings(writer, &modifier->factors);
    }
}

const char *read_name(Reader *reader, Name name) {
    uint8_t size;
    read_bytes(reader, &size, 1);
    read_bytes(reader, name, size);
    name[size] = '\0';
    reader_require(reader, strlen(name) == size);
    return size ? name : NULL;
}

void read_settings(Reader *reader, Settings *settings, bool are_factors) {
    *settings = (Settings){0};
    read_bytes(reader, &settings->own, sizeof settings->own);
    reader_require(reader, settings->own <= UINT64_MAX >> (64 - GAIT_PARAMETER_COUNT));
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) {
        if (!settings_have(settings, i)) continue;
        read_bytes(reader, &settings->values[i], sizeof(double));
        gait_status status = are_factors ? factor_check((gait_factor){i, settings->values[i]}, NULL)
                                         : gait_setting_check((gait_setting){i, settings->values[i], false}, NULL);
        reader_require(reader, status == GAIT_OK);
    }
}

bool read_own_tuning(Reader *reader, OwnTuning **place) {
    if (!*place) *place = calloc(1, sizeof **place);
    OwnTuning *own = *place;
    if (!own) return false;
    own->modifiers.count = 0;
    read_settings(reader, &own->overrides, false);
    uint32_t count = read_u32(reader);
    reader_require(reader, count <= GAIT_MAX_MODIFIERS);
    if (reader->failed) return true;
    if (!ARRAY_RESERVE(&own->modifiers, count)) return false;
    for (uint32_t i = 0; i < count; i++) {
        Modifier *modifier = &own->modifiers.items[i];
        char *name = modifier->name;
        reader_require(reader, read_name(reader, name) && (i == 0 || strcmp(modifier[-1].name, name) < 0));
        read_bytes(reader, &modifier->end_tick, sizeof modifier->end_tick);
        read_settings(reader, &modifier->factors, true);
        own->modifiers.count++;
    }
    return true;
}
