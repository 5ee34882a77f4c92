#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace spikestudy {

/// A counter-based random number stream (Philox 4x64) that depends only on a seed and a sequence of fork labels.
/// Streams form a tree: `Random(seed).fork("wiring").fork(subject).fork(neuron)`.
class Random {
 public:
  explicit Random(std::uint64_t seed) : key_{seed, 0} {}

  /// Returns an independent stream for `label`. The result does not depend on how many numbers this stream has
  /// generated.
  Random fork(std::string_view label) const;
  Random fork(std::uint64_t label) const;

  /// Returns 64 uniformly distributed bits.
  std::uint64_t draw_bits();
  /// Returns a uniform value in [0, 1).
  double draw_uniform() { return static_cast<double>(draw_bits() >> 11) * 0x1p-53; }
  /// Returns a uniform integer in [0, `count`). `count` must be positive.
  std::size_t draw_index(std::size_t count);
  /// Returns a normal value with mean 0 and standard deviation 1.
  double draw_normal();

  template <class Values>
  void shuffle(Values&& values) {
    for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[draw_index(i)]);
  }
  /// Returns the integers from 0 to `count` - 1 in random order.
  std::vector<std::size_t> draw_permutation(std::size_t count);

 private:
  Random make_child_stream(std::uint64_t purpose, std::uint64_t first_word, std::uint64_t second_word) const;

  std::array<std::uint64_t, 2> key_;
  std::array<std::uint64_t, 4> block_{};
  std::uint64_t draw_count_ = 0;
};

}  // namespace spikestudy
