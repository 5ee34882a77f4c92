#include "sample_weights.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace spikestudy {
namespace {

/// Large enough that rounding is negligible, and small enough that the sum over many folds is exact as a double.
constexpr double total_weight = 0x1p40;

}  // namespace

SampleWeighting::SampleWeighting(const Dataset& dataset, std::span<const std::size_t> retained_indices,
                                 const CrossValidationDesign& design)
    : design_(design) {
  for (const auto sample_index : retained_indices) {
    const auto subject_index = dataset.samples[sample_index].subject_index;
    indices_by_subject_.resize(std::max(indices_by_subject_.size(), subject_index + 1));
    indices_by_subject_[subject_index].push_back(sample_index);
  }
  std::erase(indices_by_subject_, std::vector<std::size_t>());
}

std::vector<std::size_t> SampleWeighting::compute_weights(std::span<const double> targets) const {
  if (design_.timeline)
    return std::vector<std::size_t>(targets.size(), 1);  // NOLINT(modernize-return-braced-init-list)
  const bool has_classes = design_.class_count > 0;
  const auto get_stratum = [&](std::size_t sample_index) {
    return has_classes ? static_cast<std::size_t>(targets[sample_index]) : design_.blocks[sample_index];
  };
  // Calls `visit` for each subject, while `counts` has the subject's number of samples in each class or block.
  std::vector<double> counts(has_classes ? design_.class_count : std::ranges::max(design_.blocks) + 1);
  const auto for_each_subject = [&](const auto& visit) {
    std::vector<std::size_t> strata;
    for (const auto& indices : indices_by_subject_) {
      for (const auto sample_index : indices) {
        if (++counts[get_stratum(sample_index)] == 1) strata.push_back(get_stratum(sample_index));
      }
      visit(indices, strata);
      for (; !strata.empty(); strata.pop_back()) counts[strata.back()] = 0;
    }
  };

  // A class's weight is its mean fraction of a subject's samples, so accuracy still reflects the class sizes.
  std::vector<double> class_fractions(design_.class_count);
  std::vector<double> class_subject_counts(design_.class_count);
  if (has_classes) {
    for_each_subject([&](const auto& indices, const auto& classes) {
      for (const auto class_index : classes) {
        class_fractions[class_index] += counts[class_index] / static_cast<double>(indices.size());
        ++class_subject_counts[class_index];
      }
    });
  }

  std::vector<std::size_t> weights(targets.size());
  const double subject_weight = total_weight / static_cast<double>(indices_by_subject_.size());
  for_each_subject([&](const auto& indices, const auto& strata) {
    for (const auto sample_index : indices) {
      const auto stratum = get_stratum(sample_index);
      const double fraction = has_classes ? class_fractions[stratum] / class_subject_counts[stratum]
                                          : 1 / static_cast<double>(strata.size());
      weights[sample_index] = std::max<std::size_t>(std::llround(subject_weight * fraction / counts[stratum]), 1);
    }
  });
  return weights;
}

ScoredObservations::ScoredObservations(const CrossValidationDesign& design,
                                       std::span<const std::size_t> sample_indices) {
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> group_indices;
  for (std::size_t i = 0; i < sample_indices.size(); ++i) {
    auto group_index = groups_.size();
    if (design.class_count == 0) {
      group_index =
          group_indices.try_emplace({design.blocks[sample_indices[i]], design.folds[sample_indices[i]]}, group_index)
              .first->second;
    }
    if (group_index == groups_.size()) groups_.emplace_back();
    groups_[group_index].push_back(i);
  }
}

WeightedPrediction ScoredObservations::aggregate_predictions(std::size_t observation_index, double true_value,
                                                             std::span<const double> predictions,
                                                             std::span<const std::size_t> weights) const {
  WeightedPrediction observation{.true_value = true_value, .weight = 0};
  for (const auto member_index : groups_[observation_index]) {
    observation.predicted_value += predictions[member_index];
    observation.weight += static_cast<double>(weights[member_index]);
  }
  observation.predicted_value /= static_cast<double>(groups_[observation_index].size());
  return observation;
}

}  // namespace spikestudy
