#include "store/stored_actions.h"

void write_actions(Writer *writer, const Actions *actions) {
    for (const Action *action = actions->items; action < actions->items + actions->count; action++) {
        const double numbers[] = {XYZ(action->velocity), XYZ(action->launch), action->seconds, action->cooldown};
        write_name(writer, action->name);
        write_settings(writer, &action->factors);
        write_bytes(writer, numbers, sizeof numbers);
        write_bytes(writer, (const uint8_t[]){action->has_velocity, action->has_launch}, 2);
    }
}

void read_actions(Reader *reader, Actions *actions, uint64_t count) {
    reader_require(reader, count <= GAIT_MAX_ACTIONS);
    for (actions->count = 0; (uint64_t)actions->count < count && !reader->failed; actions->count++) {
        Action *action = &actions->items[actions->count];
        double numbers[8];
        uint8_t has[2];
        *action = (Action){0};
        reader_require(reader, read_name(reader, action->name) != NULL);
        read_settings(reader, &action->factors, true);
        read_bytes(reader, numbers, sizeof numbers);
        read_bytes(reader, has, sizeof has);
        action->has_velocity = has[0];
        action->has_launch = has[1];
        if (action->has_velocity) action->velocity = (Vec3){numbers[0], numbers[1], numbers[2]};
        if (action->has_launch) action->launch = (Vec3){numbers[3], numbers[4], numbers[5]};
        action->seconds = numbers[6];
        action->cooldown = numbers[7];
        reader_require(reader, check_action(NULL, action) == GAIT_OK);
        for (const Action *earlier = actions->items; earlier < action; earlier++)
            reader_require(reader, strcmp(earlier->name, action->name) != 0);
    }
}

void write_action_state(Writer *writer, const Actions *actions, const ActionState *state) {
    unsigned in_use = state->held | state->pressed | state->running | state->denied;
    for (int i = 0; i < actions->count; i++) in_use |= (unsigned)(state->ticks[i] > 0) << i;
    in_use &= actions_declared(actions);
    if (in_use) write_u32(writer, (size_t)__builtin_popcount(in_use));
    for (int i = 0; i < actions->count; i++) {
        if (!(in_use >> i & 1)) continue;
        const uint8_t bits[] = {state->held >> i & 1, state->pressed >> i & 1, state->running >> i & 1,
                                state->denied >> i & 1};
        write_name(writer, actions->items[i].name);
        write_u32(writer, state->ticks[i]);
        write_bytes(writer, bits, sizeof bits);
    }
}

static void set_bits(ActionState *state, int index, const uint8_t bits[4]) {
    state->held |= (uint16_t)((bits[0] & 1) << index);
    state->pressed |= (uint16_t)((bits[1] & 1) << index);
    state->running |= (uint16_t)((bits[2] & 1) << index);
    state->denied |= (uint16_t)((bits[3] & 1) << index);
}

void read_action_state(Reader *reader, NamedActionState *named) {
    uint32_t count = read_u32(reader);
    reader_require(reader, count >= 1 && count <= GAIT_MAX_ACTIONS);
    for (named->count = 0; (uint32_t)named->count < count && !reader->failed; named->count++) {
        uint8_t bits[4];
        reader_require(reader, read_name(reader, named->names[named->count]) != NULL);
        named->state.ticks[named->count] = read_u32(reader);
        read_bytes(reader, bits, sizeof bits);
        set_bits(&named->state, named->count, bits);
    }
}

ActionState adopt_action_state(gait_world *world, const NamedActionState *named) {
    const ActionState *from = &named->state;
    ActionState state = {0};
    for (int i = 0; i < named->count; i++) {
        const char *name = named->names[i];
        if (gait_world_find_action(world, name) < 0 &&
            gait_world_set_action(world, &(gait_action_def){name}) != GAIT_OK)
            continue;
        int index = gait_world_find_action(world, name);
        const uint8_t bits[] = {from->held >> i & 1, from->pressed >> i & 1, from->running >> i & 1,
                                from->denied >> i & 1};
        state.ticks[index] = from->ticks[i];
        set_bits(&state, index, bits);
    }
    return state;
}
