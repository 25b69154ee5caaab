// What the drivers of Jolt share. Jolt works in the OBJ's own frame, metres with Y up. Two choices are in its favour:
// - The level is moved to the origin, where floats are at their best.
// - Its tree has 2 triangles to a leaf, the fastest of 1, 2, 4 and the default 8.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>
#include <vector>

using namespace JPH;

namespace {

constexpr float radius = 0.34f, height = 1.76f;

[[noreturn]] void fail(const std::string &why) {
    std::fprintf(stderr, "jolt: %s\n", why.c_str());
    std::exit(1);
}

double cpu_seconds() { return double(std::clock()) / CLOCKS_PER_SEC; }

struct Options {
    std::string level, spawns, trace;
    int pawns = 1000, ticks = 600;
    bool collide = false, game = false, all_pairs = false;
};

Options read_options(int argc, char **argv) {
    const char *usage =
        "expected LEVEL.obj SPAWNS.txt [--pawns N] [--ticks N] [--collide | --game] [--all-pairs] [--trace FILE]";
    if (argc < 3) fail(usage);
    Options options;
    options.level = argv[1];
    options.spawns = argv[2];
    for (int at = 3; at < argc; at++) {
        std::string name = argv[at];
        bool has_value = at + 1 < argc;
        if (name == "--collide") options.collide = true;
        else if (name == "--game") options.collide = options.game = true;
        else if (name == "--all-pairs") options.all_pairs = true;
        else if (name == "--pawns" && has_value) options.pawns = std::atoi(argv[++at]);
        else if (name == "--ticks" && has_value) options.ticks = std::atoi(argv[++at]);
        else if (name == "--trace" && has_value) options.trace = argv[++at];
        else fail(usage);
    }
    if (options.pawns < 1 || options.ticks < 1) fail(usage);
    return options;
}

// A level's triangles, measured from its first vertex.
struct Level {
    DVec3 origin = DVec3::sZero();
    VertexList vertices;
    IndexedTriangleList triangles;
    float lowest = 0;

    void add_vertex(char *text) {
        double xyz[3];
        for (double &value : xyz) value = std::strtod(text, &text);
        DVec3 point(xyz[0], xyz[1], xyz[2]);
        if (vertices.empty()) origin = point;
        vertices.emplace_back();
        Vec3(point - origin).StoreFloat3(&vertices.back());
        lowest = std::min(lowest, vertices.back().y);
    }

    void add_face(char *text) {
        uint32 first = 0, previous = 0;
        for (int corner = 0; long number = std::strtol(text, &text, 10); corner++) {
            long index = number > 0 ? number - 1 : long(vertices.size()) + number;
            if (index < 0 || index >= long(vertices.size())) fail("a face names a vertex that is not there");
            if (corner == 0) first = uint32(index);
            if (corner >= 2) triangles.emplace_back(first, previous, uint32(index), 0);
            previous = uint32(index);
            while (*text > ' ') text++;
        }
    }
};

Level read_level(const std::string &path) {
    Level level;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.rfind("v ", 0) == 0) level.add_vertex(&line[2]);
        if (line.rfind("f ", 0) == 0) level.add_face(&line[2]);
    }
    if (level.triangles.empty()) fail("no triangles could be read from " + path);
    return level;
}

struct OneLayer final : BroadPhaseLayerInterface {
    uint GetNumBroadPhaseLayers() const override { return 1; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer) const override { return BroadPhaseLayer(0); }
};

struct World {
    OneLayer layers;
    ObjectVsBroadPhaseLayerFilter any_broad_phase_layer;
    ObjectLayerPairFilter any_layer_pair;
    PhysicsSystem system;
    TempAllocatorImpl scratch{1 << 20};

    World() { system.Init(16, 0, 16, 16, layers, any_broad_phase_layer, any_layer_pair); }

    void add(const Level &level) {
        MeshShapeSettings settings(level.vertices, level.triangles);
        settings.mMaxTrianglesPerLeaf = 2;
        ShapeSettings::ShapeResult mesh = settings.Create();
        if (mesh.HasError()) fail(mesh.GetError().c_str());
        BodyCreationSettings body(mesh.Get(), RVec3::sZero(), Quat::sIdentity(), EMotionType::Static, 0);
        system.GetBodyInterface().CreateAndAddBody(body, EActivation::DontActivate);
        system.OptimizeBroadPhase();
    }
};

// Feet, measured from the level's origin.
std::vector<RVec3> read_spawns(const Options &options, const Level &level) {
    std::vector<RVec3> spawns;
    std::ifstream file(options.spawns);
    for (double x, y, z; int(spawns.size()) < options.pawns && file >> x >> y >> z;)
        spawns.emplace_back(DVec3(x / 100, z / 100, y / 100) - level.origin);
    if (int(spawns.size()) < options.pawns) fail("too few spawn points could be read from " + options.spawns);
    return spawns;
}

int run_with_jolt(int argc, char **argv, void (*run)(const Options &)) {
    Options options = read_options(argc, argv);
    RegisterDefaultAllocator();
    Factory factory;
    Factory::sInstance = &factory;
    RegisterTypes();
    run(options);
    UnregisterTypes();
    return 0;
}

} // namespace
