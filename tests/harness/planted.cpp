#include "harness/planted.hpp"

#include "program.hpp"
#include "words.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace weft::harness {
namespace {

using workloads::Context;
using workloads::Reference;
using workloads::Sample;

class PlantedBenchmark : public workloads::Benchmark {
 public:
  explicit PlantedBenchmark(Plant plant) : plant_(std::move(plant)) { plant_.on_make(); }

  void poison(Context& /*context*/) override { output_ = -1; }
  Sample run(Context& context) override {
    output_ = plant_.compute(context).value_or(output_);
    return plant_.sample();
  }
  std::optional<std::string> check(Context& /*context*/) override {
    return output_ == 42 ? std::nullopt : std::optional("the output is " + std::to_string(output_));
  }
  std::vector<Reference> references(Variant /*variant*/) override { return plant_.references(output_); }
  std::vector<Reference> limits() override { return plant_.limits; }
  [[nodiscard]] workloads::Work work() const override { return plant_.work; }

 private:
  Plant plant_;
  int output_ = 42;
};

}  // namespace

Reference Plant::reference(std::string name, double ms, int& output) {
  return {std::move(name), [ms, &output] {
            output = 42;
            return Sample{ms};
          }};
}

void Program::SetUp() {
  for (const char* variable : {"WEFT_RUNTIME", "WEFT_THREADS", "WEFT_LOG_LEVEL", "WEFT_LOG_FILE", "NO_COLOR"}) {
    unsetenv(variable);
  }
}

workloads::Test& Program::add_test(const std::string& name, Plant plant) {
  const auto make = [this, plant = std::move(plant)](const workloads::Case& input, Context&) {
    made.push_back(input);
    return std::make_unique<PlantedBenchmark>(plant);
  };
  return registry.tests.emplace_back(workloads::Test{
      .name = name, .summary = "Planted", .size_unit = "", .cpu = {.algorithms = {{"plain"}}, .make = make}});
}

int Program::weft(const std::vector<std::string>& args) {
  made.clear();
  std::ostringstream results;
  std::ostringstream errors;
  const int status = run_program(registry, args, {results, errors, is_terminal, is_terminal});
  out = results.str();
  err = errors.str();
  return status;
}

int Program::run(std::vector<std::string> args) {
  std::filesystem::remove(folder.path("rows.json"));
  args.insert(args.begin(), {"run", "--json", folder.path("rows.json")});
  return weft(args);
}

std::vector<std::string> Program::rows(const std::vector<std::string>& fields) const {
  const auto report = nlohmann::json::parse(folder.read("rows.json"));
  EXPECT_EQ(report.at("format"), 1);
  EXPECT_TRUE(report.at("machine").at("cpu").is_string());
  std::vector<std::string> lines;
  for (const auto& row : report.at("rows")) {
    std::vector<std::string> values;
    for (const std::string& field : fields) {
      const auto& value = row.at(field);
      values.push_back(value.is_string() ? value.get<std::string>() : value.dump());
    }
    lines.push_back(joined(values, " "));
  }
  return lines;
}

void Program::expect_refusal(const std::vector<std::string>& args, const std::string& message) {
  SCOPED_TRACE("weft " + joined(args, " "));
  EXPECT_EQ(weft(args), 2);
  EXPECT_THAT(err, ::testing::StartsWith("weft: " + message));
  EXPECT_EQ(std::ranges::count(err, '\n'), 1) << err;
  EXPECT_EQ(out, "");
  EXPECT_TRUE(made.empty());
}

}  // namespace weft::harness
