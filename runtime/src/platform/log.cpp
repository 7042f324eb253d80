#include "platform/log.hpp"

#include "platform/settings.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <mutex>
#include <stdexcept>

namespace weft::detail {
namespace {

// The two enumerations agree from trace to error, and nothing is written at a higher level.
static_assert(static_cast<int>(LogLevel::trace) == spdlog::level::trace);
static_assert(static_cast<int>(LogLevel::error) == spdlog::level::err);

class CallbackSink : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit CallbackSink(std::function<void(LogLevel, std::string_view)> callback) : callback_(std::move(callback)) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    callback_(static_cast<LogLevel>(message.level), {message.payload.data(), message.payload.size()});
  }
  void flush_() override {}

  std::function<void(LogLevel, std::string_view)> callback_;
};

spdlog::sink_ptr make_sink(const Settings& settings) {
  if (settings.log_callback) return std::make_shared<CallbackSink>(settings.log_callback);
  if (settings.log_file.empty()) return std::make_shared<spdlog::sinks::stderr_color_sink_mt>();
  try {
    return std::make_shared<spdlog::sinks::basic_file_sink_mt>(settings.log_file);
  } catch (const spdlog::spdlog_ex& error) {
    throw std::invalid_argument(std::string("cannot open the log file: ") + error.what());
  }
}

}  // namespace

Log::Log(const Settings& settings)
    : level_(settings.log_level),
      prefix_(settings.placement.size > 1 ? "rank " + std::to_string(settings.placement.rank) + ": " : ""),
      logger_(std::make_shared<spdlog::logger>("weft", make_sink(settings))) {
  logger_->set_level(spdlog::level::trace);
  logger_->flush_on(spdlog::level::trace);  // A hung program is usually killed.
}

void Log::write(LogLevel level, std::string_view message) const noexcept {
  if (!shows(level)) return;
  try {
    const std::string of_rank = prefix_.empty() ? "" : prefix_ + std::string(message);
    if (!of_rank.empty()) message = of_rank;
    logger_->log(static_cast<spdlog::level::level_enum>(level), spdlog::string_view_t(message.data(), message.size()));
  } catch (...) {  // NOLINT(bugprone-empty-catch): spdlog has reported the callback's exception on standard error.
  }
}

}  // namespace weft::detail
