#include "nav/tile.hpp"

#include "nav/steps.hpp"

#include <DetourNavMeshBuilder.h>
#include <Recast.h>

namespace nav {

constexpr int FIELD_CELLS = TILE_CELLS + 2 * BORDER_CELLS;
constexpr double RADIANS_PER_DEGREE = 3.14159265358979323846 / 180;

/* Recast has 8 bits for the room over a floor, which must hold a step too, and 13 for a height. These leave a little to
 * spare. */
constexpr double MOST_LAYERS_IN_HEIGHT = 250, MOST_LAYERS = 8000;

/* What a centimetre on a jump pad counts as. It throws a pawn off its route, but it may be the only way. */
constexpr double PAD_COST = 50;

/* In cells, or cells squared. */
constexpr int LEAST_REGION = 2, MERGED_REGION = 400;
constexpr float OUTLINE_ERROR = 1.1F, DETAIL_SPACING = 8, DETAIL_ERROR = 1.5F;

double slope_rise_of(const Walker &walker) {
    return 1.2 * cell_size(walker) * std::tan(walker.values[GAIT_MAX_SLOPE] * RADIANS_PER_DEGREE);
}

double climb_of(const Walker &walker) {
    return std::min(std::max({walker.step(), slope_rise_of(walker), cell_size(walker) / 10}), 0.9 * walker.height());
}

Box region_of_tile(const Walker &walker, int x, int y) {
    double cell = cell_size(walker), far = 4 * GAIT_MAX_COORDINATE;
    Vec low{(double(x) * TILE_CELLS - BORDER_CELLS) * cell, (double(y) * TILE_CELLS - BORDER_CELLS) * cell, -far};
    return {low, low + Vec{FIELD_CELLS * cell, FIELD_CELLS * cell, 2 * far}};
}

namespace {

template <typename T> using Owned = std::unique_ptr<T, void (*)(T *)>;

template <typename T> Owned<T> own(T *made, void (*release)(T *)) {
    if (!made) throw std::bad_alloc();
    return {made, release};
}

void need(bool ok) {
    if (!ok) throw Failure{GAIT_NO_MEMORY, "Recast could not build a tile of the navigation mesh"};
}

/* The faces of one collider. */
struct Solid {
    const Fixture *fixture;
    std::vector<Face> faces;
};

class TileBuilder {
  public:
    TileBuilder(Scenery &from, const Walker &whom, int tile_x, int tile_y)
        : scenery(from), walker(whom), x(tile_x), y(tile_y), cell(cell_size(whom)), region(region_of_tile(whom, x, y)) {
    }

    TileData build();

  private:
    bool gather();
    void to_field(Vec point, float out[3]) const;
    void rasterize(const std::vector<Solid> &from, bool floors, rcHeightfield &into);
    void add_one_way_floors();
    void fill(const Solid &solid);
    void mark_areas(rcCompactHeightfield &compact, bool closed);
    void pack(rcPolyMesh &polygons, rcPolyMeshDetail &detail);

    Scenery &scenery;
    const Walker &walker;
    int x, y;
    double cell;
    Box region;       /* its heights are narrowed to those of the faces */
    double layer = 0; /* cm: the unit of Recast's heights */
    int climb = 0;    /* in layers */
    std::vector<Solid> solids, one_ways;
    rcContext context{false};
    rcHeightfield field, one_way_field; /* the first comes to hold spans that the second owns */
    TileData data;
};

bool TileBuilder::gather() {
    double low = INFINITY, high = -INFINITY;
    for (const auto &[id, fixture] : scenery.fixtures) {
        if (fixture.is_trigger || !touch(fixture.bounds, region)) continue;
        if (walker.passes_through(fixture.layer)) continue;
        Box column{at_height(region.min, fixture.bounds.min.z), at_height(region.max, fixture.bounds.max.z)};
        std::vector<Solid> &list = fixture.one_way ? one_ways : solids;
        list.push_back({&fixture, faces_of(fixture, column)});
        for (const Face &face : list.back().faces)
            for (Vec corner : face.corners) low = std::min(low, corner.z), high = std::max(high, corner.z);
    }
    low = std::max(low, walker.kill_z);
    if (low > high) return false;

    // The climb is a whole number of layers, so that a step of just that height is always taken.
    double finest = std::max((walker.height() + climb_of(walker)) / MOST_LAYERS_IN_HEIGHT,
                             (high - low + walker.height()) / MOST_LAYERS);
    climb = std::max(1, int(climb_of(walker) / finest));
    layer = std::max(finest, climb_of(walker) / climb);
    // The odd fraction keeps floors at round heights off the boundaries between layers, where rounding would decide.
    region.min.z = (std::floor(low / layer) - 1.37) * layer;
    region.max.z = high + walker.height();
    return true;
}

void TileBuilder::to_field(Vec point, float out[3]) const {
    Vec local = (point - region.min) * (1 / cell);
    out[0] = float(local.x), out[1] = float(local.z), out[2] = float(local.y);
}

void TileBuilder::rasterize(const std::vector<Solid> &from, bool floors, rcHeightfield &into) {
    double least_rise = std::cos(walker.values[GAIT_MAX_SLOPE] * RADIANS_PER_DEGREE) - 1e-9;
    std::vector<Vec> polygon;
    for (const Solid &solid : from) {
        for (const Face &face : solid.faces) {
            if ((solid.fixture->can_step_up && face.normal.z >= least_rise) != floors) continue;
            // Recast would clip a large face in floats, and smear what lies outside the field onto its first cells.
            polygon.assign(face.corners, face.corners + 3);
            clip(polygon, [&](Vec point) { return point.x - region.min.x; });
            clip(polygon, [&](Vec point) { return region.max.x - point.x; });
            clip(polygon, [&](Vec point) { return point.y - region.min.y; });
            clip(polygon, [&](Vec point) { return region.max.y - point.y; });
            for (size_t i = 2; i < polygon.size(); i++) {
                float a[3], b[3], c[3];
                to_field(polygon[0], a), to_field(polygon[i - 1], b), to_field(polygon[i], c);
                need(rcRasterizeTriangle(&context, a, b, c, floors ? RC_WALKABLE_AREA : RC_NULL_AREA, into, climb));
            }
        }
    }
}

/* Recast takes the bottom of a span for the ceiling of the one below, and for nothing else from here on. So a one-way
 * floor goes in as a span whose bottom is the real ceiling above it. */
void TileBuilder::add_one_way_floors() {
    need(rcCreateHeightfield(&context, one_way_field, FIELD_CELLS, FIELD_CELLS, field.bmin, field.bmax, 1, field.ch));
    rasterize(one_ways, true, one_way_field);
    // A pawn steps onto one that is low. The slope's part makes a ramp lead up, and not on to the floor beneath it.
    int too_low = climb + int(std::ceil(std::min(slope_rise_of(walker), climb_of(walker)) / layer));
    for (int i = 0; i < FIELD_CELLS * FIELD_CELLS; i++) {
        rcSpan *below = nullptr, *above = field.spans[i];
        while (rcSpan *floor = one_way_field.spans[i]) {
            one_way_field.spans[i] = floor->next;
            for (; above && above->smax <= floor->smax; above = above->next) below = above;
            if (above && above->smin <= floor->smax) continue;
            if (below && floor->smax - below->smax <= too_low) {
                below->smax = floor->smax;
                below->area = RC_WALKABLE_AREA;
                continue;
            }
            floor->smin = above ? above->smin : RC_SPAN_MAX_HEIGHT;
            floor->next = above;
            (below ? below->next : field.spans[i]) = floor;
            below = floor;
        }
    }
}

/* Recast sees only surfaces, and would find a room inside a convex shape that is taller than the walker. */
void TileBuilder::fill(const Solid &solid) {
    const Fixture &fixture = *solid.fixture;
    if (gait_shape_describe(fixture.shape.get())->kind == GAIT_MESH) return;
    if (fixture.bounds.max.z - fixture.bounds.min.z < walker.height()) return;
    auto cell_of = [&](double offset) { return int(std::clamp(offset / cell, 0.0, FIELD_CELLS - 1.0)); };
    std::vector<std::pair<double, double>> columns(size_t(FIELD_CELLS) * FIELD_CELLS, {INFINITY, -INFINITY});
    for (const Face &face : solid.faces) {
        if (face.normal.z < 1e-6) continue;
        const Vec *c = face.corners;
        Box box = joined(joined({c[0], c[0]}, {c[1], c[1]}), {c[2], c[2]});
        for (int row = cell_of(box.min.y - region.min.y); row <= cell_of(box.max.y - region.min.y); row++) {
            for (int col = cell_of(box.min.x - region.min.x); col <= cell_of(box.max.x - region.min.x); col++) {
                Vec at = level(region.min) + Vec{col + 0.5, row + 0.5, 0} * cell;
                auto is_left = [&](Vec a, Vec b) {
                    return (b.x - a.x) * (at.y - a.y) - (b.y - a.y) * (at.x - a.x) > -1e-6;
                };
                if (!is_left(c[0], c[1]) || !is_left(c[1], c[2]) || !is_left(c[2], c[0])) continue;
                double z = dot(face.normal, c[0] - at) / face.normal.z;
                auto &[low, high] = columns[size_t(row) * FIELD_CELLS + col];
                low = std::min(low, z), high = std::max(high, z);
            }
        }
    }
    for (int i = 0; i < FIELD_CELLS * FIELD_CELLS; i++) {
        double low = std::max(0.0, (columns[i].first - region.min.z) / layer);
        double high = (columns[i].second - region.min.z) / layer;
        if (high < low + 1) continue;
        need(rcAddSpan(&context, field, i % FIELD_CELLS, i / FIELD_CELLS, static_cast<unsigned short>(low),
                       static_cast<unsigned short>(high), RC_NULL_AREA, climb));
    }
}

/* Where areas overlap, the dearest counts. */
void TileBuilder::mark_areas(rcCompactHeightfield &compact, bool closed) {
    std::vector<gait_area_def> areas;
    for (const auto &[name, area] : scenery.areas)
        if (std::isinf(area.cost) == closed && touch(area.bounds, region)) areas.push_back(area);
    for (const auto &[id, fixture] : scenery.fixtures) {
        if (closed || fixture.launch == Vec{} || walker.passes_through(fixture.layer)) continue;
        Box pad = grown(fixture.bounds, {walker.radius() + 2 * cell, walker.radius() + 2 * cell, 0});
        pad.min.z -= fixture.is_trigger ? walker.height() : 0;
        if (touch(pad, region)) areas.push_back({pad, PAD_COST});
    }
    std::stable_sort(areas.begin(), areas.end(), [](const auto &a, const auto &b) { return a.cost < b.cost; });
    unsigned char id = RC_NULL_AREA;
    for (const gait_area_def &area : areas) {
        // If a tile runs out of ids, its dearest areas share the last.
        if (!closed && id < RC_WALKABLE_AREA - 1 && (id == RC_NULL_AREA || data.costs[id] != float(area.cost))) id++;
        data.costs[id] = float(area.cost);
        float low[3], high[3];
        to_field(raised(area.bounds.min, -layer), low), to_field(raised(area.bounds.max, 2 * layer), high);
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = std::max(low[axis], 0.0F);
            high[axis] = std::min(high[axis], field.bmax[axis]);
        }
        rcMarkBoxArea(&context, low, high, id, compact);
    }
}

/* Moves the tile from the field's frame to its place, and makes Detour's data of it. */
void TileBuilder::pack(rcPolyMesh &polygons, rcPolyMeshDetail &detail) {
    if (polygons.npolys > MAX_TILE_POLYGONS)
        throw Failure{GAIT_INVALID, "the level has over " + std::to_string(MAX_TILE_POLYGONS) +
                                        " walkable polygons in one tile, near (" +
                                        std::to_string(lround(region.min.x)) + ", " +
                                        std::to_string(lround(region.min.y)) + ")"};
    const float shift[3] = {float(x * TILE_CELLS - BORDER_CELLS), float(region.min.z / cell),
                            float(y * TILE_CELLS - BORDER_CELLS)};
    for (int i = 0; i < 3 * detail.nverts; i++) detail.verts[i] += shift[i % 3];
    std::fill_n(polygons.flags, polygons.npolys, 1);

    dtNavMeshCreateParams params{};
    params.verts = polygons.verts, params.vertCount = polygons.nverts;
    params.polys = polygons.polys, params.polyCount = polygons.npolys, params.nvp = polygons.nvp;
    params.polyAreas = polygons.areas, params.polyFlags = polygons.flags;
    params.detailMeshes = detail.meshes;
    params.detailVerts = detail.verts, params.detailVertsCount = detail.nverts;
    params.detailTris = detail.tris, params.detailTriCount = detail.ntris;
    params.tileX = x, params.tileY = y;
    rcVadd(params.bmin, polygons.bmin, shift), rcVadd(params.bmax, polygons.bmax, shift);
    params.walkableHeight = float(walker.height() / cell);
    params.walkableRadius = CELLS_IN_RADIUS;
    // Detour joins the edges of two tiles that are up to twice this apart, and a one-way floor may be nearer than that.
    params.walkableClimb = float(climb_of(walker) / cell * (one_ways.empty() ? 1 : 0.51));
    params.cs = 1, params.ch = field.ch;
    unsigned char *bytes;
    need(dtCreateNavMeshData(&params, &bytes, &data.size));
    data.bytes.reset(bytes);
}

TileData TileBuilder::build() {
    data.costs.fill(1);
    if (!gather()) return std::move(data);
    const float low[3] = {0, 0, 0};
    const float high[3] = {FIELD_CELLS, float((region.max.z - region.min.z) / cell), FIELD_CELLS};
    need(rcCreateHeightfield(&context, field, FIELD_CELLS, FIELD_CELLS, low, high, 1, float(layer / cell)));
    // A floor that Recast merges into a wall which is already there makes the wall's top a floor, so floors go first.
    rasterize(solids, true, field);
    rasterize(solids, false, field);
    for (const Solid &solid : solids) fill(solid);
    if (!one_ways.empty()) add_one_way_floors();

    int headroom = std::max(3, int(walker.height() / layer));
    rcFilterLowHangingWalkableObstacles(&context, climb, field);
    rcFilterWalkableLowHeightSpans(&context, headroom, field);
    if (rcGetHeightFieldSpanCount(&context, field) == 0) return std::move(data);
    auto compact = own(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    need(rcBuildCompactHeightfield(&context, headroom, climb, field, *compact));
    mark_areas(*compact, true);
    need(rcErodeWalkableArea(&context, CELLS_IN_RADIUS, *compact));
    clear_step_corners(walker, *compact);
    remove_false_steps(scenery, walker, *compact, region.min);
    mark_areas(*compact, false);

    auto contours = own(rcAllocContourSet(), rcFreeContourSet);
    need(rcBuildDistanceField(&context, *compact));
    need(rcBuildRegions(&context, *compact, BORDER_CELLS, LEAST_REGION, MERGED_REGION));
    need(rcBuildContours(&context, *compact, OUTLINE_ERROR, 0, *contours));
    if (contours->nconts == 0) return std::move(data);
    auto polygons = own(rcAllocPolyMesh(), rcFreePolyMesh);
    need(rcBuildPolyMesh(&context, *contours, 6, *polygons));
    if (polygons->npolys == 0) return std::move(data);
    auto detail = own(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    need(rcBuildPolyMeshDetail(&context, *polygons, *compact, DETAIL_SPACING, DETAIL_ERROR, *detail));
    pack(*polygons, *detail);
    return std::move(data);
}

} // namespace

TileData build_tile(Scenery &scenery, const Walker &walker, int x, int y) {
    return TileBuilder(scenery, walker, x, y).build();
}

} // namespace nav
