#include "records/saved_run.hpp"

#include "files/input_file.hpp"
#include "files/text_encoding.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <stdexcept>

namespace weft::harness {
namespace {

using Json = nlohmann::json;

class Malformed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return text;
}

/// The fields of a JSON object. One that is missing reads as empty, and one of another type is refused.
class Fields {
 public:
  explicit Fields(const Json& object) : object_(object) {}

  [[nodiscard]] std::string text(const std::string& key) const {
    const Json* value = find(key, Json::value_t::string, "a string");
    return value != nullptr ? printable(value->get<std::string>()) : "";
  }

  [[nodiscard]] std::uint64_t whole(const std::string& key) const {
    const Json* value = find(key, Json::value_t::number_unsigned, "a whole number");
    return value != nullptr ? value->get<std::uint64_t>() : 0;
  }

  [[nodiscard]] bool flag(const std::string& key) const {
    const Json* value = find(key, Json::value_t::boolean, "true or false");
    return value != nullptr && value->get<bool>();
  }

  [[nodiscard]] std::optional<double> time(const std::string& key) const {
    constexpr double longest_ms = 1e18;
    const Json* value = find(key, Json::value_t::number_float, "a time");
    if (value == nullptr) return std::nullopt;
    const auto ms = value->get<double>();
    if (ms < 0 || ms > longest_ms) throw Malformed("'" + printable(key) + "' is not a time");
    return ms;
  }

  [[nodiscard]] const Json& object(const std::string& key) const {
    return or_none(find(key, Json::value_t::object, "an object"));
  }
  [[nodiscard]] const Json& list(const std::string& key) const {
    return or_none(find(key, Json::value_t::array, "a list"));
  }

 private:
  static const Json& or_none(const Json* value) {
    static const Json none;
    return value != nullptr ? *value : none;
  }

  [[nodiscard]] const Json* find(const std::string& key, Json::value_t type, const char* expected) const {
    const auto found = object_.find(key);
    if (found == object_.end() || found->is_null()) return nullptr;
    if (found->type() == type || (type == Json::value_t::number_float && found->is_number())) return &*found;
    throw Malformed("'" + printable(key) + "' is not " + expected);
  }

  const Json& object_;
};

Machine machine_from(const Fields& fields) {
  Machine machine{.version = fields.text("weft"),
                  .cpu = fields.text("cpu"),
                  .instruction_set = fields.text("instruction_set"),
                  .threads = fields.whole("threads"),
                  .memory_bytes = fields.whole("memory_bytes"),
                  .gpus = {.why_none = "none was used"},
                  .compiler = fields.text("compiler"),
                  .vector_compiler = fields.text("vector_compiler"),
                  .cuda = fields.text("cuda")};
  for (const Json& each : fields.list("gpus")) {
    const Fields gpu(each);
    machine.gpus.found.push_back({.name = gpu.text("name"),
                                  .multiprocessors = static_cast<int>(gpu.whole("multiprocessors")),
                                  .memory_bytes = gpu.whole("memory_bytes"),
                                  .capability = gpu.text("capability")});
  }
  return machine;
}

Verdict verdict_from(const Fields& row, const Record& record) {
  const std::string status = row.text("status");
  if (status == "failed") return Verdict::failed;
  if (status == "skipped") return Verdict::skipped;
  if (status != "ok" && status != "slow") throw Malformed("'status' is not ok, slow, failed or skipped");
  if (!record.ms) throw Malformed("it has no 'ms'");
  if (status == "slow") return Verdict::slow;
  return record.baseline_ms || (!row.flag("textbook") && !record.references.empty()) ? Verdict::ok : Verdict::none;
}

Record record_from(const Fields& row) {
  Record record{.test = row.text("test"),
                .algorithm = row.text("algorithm"),
                .type = row.text("type"),
                .device = row.text("device"),
                .runtime = row.text("runtime"),
                .threads = row.whole("threads"),
                .size = row.whole("size"),
                .quick = row.flag("quick"),
                .is_default = row.flag("default"),
                .fill = row.text("fill"),
                .seed = row.whole("seed"),
                .reason = row.text("reason"),
                .ms = row.time("ms"),
                .baseline_ms = row.time("baseline_ms"),
                .others_cores = row.time("others_cores").value_or(0)};
  if (record.test.empty()) throw Malformed("it has no 'test'");
  const Json& options = row.object("options");
  for (const auto& option : options.items()) {
    record.options[printable(option.key())] = Fields(options).text(option.key());
  }
  const Json& references = row.object("references");
  const Json& estimates = row.list("estimates");
  for (const auto& reference : references.items()) {
    const std::optional<double> ms = Fields(references).time(reference.key());
    const bool is_estimate = std::find(estimates.begin(), estimates.end(), Json(reference.key())) != estimates.end();
    if (ms) record.references.push_back({.name = printable(reference.key()), .ms = *ms, .is_estimate = is_estimate});
  }
  for (const Json& note : row.list("notes")) {
    if (note.is_string()) record.notes.push_back(printable(note.get<std::string>()));
  }
  record.verdict = verdict_from(row, record);
  if (record.verdict == Verdict::failed || record.verdict == Verdict::skipped) record.ms.reset();
  return record;
}

}  // namespace

SavedRun read_saved_run(const std::string& path) {
  const workloads::InputFile file = workloads::read_file(path);
  std::string place = file.name;
  try {
    const Json json = Json::parse(workloads::decoded(file.name, file.bytes));
    const Fields top(json);
    if (top.whole("format") > 1) throw Malformed("its format is newer than this weft reads");
    if (top.whole("format") == 0 || top.list("rows").is_null()) throw Malformed("it is not what --json writes");
    SavedRun run{file.name, machine_from(Fields(top.object("machine"))), {}};
    for (const Json& row : top.list("rows")) {
      place = file.name + ", row " + std::to_string(run.records.size() + 1);
      run.records.push_back(record_from(Fields(row)));
    }
    return run;
  } catch (const Json::exception& error) {
    constexpr std::size_t longest = 160;
    const std::string cause = error.what();  // After a code in brackets.
    workloads::refuse_file(place, "it is not JSON: " + printable(cause.substr(cause.find(' ') + 1, longest)));
  } catch (const Malformed& error) {
    workloads::refuse_file(place, error.what());
  }
}

}  // namespace weft::harness
