/* The model is the judge's own copy of a trial's solids, with its own distance queries. It shares no code with the
 * core, so a fault in the core's collision cannot hide itself. */
#ifndef GAIT_SOAK_MODEL_H
#define GAIT_SOAK_MODEL_H

#include "soak/trial.h"

typedef struct Face {
    Vec corner[3], normal;
    gait_bounds bounds;
} Face;

/* A node of a tree that is laid out depth first. A leaf has faces; `skip` is the node after all those below. */
typedef struct BvhNode {
    gait_bounds bounds;
    size_t first, count, skip;
} BvhNode;

/* A solid as both sides know it. */
typedef struct Geometry {
    gait_shape *shape; /* NULL if the library refused it */
    Face *faces;
    size_t face_count;
    BvhNode *nodes;
    size_t node_count;
    gait_bounds bounds;
} Geometry;

typedef struct Body {
    const Solid *solid;
    const Geometry *geometry;
    gait_collider collider; /* none while it is not in the world */
    uint32_t last_id;       /* of that collider, which events may name after it has gone */
    Frame frame, old_frame; /* after and before the tick */
    gait_bounds bounds;     /* in the world, over the whole tick */
    double travel;          /* the most that any point of it moved in the tick */
    bool appeared;          /* was added, placed or removed before this tick */
    gait_bounds left;       /* its bounds before that */
    bool was_thrown;        /* its velocity was set before this tick */
    int still_ticks;        /* of a prop that is left alone: in a row, in which it did not move */
    double creeping;        /* and the seconds for which it has moved very slowly */
    bool driven;            /* may move in the next */
} Body;

typedef struct Model {
    Body bodies[MAX_SOLIDS];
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
    const Body *body;    /* NULL for a pawn */
    const Face *face;    /* NULL if it is round */
    const Capsule *pawn; /* NULL for a solid */
} Contact;

enum { MAX_CONTACTS = 256 };

typedef struct Contacts {
    Contact items[MAX_CONTACTS];
    int count;
    bool overflowed;
} Contacts;

void geometry_make(Geometry *geometry, const Solid *solid);
void geometry_free(Geometry *geometry);

/* Takes the body through one tick, to this pose. */
void body_move(Body *body, gait_pose pose);

static inline bool body_blocks(const Body *body) { return body->collider.id && body->solid->role < TRIGGER; }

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

/* A walk over the faces whose boxes meet one in the geometry's frame. */
typedef struct FaceWalk {
    const Geometry *geometry;
    gait_bounds bounds;
    size_t node, face, end;
} FaceWalk;

const Face *next_face(FaceWalk *walk);

/* Whether a point in the geometry's frame is behind all its faces. */
bool geometry_holds(const Geometry *geometry, Vec point);

void contacts_add(Contacts *contacts, Contact contact);
Contact capsule_contact(Capsule capsule, Capsule other);

/* Of the same face or round thing as `contact`, with a capsule elsewhere. */
Contact contact_again(const Contact *contact, Capsule capsule);

/* Whether the capsule is within `reach` of the body, or inside a convex one. */
bool body_is_near(const Body *body, Capsule capsule, double reach);

/* Adds the contacts whose gap is less than `reach`. */
void body_contacts(const Body *body, Capsule capsule, double reach, Contacts *contacts);

/* Whether the contact is with a seam or an edge that a nearer face covers, so that the capsule cannot touch it. */
bool is_hidden(const Contacts *contacts, const Contact *contact);

/* Starts the list afresh. */
void model_contacts(const Model *model, Capsule capsule, double reach, Contacts *contacts);

#endif
