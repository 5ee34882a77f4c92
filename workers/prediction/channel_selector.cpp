#include "channel_selector.hpp"

#include <numeric>

namespace spikestudy {

ChannelSelector::ChannelSelector(const Fold& fold, std::span<const SampleSet> sample_sets,
                                 std::span<const std::size_t> training_indices, std::size_t class_count,
                                 std::uint64_t seed)
    : fold_(fold),
      class_count_(class_count),
      random_(Random(seed).fork("selection")),
      features_(compute_selection_features(fold, sample_sets, training_indices)) {
  if (!fold.swarm) return;
  if (fold.swarm->centers_subjects) {
    std::vector<std::size_t> subject_indices;
    subject_indices.reserve(training_indices.size());
    for (const auto sample_index : training_indices)
      subject_indices.push_back(sample_sets.front().get_dataset().samples[sample_index].subject_index);
    center_within_groups(features_.values, subject_indices);
  }
  swarm_selector_.emplace(features_.values, features_.channel_indices);
  features_ = {};
}

std::vector<std::size_t> ChannelSelector::select_channels(std::span<const double> targets) const {
  const auto count = fold_.selected_channel_count.value();
  if (swarm_selector_)
    return swarm_selector_->select_channels(targets, class_count_, count, fold_.swarm.value().parameters, random_);
  std::vector<std::size_t> row_indices(targets.size());
  std::iota(row_indices.begin(), row_indices.end(), 0);
  return features_.select_best_channels(row_indices, targets, count);
}

}  // namespace spikestudy
