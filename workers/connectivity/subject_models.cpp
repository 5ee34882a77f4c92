#include <algorithm>
#include <cmath>

#include "cell_models.hpp"
#include "encoding/encoded_samples.hpp"
#include "runtime/model_blobs.hpp"
#include "spikestudy/connectivity/adjusted_weights.hpp"
#include "spikestudy/features/features.hpp"
#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {
namespace {

/// Returns each channel's baseline measure, which does not use the cube: log10 power for EEG, otherwise the mean
/// amplitude after the stimulus. For a series, it is in standard deviations of the variable over all subjects.
std::vector<double> compute_control_measures(const TrainingContext& context,
                                             std::span<const std::size_t> sample_indices) {
  const auto& sample_set = context.sample_set;
  const auto& dataset = sample_set.get_dataset();
  const auto onset_index = std::max<std::int64_t>(dataset.segment_options.onset_index, 0);
  const bool is_power = dataset.preprocessing.kind == DataKind::eeg;
  std::vector<double> means(dataset.channel_names.size());
  for (const auto sample_index : sample_indices) {
    for (std::size_t c = 0; c < means.size(); ++c) {
      const auto signal = sample_set.get_signal(sample_index, {c, c + 1});
      const auto values =
          signal.get_channel(0).subspan(onset_index < std::ssize(signal.get_channel(0)) ? onset_index : 0);
      const double measure = is_power ? compute_signal_variance(values) : compute_mean(values);
      means[c] += measure / static_cast<double>(sample_indices.size());
    }
  }
  if (is_power) {
    for (double& power : means) power = std::log10(power);
  }
  if (const auto& standardization = context.calibration.standardization) {
    for (std::size_t c = 0; c < means.size(); ++c) means[c] = standardization->standardize_value(means[c], c);
  }
  return means;
}

Result train_cell_models(const Task& task, WorkerCache& cache, const std::optional<std::string>& subject_name) {
  const auto documents = read_documents<SubjectModelDocuments>(task);
  const TrainingContext context(documents.model, task, cache, subject_name);
  const auto regions = documents.regions.empty() ? RegionNeurons() : documents.regions.front().parse_text();
  Result result;
  std::vector<CellModel> models;
  for (const auto& sample_indices : context.sample_set.group_by_cell()) {
    auto& model = models.emplace_back();
    if (sample_indices.empty()) continue;
    // The limit applies per subject, so that all jackknife models see the same steps of the subjects that they share.
    const CellTrainingSet training_set(context, sample_indices, context.network_config.cube.get_step_limit());
    const auto training_result =
        train_connectivity_model(context.untrained_cube, training_set.make_stream(), context.network_config.cube,
                                 context.random.fork("shuffles"), regions);
    model = {summarize_model(context, training_set.get_sample_indices(), training_result.cube, training_result.record),
             training_result.weights,
             training_result.adjusted_weights,
             compute_control_measures(context, sample_indices),
             training_result.region_weights,
             training_result.adjusted_region_weights};
    std::ranges::transform(model.region_weights, compute_region_weights(context.untrained_cube, regions),
                           std::back_inserter(model.region_weight_changes), std::minus{});
    if (subject_name) model.summary.id = store_model(result, training_result.cube);
  }
  result.value = serialize_json(std::move(models));
  return result;
}

Result run_subject_models(const Task& task, WorkerCache& cache) {
  return train_cell_models(task, cache, parse_json<std::string>(task.parameters));
}

Result run_jackknife_models(const Task& task, WorkerCache& cache) { return train_cell_models(task, cache, {}); }

}  // namespace

const JobKind subject_models_kind{"subject_models", 3, run_subject_models};
const JobKind jackknife_models_kind{"jackknife_models", 3, run_jackknife_models};

Job make_subject_models_job(const SubjectModelDocuments& documents, std::string subject_name) {
  return subject_models_kind.make_job(serialize_json(std::move(subject_name)), documents,
                                      make_input_list(documents.model.calibration_key));
}

Job make_jackknife_models_job(const ModelInputs& inputs) {
  return jackknife_models_kind.make_job("{}", inputs, make_input_list(inputs.calibration_key));
}

}  // namespace spikestudy
