/* This file owns the meshes, and lets two threads ask them questions: the world's own, which never waits for more than
 * one tile or trial of the other, and a worker that answers in the background. */
#ifndef GAIT_NAV_PLANNER_HPP
#define GAIT_NAV_PLANNER_HPP

#include "nav/search.hpp"

#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <thread>

namespace nav {

/* A question for the worker, which drops it if nobody else holds it any more. */
struct Job {
    Question question;
    Answer answer;
    std::optional<Failure> failure;
    std::atomic<bool> is_done{false};
};

class Planner {
  public:
    explicit Planner(double tick_rate) : workshop{Scenery(tick_rate)} {}
    ~Planner();

    /* It counts for every question that is asked afterwards. */
    void edit(Edit change);

    /* Runs `work` now, on the mesh for the walker. It may be run twice. */
    void with_mesh(const Walker &walker, const std::function<void(Mesh &)> &work);

    /* Runs `look` on the mesh that was used last, if there is one. */
    void with_last_mesh(const std::function<void(Mesh &)> &look);

    Answer answer(const Question &question);

    /* Gives nothing if that would take building, or waiting for the worker. */
    std::optional<Answer> answer_if_ready(const Question &question);

    std::shared_ptr<Job> submit(Question question);

    gait_nav_info describe() const {
        return {workshop.tiles_built, workshop.links_tried, workshop.searches, workshop.revision};
    }

  private:
    std::unique_lock<std::mutex> take_turn();
    void apply_edits();
    Mesh &mesh_for(const Walker &walker);
    void run(const Walker &walker, const std::function<void(Mesh &)> &work);
    Answer search(const Question &question);
    void work_on(Job &job);
    void serve();

    std::mutex meshes_mutex; /* guards the next two */
    Workshop workshop;
    std::list<Mesh> meshes; /* the most recently used first */

    std::mutex queue_mutex; /* guards the next two */
    std::deque<Edit> edits;
    std::deque<std::weak_ptr<Job>> jobs;

    std::condition_variable wake;
    std::atomic<bool> is_wanted{false}, is_closing{false}; /* either makes the worker let go of the meshes */
    std::thread worker;
};

} // namespace nav

#endif
