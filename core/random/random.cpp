#include "spikestudy/random/random.hpp"

#include <Random123/philox.h>

#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include "spikestudy/common/hash.hpp"

namespace spikestudy {
namespace {

// The first word of the Philox counter, which keeps the counters of draws and forks disjoint.
enum Purpose : std::uint64_t { draw, fork_by_number, fork_by_text };

std::array<std::uint64_t, 4> compute_philox_block(std::array<std::uint64_t, 2> key, std::uint64_t purpose,
                                                  std::uint64_t first_word, std::uint64_t second_word) {
  const auto block = r123::Philox4x64{}({{purpose, first_word, second_word, 0}}, {{key[0], key[1]}});
  return {block[0], block[1], block[2], block[3]};
}

}  // namespace

Random Random::make_child_stream(std::uint64_t purpose, std::uint64_t first_word, std::uint64_t second_word) const {
  const auto block = compute_philox_block(key_, purpose, first_word, second_word);
  Random stream(0);
  stream.key_ = {block[0], block[1]};
  return stream;
}

Random Random::fork(std::string_view label) const {
  std::array<std::uint64_t, 2> words{};
  std::memcpy(words.data(), Hasher().add(label).finish().data(), sizeof words);
  return make_child_stream(fork_by_text, words[0], words[1]);
}

Random Random::fork(std::uint64_t label) const { return make_child_stream(fork_by_number, label, 0); }

std::uint64_t Random::draw_bits() {
  if (draw_count_ % block_.size() == 0) block_ = compute_philox_block(key_, draw, draw_count_, 0);
  return block_[draw_count_++ % block_.size()];
}

std::size_t Random::draw_index(std::size_t count) {
  return draw_bits() % count;  // The modulo bias is at most count / 2^64.
}

double Random::draw_normal() {
  const double radius = std::sqrt(-2 * std::log(1 - draw_uniform()));
  return radius * std::cos(2 * std::numbers::pi * draw_uniform());
}

std::vector<std::size_t> Random::draw_permutation(std::size_t count) {
  std::vector<std::size_t> permutation(count);
  std::iota(permutation.begin(), permutation.end(), 0);
  shuffle(permutation);
  return permutation;
}

}  // namespace spikestudy
