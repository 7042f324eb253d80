// A library that works on its host's TaskSystem, and is then unloaded.

#include <weft/weft.hpp>

#include <exception>

namespace {

struct OwnError : std::exception {};

template <class Call>
int caught(Call call) {
  try {
    call();
  } catch (const OwnError&) {
    return 1;
  }
  return 0;
}

}  // namespace

/// Returns how many of its failures came back to it.
extern "C" [[gnu::visibility("default")]] int fail_in_every_way(weft::TaskSystem& tasks) {
  const auto fail = [](std::size_t) { throw OwnError(); };
  const auto idle = [](std::size_t) {};
  const auto fail_unawaited = [&] {
    tasks.launch(1, fail);
    tasks.sync();
  };
  tasks.wait(tasks.ended(tasks.launch(1, fail, {.name = "handled"})));
  return caught([&] { tasks.run(8, fail); }) + caught([&] { tasks.wait(tasks.launch(8, fail)); }) +
         caught([&] { tasks.wait(tasks.launch(1, idle, {.after = {tasks.launch(1, fail)}})); }) +
         caught([&] { tasks.wait(tasks.group([&] { tasks.launch(1, fail); })); }) +
         caught([&] { tasks.join([] {}, [&] { fail(0); }); }) + caught(fail_unawaited);
}
