#include "tick/steering.h"

#include "tick/events.h"
#include "tick/pawn_step.h"

enum { FEW_GOALS = 256 }; /* with fewer, waking the other threads takes longer than doing without them */

/* A pawn that walks after another aims at where that one will be when the tick ends, and gives up if it was removed. */
static void aim_follower(gait_world *world, Pawn *pawn) {
    Goal *goal = &pawn->state.rare.goal;
    if (!goal->pawn_id) return;
    const Pawn *leader = world_pawn(world, goal->pawn_id);
    if (leader) {
        goal->velocity = state_to_world(&leader->state, leader->state.velocity);
        goal->position = along(pawn_position(leader), goal->velocity, world->dt);
        if (pawns_block(pawn, leader))
            goal->within = greater(goal->within, pawn->state.radius + leader->state.radius + 2 * SKIN);
    } else {
        state_drop_goal(&pawn->state);
        pawn->state.input = (Vec3){0, 0, 0};
        raise_event(world->workers, pawn_handle(pawn), GAIT_EVENT_ARRIVE)->reason = GAIT_REASON_GOAL_REMOVED;
    }
}

static bool publish_agents(gait_world *world) {
    Avoidance *avoidance = &world->avoidance;
    size_t slots = world_slot_count(world);
    if (!avoidance_reserve(avoidance, slots)) return false;
    for (size_t slot = 0; slot < slots; slot++) {
        const Pawn *pawn = &world->pawns.items[slot];
        if (pawn->collides) {
            avoidance_publish(avoidance, slot, pawn_filter(pawn), &pawn->state, pawn->tuning, pawn->route, world->dt);
        } else {
            avoidance->agents.items[slot].decides = false;
            avoidance->cylinders.items[slot] = NO_CYLINDER;
        }
    }
    return grid_build(&avoidance->grid, avoidance->cylinders.items, slots);
}

static void decide(Worker *worker, size_t slot) {
    gait_world *world = worker->world;
    Pawn *pawn = &world->pawns.items[slot];
    if (!(pawn->state.flags & PAWN_HAS_GOAL)) return;
    Goal *goal = &pawn->state.rare.goal;
    goal->detour = goal->push = (Vec2){0, 0};
    goal->priority = goal->hops = goal->avoids = goal->hindrance = 0;
    if (world->colliding_pawns > 1 && world->avoidance.agents.items[slot].decides)
        avoidance_decide(&world->avoidance, slot, worker_load(worker, pawn, &(Ground){NULL}, &worker->update.report));
}

static void decide_job(void *context, int thread) {
    gait_world *world = context;
    for (Span span; thread_pool_claim(world->thread_pool, thread, &span);)
        for (size_t slot = span.first; slot < span.end; slot++)
            if (world->sleep_states.items[slot] == AWAKE) decide(&world->workers[thread], slot);
}

bool steer_pawns(gait_world *world, Pawn *only) {
    size_t first = only ? world_slot_of(world, only) : 0, end = only ? first + 1 : world_slot_count(world), goals = 0;
    for (size_t slot = first; slot < end; slot++) {
        Pawn *pawn = &world->pawns.items[slot];
        if (world->sleep_states.items[slot] != AWAKE || !(pawn->state.flags & PAWN_HAS_GOAL)) continue;
        aim_follower(world, pawn);
        goals++;
    }
    if (!only) world->has_goals = goals > 0;
    if (goals == 0 || world->tick % world_ticks_in(world, 1 / AVOIDANCE_RATE) != 0) return true;
    if (world->colliding_pawns > 1 && !publish_agents(world)) return false;
    if (only) decide(world->workers, first);
    else thread_pool_run(world->thread_pool, goals < FEW_GOALS, end, decide_job, world);
    return true;
}
