/* Plain Recast and DetourCrowd, set up as in RecastDemo, for gait's default pawn. They work in metres with Y up, and
 * this interface in gait's units and axes. */
#ifndef GAIT_BENCH_PEER_HPP
#define GAIT_BENCH_PEER_HPP

#include <gait/gait.h>

#include <DetourCrowd.h>
#include <memory>
#include <vector>

[[noreturn]] void give_up(const char *why);
double processor_seconds();

/* From 0 up to 1. */
float draw();

class Peer {
  public:
    /* Three corners to a triangle. It is one tile, so a level wider than 300 m is cut down to its middle. */
    explicit Peer(const std::vector<gait_vec> &corners);

    gait_vec random_place();
    bool connects(gait_vec from, gait_vec to);

    /* Nanoseconds for each agent and tick, at low quality of avoidance. One that arrives is given another goal. */
    double time_crowd(const std::vector<gait_vec> &starts, const std::vector<gait_vec> &goals, int warm, int ticks);

  private:
    dtPolyRef locate(gait_vec place, float at[3]);

    std::unique_ptr<dtNavMesh, decltype(&dtFreeNavMesh)> mesh{dtAllocNavMesh(), dtFreeNavMesh};
    dtNavMeshQuery query;
    dtQueryFilter filter;
};

#endif
