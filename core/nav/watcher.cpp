#include "nav/watcher.hpp"

#include <cstring>

namespace nav {

/* The floor's surface is left out, since the pawn will not carry it along. */
static double own_value(gait_world *world, gait_pawn pawn, gait_parameter parameter) {
    double value = 0;
    auto keep = [](const gait_source *source, void *kept) {
        if (source->kind != GAIT_FROM_SURFACE && source->kind != GAIT_FROM_LIMIT)
            *static_cast<double *>(kept) = source->value;
    };
    check(world, gait_pawn_explain(world, pawn, parameter, keep, &value));
    const gait_parameter_info *info = gait_parameter_describe(parameter);
    return std::clamp(info->type == GAIT_NUMBER ? value : std::floor(value), info->min, info->max);
}

Walker read_walker(gait_world *world, gait_walker who) {
    gait_world_def def = gait_world_describe(world).def;
    Walker walker{{}, def.gravity, def.kill_z};
    if (who.pawn.id) {
        for (int i = 0; i < GAIT_PARAMETER_COUNT; i++) walker.values[i] = own_value(world, who.pawn, gait_parameter(i));
        gait_pawn_info info;
        check(world, gait_pawn_get(world, who.pawn, &info));
        gait_profile_info profile;
        check(world, gait_world_get_profile(world, info.profile, &profile));
        for (int i : {GAIT_RADIUS, GAIT_HEIGHT}) walker.has_own_size |= walker.values[i] != profile.values[i];
        for (int i = 0; i < GAIT_MAX_LAYERS; i++) {
            const char *layer = info.ignores >> i & 1 ? gait_world_layer_name(world, i) : nullptr;
            if (layer && strcmp(layer, "pawn") != 0) walker.ignores.emplace_back(layer);
        }
    } else {
        gait_profile_info profile;
        check(world, gait_world_get_profile(world, who.profile ? who.profile : "default", &profile));
        std::copy_n(profile.values, GAIT_PARAMETER_COUNT, walker.values.begin());
    }
    walker.hash = hash_bytes(walker.values.data(), sizeof walker.values);
    walker.hash = hash_bytes(&walker.gravity, sizeof walker.gravity, walker.hash);
    walker.hash = hash_bytes(&walker.kill_z, sizeof walker.kill_z, walker.hash);
    for (const std::string &layer : walker.ignores)
        walker.hash = hash_bytes(layer.c_str(), layer.size() + 1, walker.hash);
    return walker;
}

static bool is_same(const Fixture &fixture, const gait_collider_info &info) {
    const gait_collider_def &def = info.def;
    auto same_factor = [](gait_factor a, gait_factor b) { return a.parameter == b.parameter && a.factor == b.factor; };
    return gait_shape_describe(fixture.shape.get())->hash == gait_shape_describe(info.shape)->hash &&
           fixture.pose.position == def.pose.position && fixture.pose.yaw == def.pose.yaw &&
           fixture.pose.pitch == def.pose.pitch && fixture.pose.roll == def.pose.roll && fixture.layer == def.layer &&
           fixture.can_step_up == def.can_step_up && fixture.volume == def.volume &&
           fixture.is_trigger == def.trigger && fixture.one_way == def.one_way && fixture.launch == def.launch &&
           fixture.surface_velocity == def.surface_velocity &&
           std::equal(fixture.surface.begin(), fixture.surface.end(), def.surface, def.surface + def.surface_count,
                      same_factor);
}

static Fixture fixture_of(const gait_collider_info &info) {
    const gait_collider_def &def = info.def;
    return {{gait_shape_retain(info.shape), gait_shape_release},
            def.pose,
            info.bounds,
            def.layer,
            def.can_step_up,
            def.trigger,
            def.one_way,
            def.volume,
            {def.surface, def.surface + def.surface_count},
            def.surface_velocity,
            def.launch};
}

std::vector<Edit> Watcher::look(gait_world *world, std::vector<Box> &places) {
    gait_world_info now = gait_world_describe(world);
    std::vector<Edit> edits;
    if (seen_edits == now.collider_edits + now.motion_edits) return edits;

    // Both lists are in order of id.
    auto old = known.begin();
    auto drop_old = [&] {
        places.push_back(old->second.bounds);
        edits.emplace_back(FixtureEdit{old->first});
        old = known.erase(old);
    };
    for (gait_collider collider{}; (collider = gait_world_next_collider(world, collider)).id;) {
        gait_collider_info info;
        check(world, gait_collider_get(world, collider, &info));
        bool moves_pawns = !info.def.trigger || info.def.volume != GAIT_NO_VOLUME || !(info.def.launch == Vec{});
        if (info.moving || info.def.disabled || !moves_pawns) continue;
        while (old != known.end() && old->first < collider.id) drop_old();
        if (old != known.end() && old->first == collider.id) {
            if (is_same(old->second, info)) {
                ++old;
                continue;
            }
            drop_old();
        }
        places.push_back(info.bounds);
        edits.emplace_back(FixtureEdit{collider.id, known.emplace_hint(old, collider.id, fixture_of(info))->second});
    }
    while (old != known.end()) drop_old();
    seen_edits = now.collider_edits + now.motion_edits;
    return edits;
}

} // namespace nav
