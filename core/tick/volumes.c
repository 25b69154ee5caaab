#include "tick/volumes.h"

#include "collision/cast.h"

static gait_volume volume_to(const Mover *mover, const Body *body) {
    return body->layer_bit & mover->query.layers ? collider_of(body)->properties.volume : GAIT_NO_VOLUME;
}

/* The water's surface is where a ray from the head to the feet meets it. The head is taken at its standing height, so
 * that crouching does not make the water deeper. */
double immersion_of(const Mover *mover) {
    const PawnState *state = mover->state;
    const Scene *scene = mover->query.scene;
    Vec3 feet = state_to_world(state, state->feet),
         head = state_to_world(state, raised(state->feet, mover->tuning->height));
    Cast ray = {{head, head}, 0, sub(feet, head)};
    CastHit hit = {.fraction = 1};
    BoxSearch search;
    box_search_begin(&search, &scene->triggers, bounds_grown(bounds_between(feet, head), EPSILON));
    for (const Body *body; (body = box_search_next(&search));)
        if (volume_to(mover, body) == GAIT_WATER)
            cast_against(scene->kernels, &ray, body->shape, &body->transform, &hit);
    return 1 - hit.fraction;
}

void list_ladders(Worker *worker, double reach) {
    Mover *mover = &worker->mover;
    BoxSearch search;
    box_search_begin(&search, &mover->query.scene->triggers,
                     capsule_bounds(state_axis(mover->state), mover->state->radius + reach + EPSILON));
    worker->ladders.count = 0;
    for (const Body *body; (body = box_search_next(&search));)
        if (volume_to(mover, body) == GAIT_LADDER) worker->ran_out |= !ARRAY_PUSH(&worker->ladders, body);
    mover->ladders = worker->ladders.items;
    mover->ladder_count = worker->ladders.count;
}
