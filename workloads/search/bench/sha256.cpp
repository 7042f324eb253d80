#include "search/bench/sha256.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace weft::workloads::search {
namespace {

constexpr std::size_t block_bytes = 64;
using State = std::array<std::uint32_t, 8>;
using Words = std::array<std::uint32_t, 64>;

/// FIPS 180-4's constants: the first 32 bits of the fraction of a root of each of the first primes.
template <class Array>
Array root_fractions(double power) {
  Array fractions{};
  unsigned prime = 1;
  for (std::uint32_t& fraction : fractions) {
    unsigned divisor = 0;
    while (divisor != prime) {
      ++prime;
      for (divisor = 2; prime % divisor != 0;) ++divisor;
    }
    fraction = static_cast<std::uint32_t>(std::fmod(std::pow(prime, power), 1.0) * 0x1p32);
  }
  return fractions;
}

void absorb(State& state, std::string_view block) {
  using std::rotr;
  static const auto constants = root_fractions<Words>(1.0 / 3);
  Words w{};
  for (std::size_t i = 0; i < block_bytes; ++i) w[i / 4] = w[i / 4] << 8U | static_cast<unsigned char>(block[i]);
  for (std::size_t i = 16; i < w.size(); ++i) {
    w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3U) + w[i - 7] +
           (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10U);
  }
  State working = state;
  for (std::size_t i = 0; i < w.size(); ++i) {
    const auto [a, b, c, d, e, f, g, h] = working;
    const std::uint32_t t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
    const std::uint32_t t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    working = {t1 + t2, a, b, c, d + t1, e, f, g};
  }
  for (std::size_t i = 0; i < state.size(); ++i) state[i] += working[i];
}

}  // namespace

std::string sha256(std::string_view bytes) {
  std::string padded(bytes);
  padded += '\x80';
  while (padded.size() % block_bytes != block_bytes - 8) padded += '\0';
  for (int shift = 56; shift >= 0; shift -= 8) padded += static_cast<char>(std::uint64_t{bytes.size()} * 8 >> shift);

  auto state = root_fractions<State>(1.0 / 2);
  for (std::size_t i = 0; i < padded.size(); i += block_bytes) absorb(state, std::string_view(padded).substr(i));

  std::string digest;
  for (const std::uint32_t word : state) {
    for (int shift = 28; shift >= 0; shift -= 4) digest += "0123456789abcdef"[word >> shift & 15U];
  }
  return digest;
}

}  // namespace weft::workloads::search
