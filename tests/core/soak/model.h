/* The judge's own picture of a trial's solids, and the questions that it asks of them. */
#ifndef GAIT_SOAK_MODEL_H
#define GAIT_SOAK_MODEL_H

#include "soak/trial.h"

typedef struct Face {
    Vec corner[3], normal;
    gait_bounds bounds;
} Face;

/* A node of a tree that is laid out depth first. A leaf has faces; `skip` is the node after all those below. */
typedef struct Branch {
    gait_bounds bounds;
    size_t first, count, skip;
} Branch;

/* A solid as both sides know it. */
typedef struct Figure {
    gait_shape *shape; /* NULL if the library refused it */
    Face *faces;
    size_t face_count;
    Branch *branches;
    size_t branch_count;
    gait_bounds bounds;
} Figure;

typedef struct Prop {
    const Solid *solid;
    const Figure *figure;
    gait_collider collider; /* none while it is not in the world */
    uint32_t last_id;       /* of that collider, which events may name after it has gone */
    Frame frame, old_frame; /* after and before the tick */
    gait_bounds bounds;     /* in the world, over the whole tick */
    double travel;          /* the most that any point of it moved in the tick */
    bool appeared;          /* was added, placed or removed before this tick */
    gait_bounds left;       /* its bounds before that */
    bool driven;            /* may move in the next */
} Prop;

typedef struct Model {
    Prop props[MAX_SOLIDS];
    int count;
    int triggers[MAX_SOLIDS], trigger_count; /* which of them block nothing */
} Model;

typedef struct Capsule {
    Vec low, high; /* the ends of its axis */
    double radius;
} Capsule;

typedef struct Contact {
    double gap;
    Vec normal, point;
    const Prop *prop; /* NULL for a pawn */
    const Face *face; /* NULL if it is round */
} Contact;

enum { MAX_CONTACTS = 256 };

typedef struct Contacts {
    Contact items[MAX_CONTACTS];
    int count;
    bool overflowed;
} Contacts;

void figure_make(Figure *figure, const Solid *solid);
void figure_free(Figure *figure);

/* Takes the prop through one tick, to this pose. */
void prop_move(Prop *prop, gait_pose pose);

static inline bool prop_blocks(const Prop *prop) { return prop->collider.id && prop->solid->role < TRIGGER; }

static inline Vec capsule_centre(Capsule capsule) { return v_mix(capsule.low, capsule.high, 0.5); }

static inline Capsule capsule_moved(Capsule capsule, Vec by) {
    return (Capsule){v_add(capsule.low, by), v_add(capsule.high, by), capsule.radius};
}

static inline gait_bounds capsule_box(Capsule capsule, double more) {
    Vec reach = v_all(capsule.radius + more);
    return (gait_bounds){v_sub(v_min(capsule.low, capsule.high), reach),
                         v_add(v_max(capsule.low, capsule.high), reach)};
}

static inline bool boxes_meet(const gait_bounds *a, const gait_bounds *b) {
    return !(a->max.x < b->min.x || a->max.y < b->min.y || a->max.z < b->min.z || b->max.x < a->min.x ||
             b->max.y < a->min.y || b->max.z < a->min.z);
}

/* A walk over the faces whose boxes meet one in the figure's frame. */
typedef struct FaceWalk {
    const Figure *figure;
    gait_bounds bounds;
    size_t branch, face, end;
} FaceWalk;

const Face *next_face(FaceWalk *walk);

/* Whether a point in the figure's frame is behind all its faces. */
bool figure_holds(const Figure *figure, Vec point);

void contacts_add(Contacts *contacts, Contact contact);
Contact capsule_contact(Capsule capsule, Capsule other);

/* Of the same face or round thing as `contact`, with a capsule elsewhere. */
Contact contact_again(const Contact *contact, Capsule capsule);

/* Each adds the contacts whose gap is less than `reach`. */
void prop_contacts(const Prop *prop, Capsule capsule, double reach, Contacts *contacts);

/* Starts the list afresh. */
void model_contacts(const Model *model, Capsule capsule, double reach, Contacts *contacts);

#endif
