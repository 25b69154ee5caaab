#include "crowd/avoidance.h"

#include "collision/cast.h"
#include "movement/braking.h"
#include "movement/drive.h"
#include "movement/route.h"

#include <stdlib.h>

#define HORIZON 0.6      /* seconds for which a pawn looks ahead */
#define MOST_SIGHT 8.0   /* radii, however fast it is */
#define MARGIN 0.1       /* of its radius: the gap that it tries to keep */
#define CLOSE 0.75       /* of its radius: the gap within which it makes way, or counts as queueing */
#define YIELD_PACE 0.6   /* of its top speed */
#define PROBE_TIME 0.15  /* seconds of a detour that are checked for walls and edges */
#define BARRED_AFTER 0.2 /* seconds without headway */
#define SLIDE_TIME 0.5   /* seconds */
#define GATHERING 14.0   /* radii from its goal within which those who stand are taken to have got there first */

enum { MAX_SEEN = 10, MAX_PROBES = 4, MAX_HOPS = 16 };

bool avoidance_reserve(Avoidance *avoidance, size_t slots) {
    return ARRAY_RESERVE(&avoidance->agents, slots) && ARRAY_RESERVE(&avoidance->cylinders, slots);
}

void avoidance_free(Avoidance *avoidance) {
    free(avoidance->agents.items);
    free(avoidance->cylinders.items);
    grid_free(&avoidance->grid);
}

static Vec2 direction_or_zero(Vec2 way) {
    double size = flat_length(way);
    return size > EPSILON ? flat_scale(way, 1 / size) : (Vec2){0, 0};
}

/* The id is worked into the priority, or two pawns might lend the same one to rows that then block each other. */
static Rank own_rank(const PawnState *state, const Leg *leg, uint32_t id) {
    const double per_id = 1e-10, never = 1e30;
    double priority = goal_is_on_link(&state->rare.goal) ? 0 : 1 + leg_length_left(leg);
    return (Rank){state->rare.goal.stage == ROUTE_AWAITED ? never : priority + id * per_id, 0, id};
}

/* A pawn that presses on a wall needs room along that wall. */
static Vec2 turned_by_wall(const PawnState *state, Vec2 direction) {
    if (!(state->flags & PAWN_TOUCHING) || tag_is_obstacle(state->rare.wall.tag)) return direction;
    Vec2 normal = direction_or_zero(flat(state->rare.wall.normal));
    return direction_or_zero(flat_along(direction, normal, greater(0, -flat_dot(direction, normal))));
}

void avoidance_publish(Avoidance *avoidance, size_t slot, CrowdFilter filter, const PawnState *state,
                       const Tuning *tuning, const Route *route, double dt) {
    Agent *agent = &avoidance->agents.items[slot];
    *agent = (Agent){.centre = state_to_world(state, raised(state->feet, state->height / 2)),
                     .velocity = state_to_world(state, state->velocity),
                     .radius = state->radius,
                     .half_height = state->height / 2,
                     .filter = filter,
                     .has_goal = state->flags & PAWN_HAS_GOAL};
    double sight = state->radius;
    if (agent->has_goal) {
        const Goal *goal = &state->rare.goal;
        Leg leg = current_leg(state, route);
        bool borrows = goal->hops > 0;
        Vec2 push = borrows ? goal->push : direction_or_zero(flat(leg.way));
        agent->push = state_to_world(state, with_z(turned_by_wall(state, push), 0));
        agent->goal = goal->position;
        agent->is_barred = goal->hindrance == HINDRANCE_STANDING && goal->idle_ticks * dt > BARRED_AFTER;
        agent->speed = tuning->max_speed;
        agent->rank = borrows ? (Rank){goal->priority, goal->hops, filter.id} : own_rank(state, &leg, filter.id);
        agent->decides = !goal_is_on_link(goal) && (state->mode == GAIT_WALKING || state->mode == GAIT_SWIMMING);
        sight += clamp(tuning->max_speed * HORIZON / 2, state->radius, MOST_SIGHT * state->radius);
    }
    double across = state->flags & PAWN_TILTED ? sight + agent->half_height : sight;
    double upward = state->flags & PAWN_TILTED ? across : agent->half_height;
    avoidance->cylinders.items[slot] =
        cylinder_around(flat(agent->centre), across, agent->centre.z - upward, agent->centre.z + upward);
}

/* A neighbour, in the frame of the pawn that decides. */
typedef struct Seen {
    const Agent *agent;
    Vec2 offset, velocity; /* the second is relative to what carries the pawn */
    double gap;
    double margin; /* the gap to pass it with */
    double weight; /* of a collision with it */
} Seen;

/* The nearest neighbours, in order of gap and then of slot. */
typedef struct View {
    const Agent *agents, *own;
    const PawnState *state;
    size_t count;
    Seen seen[MAX_SEEN + 1];
} View;

static bool note_neighbour(int32_t slot, void *context) {
    View *view = context;
    const Agent *own = view->own, *other = &view->agents[slot];
    if (other == own || own->filter.layer_bit & other->filter.ignores || other->filter.layer_bit & own->filter.ignores)
        return true;
    Vec3 offset = state_from_world(view->state, sub(other->centre, own->centre));
    if (fabs(offset.z) >= own->half_height + other->half_height - lesser(own->radius, other->radius)) return true;
    double gap = flat_length(flat(offset)) - (own->radius + other->radius);
    size_t place = view->count;
    while (place > 0 && (view->seen[place - 1].gap > gap ||
                         (view->seen[place - 1].gap == gap && view->seen[place - 1].agent > other)))
        place--;
    if (place == MAX_SEEN || (place > 0 && view->seen[place - 1].agent == other)) return true;
    for (size_t at = view->count; at > place; at--) view->seen[at] = view->seen[at - 1];
    view->seen[place] = (Seen){other, flat(offset), .gap = gap};
    view->count += view->count < MAX_SEEN;
    return true;
}

static bool goes_first(const Agent *other, Rank rank) {
    if (!other->has_goal) return false;
    if (other->rank.priority != rank.priority) return other->rank.priority < rank.priority;
    return other->rank.hops != rank.hops ? other->rank.hops < rank.hops : other->rank.id < rank.id;
}

static bool shares_goal(const Agent *own, const Agent *other) {
    return other->has_goal && length2(sub(other->goal, own->goal)) < square(own->radius);
}

/* What a pawn would do if nobody were in its way. */
typedef struct Intent {
    Vec2 direction;
    double pace;  /* as a share of its top speed */
    double reach; /* cm beyond which nothing is in its way */
    Rank rank;
    bool gathers; /* it is near its goal, and others stand there already */
    bool backs_off;
} Intent;

/* Of the neighbours that go first and need the pawn's place, it makes way for the foremost. */
static void yield_to_neighbours(const View *view, Intent *intent) {
    const Agent *own = view->own, *first = NULL;
    Vec2 away = {0, 0}, push = {0, 0};
    for (const Seen *seen = view->seen; seen < view->seen + view->count && seen->gap < CLOSE * own->radius; seen++) {
        const Agent *other = seen->agent;
        if (!goes_first(other, first ? first->rank : intent->rank) || other->rank.hops >= MAX_HOPS) continue;
        if (other->filter.id == view->state->rare.goal.pawn_id) continue;
        if ((other->is_barred || intent->gathers) && shares_goal(own, other)) continue;
        Vec2 from_it = direction_or_zero(flat_scale(seen->offset, -1));
        Vec2 its_push = flat(state_from_world(view->state, other->push));
        /* One that is held up may be wedged between this pawn and something else, so it gets room at its sides too. */
        bool is_held_up = flat_dot(seen->velocity, its_push) < other->speed / 4 && seen->gap < MARGIN * own->radius;
        if (flat_is_zero(its_push) || flat_dot(its_push, from_it) < (is_held_up ? -0.1 : 0.35)) continue;
        first = other;
        away = from_it;
        push = its_push;
    }
    if (!first) return;
    intent->rank = (Rank){first->rank.priority, first->rank.hops + 1, own->filter.id};
    if (flat_dot(intent->direction, away) > 0.5) return; /* Its own way takes it clear. */
    Vec2 side = {push.y, -push.x};
    intent->direction = direction_or_zero(flat_along(away, side, flat_dot(side, away) < 0 ? -0.7 : 0.7));
    intent->pace = YIELD_PACE;
    intent->reach = own->radius;
    intent->backs_off = true;
}

/* From 0, if the velocity keeps clear of the neighbour for `horizon` seconds, to 1 if it runs straight into it now. */
static double danger_of(const Agent *own, const Seen *seen, Vec2 velocity, double top_speed, double horizon) {
    Vec2 closing = flat_sub(velocity, seen->velocity);
    double toward = flat_dot(closing, seen->offset);
    if (toward <= 0) return 0;
    double distance = seen->gap + own->radius + seen->agent->radius;
    double room = square(distance) - square(distance - seen->gap + seen->margin);
    if (room <= 0) return lesser(1, 2 * toward / (distance * top_speed + VANISHING));
    double speed2 = flat_length2(closing), discriminant = square(toward) - speed2 * room;
    double danger = discriminant > 0 ? greater(0, 1 - (toward - sqrt(discriminant)) / (speed2 * horizon)) : 0;
    /* There is time to go round one that stands, so it matters little until it is near. */
    return seen->agent->has_goal ? danger : square(danger);
}

typedef enum Terrain { TERRAIN_OPEN, TERRAIN_WALL, TERRAIN_EDGE } Terrain;

/* The normal of the first solid on a ray in the pawn's frame, or zero. Only one that goes down meets a one-way floor.
 */
static Vec3 first_normal(const Mover *mover, Vec3 from, Vec3 way) {
    const CapsuleQuery *query = &mover->query;
    Vec3 start = query_to_world(query, from), normal = {0, 0, 0};
    Cast ray = {{start, start}, 0, query_to_world(query, way)};
    double fraction = INFINITY;
    uint32_t id = 0;
    BoxSearch search;
    box_search_begin(&search, &query->scene->solids, bounds_between(start, add(start, ray.way)));
    for (const Body *body; (body = box_search_next(&search));) {
        CastHit hit = {.fraction = 1};
        if (!(body->layer_bit & query->layers) || (body->one_way && way.z >= 0) ||
            !cast_against(query->scene->kernels, &ray, body->shape, &body->transform, &hit))
            continue;
        if (hit.fraction > fraction || (hit.fraction == fraction && body->id > id)) continue;
        fraction = hit.fraction;
        id = body->id;
        normal = query_from_world(query, hit.normal);
    }
    return normal;
}

/* Only the straight way is known to be safe, so a detour is felt out with one ray ahead and one down. */
static Terrain terrain_along(const Mover *mover, Vec2 velocity) {
    const PawnState *state = mover->state;
    const Tuning *tuning = mover->tuning;
    Vec2 way = flat_along(flat_scale(velocity, PROBE_TIME), direction_or_zero(velocity), state->radius);
    double height = greater(state->height / 2, lesser(tuning->step_up + SKIN, state->height));
    Vec3 from = raised(state->feet, height), normal = first_normal(mover, from, with_z(way, 0));
    if (!is_zero(normal)) return normal.z >= tuning->cos_slope ? TERRAIN_OPEN : TERRAIN_WALL;
    if (state->mode != GAIT_WALKING) return TERRAIN_OPEN;
    way = flat_along(way, direction_or_zero(way), -0.75 * state->radius); /* Its side may hang over an edge. */
    double depth = height + tuning->step_up + flat_length(way) * lesser(1, tuning->tan_slope);
    return is_zero(first_normal(mover, add(from, with_z(way, 0)), (Vec3){0, 0, -depth})) ? TERRAIN_EDGE : TERRAIN_OPEN;
}

/* The velocities to try, with the intent along X. Each but the first two is tried to the right and to the left. */
static const Vec2 FAN[] = {{1, 0},       {0.5, 0},     {0.985, 0.17}, {0.93, 0.36}, {0.79, 0.61},
                           {0.53, 0.84}, {0.43, 0.25}, {0.25, 0.43},  {0, 0.5},     {-0.17, 0.36}};

enum { FANNED = 2 * COUNT_OF(FAN) - 2, MAX_CHOICES = FANNED + 2 };

/* Lists the fan, and the two velocities that just clear `blocker`, by which a pawn finds a gap that the fan misses. */
static size_t list_choices(const Agent *own, const Intent *intent, const Seen *blocker, Vec2 *choices) {
    Vec2 straight = flat_scale(intent->direction, intent->pace);
    for (size_t i = 0; i < FANNED; i++) {
        Vec2 choice = FAN[i < 2 ? i : i / 2 + 1];
        choices[i] = flat_turn((Vec2){choice.x, i % 2 ? -choice.y : choice.y}, straight);
    }
    if (!blocker) return FANNED;
    double radii = own->radius + blocker->agent->radius;
    double sine = lesser(1, (radii + blocker->margin + SKIN) / (radii + blocker->gap + VANISHING));
    double cosine = sqrt(1 - square(sine));
    Vec2 toward = flat_scale(direction_or_zero(blocker->offset), intent->pace * greater(0.5, cosine));
    choices[FANNED] = flat_turn((Vec2){cosine, sine}, toward);
    choices[FANNED + 1] = flat_turn((Vec2){cosine, -sine}, toward);
    return MAX_CHOICES;
}

static double worst_danger(const View *view, Vec2 velocity, double top_speed, double horizon) {
    double worst = 0;
    for (const Seen *seen = view->seen; seen < view->seen + view->count; seen++)
        if (seen->weight > worst)
            worst = greater(worst, seen->weight * danger_of(view->own, seen, velocity, top_speed, horizon));
    return worst;
}

/* Gives the best velocity as a share of the top speed. It stands still unless one costs less than `cost_of_waiting`. */
static Vec2 choose_velocity(const View *view, const Mover *mover, const Intent *intent, double horizon,
                            double cost_of_waiting) {
    const double per_danger = 1.6, per_drift = 2, for_the_left = 0.02;
    /* Before those who stand, both sides look alike, so it has to keep to the one that it has chosen. */
    double per_change = mover->state->rare.goal.hindrance == HINDRANCE_STANDING ? 0.5 : 0.25;
    double top_speed = top_speed_of(mover), costs[MAX_CHOICES] = {0};
    Vec2 present = flat_scale(mover->state->drive, 1 / top_speed);

    /* To veer the way that a crossing pawn goes would only run along beside it, so it is better to pass behind. */
    Vec2 wanted = flat_scale(intent->direction, intent->pace * top_speed), choices[MAX_CHOICES];
    const Seen *blocker = NULL;
    for (const Seen *seen = view->seen; seen < view->seen + view->count && !blocker; seen++)
        if (seen->weight == 1 && danger_of(view->own, seen, wanted, top_speed, horizon) > 0) blocker = seen;
    double drift = blocker ? flat_cross(intent->direction, blocker->velocity) / top_speed : 0;

    size_t count = list_choices(view->own, intent, blocker, choices);
    for (size_t i = 0; i < count; i++) {
        Vec2 choice = choices[i];
        costs[i] = 1 - flat_dot(choice, intent->direction) / intent->pace + (i % 2 ? for_the_left : 0) +
                   per_drift * greater(0, drift * flat_cross(intent->direction, choice)) +
                   per_change * (flat_length(flat_sub(choice, present)) - flat_length(present));
    }
    Vec2 along_wall = {0, 0};
    bool has_danger[MAX_CHOICES] = {false};
    /* One that makes way must find a way out if there is any, or all the others would wait for it. */
    for (size_t probes = intent->backs_off ? count : MAX_PROBES; probes > 0; probes--) {
        size_t best = 0;
        /* Danger only adds to a cost and is dear to work out, so that is put off until the choice looks the best. */
        while (true) {
            best = 0;
            for (size_t i = 1; i < count; i++)
                if (costs[i] < costs[best]) best = i;
            if (has_danger[best] || costs[best] >= cost_of_waiting) break;
            costs[best] += per_danger * worst_danger(view, flat_scale(choices[best], top_speed), top_speed, horizon);
            has_danger[best] = true;
        }
        if (costs[best] >= cost_of_waiting) break;
        Vec2 choice = choices[best];
        bool is_straight = best < 2 && !intent->backs_off;
        Terrain terrain = is_straight ? TERRAIN_OPEN : terrain_along(mover, flat_scale(choice, top_speed));
        if (terrain == TERRAIN_OPEN) return choice;
        if (terrain == TERRAIN_WALL && flat_is_zero(along_wall)) along_wall = choice;
        costs[best] = INFINITY;
    }
    return along_wall;
}

/* Where the pawn means to go in this tick, and how fast. */
static Intent intent_of(View *view, Mover *mover, const Leg *leg, double top_speed) {
    const PawnState *state = mover->state;
    const Agent *own = view->own;
    Vec2 left = flat(leg_way_left(state, leg));
    double distance = flat_length(left);
    Intent intent = {.direction = direction_or_zero(left),
                     .pace = leg->stops ? lesser(1, stopping_speed(mover, distance) / top_speed) : 1,
                     .reach = leg->stops ? distance : distance + own->radius,
                     .rank = own_rank(state, leg, own->filter.id)};
    for (const Seen *seen = view->seen; seen < view->seen + view->count; seen++)
        intent.gathers |= leg->is_last && distance < GATHERING * own->radius && !seen->agent->has_goal &&
                          flat_length2(flat_sub(flat(leg->way), seen->offset)) < flat_length2(flat(leg->way)) &&
                          seen->agent->filter.id != state->rare.goal.pawn_id;
    yield_to_neighbours(view, &intent);
    return intent;
}

void avoidance_decide(const Avoidance *avoidance, size_t slot, Mover *mover) {
    PawnState *state = mover->state;
    Goal *goal = &state->rare.goal;
    const Agent *own = &avoidance->agents.items[slot];
    double top_speed = top_speed_of(mover);
    View view;
    view.agents = avoidance->agents.items;
    view.own = own;
    view.state = state;
    view.count = 0;
    grid_visit(&avoidance->grid, mover->query.scene->kernels, &avoidance->cylinders.items[slot], note_neighbour, &view);
    if (view.count == 0 || top_speed < EPSILON) return;
    Vec2 carried = flat_is_zero(flat(state->velocity)) ? (Vec2){0, 0} : flat(state->rare.floor_velocity);
    for (Seen *seen = view.seen; seen < view.seen + view.count; seen++)
        seen->velocity = flat_sub(flat(state_from_world(state, seen->agent->velocity)), carried);

    /* 1. It means to go straight on, unless it has to make way. */
    Leg leg = current_leg(state, mover->route);
    Intent intent = intent_of(&view, mover, &leg, top_speed);
    if (intent.rank.hops > 0) {
        goal->priority = intent.rank.priority;
        goal->hops = (uint8_t)intent.rank.hops;
        goal->push = intent.direction;
    }
    if (flat_is_zero(intent.direction) || intent.pace < EPSILON) return;

    /* 2. It weighs its neighbours. Of two that meet, only the one that gives way swerves, or both might choose the
     * same side again and again. */
    double horizon = lesser(HORIZON, intent.reach / (intent.pace * top_speed));
    Vec2 wanted = flat_scale(intent.direction, intent.pace * top_speed);
    bool queues = false, waits = false, is_barred = false;
    for (Seen *seen = view.seen; seen < view.seen + view.count; seen++) {
        const Agent *other = seen->agent;
        if (other->filter.id == goal->pawn_id) continue;
        bool is_close = seen->gap < CLOSE * own->radius;
        bool gives_way = other->decides && !goes_first(other, intent.rank);
        double speed = flat_length(seen->velocity);
        bool is_overtaken = speed < other->speed / 4 || flat_dot(seen->velocity, intent.direction) > 0.9 * speed;
        seen->weight = !gives_way ? 1 : is_overtaken && !is_close ? 0.5 : 0;
        /* Where a moving pawn will be is less sure the further off it is. */
        seen->margin = clamp(flat_is_zero(seen->velocity) ? 0 : seen->gap / 3, MARGIN * own->radius, own->radius / 2);
        double ahead = flat_dot(direction_or_zero(seen->offset), intent.direction);
        if (seen->gap > 2 * own->radius || ahead <= 0) continue;
        if (!other->has_goal || (shares_goal(own, other) && (intent.gathers || (other->is_barred && !gives_way))))
            is_barred = true;
        else queues |= !gives_way || (is_close && (ahead > 0.5 || seen->gap < MARGIN * own->radius));
        /* Near a shared goal, waiting would make a tail. The pawns look for room at the sides instead. */
        waits |= other->has_goal && !gives_way && !(shares_goal(own, other) && leg.is_last);
    }
    goal->hindrance = intent.backs_off ? HINDRANCE_YIELDING
                      : queues         ? HINDRANCE_QUEUE
                      : is_barred      ? HINDRANCE_STANDING
                                       : HINDRANCE_NONE;

    /* While it is the level that holds it up, those further on do not matter yet. */
    bool meets_wall = state->flags & PAWN_TOUCHING && !tag_is_obstacle(state->rare.wall.tag);
    if (meets_wall && goal->hindrance == HINDRANCE_NONE) return;

    /* If detours have not got it past those who stand, it tries by turns to slide through between them. */
    if (goal->hindrance == HINDRANCE_STANDING && fmod(goal->idle_ticks * mover->dt, 2 * SLIDE_TIME) >= SLIDE_TIME)
        return;

    /* 3. If that way is not clear, it takes a detour. It would rather wait in a queue than behind one who stands. */
    if (!intent.backs_off && worst_danger(&view, wanted, top_speed, horizon) == 0) return;
    Vec2 detour = choose_velocity(&view, mover, &intent, horizon, waits && !intent.backs_off ? 1 : 1.6);
    if (flat_is_zero(detour) && !waits && !intent.backs_off) return;
    goal->avoids = intent.backs_off || !flat_is_zero(flat_sub(detour, flat_scale(intent.direction, intent.pace)));
    if (goal->avoids) goal->detour = detour;
    if (intent.backs_off && !flat_is_zero(detour)) goal->push = direction_or_zero(detour);
}
