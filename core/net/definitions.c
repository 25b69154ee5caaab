#include "net/definitions.h"

#include "store/stored_actions.h"

#include <stdlib.h>

void write_definitions(Writer *writer, const gait_world *world) {
    const Profiles *profiles = &world->profiles;
    write_f64(writer, world->def.tick_rate);
    write_f64(writer, world->def.gravity);
    write_f64(writer, world->def.kill_z);
    write_varint(writer, (uint64_t)world->layers.count);
    for (int i = 0; i < world->layers.count; i++) write_name(writer, world->layers.names[i]);
    write_bytes(writer, profiles->defaults, sizeof profiles->defaults);
    write_varint(writer, profiles->count);
    for (const Profile *profile = profiles->items; profile < profiles->items + profiles->count; profile++) {
        write_name(writer, profile->name);
        write_varint(writer, profile->parent);
        write_settings(writer, &profile->settings);
    }
    write_varint(writer, (uint64_t)world->actions.count);
    write_actions(writer, &world->actions);
}

static gait_status read_profiles(Reader *reader, Profiles *profiles) {
    Name name;
    read_bytes(reader, profiles->defaults, sizeof profiles->defaults);
    for (int i = 0; i < GAIT_PARAMETER_COUNT; i++)
        reader_require(reader, gait_setting_check((gait_setting){i, profiles->defaults[i], false}, NULL) == GAIT_OK);
    size_t count = (size_t)read_varint(reader, GAIT_MAX_PROFILES);
    for (size_t i = 0; i < count && !reader->failed; i++) {
        TRY(profiles_add(profiles, read_name(reader, name), NULL));
        if (profiles->count != i + 1) return GAIT_BAD_DATA;
        profiles->items[i].parent = (uint32_t)read_varint(reader, i == 0 ? 0 : count - 1);
        read_settings(reader, &profiles->items[i].settings, false);
    }
    return reader->failed || count == 0 ? GAIT_BAD_DATA : profiles_resolve(profiles, NULL);
}

gait_status read_definitions(Reader *reader, gait_world **world) {
    gait_world_def def = gait_world_defaults();
    def.tick_rate = read_f64(reader);
    def.gravity = read_f64(reader);
    def.kill_z = read_f64(reader);
    gait_error error;
    if (!*world && !(*world = gait_world_create(&def, &error))) return error.status;
    if (def.tick_rate != (*world)->def.tick_rate) return GAIT_BAD_DATA;
    TRY(gait_world_set_gravity(*world, def.gravity));
    TRY(gait_world_set_kill_z(*world, def.kill_z));

    Layers layers = {0};
    for (int i = 0, count = (int)read_varint(reader, GAIT_MAX_LAYERS); i < count; i++) {
        Name name;
        uint8_t index;
        TRY(layers_take(&layers, read_name(reader, name), &index, NULL));
        reader_require(reader, index == i);
    }
    Profiles profiles = {0};
    gait_status status = read_profiles(reader, &profiles);
    Actions actions = {0};
    read_actions(reader, &actions, read_varint(reader, GAIT_MAX_ACTIONS));
    if (status == GAIT_OK && reader->failed) status = GAIT_BAD_DATA;
    if (status != GAIT_OK) {
        free(profiles.items);
        return status;
    }
    free((*world)->profiles.items);
    (*world)->profiles = profiles;
    (*world)->layers = layers;
    (*world)->actions = actions;
    return GAIT_OK;
}
