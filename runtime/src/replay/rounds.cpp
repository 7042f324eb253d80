// Replaying a recording while a condition holds.

#include "execution/building.hpp"
#include "execution/wait.hpp"
#include "replay/recording.hpp"

#include <stdexcept>

namespace weft::detail {

/// A task asks the condition, and launches a round and the next such task behind it. Only those tasks own this.
struct Recording::Rounds {
  static void ask_after(Lane& lane, const Launch& round, std::shared_ptr<Rounds> rounds) {
    const std::string name = rounds->name;
    const std::source_location where = rounds->where;
    auto task = [own = std::move(rounds)](std::size_t) { ask(own); };
    Blueprint blueprint{
        .count = 1, .closure = stored<decltype(task)>(task), .name = name, .where = where, .after = {&round, 1}};
    static_cast<void>(
        submit(lane, blueprint, no_options, [&](const Blueprint& final) { return add_launch(lane, final); }));
  }

  static void ask(const std::shared_ptr<Rounds>& rounds) {
    if (!rounds->condition()) return;
    Lane& lane = rounds->core.lane();
    std::exception_ptr error;
    std::unique_lock lock(rounds->recording->replay_mutex_);
    const Launch round = rounds->recording->add_round(lane, rounds->name, {}, rounds->where, error);
    lock.unlock();
    if (error) std::rethrow_exception(error);
    ask_after(lane, round, rounds);
  }

  Core& core;
  std::shared_ptr<Recording> recording;
  std::function<bool()> condition;
  std::string name;
  std::source_location where;
};

Launch Recording::replay_while(Lane& lane, std::function<bool()> condition, const LaunchOptions& options,
                               std::source_location where) {
  auto rounds =
      std::make_shared<Rounds>(Rounds{lane.core, shared_from_this(), std::move(condition), options.name, where});
  const auto build = [&](const Launch& /*group*/) { Rounds::ask_after(lane, {}, std::move(rounds)); };
  LaunchOptions own = options;
  return in_turn(lane, options, where, [&](Dependencies after) {
    own.after = std::move(after);
    return add_group(lane, own, where, std::cref(build), nullptr);
  });
}

std::shared_ptr<const DeviceGraph> Recording::device_loop(Accelerator& gpu, const int* keep_going,
                                                          std::size_t most_rounds) {
  const std::scoped_lock lock(replay_mutex_);
  if (last_loop_.keep_going == keep_going && last_loop_.most_rounds == most_rounds) return last_loop_graph_;
  DeviceLoop loop{{}, keep_going, most_rounds};
  for (const Step& step : std::span(steps_).first(steps_.size() - 1))
    loop.parts.push_back({step.graph.get(), step.after});
  last_loop_graph_ = gpu.make_loop(loop);
  last_loop_ = std::move(loop);
  return last_loop_graph_;
}

Launch Recording::replay_on(Accelerator& gpu, Lane& lane, const int* keep_going, std::size_t most_rounds,
                            const LaunchOptions& options, std::source_location where) {
  if (keep_going == nullptr) throw std::invalid_argument("replay_while needs a flag on the device, and got null");
  for (const Step& step : std::span(steps_).first(steps_.size() - 1)) {
    if (step.gpu == &gpu) continue;
    throw std::invalid_argument("a GPU repeats only its own launches, and this Graph has " +
                                describe(step.name, step.where, step.gpu != nullptr ? Kind::device : Kind::tasks) +
                                ": use TaskSystem::replay_while");
  }
  if (auto loop = device_loop(gpu, keep_going, most_rounds)) {
    auto task = [loop = std::move(loop), kept = shared_from_this()](std::size_t) { loop->enqueue(current_stream()); };
    const LaunchOptions whole = with_footprint(options, footprint());
    return in_turn(lane, options, where, [&](const Dependencies& after) {
      Blueprint blueprint = blueprint_of(Kind::tasks, 0, stored<decltype(task)>(task), whole, where);
      blueprint.after = after;
      return gpu.launch(lane, blueprint);
    });
  }
  auto ask_device = [&gpu, &core = lane.core, keep_going, left = most_rounds, name = options.name, where]() mutable {
    if (left-- == 0) return false;
    int flag = 0;
    auto task = [&](std::size_t) { gpu.read(keep_going, flag); };
    const Launch read =
        gpu.launch(core.lane(), {.closure = stored<decltype(task)>(task), .name = name, .where = where});
    wait_for(core.lane(), *Handles::node(read));
    return flag != 0;
  };
  return replay_while(lane, std::move(ask_device), options, where);
}

Launch replay_on_device(Accelerator& gpu, Core& core, const Graph& graph, const int* keep_going,
                        std::size_t most_rounds, const LaunchOptions& options, std::source_location where) {
  core.require_open();
  Lane& lane = core.lane();
  const std::shared_ptr<Recording> recording = recording_to_replay(lane, graph, "replay_while");
  LaunchOptions with_flag = options;
  if (keep_going != nullptr) with_flag.reads.push_back(Region::of(*keep_going));
  const auto make = [&](const LaunchOptions& final) {
    return recording->replay_on(gpu, lane, keep_going, most_rounds, final, where);
  };
  return as_one(core, with_flag, recording->footprint(), where, std::cref(make));
}

}  // namespace weft::detail
