// The rays and sweeps of casts.c on Jolt, by its quickest calls: without locks, and for the closest hit alone.

#include "../casts.h"
#include "peer.hpp"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/ShapeCast.h>

namespace {

// `cast` takes the middle of a pawn and a way, and returns the fraction of it that is free.
template <typename Cast>
void time_casts(const char *name, uint32 count, double length, const std::vector<RVec3> &spawns, Cast cast) {
    std::vector<Vec3> ways;
    for (uint32 i = 0; i < DIRECTIONS; i++) {
        double way[3];
        cast_direction(i, way);
        ways.emplace_back(DVec3(way[0], way[2], way[1]) * (length / 100));
    }
    double fractions = 0, started = cpu_seconds();
    for (uint32 i = 0; i < count; i++)
        fractions += cast(spawns[i % uint32(spawns.size())] + Vec3(0, height / 2, 0), ways[i % DIRECTIONS]);
    std::printf("%ss_per_second=%.0f mean_%s_fraction=%.4f ", name, count / (cpu_seconds() - started), name,
                fractions / count);
}

void run(const Options &options) {
    World world;
    Level level = read_level(options.level);
    double started = cpu_seconds();
    world.add(level);
    double build_seconds = cpu_seconds() - started;
    std::vector<RVec3> spawns = read_spawns(options, level);
    const NarrowPhaseQuery &query = world.system.GetNarrowPhaseQueryNoLock();

    time_casts("ray", RAYS, RAY_LENGTH, spawns, [&](RVec3 from, Vec3 way) {
        RayCastResult hit;
        return query.CastRay(RRayCast(from, way), hit) ? hit.mFraction : 1;
    });

    Ref<Shape> capsule = new CapsuleShape(height / 2 - radius, radius);
    ShapeCastSettings settings;
    settings.mBackFaceModeTriangles = EBackFaceMode::CollideWithBackFaces;
    time_casts("sweep", SWEEPS, SWEEP_LENGTH, spawns, [&](RVec3 from, Vec3 way) {
        ClosestHitCollisionCollector<CastShapeCollector> hit;
        query.CastShape(RShapeCast(capsule, Vec3::sOne(), RMat44::sTranslation(from), way), settings, from, hit);
        return hit.HadHit() ? hit.mHit.mFraction : 1;
    });
    std::printf("build_ms=%.1f\n", build_seconds * 1e3);
}

} // namespace

int main(int argc, char **argv) { return run_with_jolt(argc, argv, run); }
