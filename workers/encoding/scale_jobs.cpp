#include "runtime/job_kind.hpp"
#include "sample_encoder.hpp"
#include "spikestudy/workers/connectivity_jobs.hpp"
#include "spikestudy/workers/series_jobs.hpp"

namespace spikestudy {
namespace {

struct ScalesParameters {
  Band band;
  EncoderParameters encoder;

  Fields fields() { return {{"band", band}, {"encoder", encoder}}; }
};

void update_mean_scales(Calibration& mean, std::span<const double> scales, std::size_t recording_count) {
  if (recording_count == 0) return;
  mean.scales.resize(scales.size());
  mean.recording_count += recording_count;
  const double weight = static_cast<double>(recording_count) / static_cast<double>(mean.recording_count);
  for (std::size_t c = 0; c < scales.size(); ++c) mean.scales[c] += weight * (scales[c] - mean.scales[c]);
}

/// Fits the encoder to the task's dataset. Returns the task's calibration and SampleEncoder::get_fits().
auto fit_task_encoder(const Task& task, WorkerCache& cache) {
  const auto parameters = parse_json<ScalesParameters>(task.parameters);
  SampleSet sample_set(cache, read_documents<TypedDocument<Dataset>>(task), parameters.band);
  auto calibration = apply_calibration(sample_set, task);
  const SampleEncoder encoder(sample_set, parameters.encoder, sample_set.get_retained_indices(),
                              measure_samples(sample_set, parameters.encoder));
  return std::pair(std::move(calibration), encoder.get_fits());
}

Result run_subject_scales(const Task& task, WorkerCache& cache) {
  auto [calibration, fits] = fit_task_encoder(task, cache);
  for (const auto& recording : fits) update_mean_scales(calibration, recording.second.scales, 1);
  return {serialize_json(calibration)};
}

Result run_series_scales(const Task& task, WorkerCache& cache) {
  auto [calibration, fits] = fit_task_encoder(task, cache);
  calibration.scales = fits.at(0).scales;
  calibration.standardization = fits.at(0).standardization;
  return {serialize_json(calibration)};
}

Result run_mean_scales(const Task& task, WorkerCache& /*cache*/) {
  Calibration mean;
  for (const auto& subject_calibration : parse_inputs<Calibration>(task)) {
    mean.trial_count = subject_calibration.trial_count;
    mean.cell_length = subject_calibration.cell_length;
    update_mean_scales(mean, subject_calibration.scales, subject_calibration.recording_count);
  }
  return {serialize_json(mean)};
}

}  // namespace

const JobKind subject_scales_kind{"levels", 2, run_subject_scales};
const JobKind mean_scales_kind{"scale", 2, run_mean_scales};
const JobKind series_scales_kind{"series_scales", 1, run_series_scales};

Job make_subject_scales_job(TypedDocument<Dataset> dataset, const Band& band, const EncoderParameters& encoder,
                            std::optional<Hash> trial_count_key) {
  ScalesParameters parameters{band, encoder};
  parameters.encoder.scope = EncoderScope::recording;
  return subject_scales_kind.make_job(serialize_json(parameters), std::move(dataset), make_input_list(trial_count_key));
}

Job make_series_scales_job(const ModelInputs& inputs) {
  const auto config = inputs.network_config.parse_text();
  ScalesParameters parameters{config.bands.front(), config.encoder};
  parameters.encoder.scope = EncoderScope::study;
  return series_scales_kind.make_job(serialize_json(parameters), inputs.dataset,
                                     make_input_list(inputs.calibration_key));
}

Job make_mean_scales_job(std::vector<Hash> subject_scale_keys) {
  return mean_scales_kind.make_job("{}", NoDocuments(), std::move(subject_scale_keys));
}

}  // namespace spikestudy
