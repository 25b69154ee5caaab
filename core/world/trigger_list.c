#include "world/trigger_list.h"

#include "collision/volume.h"
#include "world/world.h"

static ListedTrigger listing_of(const gait_world *world, const Collider *trigger) {
    const Body *body = &trigger->body;
    if (trigger->moving_place)
        return (ListedTrigger){body->id, body->layer_bit, NO_BOUNDS, {NO_BOUNDS.max, NO_BOUNDS.min}};
    return (ListedTrigger){body->id, body->layer_bit, volume_inner_bounds(body),
                           world->scene.triggers.nodes.items[body->leaf].bounds};
}

void trigger_list_refresh(gait_world *world) {
    TriggerList *list = &world->trigger_list;
    bool is_wanted = false;
    for (Worker *worker = world->workers; worker < world->workers + world->def.threads; worker++) {
        is_wanted |= worker->wants_trigger_list;
        worker->wants_trigger_list = false;
    }
    uint64_t edits = world->trigger_edits;
    list->is_fresh &= list->edits == edits;
    if (list->is_fresh || !is_wanted || !ARRAY_RESERVE(&list->all, world->trigger_count)) return;
    list->all.count = 0;
    for (size_t slot = 0; slot < world->collider_handles.slots.count; slot++) {
        const Collider *collider = world->colliders.items[slot];
        if (collider && collider->properties.trigger) list->all.items[list->all.count++] = listing_of(world, collider);
    }
    list->edits = edits;
    list->is_fresh = true;
}
