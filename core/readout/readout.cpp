#include "spikestudy/readout/readout.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "spikestudy/readout/screened_readout.hpp"

namespace spikestudy {

std::span<const Readout* const> Readout::get_registry() {
  static constexpr std::array registry{&desnn_readout, &linear_readout, &screened_readout};
  return registry;
}

ReadoutParameters normalize_parameters(const ReadoutParameters& parameters) {
  ReadoutParameters result{.method = parameters.method,
                           .combine_bands = parameters.combine_bands,
                           .method_parameters = parameters.method_parameters.select_method(parameters.method)};
  if (parameters.method->copy_used_parameters != nullptr) parameters.method->copy_used_parameters(parameters, result);
  return result;
}

std::map<std::size_t, std::vector<std::size_t>> group_by_recorded_bins(std::span<const ReadoutParameters> settings) {
  std::set<std::size_t, std::greater<>> bin_counts;
  for (const auto& setting : settings) bin_counts.insert(setting.bin_count);
  std::map<std::size_t, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const auto is_multiple = [&](std::size_t bin_count) { return bin_count % settings[i].bin_count == 0; };
    groups[*std::ranges::find_if(bin_counts, is_multiple)].push_back(i);
  }
  return groups;
}

ActivityFeatures compute_activity_features(std::span<const std::vector<Activity>> bands,
                                           const ReadoutParameters& parameters) {
  ActivityFeatures features{normalize_parameters(parameters)};
  parameters.method->compute_features(bands, features);
  return features;
}

ReadoutPredictions predict_from_activity(const ActivityFeatures& features, const ReadoutTask& task) {
  return features.parameters.method->predict(features, task);
}

std::vector<ReadoutPredictions> predict_for_settings(std::span<const std::vector<Activity>> bands,
                                                     std::span<const ReadoutParameters> settings,
                                                     const ReadoutTask& task) {
  std::vector<ReadoutPredictions> predictions(settings.size());
  for (const auto* readout : Readout::get_registry()) {
    std::vector<std::size_t> batch_indices;
    std::vector<ReadoutParameters> batch;
    for (std::size_t i = 0; i < settings.size(); ++i) {
      if (settings[i].method != *readout) continue;
      if (readout->predict_batch == nullptr) {
        predictions[i] = predict_from_activity(compute_activity_features(bands, settings[i]), task);
      } else {
        batch_indices.push_back(i);
        batch.push_back(settings[i]);
      }
    }
    if (batch.empty()) continue;
    auto results = readout->predict_batch(bands, batch, task);
    for (std::size_t i = 0; i < batch.size(); ++i) predictions[batch_indices[i]] = std::move(results[i]);
  }
  return predictions;
}

}  // namespace spikestudy
