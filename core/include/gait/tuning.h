/* Parameters, and the layers that give a pawn its values: its profile's, then its own override, times its modifiers in
 * order of name, times the factor of the surface that it stands on, clamped to the parameter's range. The factors
 * of its running actions come last, and the result is clamped again.
 * Every change is in force from the next tick.
 */
#ifndef GAIT_TUNING_H
#define GAIT_TUNING_H

#include <gait/base.h>

/* These numbers are stored in snapshots, so a new parameter goes at the end. */
typedef enum gait_parameter {
    GAIT_MAX_SPEED,
    GAIT_ACCELERATION,
    GAIT_DECELERATION,
    GAIT_INITIAL_SPEED,
    GAIT_STEERING,
    GAIT_AIR_CONTROL,
    GAIT_JUMP_SPEED,
    GAIT_GRAVITY_SCALE,
    GAIT_MAX_FALL_SPEED,
    GAIT_STEP_DOWN,
    GAIT_STEP_UP,
    GAIT_MAX_SLOPE,
    GAIT_RADIUS,
    GAIT_HEIGHT,
    GAIT_INTEGRATION,
    GAIT_COLLIDE_PAWNS,
    GAIT_MAX_JUMPS,
    GAIT_COYOTE_TIME,
    GAIT_JUMP_BUFFER,
    GAIT_JUMP_CUT,
    GAIT_CROUCH_HEIGHT,
    GAIT_CROUCH_SPEED,
    GAIT_FLY_SPEED,
    GAIT_SWIM_SPEED,
    GAIT_FLOAT_SPEED,
    GAIT_CLIMB_SPEED,
    GAIT_MAX_INPUT,
    GAIT_FALL_GRAVITY,
    GAIT_APEX_GRAVITY,
    GAIT_APEX_SPEED,
    GAIT_AIR_DRAG,
    GAIT_WALL_SLIDE_SPEED,
    GAIT_WALL_JUMP_SPEED,
    GAIT_WALL_JUMP_PUSH,
    GAIT_MANTLE_HEIGHT,
    GAIT_FRICTION,
    GAIT_STOP_SPEED,
    GAIT_FACE_MOVEMENT,
    GAIT_TURN_RATE,
    GAIT_MASS,
    GAIT_PUSH_PAWNS,
    GAIT_STANDABLE,
    GAIT_PARAMETER_COUNT
} gait_parameter;

/* Every value is a double: a boolean is 0 or 1, and a choice is its place in `choices`. */
typedef enum gait_parameter_type { GAIT_NUMBER, GAIT_INTEGER, GAIT_BOOLEAN, GAIT_CHOICE } gait_parameter_type;

enum { GAIT_AXIAL, GAIT_PLANAR, GAIT_QUAKE }; /* the choices of GAIT_STEERING */
enum { GAIT_MIDPOINT, GAIT_EULER };           /* the choices of GAIT_INTEGRATION */

typedef struct gait_parameter_info {
    const char *name;
    gait_parameter_type type;
    const char *unit; /* "" for none */
    double default_value, min, max;
    double usual_max;           /* where a slider should end */
    const char *const *choices; /* ends with NULL; NULL unless the type is GAIT_CHOICE */
    const char *doc;
} gait_parameter_info;

/* NULL past the last parameter. */
GAIT_API const gait_parameter_info *gait_parameter_describe(gait_parameter parameter);

/* Fails with a message that suggests the nearest name. */
GAIT_API gait_status gait_parameter_find(const char *name, gait_parameter *parameter, gait_error *error);

typedef struct gait_setting {
    gait_parameter parameter;
    double value;
    bool inherit; /* forget this layer's value instead */
} gait_setting;

/* Only a GAIT_NUMBER or a GAIT_INTEGER takes a factor, which is 0 to GAIT_MAX_FACTOR. */
typedef struct gait_factor {
    gait_parameter parameter;
    double factor;
} gait_factor;

#define GAIT_MAX_FACTOR 1e6

GAIT_API gait_status gait_setting_check(gait_setting setting, gait_error *error);

typedef struct gait_profile_change {
    const char *profile; /* made if it is missing */
    const char *extends; /* NULL leaves it; a new profile extends "default", which itself extends nothing */
    const gait_setting *settings;
    size_t setting_count;
} gait_profile_change;

/* Applies all the changes or none. They may name each other in any order; a ring of `extends` is refused. */
GAIT_API gait_status gait_world_tune(gait_world *world, const gait_profile_change *changes, size_t count);

/* Valid until the world's tuning changes or is restored. */
typedef struct gait_profile_info {
    const char *name;
    const char *extends;  /* NULL for "default" */
    const double *values; /* by parameter, inherited ones too */
    uint64_t own;         /* bit n: this profile sets parameter n itself */
} gait_profile_info;

/* Profiles are listed in order of creation, from "default". */
GAIT_API size_t gait_world_profile_count(const gait_world *world);
GAIT_API const char *gait_world_profile_name(const gait_world *world, size_t index);
GAIT_API gait_status gait_world_get_profile(gait_world *world, const char *name, gait_profile_info *info);

GAIT_API gait_status gait_pawn_set_profile(gait_world *world, gait_pawn pawn, const char *profile);
GAIT_API gait_status gait_pawn_tune(gait_world *world, gait_pawn pawn, const gait_setting *settings, size_t count);

/* Replaces any modifier of this name. It acts on `seconds` of ticks, rounded up, or for good with INFINITY. */
GAIT_API gait_status gait_pawn_modify(gait_world *world, gait_pawn pawn, const char *name, const gait_factor *factors,
                                      size_t count, double seconds);

/* It is no error if the pawn has no such modifier. */
GAIT_API gait_status gait_pawn_unmodify(gait_world *world, gait_pawn pawn, const char *name);

/* The value in force. */
GAIT_API gait_status gait_pawn_get_value(gait_world *world, gait_pawn pawn, gait_parameter parameter, double *value);

typedef enum gait_source_kind {
    GAIT_FROM_DEFAULT,
    GAIT_FROM_PROFILE,
    GAIT_FROM_OVERRIDE,
    GAIT_FROM_MODIFIER,
    GAIT_FROM_SURFACE,
    GAIT_FROM_LIMIT,
    GAIT_FROM_ACTION
} gait_source_kind;

typedef struct gait_source {
    gait_source_kind kind;
    const char *name; /* of the profile, modifier, collider or action, or NULL */
    double factor;    /* of a modifier, a surface or an action */
    double seconds;   /* that a modifier has left */
    double value;     /* after this layer */
} gait_source;

/* Calls `visit` for each layer that has a say in the value, lowest first. It must not change the world. */
GAIT_API gait_status gait_pawn_explain(gait_world *world, gait_pawn pawn, gait_parameter parameter,
                                       void (*visit)(const gait_source *source, void *context), void *context);

#endif
