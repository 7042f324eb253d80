#include "measuring/measure.hpp"

#include "interface/errors.hpp"
#include "machine/gpus.hpp"
#include "machine/process_load.hpp"
#include "machine/session.hpp"
#include "support/timing.hpp"

#include <weft/errors.hpp>

#include <algorithm>
#include <cmath>
#include <deque>
#include <new>

namespace weft::harness {
namespace {

using workloads::Benchmark;
using workloads::Context;
using workloads::Reference;
using workloads::Sample;
using workloads::wall_ms;

/// Longer than OpenMP and oneTBB spin after their work, unless they are told never to sleep.
constexpr std::chrono::milliseconds quiet_patience{250};

template <class Work>
std::optional<Setback> attempt(const Work& work) {
  using enum Setback::Kind;
  try {
    work();
    return std::nullopt;
  } catch (const workloads::InputError&) {
    throw;
  } catch (const Deadlock&) {
    throw;
  } catch (const workloads::Unavailable& error) {
    return Setback{skipped, error.what()};
  } catch (const std::bad_alloc&) {
    return Setback{skipped, "not enough memory"};
  } catch (const std::exception& error) {
    return Setback{is_out_of_gpu_memory(error) ? skipped : failed, error.what()};
  } catch (...) {
    return Setback{failed, "it threw something that is no std::exception"};
  }
}

/// weft under one variant, a reference or a limit, and what has been found of it so far.
struct Side {
  Series series;
  std::optional<Setback> setback;
  std::size_t next_round = 0;
  double check_ms = 0;  ///< What poisoning and checking once takes.
};

/// A reference or a limit. The rows that name it share it.
struct Rival {
  Reference code;
  bool is_limit = false;
  Side side{};
};

struct Entry {
  Variant variant;
  Side side{};
  std::vector<Rival*> rivals{};
};

/// What a side does in its turn.
struct Steps {
  std::function<Sample()> run;
  std::function<void()> poison = [] {};
  std::function<void()> check = [] {};
};

/// One benchmark, with weft's variants and their rivals taking turns on it.
class Contest {
 public:
  Contest(const Job& job, const Options& options, const Pace& pace) : job_(job), options_(options), pace_(pace) {}

  void set_up() {
    benchmark_ = path_of(*job_.test, job_.input.device).make(job_.input, helper_session().context());
    const std::vector<Reference> limits = benchmark_->limits();
    for (const Variant variant : job_.variants) {
      Entry& entry = entries_.emplace_back(Entry{variant});
      if (job_.reference_exe.empty()) {
        for (const Reference& code : benchmark_->references(variant)) entry.rivals.push_back(&enter(code, false));
      }
      for (const Reference& code : limits) entry.rivals.push_back(&enter(code, true));
    }
    let_threads_settle();
  }

  void play(std::size_t round) {
    for (Entry& entry : entries_) {
      if (is_due(entry.side, round)) entry.side.setback = attempt([&] { weft_turn(entry, round); });
      if (entry.side.setback) continue;
      for (Rival* rival : entry.rivals) {
        if (!is_due(rival->side, round)) continue;
        rival->side.setback = attempt([&] { rival_turn(*rival, round); });
        let_threads_settle();
      }
    }
  }

  [[nodiscard]] std::vector<Measurement> results() const {
    std::vector<Measurement> measurements;
    measurements.reserve(entries_.size());
    for (const Entry& entry : entries_) measurements.push_back(result(entry));
    return measurements;
  }

 private:
  /// For the untimed steps outside weft's own turns.
  [[nodiscard]] Session helper_session() const {
    return {with_variant(without_trace_summary(options_), job_.variants.back()), job_.input.device};
  }

  Rival& enter(const Reference& code, bool is_limit) {
    const auto same = [&](const Rival& rival) { return rival.code.name == code.name && rival.is_limit == is_limit; };
    const auto found = std::ranges::find_if(rivals_, same);
    return found != rivals_.end() ? *found : rivals_.emplace_back(Rival{code, is_limit});
  }

  [[nodiscard]] bool is_due(const Side& side, std::size_t round) const {
    return !side.setback && side.next_round <= round && pace_.wants_turn(side.series);
  }

  void let_threads_settle() { is_noisy_ = is_noisy_ || !wait_until_quiet(quiet_patience); }

  void poison(Context& context) {
    benchmark_->poison(context);
    context.tasks.sync();
  }

  void check(Context& context) {
    context.tasks.sync();  // Brings out a failed launch that the run did not wait for.
    if (const auto fault = benchmark_->check(context)) throw std::runtime_error("wrong result: " + *fault);
  }

  // The TaskSystem ends with the turn, so that its idle threads take nothing from the other sides.
  void weft_turn(Entry& entry, std::size_t round) {
    const Options options = round == 0 ? options_ : without_trace_summary(options_);
    Session session(with_variant(options, entry.variant), job_.input.device);
    Context& context = session.context();
    take_turn(entry.side, round,
              {.run = [&] { return benchmark_->run(context); },
               .poison = [&] { poison(context); },
               .check = [&] { check(context); }});
  }

  void rival_turn(Rival& rival, std::size_t round) {
    Steps steps{.run = [&] { return rival.code.run(); }};
    if (rival.code.is_checked && !rival.is_limit) {
      steps.poison = [&] { poison(helper_session().context()); };
      steps.check = [&] { check(helper_session().context()); };
    }
    take_turn(rival.side, round, steps);
  }

  void take_turn(Side& side, std::size_t round, const Steps& steps) {
    side.next_round = round + 1;
    double warm_ms = 0;
    if (round == 0) {
      warm_ms = checked_run(side, steps);
    } else if (pace_.checks_every_turn(side.check_ms)) {
      steps.poison();
    }
    for (std::size_t runs = 0; pace_.wants_warm_up(side.series, runs, warm_ms); ++runs) warm_ms += wall_ms(steps.run);
    record(side.series, [&](double spent_ms) { return pace_.wants_sample(side.series, round, spent_ms); }, steps);
    if (pace_.checks_every_turn(side.check_ms)) steps.check();
  }

  /// A side's first run. Returns how long it took.
  double checked_run(Side& side, const Steps& steps) {
    Series first;
    side.check_ms = wall_ms(steps.poison);
    record(first, [&](double) { return first.samples.empty(); }, steps);
    side.check_ms += wall_ms(steps.check);
    // The shorter of the two, since set-up on first use lengthens only the call, and an estimate only the sample.
    if (pace_.counts_first_run(std::min(first.wall_ms, first.samples.front().ms))) side.series = first;
    return first.wall_ms;
  }

  template <class WantsMore>
  static void record(Series& series, const WantsMore& wants_more, const Steps& steps) {
    const double wall_before = series.wall_ms;
    const double cpu_before = process_cpu_ms();
    while (wants_more(series.wall_ms - wall_before)) {
      series.wall_ms += wall_ms([&] { series.samples.push_back(steps.run()); });
      const double ms = series.samples.back().ms;
      if (!std::isfinite(ms) || ms < 0) throw std::runtime_error("a run gave its time as " + std::to_string(ms));
    }
    series.cpu_ms += process_cpu_ms() - cpu_before;
  }

  [[nodiscard]] Measurement result(const Entry& entry) const {
    if (entry.side.setback) return {entry.variant, entry.side.setback};
    Measurement found{.variant = entry.variant, .weft = summarise(entry.side.series, "weft", false)};
    found.work = benchmark_->work();
    for (const Rival* rival : entry.rivals) {
      const Reference& code = rival->code;
      const std::optional<Setback>& setback = rival->side.setback;
      if (!setback) {
        auto& timings = rival->is_limit ? found.limits : found.references;
        timings.push_back(summarise(rival->side.series, code.name, code.is_estimate));
      } else if (setback->kind == Setback::Kind::skipped) {
        found.notes.push_back(code.name + " is left out: " + setback->reason);
      } else {
        return {entry.variant, Setback{setback->kind, "in " + code.name + ", not in weft: " + setback->reason}};
      }
    }
    for (const Timing& reference : found.references) {
      if (is_baseline(reference) && entry.variant != Variant::serial)
        found.notes.push_back(reference.name + " is a baseline, not a tuned peer");
    }
    if (is_noisy_) found.notes.emplace_back("a reference's idle threads kept running, which slows the other sides");
    return found;
  }

  const Job& job_;
  const Options& options_;
  const Pace& pace_;
  std::unique_ptr<Benchmark> benchmark_;  // Before the rivals, whose code refers to it.
  std::deque<Rival> rivals_;
  std::vector<Entry> entries_;
  bool is_noisy_ = false;
};

}  // namespace

std::vector<Measurement> measure(const Job& job, const Options& options, const Pace& pace) {
  Contest contest(job, options, pace);
  const std::optional<Setback> setback = attempt([&] {
    if (!job.obstacle.empty()) throw workloads::Unavailable(job.obstacle);
    contest.set_up();
  });
  if (setback) {
    std::vector<Measurement> measurements;
    measurements.reserve(job.variants.size());
    for (const Variant variant : job.variants) measurements.push_back({variant, setback});
    return measurements;
  }
  const OthersLoad others;
  for (std::size_t round = 0; round < pace.rounds(); ++round) contest.play(round);
  std::vector<Measurement> measurements = contest.results();
  const double others_cores = others.cores();
  for (Measurement& measured : measurements) measured.others_cores = others_cores;
  return measurements;
}

}  // namespace weft::harness
