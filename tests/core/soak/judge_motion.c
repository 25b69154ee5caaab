/* How far and how high a pawn may go. */
#include "soak/hearing.h"

void judge_speed(const Hearing *hearing) {
    if (!hearing->walked) return;
    if (!hearing->displaced && !hearing->pushed)
        RULE(hearing, SPEED, hearing->across <= hearing->most_across + MOST_OVERLAP, "%.3f cm in a tick, not %.3f",
             hearing->across, hearing->most_across);
    if (hearing->carried > 0) return; /* the velocity of a floor that it has just left shrinks from the next tick on */
    double braking = hearing->tuning[GAIT_DECELERATION] * hearing->court->dt;
    hearing->record->momentum = max_of(hearing->record->momentum - braking * hearing->court->grip, 0);
}

static double tangent_of(Vec normal, Vec up) { return v_size(v_across(normal, up)) / v_dot(normal, up); }

/* From floor to floor. The round foot takes a low edge as a floor whatever step_up is, and a long move may hold a step
 * in every third of a radius. */
static void judge_step(const Hearing *hearing) {
    const gait_hit *from = &hearing->was->floor, *to = &hearing->is->floor;
    Vec up = hearing->up, way = v_sub(to->point, from->point);
    if (!from->collider.id || !to->collider.id || v_dot(way, up) <= 0) return;
    if (min_of(v_dot(from->normal, up), v_dot(to->normal, up)) < hearing->cos_slope) return;
    double radius = hearing->is->capsule.radius, steps = ceil(3 * hearing->most_across / radius);
    double most = steps * max_of(hearing->tuning[GAIT_STEP_UP], radius * (1 - hearing->cos_slope)) +
                  hearing->most_across * hearing->tan_slope + v_size(v_across(way, up)) * tangent_of(from->normal, up);
    RULE(hearing, STEP_HEIGHT, v_dot(way, up) <= most + MOST_STANDOFF, "up %.2f cm from floor to floor, not %.2f",
         v_dot(way, up), most);
}

/* Whether a floor is near enough to the path to have lifted the pawn. */
static bool may_have_met_floor(const Hearing *hearing) {
    double reach = hearing->most_across + v_size(hearing->move) + MOST_STANDOFF;
    Contacts contacts;
    model_contacts(&hearing->court->model, hearing->is->capsule, reach, &contacts);
    double doubt = 2 * reach / hearing->is->capsule.radius; /* radians that a normal can turn along the path */
    for (int i = 0; i < contacts.count; i++)
        if (acos(min_of(v_dot(contacts.items[i].normal, hearing->up), 1)) < acos(hearing->cos_slope) + doubt)
            return true;
    return contacts.overflowed;
}

void judge_height(const Hearing *hearing) {
    const Subject *subject = hearing->subject;
    Record *record = hearing->record;
    double gravity = GRAVITY * hearing->tuning[GAIT_GRAVITY_SCALE];
    double before = height_of(hearing, hearing->was), after = height_of(hearing, hearing->is);
    bool helped = hearing->displaced || hearing->carried > 0 || hearing->in_company || hearing->in_volume ||
                  subject->news.drift > 0 || subject->news.mode_set;
    if (hearing->walked && !helped) judge_step(hearing);
    if (hearing->is->info.mode != GAIT_FALLING) return;
    bool jumped = happened(subject, GAIT_EVENT_JUMP), in_flight = hearing->was->info.mode == GAIT_FALLING;
    if (jumped) record->ceiling = before + pow(hearing->tuning[GAIT_JUMP_SPEED], 2) / (2 * gravity);
    bool known = (jumped ? hearing->was->info.mode <= GAIT_FALLING : in_flight) && !helped &&
                 subject->news.launch == 0 && !happened(subject, GAIT_EVENT_LAND) &&
                 hearing->was->info.height == hearing->is->info.height;
    if (jumped && record->momentum > 0) known = false;
    double top = after + pow(max_of(v_dot(hearing->is->info.velocity, hearing->up), 0), 2) / (2 * gravity);
    if (known && (top <= record->ceiling + MOST_OVERLAP || !may_have_met_floor(hearing)))
        RULE(hearing, JUMP_HEIGHT, after <= record->ceiling + MOST_STANDOFF, "%.2f cm too high",
             after - record->ceiling);
    else record->ceiling = top;
}

/* Judged where the floor is level and stays so, and nothing else is near. */
void judge_riding(const Hearing *hearing) {
    const gait_hit *floor = &hearing->is->floor;
    Record *record = hearing->record;
    bool idle = hearing->walked && hearing->carried > 0 && v_size(hearing->is->info.input) == 0 &&
                !hearing->subject->news.steered && !hearing->subject->guided && !hearing->displaced &&
                !hearing->in_company && floor->collider.id == hearing->was->floor.collider.id &&
                v_dot(floor->normal, hearing->up) > 1 - 1e-12 &&
                v_dot(hearing->was->floor.normal, hearing->up) > 1 - 1e-12;
    record->ridden = idle ? record->ridden + 1 : 0;
    double braking = hearing->tuning[GAIT_DECELERATION] * hearing->court->dt;
    if (record->ridden < 3 + (record->pace + 2 * record->momentum) / braking) return;
    Contacts contacts;
    model_contacts(&hearing->court->model, hearing->is->capsule, 1 + 2 * hearing->carried, &contacts);
    for (int i = 0; i < contacts.count; i++)
        if (contacts.items[i].prop->collider.id != floor->collider.id) return;
    if (contacts.count == 0 || contacts.items[0].prop->solid->role != PLAIN || contacts.items[0].prop->travel == 0)
        return;
    const Prop *prop = contacts.items[0].prop;
    double slip = v_distance(point_into(&prop->old_frame, hearing->was->info.position),
                             point_into(&prop->frame, hearing->is->info.position));
    RULE(hearing, SLIP, slip < 0.01, "slipped %.3f cm in a tick", slip);
}
