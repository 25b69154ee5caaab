#include "peer.hpp"

#include <DetourCommon.h>
#include <DetourNavMeshBuilder.h>
#include <Recast.h>

#include <algorithm>
#include <cmath>
#include <numeric>

constexpr float RADIUS = 0.34F, HEIGHT = 1.76F, CLIMB = 0.45F, SPEED = 5.84F, ACCELERATION = 23.6F;
constexpr float CELL = RADIUS / 2, CELL_HEIGHT = 0.09F, WIDEST = 300;

static void need(bool ok) {
    if (!ok) give_up("Recast or Detour failed");
}

static void to_peer(gait_vec point, float out[3]) {
    out[0] = float(point.x / 100), out[1] = float(point.z / 100), out[2] = float(point.y / 100);
}

Peer::Peer(const std::vector<gait_vec> &corners) {
    int count = int(corners.size() / 3), width, depth;
    std::vector<float> vertices(3 * corners.size());
    std::vector<int> triangles(corners.size());
    std::iota(triangles.begin(), triangles.end(), 0);
    for (size_t i = 0; i < corners.size(); i++) to_peer(corners[i], &vertices[3 * i]);
    float low[3], high[3];
    rcCalcBounds(vertices.data(), 3 * count, low, high);
    high[1] += HEIGHT;
    for (int axis : {0, 2}) {
        float excess = std::max(0.0F, high[axis] - low[axis] - WIDEST) / 2;
        low[axis] += excess, high[axis] -= excess;
    }
    rcCalcGridSize(low, high, CELL, &width, &depth);

    int height = int(std::ceil(HEIGHT / CELL_HEIGHT)), climb = int(std::lround(CLIMB / CELL_HEIGHT));
    rcContext context(false);
    rcHeightfield field;
    rcCompactHeightfield compact;
    rcContourSet contours;
    rcPolyMesh polygons;
    rcPolyMeshDetail *detail = rcAllocPolyMeshDetail();
    std::vector<unsigned char> areas(count);
    need(rcCreateHeightfield(&context, field, width, depth, low, high, CELL, CELL_HEIGHT));
    rcMarkWalkableTriangles(&context, 45, vertices.data(), 3 * count, triangles.data(), count, areas.data());
    need(rcRasterizeTriangles(&context, vertices.data(), areas.data(), count, field, climb));
    rcFilterLowHangingWalkableObstacles(&context, climb, field);
    rcFilterLedgeSpans(&context, height, climb, field);
    rcFilterWalkableLowHeightSpans(&context, height, field);
    need(rcBuildCompactHeightfield(&context, height, climb, field, compact) &&
         rcErodeWalkableArea(&context, 2, compact) && rcBuildDistanceField(&context, compact) &&
         rcBuildRegions(&context, compact, 0, 64, 400) &&
         rcBuildContours(&context, compact, 1.3F, int(12 / CELL), contours) &&
         rcBuildPolyMesh(&context, contours, 6, polygons) &&
         rcBuildPolyMeshDetail(&context, polygons, compact, 6 * CELL, CELL_HEIGHT, *detail));
    std::fill_n(polygons.flags, polygons.npolys, 1);

    dtNavMeshCreateParams p{polygons.verts, polygons.nverts, polygons.polys, polygons.flags,
                            polygons.areas, polygons.npolys, polygons.nvp,   detail->meshes,
                            detail->verts,  detail->nverts,  detail->tris,   detail->ntris};
    p.walkableHeight = HEIGHT, p.walkableRadius = RADIUS, p.walkableClimb = CLIMB;
    p.cs = CELL, p.ch = CELL_HEIGHT, p.buildBvTree = true;
    dtVcopy(p.bmin, polygons.bmin), dtVcopy(p.bmax, polygons.bmax);
    unsigned char *data;
    int size;
    need(dtCreateNavMeshData(&p, &data, &size) && dtStatusSucceed(mesh->init(data, size, DT_TILE_FREE_DATA)));
    need(dtStatusSucceed(query.init(mesh.get(), 16384)));
    rcFreePolyMeshDetail(detail);
}

gait_vec Peer::random_place() {
    dtPolyRef polygon;
    float at[3];
    while (dtStatusFailed(query.findRandomPoint(&filter, draw, &polygon, at))) continue;
    return {at[0] * 100.0, at[2] * 100.0, at[1] * 100.0};
}

dtPolyRef Peer::locate(gait_vec place, float at[3]) {
    const float reach[3] = {1, 2, 1};
    float given[3];
    to_peer(place, given);
    dtPolyRef polygon = 0;
    query.findNearestPoly(given, reach, &filter, &polygon, at);
    return polygon;
}

bool Peer::connects(gait_vec from, gait_vec to) {
    enum { LONGEST = 2048 };
    float a[3], b[3];
    dtPolyRef start = locate(from, a), goal = locate(to, b), path[LONGEST];
    int length = 0;
    query.findPath(start, goal, a, b, &filter, path, &length, LONGEST);
    return length > 0 && path[length - 1] == goal;
}

double Peer::time_crowd(const std::vector<gait_vec> &starts, const std::vector<gait_vec> &goals, int warm, int ticks) {
    int size = int(starts.size());
    dtCrowd crowd;
    need(crowd.init(size, RADIUS, mesh.get()));
    dtObstacleAvoidanceParams low = *crowd.getObstacleAvoidanceParams(0);
    low.velBias = 0.5F, low.adaptiveDivs = 5, low.adaptiveRings = 2, low.adaptiveDepth = 1;
    crowd.setObstacleAvoidanceParams(0, &low);
    dtCrowdAgentParams agent{RADIUS, HEIGHT, ACCELERATION, SPEED, 12 * RADIUS, 30 * RADIUS, 2};
    agent.updateFlags =
        DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
    float at[3];
    auto send = [&](int i) { crowd.requestMoveTarget(i, locate(goals[size_t(draw() * float(goals.size()))], at), at); };
    for (int i = 0; i < size; i++) {
        to_peer(starts[i], at);
        need(crowd.addAgent(at, &agent) == i);
        send(i);
    }
    double began = 0;
    for (int tick = 0; tick < warm + ticks; tick++) {
        if (tick == warm) began = processor_seconds();
        crowd.update(1.0F / 60, nullptr);
        for (int i = 0; i < size; i++)
            if (dtVdist(crowd.getAgent(i)->npos, crowd.getAgent(i)->targetPos) < 1) send(i);
    }
    return (processor_seconds() - began) / ticks / size * 1e9;
}
