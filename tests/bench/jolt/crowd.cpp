// The crowd workload of docs/performance.md, on Jolt's CharacterVirtual. Three more choices are in its favour:
// - Its default padding of 2 cm lies outside the capsule that is traced.
// - Its list of characters to collide with is searched from end to end, so each pawn is shown only its neighbours.
//   --all-pairs shows it every pawn, as Jolt's sample does.
// - With --game its pawns collide and turn, but its level has none of the triggers and turntables.

#include "peer.hpp"

#include <Jolt/Physics/Character/CharacterVirtual.h>

namespace {

constexpr float max_speed = 5.84f, acceleration = 23.6f;
constexpr float gravity = 19.6f, jump_speed = 9.3f, max_fall_speed = 50;
constexpr float step_up = 0.45f, step_down = 0.2f, max_slope_degrees = 45;
constexpr float kill_depth = 5;
constexpr float dt = 1.0f / 60;

struct Pawn {
    Ref<CharacterVirtual> character;
    RVec3 home;
    uint32 state;
    Vec3 forward = Vec3::sAxisX();
    float yaw = 0, speed = 0;
    bool put_back = false;

    uint32 draw() {
        state = state * 1664525u + 1013904223u;
        return state >> 16;
    }

    bool on_floor() const {
        return character->GetGroundState() == CharacterBase::EGroundState::OnGround &&
               character->GetLinearVelocity().GetY() < 0.1f;
    }

    void drive(bool draws, float turn) {
        float rise = on_floor() ? 0 : character->GetLinearVelocity().GetY();
        if (draws) {
            yaw = DegreesToRadians(float(draw() % 360));
            // Half a tick of gravity is given back, which makes the arc that of midpoint integration.
            if (draw() % 8 == 0 && on_floor()) rise = jump_speed + gravity * dt / 2;
        }
        yaw += DegreesToRadians(turn);
        if (draws || turn != 0) forward = Vec3(std::cos(yaw), 0, std::sin(yaw));
        speed = std::min(speed + acceleration * dt, max_speed);
        rise = std::max(rise - gravity * dt, -max_fall_speed);
        character->SetLinearVelocity(forward * speed + Vec3(0, rise, 0));
    }

    void move(World &world) {
        CharacterVirtual::ExtendedUpdateSettings settings;
        settings.mStickToFloorStepDown = Vec3(0, -step_down, 0);
        settings.mWalkStairsStepUp = Vec3(0, step_up, 0);
        character->ExtendedUpdate(dt, Vec3(0, -gravity, 0), settings, {}, {}, {}, {}, world.scratch);
    }

    void put_back_if_below(float kill_height, World &world) {
        put_back = character->GetPosition().GetY() < kill_height;
        if (!put_back) return;
        speed = 0;
        character->SetPosition(home);
        character->SetLinearVelocity(Vec3::sZero());
        character->RefreshContacts({}, {}, {}, {}, world.scratch);
    }
};

std::vector<Pawn> spawn_pawns(const Options &options, const Level &level, World &world) {
    CharacterVirtualSettings settings;
    settings.mShape = new CapsuleShape(height / 2 - radius, radius);
    settings.mShapeOffset = Vec3(0, height / 2, 0);
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), -radius);
    settings.mMaxSlopeAngle = DegreesToRadians(max_slope_degrees);
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;

    std::vector<Pawn> pawns;
    for (RVec3 feet : read_spawns(options, level)) {
        RVec3 home = feet - Vec3(0, settings.mCharacterPadding, 0);
        settings.mID = CharacterID::sNextCharacterID();
        auto *character = new CharacterVirtual(&settings, home, Quat::sIdentity(), &world.system);
        character->RefreshContacts({}, {}, {}, {}, world.scratch);
        pawns.push_back({character, home, uint32(pawns.size() + 1)});
    }
    return pawns;
}

// Where the pawns were when the tick began, in a grid that wraps around.
class Neighbours {
  public:
    explicit Neighbours(int pawns) : side(pawns > 10000 ? 1024 : 128), heads(side * side, none) {}

    void file(const std::vector<Pawn> &pawns) {
        for (const Entry &entry : entries) heads[cell(entry.position, 0, 0)] = none;
        entries.clear();
        for (const Pawn &pawn : pawns) {
            Vec3 position(pawn.character->GetPosition());
            int &head = heads[cell(position, 0, 0)];
            entries.push_back({position, pawn.character, head});
            head = int(entries.size()) - 1;
        }
    }

    // Lists them in the order of their making, so that the outcome is that of --all-pairs.
    void list(int pawn, Array<CharacterVirtual *> &near) const {
        near.clear();
        Vec3 position = entries[pawn].position;
        for (int dx = -1; dx <= 1; dx++)
            for (int dz = -1; dz <= 1; dz++)
                for (int at = heads[cell(position, dx, dz)]; at != none; at = entries[at].next) {
                    Vec3 apart = (entries[at].position - position).Abs();
                    if (at != pawn && apart.GetX() < reach && apart.GetZ() < reach)
                        near.push_back(entries[at].character);
                }
        std::sort(near.begin(), near.end(), [](auto *a, auto *b) { return a->GetID() < b->GetID(); });
    }

  private:
    static constexpr float reach = 1.5f; // two padded radii, the predictive distance, and both pawns' moves
    static constexpr int none = -1;

    struct Entry {
        Vec3 position;
        CharacterVirtual *character;
        int next;
    };

    int cell(Vec3 position, int dx, int dz) const {
        auto wrap = [this](float along, int offset) { return (int(std::floor(along / reach)) + offset) & (side - 1); };
        return wrap(position.GetX(), dx) * side + wrap(position.GetZ(), dz);
    }

    int side; // enough that few places share a cell
    std::vector<int> heads;
    std::vector<Entry> entries;
};

void write_tick(std::ofstream &trace, const std::vector<Pawn> &pawns, const Level &level) {
    for (const Pawn &pawn : pawns) {
        DVec3 feet = level.origin + pawn.character->GetCenterOfMassPosition() - DVec3(0, height / 2, 0);
        double flags = pawn.on_floor() + 2 * pawn.put_back;
        double record[] = {100 * feet.GetX(), 100 * feet.GetZ(), 100 * feet.GetY(), flags};
        trace.write(reinterpret_cast<const char *>(record), sizeof record);
    }
    if (!trace.flush()) fail("the trace could not be written");
}

void run(const Options &options) {
    World world;
    double started = cpu_seconds();
    Level level = read_level(options.level);
    world.add(level);
    double load_seconds = cpu_seconds() - started;

    std::vector<Pawn> pawns = spawn_pawns(options, level, world);
    CharacterVsCharacterCollisionSimple others;
    Neighbours neighbours(options.pawns);
    bool by_neighbours = options.collide && !options.all_pairs;
    if (options.collide)
        for (Pawn &pawn : pawns) {
            others.Add(pawn.character);
            pawn.character->SetCharacterVsCharacterCollision(&others);
        }

    std::ofstream trace;
    if (!options.trace.empty()) trace.open(options.trace, std::ios::binary);
    started = cpu_seconds();
    for (int t = 0; t < options.ticks; t++) {
        if (by_neighbours) neighbours.file(pawns);
        for (int i = 0; i < options.pawns; i++) {
            if (by_neighbours) neighbours.list(i, others.mCharacters);
            pawns[i].drive(t == 0 || (t + i) % 60 == 0, !options.game ? 0 : i % 2 ? 0.7f : -0.7f);
            pawns[i].move(world);
        }
        if (by_neighbours) others.mCharacters.clear();
        for (Pawn &pawn : pawns) pawn.put_back_if_below(level.lowest - kill_depth, world);
        if (!options.trace.empty()) write_tick(trace, pawns, level);
    }
    double seconds = cpu_seconds() - started;
    std::printf("load_ms=%.1f ns_per_pawn_tick=%.1f\n", load_seconds * 1e3,
                seconds * 1e9 / options.pawns / options.ticks);
}

} // namespace

int main(int argc, char **argv) { return run_with_jolt(argc, argv, run); }
