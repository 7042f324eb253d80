#include "support/fixture.hpp"

#include "interface/chosen.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace weft::workloads {

class Fixture::Assembled final : public Benchmark {
 public:
  Assembled(const Fixture& fixture, Parts parts)
      : kept_(fixture.kept_),
        last_reference_(fixture.last_reference_),
        threads_(fixture.wanted.threads),
        poisons_(fixture.poisons_),
        parts_(std::move(parts)) {
    if (parts_.poison) poisons_.push_back(parts_.poison);
  }

  void poison(Context& context) override {
    for (const auto& step : poisons_) step(context);
  }

  Sample run(Context& context) override {
    last_reference_->clear();
    return parts_.run(context);
  }

  Fault check(Context& context) override { return parts_.check(context); }

  std::vector<Reference> references(Variant variant) override {
    std::vector<Reference> all;
    if (parts_.on_peer) all = parts_.on_peer(CpuPeer(variant, threads_));
    all.insert(all.end(), parts_.references.begin(), parts_.references.end());
    for (Reference& reference : all) {
      reference.run = [last = last_reference_, plain = reference] {
        *last = plain.name;
        return plain.run();
      };
    }
    return all;
  }

  std::vector<Reference> limits() override { return parts_.limits; }
  [[nodiscard]] Work work() const override { return parts_.work; }

 private:
  std::shared_ptr<void> kept_;  // Before the parts, which refer to it.
  std::string* last_reference_;
  std::size_t threads_;
  std::vector<std::function<void(Context&)>> poisons_;
  Parts parts_;
};

void* Fixture::allocate(std::size_t count, std::size_t item_bytes) {
  constexpr std::size_t line_bytes = 64;
  require_memory(count, item_bytes);
  std::shared_ptr<void> memory(std::aligned_alloc(line_bytes, (count * item_bytes / line_bytes + 1) * line_bytes),
                               &std::free);
  if (!memory) throw std::bad_alloc();
  return keep(std::move(memory))->get();
}

void Fixture::add_output(std::span<std::byte> bytes) {
  const auto fill = [bytes](Range part) { std::ranges::fill(bytes.subspan(part.first, part.size()), std::byte{0xff}); };
  add_poison([=](Context& context) {
    context.tasks.run(blocks(bytes.size(), std::size_t{1} << 17), fill, {.name = "poison", .writes = {bytes}});
  });
}

std::unique_ptr<Benchmark> Fixture::assemble(Parts parts) {
  return std::make_unique<Assembled>(*this, std::move(parts));
}

MakeBenchmark by_type(std::vector<std::pair<std::string_view, MakeBenchmark>> makers) {
  return [makers = std::move(makers)](const Case& wanted, Context& context) {
    return chosen("--type", wanted.type.empty() ? makers.front().first : wanted.type, makers)(wanted, context);
  };
}

}  // namespace weft::workloads
