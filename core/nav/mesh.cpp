#include "nav/mesh.hpp"

#include <cfloat>

namespace nav {

/* Floats hold whole numbers up to 2^24. This many tiles from the origin they still hold quarters of a cell. */
constexpr int FARTHEST_TILE = (1 << 22) / TILE_CELLS;
constexpr size_t MAX_TILES_WITH_EMPTY = 1 << 18;
constexpr double LONGEST_FALL = 1e5; /* cm below a position at which its floor is looked for */

static const dtQueryFilter ANY_POLYGON;

Mesh::Mesh(Workshop &shared, const Walker &walker)
    : workshop(shared), body(walker), cell(cell_size(walker)), detour(dtAllocNavMesh(), dtFreeNavMesh),
      query(dtAllocNavMeshQuery(), dtFreeNavMeshQuery), by_index(MAX_TILES) {
    const int nodes = 16; // Detour's own search is not used
    dtNavMeshParams params{{0, 0, 0}, TILE_CELLS, TILE_CELLS, MAX_TILES, MAX_TILE_POLYGONS};
    if (!detour || !query || dtStatusFailed(detour->init(&params)) || dtStatusFailed(query->init(detour.get(), nodes)))
        throw std::bad_alloc();
}

bool Mesh::suits(const Walker &walker) const {
    return walker.radius() == body.radius() && walker.height() == body.height() && walker.step() == body.step() &&
           walker.values[GAIT_MAX_SLOPE] == body.values[GAIT_MAX_SLOPE] && walker.kill_z == body.kill_z &&
           walker.ignores == body.ignores;
}

void Mesh::forget(Box changed) {
    // A link can end in a tile that is built again although the link itself is nowhere near the change.
    double margin = longest_link + tile_size();
    Box near = grown(changed, {margin, margin, 0});
    for (auto entry = tiles.begin(); entry != tiles.end();) {
        Tile &tile = entry->second;
        Box region = region_of_tile(body, tile.x, tile.y);
        if (touch(region, changed)) {
            if (tile.detour) detour->removeTile(detour->getTileRef(tile.detour), nullptr, nullptr);
            entry = tiles.erase(entry);
            workshop.revision++;
            continue;
        }
        if (touch(region, near))
            for (Polygon &polygon : tile.polygons) polygon.link_sets.clear();
        ++entry;
    }
}

void Mesh::add_to_detour(Tile &tile, TileData data) {
    tile.polygons.resize(size_t(reinterpret_cast<const dtMeshHeader *>(data.bytes.get())->polyCount));
    dtTileRef ref;
    if (dtStatusFailed(detour->addTile(data.bytes.get(), data.size, DT_TILE_FREE_DATA, 0, &ref))) throw MeshIsFull{};
    (void)data.bytes.release(); // Detour owns them now
    tile.detour = detour->getTileByRef(ref);
    by_index[detour->decodePolyIdTile(ref)] = &tile;
    uint64_t first_rank =
        (uint64_t(tile.x + FARTHEST_TILE) << 20 | uint64_t(tile.y + FARTHEST_TILE)) * MAX_TILE_POLYGONS;
    for (unsigned i = 0; i < tile.polygons.size(); i++) {
        Polygon &polygon = tile.polygons[i];
        const dtPoly *source = &tile.detour->polys[i];
        polygon = {
            {}, &tile, detour->getPolyRefBase(tile.detour) | i, source, data.costs[source->getArea()], first_rank + i};
        polygon.bounds = box_around(corner(polygon, 0), 0);
        for (int k = 1; k < source->vertCount; k++)
            polygon.bounds = joined(polygon.bounds, box_around(corner(polygon, k), 0));
        const dtPolyDetail &detail = tile.detour->detailMeshes[i];
        for (size_t k = detail.vertBase; k < detail.vertBase + detail.vertCount; k++)
            polygon.bounds = joined(polygon.bounds, box_around(from_detour(&tile.detour->detailVerts[3 * k]), 0));
    }
}

Tile &Mesh::tile(int x, int y) {
    uint64_t key = uint64_t(uint32_t(x)) << 32 | uint32_t(y);
    if (auto found = tiles.find(key); found != tiles.end()) return found->second;
    if (tiles.size() >= MAX_TILES_WITH_EMPTY) throw MeshIsFull{};
    workshop.before_slow_work();
    TileData data;
    if (std::abs(x) < FARTHEST_TILE && std::abs(y) < FARTHEST_TILE) data = build_tile(workshop.scenery, body, x, y);
    Tile &tile = tiles[key] = {x, y};
    if (!data.bytes) return tile;
    try {
        add_to_detour(tile, std::move(data));
    } catch (...) {
        tiles.erase(key);
        throw;
    }
    workshop.tiles_built++, workshop.revision++;
    return tile;
}

bool Mesh::is_outline(const Polygon &polygon, int edge) {
    if (!(polygon.detour->neis[edge] & DT_EXT_LINK)) return polygon.detour->neis[edge] == 0;
    // Recast marks every edge on a tile's side as leading on, even where a ledge happens to lie along that side.
    build_beyond(polygon, edge);
    int shared = 0; // in 255ths
    const dtLink *links = polygon.tile->detour->links;
    for (unsigned i = polygon.detour->firstLink; i != DT_NULL_LINK; i = links[i].next)
        if (links[i].edge == edge) shared += links[i].bmax - links[i].bmin;
    double size = length(level(corner(polygon, edge + 1) - corner(polygon, edge)));
    return shared == 0 || size * (255 - shared) / 255 > 2 * body.radius();
}

std::vector<Polygon *> Mesh::polygons_in(Box box) {
    std::vector<Polygon *> found;
    for (int y = tile_at(box.min.y); y <= tile_at(box.max.y); y++)
        for (int x = tile_at(box.min.x); x <= tile_at(box.max.x); x++)
            for (Polygon &polygon : tile(x, y).polygons)
                if (touch(polygon.bounds, box)) found.push_back(&polygon);
    return found;
}

Vec Mesh::closest(const Polygon &polygon, Vec to) const {
    float point[3];
    bool is_over = false;
    query->closestPointOnPoly(polygon.ref, to_detour(to).data(), point, &is_over);
    return is_over ? at_height(to, point[1] * cell) : from_detour(point);
}

std::optional<Place> Mesh::locate(Vec position, double reach) {
    for (int attempt = 0; attempt < 2; attempt++) {
        Box box{position - Vec{reach, reach, body.height()}, position + Vec{reach, reach, body.height() / 2}};
        std::vector<std::pair<double, Place>> places;
        for (Polygon *polygon : polygons_in(box)) {
            Vec at = closest(*polygon, position), offset = at - position;
            double aside = length(level(offset));
            if (aside > reach || at.z < box.min.z || at.z > box.max.z) continue;
            // A floor within a step is as good as level, and it is easier to get down than up.
            double apart = std::max(std::abs(offset.z) / 8, std::abs(offset.z) - body.step());
            places.push_back({aside + apart * (offset.z > 0 ? 2 : 1), {polygon, at}});
        }
        std::stable_sort(places.begin(), places.end(), [](const auto &a, const auto &b) { return a.first < b.first; });
        double eyes = body.height() / 2;
        for (const auto &[distance, place] : places)
            if (workshop.scenery.is_clear(body, raised(position, eyes), raised(place.at, eyes))) return place;

        std::optional<Vec> ground = workshop.scenery.ground_below(body, raised(position, cell), LONGEST_FALL);
        if (!ground || ground->z > position.z - eyes) {
            // A position inside a solid sees nothing. One that stands on a floor and sees nothing is walled in.
            return ground || places.empty() ? std::nullopt : std::optional(places[0].second);
        }
        position = *ground;
    }
    return {};
}

std::optional<Place> Mesh::nearest(Vec position, double within) {
    std::optional<Place> best;
    // The box grows, so that a near answer builds only near tiles.
    for (double reach = std::min(within, body.radius());; reach = std::min(within, 2 * reach)) {
        double least = reach + cell; // the mesh's heights are not exact
        for (Polygon *polygon : polygons_in(box_around(position, least))) {
            Vec at = closest(*polygon, position);
            if (length(at - position) >= least) continue;
            least = length(at - position);
            best = {polygon, at};
        }
        if (best || reach >= within) return best;
    }
}

bool Mesh::is_straight_walk(Place from, Vec to, float dearest) {
    enum { MOST_POLYGONS = 256 };
    // It goes a piece at a time, so that a wall near the start spares the tiles beyond it.
    Vec start = from.at;
    int pieces = 1 + int(length(level(to - start)) / tile_size());
    for (int piece = 1; piece <= pieces; piece++) {
        Vec end = start + (to - start) * (double(piece) / pieces);
        Box box = joined(box_around(from.at, cell), box_around(end, cell));
        for (int y = tile_at(box.min.y); y <= tile_at(box.max.y); y++)
            for (int x = tile_at(box.min.x); x <= tile_at(box.max.x); x++) tile(x, y);
        dtPolyRef crossed[MOST_POLYGONS];
        int count = 0;
        float stopped_at, normal[3];
        query->raycast(from.polygon->ref, to_detour(from.at).data(), to_detour(end).data(), &ANY_POLYGON, &stopped_at,
                       normal, crossed, &count, MOST_POLYGONS);
        bool arrives =
            stopped_at == FLT_MAX || (piece == pieces && (1 - stopped_at) * length(end - from.at) < cell / 100);
        if (!arrives || count == 0 || count == MOST_POLYGONS) return false;
        for (int i = 0; i < count; i++)
            if (polygon(crossed[i]).cost > dearest) return false;
        from = {&polygon(crossed[count - 1]), end};
    }
    return std::abs(closest(*from.polygon, to).z - to.z) < body.height() / 2; // not on another storey
}

std::vector<Place> Mesh::pull_string(const std::vector<dtPolyRef> &corridor, Vec from, Vec to) {
    size_t room = corridor.size() + 2;
    std::vector<float> points(3 * room);
    std::vector<dtPolyRef> entered(room);
    int count = 0;
    query->findStraightPath(to_detour(from).data(), to_detour(to).data(), corridor.data(), int(corridor.size()),
                            points.data(), nullptr, entered.data(), &count, int(room));
    std::vector<Place> corners{{&polygon(corridor.front()), from}};
    for (size_t i = 1; i + 1 < size_t(count); i++)
        corners.push_back({&polygon(entered[i] ? entered[i] : corridor.back()), from_detour(&points[3 * i])});
    corners.push_back({&polygon(corridor.back()), to});
    return corners;
}

} // namespace nav
