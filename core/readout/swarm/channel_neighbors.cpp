#include "channel_neighbors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "spikestudy/common/progress.hpp"
#include "spikestudy/random/random.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t max_exhaustive_channel_count = 2048;
constexpr std::size_t partition_count = 8;

/// Minimises the sum of the comparisons with pivots and those within buckets.
std::size_t count_pivots(double channel_count) { return static_cast<std::size_t>(std::sqrt(channel_count / 2)); }

/// Returns the absolute correlation that few of a channel's features exceed by chance: the one at which
/// t^2 = 2 ln(number of features) + 4. The logarithm is rounded up to a power of 2, to be the same on every CPU.
float compute_correlation_threshold(const ChannelCorrelations& correlations) {
  const auto feature_count = correlations.get_channel_count() * correlations.get_features_per_channel();
  const double squared_t = 1.386 * static_cast<double>(std::bit_width(feature_count)) + 4;
  return static_cast<float>(
      std::sqrt(squared_t / (squared_t + static_cast<double>(correlations.get_sample_count()) - 2)));
}

class NeighborSearch {
 public:
  explicit NeighborSearch(const ChannelCorrelations& correlations)
      : correlations_(correlations),
        thresholds_(correlations.get_channel_count(), compute_correlation_threshold(correlations)),
        candidates_(correlations.get_channel_count()) {}

  /// Compares each of `channels` with the `window_length` channels that precede it.
  void compare_channels(std::span<const std::size_t> channels, std::size_t window_length) {
    for (std::size_t i = 0; i < channels.size(); ++i) {
      for (std::size_t j = i - std::min(i, window_length); j < i; ++j) {
        const float similarity = compute_similarity(channels[i], channels[j]);
        if (similarity > thresholds_[channels[i]]) add_candidate(channels[i], {similarity, channels[j]});
        if (similarity > thresholds_[channels[j]]) add_candidate(channels[j], {similarity, channels[i]});
      }
      report_progress();
    }
  }

  /// Assigns each channel to the most similar of some random pivot channels, and compares those with the same pivot.
  void compare_within_buckets(Random random) {
    const auto channels = random.draw_permutation(candidates_.size());
    const auto pivots = std::span(channels).first(count_pivots(static_cast<double>(channels.size())));
    NeighborLists buckets(pivots.size());
    std::vector<float> similarities(pivots.size());
    for (const auto channel : channels) {
      std::ranges::transform(pivots, similarities.begin(),
                             [&](std::size_t pivot) { return compute_similarity(channel, pivot); });
      buckets[std::ranges::max_element(similarities) - similarities.begin()].push_back(channel);
      report_progress();
    }
    // The window bounds the cost if one bucket is much larger than the mean.
    for (const auto& bucket : buckets) compare_channels(bucket, 2 * channels.size() / pivots.size());
  }

  NeighborLists list_neighbors() const {
    NeighborLists neighbors(candidates_.size());
    for (std::size_t channel = 0; channel < neighbors.size(); ++channel) {
      for (const auto& candidate : candidates_[channel]) neighbors[channel].push_back(candidate.channel);
    }
    return neighbors;
  }

 private:
  struct Candidate {
    float similarity;
    std::size_t channel;
  };

  float compute_similarity(std::size_t first_channel, std::size_t second_channel) const {
    float similarity = 0;
    for (std::size_t feature = 0; feature < correlations_.get_features_per_channel(); ++feature)
      similarity =
          std::max(similarity, std::abs(correlations_.get_correlation(first_channel, second_channel, feature)));
    return similarity;
  }

  void add_candidate(std::size_t channel, Candidate candidate) {
    auto& candidates = candidates_[channel];
    if (std::ranges::count(candidates, candidate.channel, &Candidate::channel) > 0) return;
    candidates.insert(
        std::ranges::upper_bound(candidates, candidate.similarity, std::greater(), &Candidate::similarity), candidate);
    if (candidates.size() > max_neighbor_count) candidates.pop_back();
    if (candidates.size() == max_neighbor_count) thresholds_[channel] = candidates.back().similarity;
  }

  const ChannelCorrelations& correlations_;
  std::vector<float> thresholds_;                   ///< By channel, the similarity that a new candidate must exceed.
  std::vector<std::vector<Candidate>> candidates_;  ///< By channel, in descending order of similarity.
};

}  // namespace

NeighborLists find_neighbors(const ChannelCorrelations& correlations) {
  NeighborSearch search(correlations);
  if (correlations.get_channel_count() <= max_exhaustive_channel_count) {
    std::vector<std::size_t> channels(correlations.get_channel_count());
    std::iota(channels.begin(), channels.end(), 0);
    search.compare_channels(channels, channels.size());
  } else {
    for (std::size_t i = 0; i < partition_count; ++i) search.compare_within_buckets(Random(0).fork("pivots").fork(i));
  }
  return search.list_neighbors();
}

double estimate_neighbor_comparison_count(double channel_count) {
  if (channel_count <= max_exhaustive_channel_count) return channel_count * channel_count / 2;
  return partition_count * channel_count * 2 * static_cast<double>(count_pivots(channel_count));
}

}  // namespace spikestudy
