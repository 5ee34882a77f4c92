#include "subset_fitness.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace spikestudy {
namespace {

/// Returns orthogonal contrasts: the targets of a regression, or each class against the classes with lower indices.
QuantizedVectors make_contrasts(std::span<const double> targets, std::size_t class_count) {
  if (class_count == 0) {
    QuantizedVectors contrasts(1, targets.size());
    contrasts.set_vector(0, targets);
    return contrasts;
  }
  std::map<double, double> class_sizes;
  for (const double label : targets) ++class_sizes[label];
  QuantizedVectors contrasts(class_sizes.size() - 1, targets.size());
  std::vector<double> values(targets.size());
  double preceding_count = 0;
  for (std::size_t index = 0; const auto& [label, class_size] : class_sizes) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      values[i] = targets[i] == label ? preceding_count : 0;
      if (targets[i] < label) values[i] = -class_size;
    }
    if (preceding_count > 0) contrasts.set_vector(index++, values);
    preceding_count += class_size;
  }
  return contrasts;
}

}  // namespace

void append_correlation_row(const ChannelCorrelations& correlations, std::span<const std::size_t> channels,
                            std::size_t row, std::vector<float>& triangle) {
  for (const auto other_channel : channels.first(row)) {
    for (std::size_t feature = 0; feature < correlations.get_features_per_channel(); ++feature)
      triangle.push_back(correlations.get_correlation(channels[row], other_channel, feature));
  }
}

SeparationModel::SeparationModel(const ChannelCorrelations& correlations, std::span<const double> targets,
                                 std::size_t class_count)
    : correlations_(correlations) {
  const auto contrasts = make_contrasts(targets, class_count);
  contrast_count_ = contrasts.get_vector_count();
  effects_ = correlations.correlate_targets(contrasts);
  whitened_effects_.resize(max_block_size * contrast_count_);
}

double SeparationModel::compute_separation(std::span<const std::size_t> channels, std::span<const float> triangle) {
  const auto sample_count = static_cast<double>(correlations_.get_sample_count());
  const double ridge = 0.005 + 0.25 / sample_count;
  const auto feature_count = correlations_.get_features_per_channel();
  // The factors L and D of the residual covariance matrix L D L'. Each element is written before it is read.
  std::array<std::array<double, max_block_size>, max_block_size> lower;  // NOLINT(*-member-init)
  std::array<double, max_block_size> inverse_pivots{};
  std::array<double, max_block_size> scaled_row{};
  double separation = 0;
  for (std::size_t feature = 0; feature < feature_count; ++feature) {
    const auto get_effects = [&](std::size_t row) {
      return std::span(effects_).subspan((channels[row] * feature_count + feature) * contrast_count_, contrast_count_);
    };
    for (std::size_t row = 0, triangle_index = feature; row < channels.size(); ++row) {
      const auto effects = get_effects(row);
      double pivot = 1 + ridge;
      for (std::size_t column = 0; column < row; ++column, triangle_index += feature_count) {
        double covariance = triangle[triangle_index];
        const auto other_effects = get_effects(column);
        for (std::size_t k = 0; k < contrast_count_; ++k) covariance -= effects[k] * other_effects[k];
        for (std::size_t k = 0; k < column; ++k) covariance -= scaled_row[k] * lower[column][k];
        scaled_row[column] = covariance;
        lower[row][column] = covariance * inverse_pivots[column];
        pivot -= covariance * lower[row][column];
      }
      double squared_norm = 0;
      for (std::size_t k = 0; k < contrast_count_; ++k) {
        double effect = effects[k];
        pivot -= effect * effect;
        for (std::size_t column = 0; column < row; ++column)
          effect -= lower[row][column] * whitened_effects_[column * contrast_count_ + k];
        whitened_effects_[row * contrast_count_ + k] = effect;
        squared_norm += effect * effect;
      }
      inverse_pivots[row] = 1 / std::max(pivot, ridge);  // Only rounding can make `pivot` less than `ridge`.
      separation += squared_norm * inverse_pivots[row];
    }
  }
  // The inverse of an estimated covariance matrix is biased upwards, in proportion to its dimension.
  return separation * std::max(1 - static_cast<double>(channels.size() - 1) / sample_count, 0.0);
}

SubsetFitness::SubsetFitness(const ChannelCorrelations& correlations, const NeighborLists& neighbors,
                             SeparationModel& model, std::vector<std::size_t> candidate_channels)
    : correlations_(correlations),
      model_(model),
      candidate_channels_(std::move(candidate_channels)),
      adjacency_(candidate_channels_.size()),
      is_unassigned_(candidate_channels_.size()) {
  std::map<std::size_t, std::size_t> positions;
  for (const auto& channel : candidate_channels_) {
    positions.emplace(channel, single_separations_.size());
    single_separations_.push_back(model.compute_separation({&channel, 1}, {}));
  }
  for (std::size_t position = 0; position < candidate_channels_.size(); ++position) {
    for (const auto neighbor : neighbors[candidate_channels_[position]]) {
      const auto match = positions.find(neighbor);
      if (match == positions.end() || std::ranges::count(adjacency_[position], match->second) > 0) continue;
      adjacency_[position].push_back(match->second);
      adjacency_[match->second].push_back(position);
    }
  }
}

void SubsetFitness::collect_block(std::size_t root) {
  block_.assign(1, root);
  is_unassigned_[root] = 0;
  for (std::size_t i = 0; i < block_.size(); ++i) {
    for (const auto neighbor : adjacency_[block_[i]]) {
      if (is_unassigned_[neighbor] == 0) continue;
      if (block_.size() == max_block_size) return;
      is_unassigned_[neighbor] = 0;
      block_.push_back(neighbor);
    }
  }
}

double SubsetFitness::compute_fitness(std::span<const std::size_t> subset) {
  for (const auto position : subset) is_unassigned_[position] = 1;
  double fitness = 0;
  for (const auto root : subset) {
    if (is_unassigned_[root] == 0) continue;
    collect_block(root);
    if (block_.size() == 1) {
      fitness += single_separations_[root];
      continue;
    }
    for (auto& member : block_) member = candidate_channels_[member];
    triangle_.clear();
    for (std::size_t row = 1; row < block_.size(); ++row) append_correlation_row(correlations_, block_, row, triangle_);
    fitness += model_.compute_separation(block_, triangle_);
  }
  return fitness;
}

}  // namespace spikestudy
