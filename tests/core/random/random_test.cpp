#include "spikestudy/random/random.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace spikestudy::test {

TEST(Random, ForkDependsOnlyOnSeedAndLabels) {
  Random advanced_stream(7);
  advanced_stream.draw_bits();
  EXPECT_EQ(advanced_stream.fork("wiring").fork(3).draw_bits(), Random(7).fork("wiring").fork(3).draw_bits());

  const Random root(7);
  const std::set first_values{Random(7).draw_bits(),           Random(8).draw_bits(),
                              root.fork(0).draw_bits(),        root.fork("0").draw_bits(),
                              root.fork("").draw_bits(),       root.fork(1).fork(2).draw_bits(),
                              root.fork(2).fork(1).draw_bits()};
  EXPECT_EQ(first_values.size(), 7U);
}

TEST(Random, MatchesExpectedDistributions) {
  constexpr int draw_count = 60000;
  Random random(1);
  double uniform_mean = 0;
  double normal_mean = 0;
  double normal_mean_square = 0;
  std::map<std::vector<std::size_t>, int> permutation_counts;
  for (int i = 0; i < draw_count; ++i) {
    uniform_mean += random.draw_uniform() / draw_count;
    const double value = random.draw_normal();
    normal_mean += value / draw_count;
    normal_mean_square += value * value / draw_count;
    ++permutation_counts[random.draw_permutation(3)];
  }
  // Each bound is about four standard errors.
  EXPECT_NEAR(uniform_mean, 0.5, 0.005);
  EXPECT_NEAR(normal_mean, 0, 0.016);
  EXPECT_NEAR(normal_mean_square, 1, 0.023);
  ASSERT_EQ(permutation_counts.size(), 6U);
  for (const auto& entry : permutation_counts) EXPECT_NEAR(entry.second, 10000, 365);
}

}  // namespace spikestudy::test
