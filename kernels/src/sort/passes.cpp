#include "sort/passes.hpp"

#include <weft/kernels/detail/overlap.hpp>

#include <bit>
#include <stdexcept>

namespace weft::kernels {
namespace {

using Words = std::span<const std::uint32_t>;

bool are_same(Words a, Words b) { return !a.empty() && a.data() == b.data(); }

void check_output(const std::string& what, Words input, Words output) {
  if (input.size() != output.size()) {
    throw std::invalid_argument("a sort of " + std::to_string(input.size()) + " " + what + " has room for " +
                                std::to_string(output.size()) + " in its output");
  }
  if (!are_same(input, output) && share_memory(input, output)) {
    throw std::invalid_argument("a sort's " + what + " partly overlap their output");
  }
}

}  // namespace

void check_sort_job(const SortJob& job) {
  check_output("keys", job.keys, job.sorted_keys);
  check_output("values", job.values, job.sorted_values);
  if (!job.values.empty() && job.values.size() != job.keys.size()) {
    throw std::invalid_argument("a sort has " + std::to_string(job.keys.size()) + " keys but " +
                                std::to_string(job.values.size()) + " values");
  }
  if (share_memory(job.sorted_keys, job.values) || share_memory(job.sorted_values, job.keys) ||
      share_memory(job.sorted_keys, job.sorted_values)) {
    throw std::invalid_argument("a sort's keys and values overlap");
  }
  if (job.key_bits < 1 || job.key_bits > 32) {
    throw std::invalid_argument("a sort's keys have 1 to 32 bits, not " + std::to_string(job.key_bits));
  }
  if (job.key_bits != 32 && job.type != KeyType::uint32) {
    throw std::invalid_argument("only a sort's unsigned keys can have fewer than 32 bits");
  }
}

void check_key_bits(std::uint32_t seen, unsigned key_bits) {
  if (const auto found = static_cast<unsigned>(std::bit_width(seen)); found > key_bits) {
    throw std::invalid_argument("a sort was promised keys of " + std::to_string(key_bits) + " bits, but one has " +
                                std::to_string(found));
  }
}

Passes::Passes(const SortJob& job, unsigned bits, std::size_t& scratch_bytes)
    : job_(job), count_((job.key_bits + bits - 1) / bits) {
  // The first pass must not write what it reads. One more, over bits that are all zero, only copies.
  if (are_same(job.keys, job.sorted_keys) || are_same(job.values, job.sorted_values)) count_ += count_ % 2;
  if (count_ > 1) {
    spare_keys_ = reserve<std::uint32_t>(scratch_bytes, job.keys.size());
    spare_values_ = reserve<std::uint32_t>(scratch_bytes, job.values.size());
  }
}

PassArrays Passes::arrays(unsigned pass, std::byte* scratch) const {
  const auto written_by = [&](unsigned writer, std::span<std::uint32_t> output, Slot<std::uint32_t> spare) {
    return ((count_ - writer) % 2 == 1 ? output : spare.in(scratch)).data();
  };
  PassArrays arrays{.size = job_.keys.size(),
                    .keys = pass == 0 ? job_.keys.data() : written_by(pass - 1, job_.sorted_keys, spare_keys_),
                    .values = nullptr,
                    .sorted_keys = written_by(pass, job_.sorted_keys, spare_keys_),
                    .sorted_values = nullptr,
                    .read_as = KeyOrder(pass == 0 ? job_.type : KeyType::uint32),
                    .written_as = KeyOrder(pass == count_ - 1 ? job_.type : KeyType::uint32)};
  if (!job_.values.empty()) {
    arrays.values = pass == 0 ? job_.values.data() : written_by(pass - 1, job_.sorted_values, spare_values_);
    arrays.sorted_values = written_by(pass, job_.sorted_values, spare_values_);
  }
  return arrays;
}

std::string step_name(const char* step, unsigned pass) {
  return std::string("sort ") + step + " " + std::to_string(pass);
}

}  // namespace weft::kernels
