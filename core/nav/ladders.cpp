/* This file finds the sides from which a ladder volume might be climbed. Trials later tell which of them work. */
#include "nav/scenery.hpp"

namespace nav {

constexpr double RUNG_GAP = 20; /* cm: faces of one mesh that come within twice this belong to the same ladder */

namespace {
struct Piece {
    Box bounds;
    std::vector<Face> faces;
};
} // namespace

/* A level often has all its ladders in one mesh. */
static std::vector<Piece> pieces_of(const Fixture &fixture) {
    std::vector<Piece> pieces;
    for (const Face &face : faces_of(fixture, fixture.bounds)) {
        Piece piece{box_around(face.corners[0], RUNG_GAP), {face}};
        for (Vec corner : face.corners) piece.bounds = joined(piece.bounds, box_around(corner, RUNG_GAP));
        for (size_t i = pieces.size(); i-- > 0;) {
            if (!touch(pieces[i].bounds, piece.bounds)) continue;
            piece.bounds = joined(piece.bounds, pieces[i].bounds);
            if (piece.faces.size() < pieces[i].faces.size()) piece.faces.swap(pieces[i].faces);
            piece.faces.insert(piece.faces.end(), pieces[i].faces.begin(), pieces[i].faces.end());
            pieces.erase(pieces.begin() + ptrdiff_t(i));
        }
        pieces.push_back(std::move(piece));
    }
    return pieces;
}

/* The level direction in which its largest upright face looks. */
static Vec facing_of(const Piece &piece) {
    Vec facing{1, 0, 0};
    double largest = 0;
    for (const Face &face : piece.faces) {
        Vec a = face.corners[1] - face.corners[0], b = face.corners[2] - face.corners[0];
        double upright = length(level(face.normal));
        double size = (dot(a, a) * dot(b, b) - dot(a, b) * dot(a, b)) * upright * upright;
        if (size <= largest) continue;
        largest = size;
        facing = level(face.normal) * (1 / upright);
    }
    return facing;
}

std::vector<LadderSide> sides_of_ladder(const Fixture &fixture) {
    std::vector<LadderSide> sides;
    for (const Piece &piece : pieces_of(fixture)) {
        Vec inward = facing_of(piece);
        for (int quarter = 0; quarter < 4; quarter++) {
            Vec across{-inward.y, inward.x, 0};
            Box extent{{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
            for (const Face &face : piece.faces) {
                for (Vec corner : face.corners) {
                    Vec turned{dot(corner, inward), dot(corner, across), corner.z};
                    extent = joined(extent, {turned, turned});
                }
            }
            Vec middle = across * ((extent.min.y + extent.max.y) / 2);
            sides.push_back({at_height(middle + inward * extent.min.x, extent.min.z),
                             at_height(middle + inward * extent.max.x, extent.max.z), inward});
            inward = across;
        }
    }
    return sides;
}

} // namespace nav
