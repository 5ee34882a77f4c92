#include "cell_models.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace spikestudy {

TrainingContext::TrainingContext(const ModelInputs& documents, const Task& task, WorkerCache& cache,
                                 const std::optional<std::string>& subject_name)
    : network_config(documents.network_config.parse_text()),
      sample_set(cache, documents.dataset, network_config.bands.front()),
      calibration(apply_calibration(sample_set, task)),
      encoder(sample_set, network_config.encoder,
              EncoderFit{calibration.scales, {}, calibration.standardization.value_or(Standardization())}),
      random(subject_name ? Random(network_config.seed).fork("subject").fork(*subject_name)
                          : Random(network_config.seed).fork("group")),
      untrained_cube(
          build_network(cache.get_parsed_document(documents.neuron_layout)->get_neurons(),
                        calibration.positions.empty() ? sample_set.get_dataset().positions : calibration.positions,
                        sample_set.get_dataset().channel_names, network_config.cube, random.fork("wiring"),
                        cache.get_parsed_document(documents.neuron_layout)->map_scores)) {}

CellTrainingSet::CellTrainingSet(const TrainingContext& context, std::span<const std::size_t> cell_sample_indices,
                                 std::optional<std::size_t> max_subject_steps)
    : selection_(select_samples(context.sample_set, cell_sample_indices, max_subject_steps)),
      spikes_(context.sample_set, context.encoder, selection_.sample_indices) {}

CellTrainingSet::Selection CellTrainingSet::select_samples(const SampleSet& sample_set,
                                                           std::span<const std::size_t> cell_sample_indices,
                                                           std::optional<std::size_t> max_subject_steps) {
  std::map<std::size_t, std::vector<std::size_t>> indices_by_subject;
  for (const auto sample_index : cell_sample_indices)
    indices_by_subject[sample_set.get_dataset().samples[sample_index].subject_index].push_back(sample_index);

  Selection selection;
  for (const auto& [subject_index, indices] : indices_by_subject) {
    std::vector<std::size_t> step_counts(indices.size());
    std::ranges::transform(indices, step_counts.begin(), [&](std::size_t i) { return sample_set.get_step_count(i); });
    for (const auto& slice : select_training_slices(step_counts, max_subject_steps))
      selection.slices.push_back({indices[slice.sample_index], slice.steps});
  }
  std::ranges::stable_sort(selection.slices, {}, &SampleSlice::sample_index);  // Restores the training order.
  for (auto& slice : selection.slices) {
    if (selection.sample_indices.empty() || selection.sample_indices.back() != slice.sample_index)
      selection.sample_indices.push_back(slice.sample_index);
    slice.sample_index = selection.sample_indices.size() - 1;
  }
  return selection;
}

ModelSummary summarize_model(const TrainingContext& context, std::span<const std::size_t> sample_indices,
                             const Cube& trained_cube, const TrainingRecord& training_record) {
  return {sample_indices.size(), compute_model_weights(trained_cube),
          assess_cube_health(trained_cube, training_record, context.network_config.cube),
          context.encoder.compute_quality(sample_indices)};
}

void add_model_row(TableWriter& tables, const Record& key_columns, const ModelSummary& model) {
  tables.add_row("model_weights", key_columns +
                                      Record{{"activation_level", model.weights.activation_level},
                                             {"input_mean", model.weights.input_mean},
                                             {"cube_mean", model.weights.cube_mean},
                                             {"samples", model.sample_count},
                                             {"firing_rate", model.health.firing_rate},
                                             {"health", get_enum_name(model.health.condition)},
                                             {"model", model.id}} +
                                      make_encoding_record(model.encoding));
}

void add_degeneracy_note(TableWriter& tables, const std::string& description, std::span<const ModelSummary> models) {
  const auto is_degenerate = [](const ModelSummary& model) { return !model.health.is_healthy(); };
  const auto first_degenerate = std::ranges::find_if(models, is_degenerate);
  if (first_degenerate == models.end()) return;
  tables.add_note(make_note("degenerate_models",
                            "{} of the {} {} are degenerate (see model_weights.health). Diagnosis of the first: {}",
                            std::ranges::count_if(models, is_degenerate), models.size(), MessageText{description},
                            MessageText{first_degenerate->health.advice}));
}

double compute_channel_mean(std::span<const double> values, std::span<const std::size_t> channel_indices) {
  double sum = 0;
  for (const auto channel_index : channel_indices) sum += values[channel_index];
  return sum / static_cast<double>(channel_indices.size());
}

}  // namespace spikestudy
