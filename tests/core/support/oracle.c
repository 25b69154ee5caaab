#include "support/oracle.h"

enum { SECTIONS = 56 }; /* narrow a search to 2e-12 of its range */

static double distance_to_edge(Vec point, Vec from, Vec to) {
    Vec edge = v_sub(to, from);
    double share = v_dot(edge, edge) > 0 ? v_dot(v_sub(point, from), edge) / v_dot(edge, edge) : 0;
    return v_distance(point, v_mix(from, to, max_of(0, min_of(share, 1))));
}

double oracle_point_gap(Vec point, const Piece *piece) {
    Vec normal = v_unit(triangle_normal(piece->corner));
    double least = INFINITY;
    int inside = 0;
    for (int i = 0; i < 3; i++) {
        Vec from = piece->corner[i], to = piece->corner[(i + 1) % 3];
        least = min_of(least, distance_to_edge(point, from, to));
        inside += v_dot(v_cross(normal, v_sub(to, from)), v_sub(point, from)) > 0;
    }
    return (inside == 3 ? fabs(v_dot(normal, v_sub(point, piece->corner[0]))) : least) - piece->radius;
}

typedef struct Search {
    const Mover *mover;
    const Piece *piece;
    double time;
} Search;

static double gap_along_axis(double share, const void *context) {
    const Search *search = context;
    const Mover *mover = search->mover;
    return oracle_point_gap(v_step(v_mix(mover->from, mover->to, share), mover->way, search->time), search->piece) -
           mover->radius;
}

double oracle_gap_at(const Mover *mover, double time, const Piece *piece) {
    int sections = v_distance(mover->from, mover->to) > 0 ? SECTIONS : 0;
    return least_of_convex(gap_along_axis, &(Search){mover, piece, time}, sections, NULL);
}

static double gap_along_way(double share, const void *context) {
    const Search *search = context;
    return oracle_gap_at(search->mover, share * search->time, search->piece);
}

double oracle_least_gap(const Mover *mover, double time, const Piece *piece) {
    return least_of_convex(gap_along_way, &(Search){mover, piece, time}, SECTIONS, NULL);
}
