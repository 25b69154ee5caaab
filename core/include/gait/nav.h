/* Paths: a navigation mesh that follows from a world's colliders, and a planner that answers gait_pawn_go_to.
 *
 * This is a library of its own, libgait-nav, on Recast and Detour. It uses only the world's public calls, so the routes
 * that it gives are journalled like any other input. Its tiles and links are a cache: no answer depends on which of
 * them have been built. Use a gait_nav from the thread that uses its world.
 */
#ifndef GAIT_NAV_H
#define GAIT_NAV_H

#include <gait/route.h>

#define GAIT_NAV_MAX_LINKS 1024 /* that are set by name */
#define GAIT_NAV_MAX_AREAS 1024
#define GAIT_NAV_MAX_COST 1e9

typedef struct gait_nav gait_nav;

/* It builds nothing yet. The world must outlive it. Returns NULL for want of memory. */
GAIT_API gait_nav *gait_nav_create(gait_world *world);
GAIT_API void gait_nav_destroy(gait_nav *nav); /* NULL is allowed */

/* Why the last call that failed did. */
GAIT_API const gait_error *gait_nav_error(const gait_nav *nav);

/* Call it before each step. It gives routes to the pawns that need them, longest waiting first, until the tick's budget
 * of work is spent. */
GAIT_API gait_status gait_nav_update(gait_nav *nav);

/* Call it after a restore or a roll back, so that the colliders which came back are not taken for edits. */
GAIT_API gait_status gait_nav_restored(gait_nav *nav);

/* With `on`, gait_nav_update leaves building and searching to a thread, and hands routes over when they are ready. The
 * tick at which a route arrives then differs from run to run. At first it is off. */
GAIT_API void gait_nav_set_background(gait_nav *nav, bool on);

/* Whose size and abilities a question is about. All zeros is the default profile. */
typedef struct gait_walker {
    const char *profile;
    gait_pawn pawn; /* if set, its own values and the layers that it ignores count, and `profile` is not read */
} gait_walker;

typedef enum gait_path_outcome {
    GAIT_PATH_FOUND,
    GAIT_PATH_NONE,
    GAIT_PATH_NO_START, /* there is nowhere to stand near `from` */
    GAIT_PATH_NO_GOAL,
    GAIT_PATH_TOO_FAR, /* the search met its limit of polygons or tiles */
    GAIT_PATH_PENDING
} gait_path_outcome;

/* What a pawn gives up with when its path comes out so. */
GAIT_API gait_arrive_reason gait_path_reason(gait_path_outcome outcome);

typedef struct gait_path {
    gait_path_outcome outcome;
    const gait_waypoint *waypoints; /* valid until the next call on the gait_nav */
    size_t count;
    uint64_t ticket; /* of one that is pending */
} gait_path;

/* Builds the tiles that it needs at once. */
GAIT_API gait_status gait_nav_find_path(gait_nav *nav, gait_walker walker, gait_vec from, gait_vec to, gait_path *path);

/* The same, but if anything has to be built a thread does it, and the path is pending. Call gait_nav_poll_path with its
 * ticket until it no longer is. */
GAIT_API gait_status gait_nav_begin_path(gait_nav *nav, gait_walker walker, gait_vec from, gait_vec to,
                                         gait_path *path);
GAIT_API gait_status gait_nav_poll_path(gait_nav *nav, uint64_t ticket, gait_path *path);

typedef struct gait_spot {
    bool found;
    gait_vec position;
} gait_spot;

/* The nearest place to stand, no more than `within` cm away. */
GAIT_API gait_status gait_nav_nearest(gait_nav *nav, gait_walker walker, gait_vec position, double within,
                                      gait_spot *spot);

typedef struct gait_scatter {
    uint64_t seed;
    const gait_vec *near; /* NULL, or the place must be no more than `within` cm from here */
    double within;
    const gait_vec *reachable_from; /* NULL, or there must be a path from here */
} gait_scatter;

/* A place to stand, drawn at random. The same seed gives the same place. */
GAIT_API gait_status gait_nav_random(gait_nav *nav, gait_walker walker, const gait_scatter *scatter, gait_spot *spot);

/* A way that the caller takes pawns along: see GAIT_ROUTE_SCRIPT. */
typedef struct gait_link_def {
    gait_vec from, to;
    double cost; /* as cm of walking */
    bool both_ways;
} gait_link_def;

/* A box in which each cm counts as `cost` cm, 1 or more. With INFINITY no path goes through it. */
typedef struct gait_area_def {
    gait_bounds bounds;
    double cost;
} gait_area_def;

/* Each replaces the one of that name, or with NULL removes it. They are not part of the world's snapshots. */
GAIT_API gait_status gait_nav_set_link(gait_nav *nav, const char *name, const gait_link_def *def);
GAIT_API gait_status gait_nav_set_area(gait_nav *nav, const char *name, const gait_area_def *def);

/* The name of the link that a waypoint or an event gives by number, or NULL. The number follows from the name alone. */
GAIT_API const char *gait_nav_link_name(const gait_nav *nav, uint32_t link);

typedef struct gait_nav_info {
    uint64_t tiles_built, links_tried, searches; /* since it was created */
    uint64_t revision;                           /* rises when a drawing would differ */
} gait_nav_info;

GAIT_API gait_nav_info gait_nav_describe(const gait_nav *nav);

/* Valid until the next call on the gait_nav. */
typedef struct gait_nav_drawing {
    const gait_vec *edges; /* the two ends of each edge of a polygon */
    size_t edge_count;
    const gait_waypoint *links; /* the start and the end of each link that is proved or set */
    size_t link_count;
} gait_nav_drawing;

/* What has been built so far for the walker that was last asked about, up to `limit` edges. It builds nothing. */
GAIT_API gait_status gait_nav_draw(gait_nav *nav, size_t limit, gait_nav_drawing *drawing);

#endif
