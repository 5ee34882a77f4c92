#include "spikestudy/studies/epoch_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checks/amplitude.hpp"
#include "epoch_plan.hpp"
#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {
namespace {

/// Returns the median peak-to-peak amplitude of a channel in an epoch.
double measure_epoch_amplitude(const EpochArray& epochs) {
  std::vector<double> amplitudes(epochs.epoch_count * epochs.channel_count);
  for (std::size_t i = 0; i < amplitudes.size(); ++i) {
    const auto [low, high] =
        std::ranges::minmax(std::span(epochs.values_v + i * epochs.time_point_count, epochs.time_point_count));
    amplitudes[i] = high - low;
  }
  return compute_descriptives(amplitudes).median;
}

}  // namespace

EpochModel::EpochModel(const std::string& name, const std::string& settings_json, EpochArray epochs,
                       const EpochLabels& labels)
    : EpochModel(train_model(name, settings_json, std::move(epochs), labels)) {}

EpochModel::EpochModel(State state)
    : state_(std::move(state)),
      description_(parse_json<Description>(state_.description_json)),
      classifier_(load_classifier()) {}

EpochModel::State EpochModel::train_model(const std::string& name, const std::string& settings_json, EpochArray epochs,
                                          const EpochLabels& labels) {
  auto plan = plan_epochs(name, settings_json, epochs, labels);
  auto result = train_classifier(plan.documents, plan.fold, epochs);
  Description description{epochs.channel_count, epochs.time_point_count, measure_epoch_amplitude(epochs),
                          plan.documents.network_config.parse_text().encoder.scope == EncoderScope::subject,
                          std::move(plan.notes)};
  for (const auto& document : flatten_documents(plan.documents)) description.documents.push_back(document->text);
  description.classifier_value = std::move(result.value);
  return {serialize_json(std::move(description)), std::move(result.blobs)};
}

Classifier EpochModel::load_classifier() const {
  std::vector<SharedDocument> documents;
  documents.reserve(description_.documents.size());
  for (const auto& text : description_.documents) documents.push_back(make_document(text));
  return {documents, {description_.classifier_value, state_.blobs}};
}

std::vector<std::string> EpochModel::list_input_channels() const {
  std::vector<std::string> names;
  for (const auto channel_index : classifier_.get_selected_channels())
    names.push_back(classifier_.get_training_dataset().channel_names[channel_index]);
  return names;
}

InferenceSamples EpochModel::make_samples(const EpochArray& epochs, std::span<const std::size_t> subjects) const {
  if (epochs.epoch_count == 0) throw InputError("X", "has no epochs");
  if (epochs.channel_count != description_.channel_count || epochs.time_point_count != description_.time_point_count) {
    throw InputError("X", fmt::format("has {} channels and {} time points, but the training epochs had {} and {}",
                                      epochs.channel_count, epochs.time_point_count, description_.channel_count,
                                      description_.time_point_count));
  }
  check_epoch_values(epochs);
  const auto subject_indices =
      resolve_epoch_subjects({subjects.begin(), subjects.end()}, epochs.epoch_count, description_.needs_subjects);
  const double amplitude_v = measure_epoch_amplitude(epochs);
  if (std::max(amplitude_v, description_.amplitude_v) >
      min_unit_error_ratio * std::min(amplitude_v, description_.amplitude_v)) {
    throw InputError(
        "X",
        fmt::format(
            "has a median peak-to-peak amplitude of {:.3g}, but the training epochs had {:.3g}; give both in {}",
            amplitude_v, description_.amplitude_v,
            classifier_.get_training_dataset().preprocessing.kind == DataKind::series ? "the same units" : "volts"));
  }
  InferenceSamples samples{.dataset = classifier_.get_training_dataset(), .epoch_array = &epochs};
  auto& blocks = samples.dataset.sources.front().continuous_blocks;
  const auto time_points = samples.dataset.samples.front().segments.front().time_points;
  blocks.clear();
  samples.dataset.samples.clear();
  for (std::size_t i = 0; i < epochs.epoch_count; ++i) {
    blocks.push_back({i * epochs.time_point_count, (i + 1) * epochs.time_point_count});
    samples.dataset.samples.push_back({.subject_index = subject_indices[i], .segments = {{0, i, time_points}}});
  }
  return samples;
}

FeatureMatrix EpochModel::compute_features(const EpochArray& epochs, std::span<const std::size_t> subjects) const {
  return classifier_.compute_features(make_samples(epochs, subjects));
}

std::vector<SamplePrediction> EpochModel::predict(const EpochArray& epochs,
                                                  std::span<const std::size_t> subjects) const {
  std::vector<SamplePrediction> predictions;
  for (auto& prediction : classifier_.predict(make_samples(epochs, subjects)))
    predictions.push_back(std::move(prediction.value()));
  return predictions;
}

}  // namespace spikestudy
