#include <weft/classic.hpp>

#include <weft/task_system.hpp>

#include <cxxabi.h>

#include <cstdlib>
#include <limits>
#include <map>
#include <mutex>
#include <stdexcept>
#include <typeindex>
#include <unordered_map>

namespace weft::classic::detail {
namespace {

auto task_of(IRunnable* runnable, int count) {
  if (count < 0) throw std::invalid_argument("the number of tasks is negative: " + std::to_string(count));
  if (runnable == nullptr) throw std::invalid_argument("the runnable is null");
  return [runnable, count](std::size_t index) { runnable->runTask(static_cast<int>(index), count); };
}

}  // namespace

struct Adapter::State {
  State(Variant variant, int threads, const char* its_name)
      : name(its_name), tasks({.variant = variant, .threads = threads}) {}

  const std::string& type_name(const IRunnable& runnable) {
    const auto [entry, is_new] = type_names.try_emplace(typeid(runnable));
    if (is_new) {
      const char* mangled = typeid(runnable).name();
      const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr),
                                                         &std::free);
      entry->second = plain ? plain.get() : mangled;
    }
    return entry->second;
  }

  /// An id that is not listed is done. Failed launches stay, so that later dependents are skipped.
  void forget_done() {
    if (launches.size() < forget_at) return;
    std::erase_if(launches, [](const auto& entry) { return entry.second.status() == Status::done; });
    forget_at = 2 * launches.size() + 256;
  }

  const char* name;
  std::mutex mutex;
  TaskID next_id = 0;
  std::unordered_map<TaskID, Launch> launches;
  std::size_t forget_at = 0;
  std::map<std::type_index, std::string> type_names;
  TaskSystem tasks;  // Last, so that tasks still find the rest while its destructor finishes them.
};

Adapter::Adapter(Variant variant, int num_threads, const char* name)
    : state_(std::make_unique<State>(variant, num_threads, name)) {}

Adapter::~Adapter() = default;

const char* Adapter::name() { return state_->name; }

void Adapter::run(IRunnable* runnable, int num_total_tasks) {
  const auto task = task_of(runnable, num_total_tasks);
  std::unique_lock lock(state_->mutex);
  const LaunchOptions options{.name = state_->type_name(*runnable)};
  lock.unlock();
  state_->tasks.run(static_cast<std::size_t>(num_total_tasks), task, options);
}

TaskID Adapter::runAsyncWithDeps(IRunnable* runnable, int num_total_tasks, const std::vector<TaskID>& deps) {
  const auto task = task_of(runnable, num_total_tasks);
  const std::scoped_lock lock(state_->mutex);
  const TaskID id = state_->next_id;
  if (id == std::numeric_limits<TaskID>::max()) throw std::overflow_error("this task system has run out of TaskIDs");
  LaunchOptions options{.name = "#" + std::to_string(id) + " " + state_->type_name(*runnable)};
  for (const TaskID dependency : deps) {
    if (dependency < 0 || dependency >= id) {
      throw std::invalid_argument("this task system has not returned TaskID " + std::to_string(dependency));
    }
    if (const auto found = state_->launches.find(dependency); found != state_->launches.end()) {
      options.after.push_back(found->second);
    }
  }
  state_->forget_done();
  state_->launches.emplace(id, state_->tasks.launch(static_cast<std::size_t>(num_total_tasks), task, options));
  return state_->next_id++;
}

void Adapter::sync() { state_->tasks.sync(); }

}  // namespace weft::classic::detail
