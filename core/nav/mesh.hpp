/* This file holds the navigation mesh for walkers of one size. It builds each tile when a question first reaches it,
 * and forgets the tiles that an edit touches. Its answers are in the world's units and axes. */
#ifndef GAIT_NAV_MESH_HPP
#define GAIT_NAV_MESH_HPP

#include "nav/tile.hpp"

#include <DetourNavMeshQuery.h>

#include <atomic>
#include <functional>
#include <unordered_map>

namespace nav {

struct Polygon;
struct Tile;

struct Place {
    Polygon *polygon;
    Vec at;
};

/* How a trial of a link came out. */
struct Proof {
    uint64_t walker; /* its hash */
    bool works;
    Vec start;
    gait_waypoint end;
};

/* A way out of a polygon that might work. Only a trial tells, and none is made until a search wants to take it. */
struct Link {
    gait_route_action action; /* GAIT_ROUTE_JUMP stands for a drop too, which is tried first */
    Vec from;
    Place to;        /* a script's link has no polygon here, since its end may be in any tile */
    uint32_t number; /* of a script's link */
    std::vector<Proof> proofs;
};

/* How far links are looked for, in cm. It is rounded up, so that walkers of like abilities share their links. */
struct Reach {
    double across, up, down;
    bool operator==(const Reach &other) const { return across == other.across && up == other.up && down == other.down; }
};

struct LinkSet {
    Reach reach;
    std::vector<Link> links;
};

/* What a search knows of a polygon. It counts only while `search` is that search's number. */
struct Node {
    uint64_t search;
    double cost;
    Vec at; /* where the best way so far enters */
    Polygon *parent;
    Link *link; /* by which it came from the parent, or null */
    bool is_closed;
};

struct Polygon {
    Node node;
    Tile *tile;
    dtPolyRef ref;
    const dtPoly *detour;
    float cost;
    uint64_t rank; /* breaks ties; unlike `ref`, it does not depend on the order in which tiles were built */
    Box bounds;
    std::vector<LinkSet> link_sets;
};

struct Tile {
    int x, y;
    const dtMeshTile *detour; /* null if there is nowhere to stand */
    std::vector<Polygon> polygons;
    uint64_t search; /* the last that visited it */
};

/* Thrown when Detour has no room for another tile. */
struct MeshIsFull {};

/* What all of a planner's meshes share. */
struct Workshop {
    Scenery scenery;
    std::function<void()> before_slow_work; /* it may throw, to put a question off */
    std::atomic<uint64_t> tiles_built{0}, links_tried{0}, searches{0}, revision{0};
};

class Mesh {
  public:
    Mesh(Workshop &shared, const Walker &walker);

    bool suits(const Walker &walker) const;
    void forget(Box changed);

    Tile &tile(int x, int y);
    Polygon &polygon(dtPolyRef ref) {
        return *(by_index[detour->decodePolyIdTile(ref)]->polygons.data() + detour->decodePolyIdPoly(ref));
    }
    Vec corner(const Polygon &polygon, int index) const;

    /* Calls `visit(neighbour, left, right)` with the ends of each edge that it shares. */
    template <typename Visit> void for_neighbours(Polygon &from, Visit visit);

    /* Whether the floor ends at this edge, or at a part of it. */
    bool is_outline(const Polygon &polygon, int edge);

    std::vector<Polygon *> polygons_in(Box box);

    /* The nearest point of the polygon. It lies straight above or below if any does. */
    Vec closest(const Polygon &polygon, Vec to) const;

    /* Where a pawn at `position` stands or would land, or else a place within `reach` to its side. */
    std::optional<Place> locate(Vec position, double reach);
    std::optional<Place> nearest(Vec position, double within);

    /* Whether the straight line stays on the mesh, in polygons that cost no more than `dearest`. */
    bool is_straight_walk(Place from, Vec to, float dearest);

    /* The corners of the shortest line through a row of polygons, with both its ends. */
    std::vector<Place> pull_string(const std::vector<dtPolyRef> &corridor, Vec from, Vec to);

    double tile_size() const { return cell * TILE_CELLS; }

    Workshop &workshop;
    const Walker body; /* only what `suits` compares may be read */
    std::unordered_map<uint64_t, Tile> tiles;
    double longest_link = 0; /* cm, level: how far from a tile its links may depend on the scenery */

  private:
    std::array<float, 3> to_detour(Vec point) const {
        return {float(point.x / cell), float(point.z / cell), float(point.y / cell)};
    }
    Vec from_detour(const float *point) const { return Vec{point[0], point[2], point[1]} * cell; }
    int tile_at(double coordinate) const { return int(std::floor(coordinate / tile_size())); }
    void build_beyond(const Polygon &polygon, int edge);
    void add_to_detour(Tile &tile, TileData data);

    double cell;
    std::unique_ptr<dtNavMesh, decltype(&dtFreeNavMesh)> detour;
    std::unique_ptr<dtNavMeshQuery, decltype(&dtFreeNavMeshQuery)> query;
    std::vector<Tile *> by_index;
};

inline Vec Mesh::corner(const Polygon &polygon, int index) const {
    return from_detour(
        &polygon.tile->detour->verts[size_t(3) * polygon.detour->verts[index % polygon.detour->vertCount]]);
}

inline void Mesh::build_beyond(const Polygon &polygon, int edge) {
    int side = polygon.detour->neis[edge] ^ DT_EXT_LINK; // Detour counts eighths of a turn from +X
    if (side < 8) tile(polygon.tile->x + (side == 0) - (side == 4), polygon.tile->y + (side == 2) - (side == 6));
}

template <typename Visit> void Mesh::for_neighbours(Polygon &from, Visit visit) {
    for (int edge = 0; edge < from.detour->vertCount; edge++) build_beyond(from, edge);
    const dtLink *links = from.tile->detour->links;
    for (unsigned i = from.detour->firstLink; i != DT_NULL_LINK; i = links[i].next) {
        Vec a = corner(from, links[i].edge), along = corner(from, links[i].edge + 1) - a;
        bool is_whole = links[i].side == 0xff; // between tiles, two polygons may share only part of an edge
        visit(polygon(links[i].ref), is_whole ? a : a + along * (links[i].bmin / 255.0),
              a + along * (is_whole ? 1 : links[i].bmax / 255.0));
    }
}

} // namespace nav

#endif
