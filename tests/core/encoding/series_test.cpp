#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <set>

#include "spikestudy/encoding/placement.hpp"
#include "spikestudy/encoding/standardization.hpp"
#include "spikestudy/random/random.hpp"

namespace spikestudy::test {
namespace {

/// Variables whose indices are equal modulo 4 share a source, with alternating signs and lags of up to 2 time points.
Signal make_grouped_signal(std::size_t sample_index) {
  Random random(sample_index);
  Signal signal(12, 300);
  for (std::size_t group = 0; group < 4; ++group) {
    std::vector<double> source(302);
    for (double& value : source) value = random.draw_normal();
    for (std::size_t member = 0; member < 3; ++member) {
      for (std::size_t t = 0; t < 300; ++t)
        signal.get_channel(group + 4 * member)[t] =
            std::pow(-1000.0, member) * (50 + source[t + member] + 0.3 * random.draw_normal());
    }
  }
  return signal;
}

double sum_weighted_distances(std::span<const double> similarities, std::span<const Position> positions) {
  double sum = 0;
  for (std::size_t i = 0; i < similarities.size(); ++i)
    sum += std::pow(similarities[i], 2) * std::sqrt(compute_squared_distance(positions[i / 12], positions[i % 12]));
  return sum;
}

const std::vector<std::size_t> grouped_sample_indices{0, 1, 2};

TEST(Placement, FindsSimilarSpikeTrainsRegardlessOfUnitSignAndLag) {
  const auto similarities = compute_spike_similarities(make_grouped_signal, grouped_sample_indices);
  for (std::size_t i = 0; i < similarities.size(); ++i) {
    const bool is_related = i / 12 != i % 12 && i / 12 % 4 == i % 4;
    EXPECT_NEAR(similarities[i], is_related ? 0.8 : 0, 0.2) << i;
  }
}

TEST(Placement, ReachesALocalMinimumAndKeepsFixedPositions) {
  const auto similarities = compute_spike_similarities(make_grouped_signal, grouped_sample_indices);
  std::vector<Position> initial_positions(12);
  for (std::size_t i = 0; i < 12; ++i) initial_positions[i].x = 10 * static_cast<double>(i);
  const std::vector<std::size_t> movable_indices{1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  auto positions = match_graphs(similarities, initial_positions, movable_indices);
  EXPECT_EQ(positions.front(), initial_positions.front());
  EXPECT_EQ(positions.back(), initial_positions.back());
  EXPECT_TRUE(std::ranges::is_permutation(positions, initial_positions));
  const double cost = sum_weighted_distances(similarities, positions);
  EXPECT_LT(cost, 0.4 * sum_weighted_distances(similarities, initial_positions));
  for (const auto a : movable_indices) {
    for (const auto b : movable_indices) {
      std::swap(positions[a], positions[b]);
      EXPECT_GT(sum_weighted_distances(similarities, positions), cost - 0.01);
      std::swap(positions[a], positions[b]);
    }
  }
}

TEST(Placement, SpreadsPositionsAndRepeatsThemOnlyIfNeuronsRunOut) {
  const std::vector<Position> neurons{{0, 0, 0}, {10, 0, 0}, {40, 0, 0}, {100, 0, 0}};
  const auto positions = spread_input_positions(neurons, std::vector<Position>{{95, 0, 0}}, 5);
  EXPECT_THAT(positions, testing::ElementsAre(neurons[0], neurons[2], neurons[1], neurons[3], neurons[0]));
}

TEST(Standardization, ScalesEachVariableAndSetsAConstantOneToZero) {
  Signal signal(2, 3);
  std::ranges::copy(std::vector{1e9 - 2, 1e9, 1e9 + 2}, signal.get_channel(0).begin());
  std::ranges::fill(signal.get_channel(1), 0.1);
  fit_standardization(measure_channels(signal)).standardize_signal(signal);
  EXPECT_THAT(std::vector(signal.get_channel(0).begin(), signal.get_channel(0).end()), testing::ElementsAre(-1, 0, 1));
  EXPECT_EQ(std::ranges::count(signal.get_channel(1), 0), 3);
}

TEST(MultiplexEncoder, EncodesTheLevelAndAlignsTwoVariablesAtEveryLagUpToEight) {
  constexpr std::size_t length = 100;
  constexpr std::size_t pass_count = 24;
  Signal signal(2, length);
  for (std::size_t c = 0; c < 2; ++c) {
    std::ranges::fill(signal.get_channel(c), c == 0 ? 0.75 : -1.5);
    signal.get_channel(c)[20] += 1e-3;
  }
  const auto trains = encode_trains(signal, std::vector{1.0, 1.0}, {.method = EncoderMethod::multiplex}, pass_count);
  const auto get_pass = [&](std::size_t c, std::size_t pass) {
    return std::span(trains).subspan((c * pass_count + pass) * length, length);
  };
  EXPECT_EQ(std::accumulate(get_pass(0, 0).begin(), get_pass(0, 0).end(), 0), 25);
  EXPECT_EQ(std::accumulate(get_pass(1, 0).begin(), get_pass(1, 0).end(), 0), -50);
  std::set<std::ptrdiff_t> lags;
  const auto find_spike_step = [&](std::size_t c, std::size_t pass) {
    return std::ranges::find(get_pass(c, pass), 1) - get_pass(c, pass).begin();
  };
  for (std::size_t pass = 3; pass < pass_count; ++pass)
    lags.insert(find_spike_step(1, pass) - find_spike_step(0, pass));
  EXPECT_THAT(lags, testing::ElementsAre(-12, -8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 12));
}

}  // namespace
}  // namespace spikestudy::test
