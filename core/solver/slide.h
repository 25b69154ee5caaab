/* This file slides a capsule along what is in its way. It gathers the contacts within reach, drops those that lie
 * behind another, turns the rest into planes, and projects the move onto all of them at once.
 *
 * Every primitive is convex, so nothing of it lies in front of the plane at its nearest point. A move that keeps to the
 * planes therefore meets nothing on its whole way, and standing still is always such a move. */
#ifndef GAIT_SOLVER_SLIDE_H
#define GAIT_SOLVER_SLIDE_H

#include "solver/solver.h"

enum { MAX_PLANES = 16, MAX_WALLS = 3 };

/* A move keeps to it when dot(contact.normal, move) >= min_dot. */
typedef struct Plane {
    Contact contact;
    double min_dot;
    bool is_floor; /* a walker may go along it in any direction */
    bool is_face;  /* the surface is flat there, so the plane is exact and not only a tangent */
    bool is_high;  /* it is known to go on up too far to be a step */
} Plane;

static inline bool is_face_contact(PrimitiveRef primitive, Vec3 normal) {
    if (!tag_is_triangle(primitive.tag)) return !tag_is_round(primitive.tag);
    return fabs(dot(normal, primitive.geometry->triangle.normal)) > 1 - 1e-12;
}

/* Whether the plane of a contact shields the capsule from the whole primitive. This is why seams are never felt: the
 * other pieces of a flat or convex surface all lie behind the plane of the nearest one. */
static inline bool lies_behind(PrimitiveRef primitive, const Contact *contact) {
    const Geometry *geometry = primitive.geometry;
    Vec3 normal = contact->normal, point = contact->point;
    if (tag_is_triangle(primitive.tag)) {
        const Vec3 *corner = geometry->triangle.corner;
        return greater(greater(dot(normal, sub(corner[0], point)), dot(normal, sub(corner[1], point))),
                       dot(normal, sub(corner[2], point))) < EPSILON;
    }
    if (!tag_is_round(primitive.tag)) return false;
    const Segment *axis = &geometry->capsule.axis;
    return greater(dot(normal, sub(axis->from, point)), dot(normal, sub(axis->to, point))) + geometry->capsule.radius <
           EPSILON;
}

/* How planes turn a move aside. */
typedef enum SlideRule {
    SLIDE_FREE,     /* along their normals */
    SLIDE_AIR,      /* floors, ceilings and wedges push along up, and all else pushes across */
    SLIDE_UNLIFTED, /* the same, but the move ends no higher than it begins or wants to */
    SLIDE_GROUND    /* as in the air, and the move ends on a floor or in a wedge, at whatever height that is */
} SlideRule;

/* What a move pressed on. */
typedef struct Walls {
    int count;
    Plane planes[MAX_WALLS];
    int normal_count;
    Vec2 normals[MAX_WALLS]; /* of length 1; the ways across in which they pushed */
    bool dead_stop;          /* they leave no way across at all */
} Walls;

static inline void walls_clear(Walls *walls) {
    walls->count = walls->normal_count = 0;
    walls->dead_stop = false;
}

/* Most moves press on nothing, so this is cheaper than an assignment. */
static inline void walls_copy(Walls *walls, const Walls *from) {
    if (from->count || from->normal_count || from->dead_stop) *walls = *from;
    else walls_clear(walls);
}

/* Adds a wall to `planes`, where the one that is most in the way of `want` comes first. */
void walls_add(Walls *walls, const Plane *plane, Vec3 want);

/* What is left of a velocity when the part that goes into the walls is taken out. */
Vec2 walls_clip(const Walls *walls, Vec2 velocity);

typedef struct Slide {
    Vec3 end;
    bool is_held_up, is_held_down;
    bool stands;     /* it is held up by `support`, which may be stood on */
    Contact support; /* the flattest of those that hold it up */
    Walls walls;
} Slide;

static inline void slide_clear(Slide *result, Vec3 end) {
    result->end = end;
    result->is_held_up = result->is_held_down = result->stands = false;
    walls_clear(&result->walls);
}

/* The move nearest to `want` that keeps to the planes, by the rule SLIDE_AIR. False if there is none. */
bool project_in_air(const Solver *solver, const Plane *planes, int count, Vec3 want, Vec3 *move);

/* Slides one sub-step from `from`, and goes no further across than `want` does, unless a steep face turns a fall into a
 * way across. Only SLIDE_GROUND reads `walker`. */
void solver_slide(const Solver *solver, Vec3 from, Vec3 want, SlideRule rule, const Walker *walker, Slide *result);

/* The share of a straight way that is free. If it is under 1, `contact` is what the capsule met. */
double solver_sweep(const Solver *solver, Vec3 from, Vec3 way, Contact *contact);

/* The most cm across that one cm of falling or rising can be turned into. */
static inline double most_deflection(const Tuning *tuning) { return clamp(1.5 / tuning->tan_slope, 1.5, 4); }

#endif
