#include "spikestudy/readout/swarm_selection.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <stdexcept>

#include "binary_swarm.hpp"
#include "channel_groups.hpp"
#include "spikestudy/readout/feature_selection.hpp"

namespace spikestudy {
namespace {

std::size_t count_candidate_groups(std::size_t selected_count) { return 2 * selected_count + 16; }

/// The search space of one target set: the channels of the best groups, and the best single channels.
class CandidatePool {
 public:
  CandidatePool(std::span<const ChannelGroup> groups, std::span<const double> scores, std::size_t channel_count,
                std::size_t selected_count)
      : selected_count_(selected_count) {
    auto group_indices = select_best_features(scores.first(channel_count), selected_count);
    std::ranges::copy(select_best_features(scores, count_candidate_groups(selected_count)),
                      std::back_inserter(group_indices));
    std::ranges::sort(group_indices, {}, [&](std::size_t index) { return std::pair(-scores[index], index); });
    group_indices.erase(std::unique(group_indices.begin(), group_indices.end()), group_indices.end());
    std::map<std::size_t, std::size_t> positions;
    for (const auto group_index : group_indices) {
      scores_.push_back(scores[group_index]);
      auto& members = groups_.emplace_back();
      for (const auto channel : groups[group_index].channels) {
        const auto [entry, is_new] = positions.try_emplace(channel, channels_.size());
        if (is_new) channels_.push_back(channel);
        members.push_back(entry->second);
      }
    }
  }

  /// Returns the channel index of each position.
  const std::vector<std::size_t>& get_channels() const { return channels_; }

  /// The first subset has the best single channels, and the second the best groups. The others multiply each group's
  /// score by a random factor.
  std::vector<IndexSubset> make_initial_subsets(std::size_t particle_count, Random random) const {
    auto scores = scores_;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (groups_[i].size() > 1) scores[i] = -1;
    }
    std::vector subsets{pack_groups(scores), pack_groups(scores_)};
    while (subsets.size() < particle_count) {
      for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = scores_[i] * (0.5 + random.draw_uniform());
      subsets.push_back(pack_groups(scores));
    }
    return subsets;
  }

 private:
  /// Adds each group that fits, in descending order of `scores`. The single channels suffice to fill the subset.
  IndexSubset pack_groups(std::span<const double> scores) const {
    std::vector<std::size_t> order(scores.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t index) { return std::pair(-scores[index], index); });
    IndexSubset subset;
    std::vector<bool> is_selected(channels_.size());
    const auto is_new = [&](std::size_t position) { return !is_selected[position]; };
    for (const auto index : order) {
      if (subset.size() + std::ranges::count_if(groups_[index], is_new) > selected_count_) continue;
      std::ranges::copy_if(groups_[index], std::back_inserter(subset), is_new);
      for (const auto position : groups_[index]) is_selected[position] = true;
    }
    std::ranges::sort(subset);
    return subset;
  }

  std::size_t selected_count_;
  std::vector<std::size_t> channels_;
  std::vector<std::vector<std::size_t>> groups_;  ///< Positions in `channels_`, in descending order of `scores_`.
  std::vector<double> scores_;
};

}  // namespace

/// The quantities that do not depend on the targets.
struct SwarmSelector::Structure {
  ChannelCorrelations correlations;
  NeighborLists neighbors;
  std::vector<ChannelGroup> groups;

  Structure(const FeatureMatrix& features, std::span<const std::size_t> channel_indices)
      : correlations(features, channel_indices),
        neighbors(find_neighbors(correlations)),
        groups(make_channel_groups(correlations, neighbors)) {}
};

SwarmSelector::SwarmSelector(const FeatureMatrix& features, std::span<const std::size_t> channel_indices)
    : structure_(std::make_shared<const Structure>(features, channel_indices)) {}

std::vector<std::size_t> SwarmSelector::select_channels(std::span<const double> targets, std::size_t class_count,
                                                        std::size_t count, const SwarmParameters& parameters,
                                                        const Random& random) const {
  const auto& correlations = structure_->correlations;
  if (targets.size() != correlations.get_sample_count())
    throw std::invalid_argument("swarm selection: targets must have one value per row of features");
  count = std::min(count, correlations.get_channel_count());
  if (count == 0) return {};
  SeparationModel model(correlations, targets, class_count);
  const CandidatePool pool(structure_->groups, score_groups(structure_->groups, model),
                           correlations.get_channel_count(), count);
  SubsetFitness fitness(correlations, structure_->neighbors, model, pool.get_channels());
  auto channels = maximize_subset_fitness(
      pool.get_channels().size(), pool.make_initial_subsets(parameters.particle_count, random.fork("initialization")),
      parameters.iteration_count, [&](const IndexSubset& subset) { return fitness.compute_fitness(subset); },
      random.fork("moves"));
  for (auto& channel : channels) channel = pool.get_channels()[channel];
  std::ranges::sort(channels);
  return channels;
}

ResourceCost estimate_swarm_setup_cost(const SwarmProblemSize& size) {
  constexpr double quantization_s_per_value = 8e-9, correlation_s = 8e-9, correlation_s_per_sample = 1e-10;
  constexpr double group_bytes_per_channel = 1000, group_bytes_per_feature = 100;
  const double feature_count = size.channel_count * size.features_per_channel;
  const double stored_count = size.channel_count * feature_count;
  return {quantization_s_per_value * feature_count * size.sample_count +
              estimate_neighbor_comparison_count(size.channel_count) * size.features_per_channel *
                  (correlation_s + correlation_s_per_sample * size.sample_count),
          feature_count * ((sizeof(double) + sizeof(std::int16_t)) * size.sample_count + group_bytes_per_feature) +
              group_bytes_per_channel * size.channel_count +
              (stored_count <= ChannelCorrelations::max_stored_count ? sizeof(float) * stored_count : 0)};
}

double estimate_swarm_search_s(const SwarmProblemSize& size, const SwarmParameters& parameters) {
  constexpr double group_s_per_feature = 1e-7, correlation_s_per_sample = 1e-10, move_s_per_candidate = 3e-8,
                   fitness_s_per_feature = 3e-8;
  const double contrast_count = std::max(size.class_count - 1, 1.0);
  const double contrast_factor = (2 + contrast_count) / 3;
  const double candidate_count = std::min(
      size.channel_count, static_cast<double>(count_candidate_groups(static_cast<std::size_t>(size.selected_count))));
  return size.channel_count * size.features_per_channel *
             (group_s_per_feature * contrast_factor + correlation_s_per_sample * size.sample_count * contrast_count) +
         static_cast<double>(parameters.particle_count * (parameters.iteration_count + 2)) *
             (move_s_per_candidate * candidate_count +
              fitness_s_per_feature * contrast_factor * size.selected_count * size.features_per_channel);
}

}  // namespace spikestudy
