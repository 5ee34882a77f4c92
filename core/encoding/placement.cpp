#include "spikestudy/encoding/placement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "spikestudy/common/progress.hpp"
#include "spikestudy/encoding/encoder.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t max_similarity_lag = 8;
// These limit the time points that are compared, and so the run time.
constexpr std::size_t max_similarity_product_count = 1'000'000'000;
constexpr std::size_t min_similarity_length = 512;
constexpr std::size_t max_similarity_length = 32768;
constexpr std::size_t max_matching_pass_count = 30;
/// Similarities and distances are rounded to multiples of the inverse of this, so that costs are exact integers.
constexpr double matching_resolution = 1000;

/// Adds, for each lag and each ordered pair of channels, the products of the first `length` steps of `trains`.
void add_lagged_products(std::span<const std::int8_t> trains, std::size_t channel_count, std::size_t length,
                         std::span<std::int32_t> products) {
  const std::size_t stride = trains.size() / channel_count;
  auto product = products.begin();
  for (std::size_t lag = 0; lag <= max_similarity_lag && lag < length; ++lag) {
    for (std::size_t a = 0; a < channel_count; ++a) {
      const auto first_train = trains.subspan(a * stride, length - lag);
      for (std::size_t b = 0; b < channel_count; ++b) {
        *product++ +=
            std::inner_product(first_train.begin(), first_train.end(), trains.subspan(b * stride + lag).begin(), 0);
      }
      report_progress();
    }
  }
}

/// The assignment of variables to positions, with the cost of moving each variable to each position.
class GraphMatcher {
 public:
  GraphMatcher(std::span<const double> similarities, std::span<const Position> positions)
      : count_(positions.size()), position_indices_(count_), costs_(count_ * count_) {
    std::iota(position_indices_.begin(), position_indices_.end(), 0);
    for (std::size_t a = 0; a < count_; ++a) {
      for (std::size_t b = 0; b < count_; ++b) {
        // Squaring keeps the many small similarities that arise by chance from outweighing the real ones.
        const double similarity = similarities[a * count_ + b];
        weights_.push_back(std::llround(matching_resolution * similarity * similarity * matching_resolution));
        distances_.push_back(
            std::llround(matching_resolution * std::sqrt(compute_squared_distance(positions[a], positions[b]))));
      }
    }
    for (std::size_t a = 0; a < count_; ++a) {
      for (std::size_t b = 0; b < count_; ++b) {
        for (std::size_t p = 0; p < count_; ++p)
          costs_[a * count_ + p] += weights_[a * count_ + b] * distances_[b * count_ + p];
      }
      report_progress();
    }
  }

  std::size_t get_position_index(std::size_t variable_index) const { return position_indices_[variable_index]; }

  /// Returns the change in the total cost if the variables `a` and `b` exchange their positions.
  std::int64_t compute_swap_cost(std::size_t a, std::size_t b) const {
    const auto p = position_indices_[a];
    const auto q = position_indices_[b];
    return costs_[a * count_ + q] - costs_[a * count_ + p] + costs_[b * count_ + p] - costs_[b * count_ + q] +
           2 * weights_[a * count_ + b] * distances_[p * count_ + q];
  }

  void swap_positions(std::size_t a, std::size_t b) {
    const auto first_distances = std::span(distances_).subspan(position_indices_[a] * count_, count_);
    const auto second_distances = std::span(distances_).subspan(position_indices_[b] * count_, count_);
    for (std::size_t c = 0; c < count_; ++c) {
      const auto weight = weights_[c * count_ + a] - weights_[c * count_ + b];
      for (std::size_t p = 0; p < count_; ++p)
        costs_[c * count_ + p] += weight * (second_distances[p] - first_distances[p]);
    }
    std::swap(position_indices_[a], position_indices_[b]);
    report_progress();
  }

 private:
  std::size_t count_;
  std::vector<std::size_t> position_indices_;
  std::vector<std::int64_t> weights_;
  std::vector<std::int64_t> distances_;
  std::vector<std::int64_t> costs_;  ///< Indexed by variable, then by position.
};

}  // namespace

std::vector<Position> spread_input_positions(std::span<const Position> neurons,
                                             std::span<const Position> occupied_positions, std::size_t count) {
  std::vector<double> squared_distances(neurons.size(), std::numeric_limits<double>::infinity());
  const auto occupy_position = [&](const Position& position) {
    for (std::size_t i = 0; i < neurons.size(); ++i)
      squared_distances[i] = std::min(squared_distances[i], compute_squared_distance(neurons[i], position));
  };
  std::ranges::for_each(occupied_positions, occupy_position);
  std::vector<Position> positions;
  while (positions.size() < count) {
    const auto farthest = std::ranges::max_element(squared_distances);
    const std::size_t index = *farthest > 0 ? farthest - squared_distances.begin() : positions.size() % neurons.size();
    occupy_position(positions.emplace_back(neurons[index]));
  }
  return positions;
}

std::vector<double> compute_spike_similarities(const SignalSource& get_signal,
                                               std::span<const std::size_t> sample_indices) {
  const EncoderParameters encoder{.method = EncoderMethod::moving_window, .alpha = 0};
  const auto first_sample = get_signal(sample_indices.front());
  const std::size_t channel_count = first_sample.get_channel_count();
  const std::size_t pair_count = channel_count * channel_count;
  const auto total_length = std::clamp(max_similarity_product_count / (pair_count * (max_similarity_lag + 1)),
                                       min_similarity_length, max_similarity_length);
  const auto max_length = std::max(total_length / sample_indices.size(), min_similarity_length / 8);
  const auto sample_count = std::clamp<std::size_t>(
      total_length / std::min(first_sample.get_time_point_count(), max_length), 1, sample_indices.size());
  std::vector<std::int32_t> products((max_similarity_lag + 1) * pair_count);
  for (std::size_t i = 0; i < sample_count; ++i) {
    const auto sample = get_signal(sample_indices[i * sample_indices.size() / sample_count]);
    add_lagged_products(encode_trains(sample, compute_scales(measure_channels(sample), encoder), encoder),
                        channel_count, std::min(sample.get_time_point_count(), max_length), products);
  }
  const auto get_spike_count = [&](std::size_t c) { return static_cast<double>(products[c * channel_count + c]); };
  std::vector<double> similarities(pair_count);
  for (std::size_t i = 0; i < products.size(); ++i) {
    const std::size_t a = i % pair_count / channel_count;
    const std::size_t b = i % channel_count;
    if (a == b || products[i] == 0) continue;
    const double similarity = std::abs(products[i]) / std::sqrt(get_spike_count(a) * get_spike_count(b));
    similarities[a * channel_count + b] = similarities[b * channel_count + a] =
        std::max(similarities[a * channel_count + b], similarity);
  }
  return similarities;
}

std::vector<Position> match_graphs(std::span<const double> similarities, std::vector<Position> positions,
                                   std::span<const std::size_t> movable_indices) {
  GraphMatcher matcher(similarities, positions);
  bool has_improved = true;
  for (std::size_t pass = 0; has_improved && pass < max_matching_pass_count; ++pass) {
    has_improved = false;
    for (const auto a : movable_indices) {
      const auto b =
          std::ranges::min(movable_indices, {}, [&](std::size_t index) { return matcher.compute_swap_cost(a, index); });
      if (matcher.compute_swap_cost(a, b) >= 0) continue;
      matcher.swap_positions(a, b);
      has_improved = true;
    }
  }
  const auto initial_positions = positions;
  for (const auto index : movable_indices) positions[index] = initial_positions[matcher.get_position_index(index)];
  return positions;
}

}  // namespace spikestudy
