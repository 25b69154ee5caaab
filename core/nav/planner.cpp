#include "nav/planner.hpp"

#include <csignal>

namespace nav {

constexpr size_t KEPT_MESHES = 32; /* sizes of walker */

namespace {
/* Thrown to put a question off. All that was built for it so far is kept. */
struct PutOff {};
} // namespace

Planner::~Planner() {
    if (!worker.joinable()) return;
    {
        std::lock_guard lock(queue_mutex);
        is_closing = true;
    }
    wake.notify_one();
    worker.join();
}

void Planner::edit(Edit change) {
    {
        std::lock_guard lock(queue_mutex);
        edits.push_back(std::move(change));
    }
    // Edits hold shapes, so they must not pile up while nobody asks anything.
    if (worker.joinable()) wake.notify_one();
    else apply_edits();
}

void Planner::apply_edits() {
    std::deque<Edit> taken;
    {
        std::lock_guard lock(queue_mutex);
        taken.swap(edits);
    }
    workshop.revision += !taken.empty();
    for (const Edit &change : taken)
        for (Box place : workshop.scenery.apply(change))
            for (Mesh &mesh : meshes) mesh.forget(place);
}

/* A crowd may have as many sizes as pawns, so a pawn's own size is rounded up to one of eight in each doubling. */
static Walker body_of(Walker walker) {
    for (int i : {GAIT_RADIUS, GAIT_HEIGHT}) {
        double unit = std::ldexp(1, std::ilogb(walker.values[i]) - 3);
        double most = gait_parameter_describe(gait_parameter(i))->max;
        if (walker.has_own_size) walker.values[i] = std::min(std::ceil(walker.values[i] / unit) * unit, most);
    }
    return walker;
}

Mesh &Planner::mesh_for(const Walker &walker) {
    Walker body = body_of(walker);
    auto found = std::find_if(meshes.begin(), meshes.end(), [&](const Mesh &mesh) { return mesh.suits(body); });
    workshop.revision += found != meshes.begin();
    if (found != meshes.end()) {
        meshes.splice(meshes.begin(), meshes, found);
    } else {
        if (meshes.size() == KEPT_MESHES) meshes.pop_back();
        meshes.emplace_front(workshop, body);
    }
    return meshes.front();
}

/* A full mesh is started afresh. If the work fills that one too, MeshIsFull comes out. */
void Planner::run(const Walker &walker, const std::function<void(Mesh &)> &work) {
    apply_edits();
    try {
        work(mesh_for(walker));
    } catch (const MeshIsFull &) {
        meshes.pop_front();
        work(mesh_for(walker));
    }
}

Answer Planner::search(const Question &question) {
    Answer found;
    try {
        run(question.walker, [&](Mesh &mesh) { found = find_path(mesh, question); });
    } catch (const MeshIsFull &) {
        found = {GAIT_PATH_TOO_FAR, {}, MAX_TILES};
    }
    return found;
}

std::unique_lock<std::mutex> Planner::take_turn() {
    is_wanted = true;
    std::unique_lock turn(meshes_mutex);
    {
        std::lock_guard lock(queue_mutex);
        is_wanted = false;
    }
    wake.notify_one();
    workshop.before_slow_work = [] {};
    return turn;
}

void Planner::with_mesh(const Walker &walker, const std::function<void(Mesh &)> &work) {
    auto turn = take_turn();
    try {
        run(walker, work);
    } catch (const MeshIsFull &) {
        throw Failure{GAIT_INVALID, "that would take more than " + std::to_string(MAX_TILES) + " tiles of the mesh"};
    }
}

void Planner::with_last_mesh(const std::function<void(Mesh &)> &look) {
    auto turn = take_turn();
    apply_edits();
    if (!meshes.empty()) look(meshes.front());
}

Answer Planner::answer(const Question &question) {
    auto turn = take_turn();
    return search(question);
}

std::optional<Answer> Planner::answer_if_ready(const Question &question) {
    std::unique_lock turn(meshes_mutex, std::try_to_lock);
    if (!turn) return {};
    workshop.before_slow_work = [] { throw PutOff{}; };
    try {
        apply_edits();
        return find_path(mesh_for(question.walker), question);
    } catch (const PutOff &) {
    } catch (const MeshIsFull &) {
    }
    return {};
}

std::shared_ptr<Job> Planner::submit(Question question) {
    auto job = std::make_shared<Job>();
    job->question = std::move(question);
    if (!worker.joinable()) {
        // The host's signals must go to its own threads, and a new thread inherits the mask.
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        auto restore = [](sigset_t *mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
        std::unique_ptr<sigset_t, decltype(restore)> restorer(&before, restore);
        worker = std::thread(&Planner::serve, this);
    }
    {
        std::lock_guard lock(queue_mutex);
        jobs.push_back(job);
    }
    wake.notify_one();
    return job;
}

/* It leaves the job undone if the world's thread wants the meshes. */
void Planner::work_on(Job &job) {
    // Each attempt builds something, so the job ends however often it is put off.
    workshop.before_slow_work = [this, has_built = false]() mutable {
        if (is_closing || (is_wanted && has_built)) throw PutOff{};
        has_built = true;
    };
    try {
        job.answer = search(job.question);
    } catch (const PutOff &) {
        return;
    } catch (const Failure &failure) {
        job.failure = failure;
    } catch (const std::bad_alloc &) {
        job.failure = {GAIT_NO_MEMORY, "out of memory"};
    }
    job.is_done = true;
}

void Planner::serve() {
    std::shared_ptr<Job> job;
    while (true) {
        {
            std::unique_lock lock(queue_mutex);
            if (job && (job->is_done || job.use_count() == 1)) job = nullptr;
            wake.wait(lock, [&] { return is_closing || (!is_wanted && (job || !jobs.empty() || !edits.empty())); });
            if (is_closing) return;
            for (; !job && !jobs.empty(); jobs.pop_front()) job = jobs.front().lock();
        }
        std::lock_guard turn(meshes_mutex);
        if (job) {
            work_on(*job);
            continue;
        }
        try {
            apply_edits();
        } catch (...) { // only memory can run out here, and the next job will report that
        }
    }
}

} // namespace nav
