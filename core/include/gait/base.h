/* What every other header uses: vectors, handles, errors and limits. */
#ifndef GAIT_BASE_H
#define GAIT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define GAIT_API extern "C" __attribute__((visibility("default")))
#else
#define GAIT_API __attribute__((visibility("default")))
#endif

#define GAIT_MAX_COORDINATE 1e9 /* cm from the origin, along any axis; the promises hold within 2e6 */
#define GAIT_MAX_VELOCITY 1e7   /* cm/s, or degrees/s, along any axis */
#define GAIT_MAX_SECONDS 1e7    /* of a modifier or a move */
#define GAIT_MAX_NAME 255       /* bytes in any name; a name is not empty */
#define GAIT_MAX_ANGLE 1e9      /* degrees, either way */
#define GAIT_MAX_LAYERS 32
#define GAIT_MAX_PROFILES 1024
#define GAIT_MAX_MODIFIERS 256 /* on one pawn */
#define GAIT_MAX_PAWNS 4000000
#define GAIT_MAX_COLLIDERS 4000000
#define GAIT_MAX_ID (UINT32_MAX - 1)
#define GAIT_MAX_TRIANGLES 20000000 /* in one shape */
#define GAIT_MAX_HULL_POINTS 10000
#define GAIT_MAX_THREADS 64
#define GAIT_MIN_TICK_RATE 1
#define GAIT_MAX_TICK_RATE 1000

typedef struct gait_world gait_world;

typedef struct gait_vec {
    double x, y, z;
} gait_vec;

typedef struct gait_bounds {
    gait_vec min, max;
} gait_bounds;

/* Roll comes first, then pitch, then yaw. Yaw turns X toward Y, pitch X toward Z, and roll Z toward Y. */
typedef struct gait_pose {
    gait_vec position;
    double yaw, pitch, roll;
} gait_pose;

/* Handles. Ids count from 1, pawns and colliders apart, and the id 0 is "none". An id is given out again only if
 * it is chosen, or after a restore has taken the world back before its first use, and then with another generation. */
typedef struct gait_pawn {
    uint32_t id, generation;
} gait_pawn;

typedef struct gait_collider {
    uint32_t id, generation;
} gait_collider;

typedef enum gait_status {
    GAIT_OK,
    GAIT_INVALID,   /* the caller's mistake: NaN, out of range, a name in use, past a limit */
    GAIT_NOT_FOUND, /* a removed pawn or collider, or an unknown profile */
    GAIT_BAD_DATA,  /* a file or a snapshot that is missing, damaged or of no use here */
    GAIT_NO_MEMORY
} gait_status;

/* Why a call failed. Calls on a world keep theirs in the world: see gait_world_error. Others take one, or NULL. */
typedef struct gait_error {
    gait_status status;
    char message[1024];
} gait_error;

/* "MAJOR.MINOR.PATCH" */
GAIT_API const char *gait_version(void);

/* Rises with every release in which the same calls can give other bits. */
GAIT_API uint32_t gait_rules_version(void);

/* The candidate that `name` is most likely a misspelling of, or NULL if none is near. */
GAIT_API const char *gait_nearest_name(const char *name, const char *const *candidates, size_t count);

#endif
