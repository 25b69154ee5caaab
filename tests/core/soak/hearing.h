/* What the judge's rules share about one pawn in one tick. */
#ifndef GAIT_SOAK_HEARING_H
#define GAIT_SOAK_HEARING_H

#include "soak/judge.h"

typedef struct Hearing {
    Court *court;
    Subject *subject;
    Record *record;
    const Sight *was, *is;
    const double *tuning;
    Vec up, move;
    double across, rise;             /* the parts of the move */
    double most_across, most_upward; /* the longest that its path can be, level and along up */
    double tan_slope, cos_slope;
    double carried;      /* the most that colliders near it moved */
    bool pushed;         /* a solid near it moved */
    bool displaced;      /* it may have been moved to a free place */
    int overlaps;        /* with other pawns, at the tick's start */
    bool jostled;        /* it overlaps one then or at the end */
    bool in_company;     /* another pawn that can block it is near */
    bool in_traffic;     /* and that one moved */
    bool makes_way;      /* or may have to, for one further off */
    bool in_volume;      /* water or a ladder is near */
    bool by_unsteppable; /* such a solid is near */
    bool walked;         /* from the tick's start to its end */
} Hearing;

#define RULE(hearing, property, ...) rule((hearing)->court, (hearing)->subject, property, __VA_ARGS__)

static inline bool happened(const Subject *subject, gait_event_type type) { return subject->news.events >> type & 1; }
static inline double height_of(const Hearing *hearing, const Sight *sight) {
    return v_dot(sight->info.position, hearing->up);
}

static inline bool can_block(const Subject *a, const Subject *b) {
    return a != b && b->present && a->tuning[GAIT_COLLIDE_PAWNS] != 0 && b->tuning[GAIT_COLLIDE_PAWNS] != 0;
}

/* judge_solids.c: what a pawn may not be in or go through. */
void judge_overlap(const Hearing *hearing);
void judge_passage(const Hearing *hearing);
void judge_triggers(const Hearing *hearing);
void judge_pair(const Hearing *hearing, const Hearing *other);

/* judge_motion.c: how far it may go. */
void judge_speed(const Hearing *hearing);
void judge_height(const Hearing *hearing);
void judge_riding(const Hearing *hearing);

/* judge_poise.c: when it must keep still, and when it must not. */
void judge_poise(const Hearing *hearing);

/* judge_stuck.c */
void judge_standstill(const Hearing *hearing);

#endif
