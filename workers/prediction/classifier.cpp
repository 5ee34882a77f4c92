#include "spikestudy/workers/classifier.hpp"

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "data/input_profile.hpp"
#include "fold_network.hpp"
#include "spikestudy/cube/simulation.hpp"
#include "spikestudy/workers/runner.hpp"

namespace spikestudy {
namespace {

/// Returns the indices of the samples whose amplitude is an outlier for `range`. Throws InputError if a recording
/// violates `range`.
std::set<std::size_t> check_input_range(WorkerCache& cache, const TypedDocument<Dataset>& document,
                                        const InputRange& range, std::span<const std::size_t> selected_channels) {
  const SampleSet broadband_set(cache, document, {});
  const auto& dataset = broadband_set.get_dataset();
  std::vector<std::size_t> sample_indices(dataset.samples.size());
  std::iota(sample_indices.begin(), sample_indices.end(), 0);
  const auto input_profile = compute_input_profile(broadband_set, sample_indices, selected_channels);
  DiagnosticList diagnostics;
  for (const auto& [source_index, profile] : input_profile.recordings) {
    const auto& source = dataset.sources[source_index];
    if (const auto violation = range.find_violation(profile, dataset)) {
      diagnostics.add(cache.get_path(source.header_sha256.empty() ? source.sha256 : source.header_sha256).string(),
                      *violation);
    }
  }
  diagnostics.throw_if_any();
  std::set<std::size_t> outlier_indices;
  for (const auto& [sample_index, amplitude] : input_profile.sample_amplitudes) {
    if (range.is_outlier_amplitude(amplitude)) outlier_indices.insert(sample_index);
  }
  return outlier_indices;
}

}  // namespace

Classifier::Classifier(std::span<const SharedDocument> documents, const Result& result)
    : value_(parse_json<ClassifierValue>(result.value)) {
  const auto fold_documents = read_documents<FoldDocuments>(documents);
  dataset_ = fold_documents.dataset.parse_text();
  network_config_ = fold_documents.network_config.parse_text();
  readout_parameters_ = fold_documents.readouts.parse_text().front();
  // A classifier that was stored without this parameter was trained, and validated, with unweighted votes.
  if (!Json::parse(fold_documents.readouts->text).front().contains("class_weight"))
    readout_parameters_.class_weight = ClassWeight::none;
  class_count_ = fold_documents.design.parse_text().class_count;
  const auto get_blob = [&](const std::string& name) -> std::string_view {
    const auto match = std::ranges::find(result.blobs, name, &Blob::name);
    if (match == result.blobs.end()) throw InputError("", "the stored classifier is missing the blob " + name);
    return match->bytes;
  };
  for (std::size_t band_index = 0; band_index < network_config_.bands.size(); ++band_index) {
    cubes_.push_back(deserialize_cube(get_blob(value_.model_ids[band_index])));
    activities_.push_back(deserialize_activities(get_blob(ClassifierValue::get_activity_blob_name(band_index))));
  }
}

Classifier Classifier::from_fold_job(const JobRecord& job, const std::vector<InputFile>& files) {
  const auto fold = parse_json<FoldJobParameters>(job.parameters).fold;
  Task task{std::string(classifier_kind.name),
            serialize_json(Fold{.test_folds = fold.test_folds,
                                .selected_channel_count = fold.selected_channel_count,
                                .selection_measure = fold.selection_measure,
                                .swarm = fold.swarm})};
  for (const auto& document : job.documents) task.documents.push_back(*document);
  Classifier classifier(job.documents, make_runner(files)(task));
  if (classifier.value_.model_ids != Json::parse(job.result.value).at("models").get<std::vector<std::string>>()) {
    throw InputError("", "the retrained cubes of the fold differ from the stored ones; run the study again");
  }
  return classifier;
}

InputRange Classifier::measure_input_range(const std::vector<InputFile>& files) const {
  WorkerCache cache(files, worker_cache_bytes);
  const SampleSet broadband_set(cache, TypedDocument(dataset_), {});
  return fit_input_range(
      compute_input_profile(broadband_set, broadband_set.get_retained_indices(), value_.selected_channels),
      dataset_.preprocessing.kind);
}

std::vector<std::size_t> Classifier::append_activities(BandActivities& activities,
                                                       const InferenceSamples& samples) const {
  WorkerCache cache(samples.files, worker_cache_bytes, samples.epoch_array);
  const auto dataset = TypedDocument(samples.dataset);
  const auto outlier_indices = value_.input_range
                                   ? check_input_range(cache, dataset, *value_.input_range, value_.selected_channels)
                                   : std::set<std::size_t>();
  std::vector<std::size_t> retained_indices;
  for (std::size_t band_index = 0; band_index < cubes_.size(); ++band_index) {
    SampleSet sample_set(cache, dataset, network_config_.bands[band_index]);
    retained_indices = sample_set.get_retained_indices();
    std::erase_if(retained_indices, [&](std::size_t sample_index) { return outlier_indices.contains(sample_index); });
    if (value_.trial_count > 0) sample_set.limit_test_trials(retained_indices, value_.trial_count);
    sample_set.select_channels(value_.selected_channels);
    EncoderFit pooled_fit{value_.scales[band_index]};
    if (!value_.whitening_matrices.empty()) pooled_fit.whitening_matrix = value_.whitening_matrices[band_index];
    if (!value_.standardizations.empty()) pooled_fit.standardization = value_.standardizations[band_index];
    const SampleEncoder encoder(sample_set, network_config_.encoder, std::move(pooled_fit));
    std::ranges::move(recall_activity(cubes_[band_index], encoder.encode(retained_indices), network_config_.cube,
                                      readout_parameters_.bin_count),
                      std::back_inserter(activities[band_index]));
  }
  return retained_indices;
}

void Classifier::append_subject_ids(std::vector<std::size_t>& subject_ids, const InferenceSamples& samples,
                                    std::span<const std::size_t> sample_indices) const {
  if (!network_config_.centers_subjects()) return;
  const auto first_new_id = std::ranges::max(subject_ids) + 1;
  for (const auto sample_index : sample_indices)
    subject_ids.push_back(first_new_id + samples.dataset.samples[sample_index].subject_index);
}

void Classifier::add_training_samples(const InferenceSamples& samples, std::span<const double> targets) {
  const auto first_new_group = std::ranges::max(value_.groups) + 1;
  const auto retained_indices = append_activities(activities_, samples);
  append_subject_ids(value_.subject_ids, samples, retained_indices);
  for (const auto sample_index : retained_indices) {
    value_.targets.push_back(targets[sample_index]);
    value_.groups.push_back(first_new_group + samples.dataset.samples[sample_index].subject_index);
    if (class_count_ > 0) class_count_ = std::max(class_count_, static_cast<std::size_t>(targets[sample_index]) + 1);
  }
}

FeatureMatrix Classifier::compute_features(const InferenceSamples& samples) const {
  BandActivities activities(cubes_.size());
  append_activities(activities, samples);
  return compute_activity_features(activities, readout_parameters_).values;
}

std::vector<std::optional<SamplePrediction>> Classifier::predict(const InferenceSamples& samples) const {
  auto activities = activities_;
  const auto retained_indices = append_activities(activities, samples);
  ReadoutTask task{std::vector<std::size_t>(value_.targets.size()),
                   std::vector<std::size_t>(retained_indices.size()),
                   value_.groups,
                   class_count_,
                   {value_.targets},
                   value_.subject_ids};
  append_subject_ids(task.centering_groups, samples, retained_indices);
  std::iota(task.training_rows.begin(), task.training_rows.end(), 0);
  std::iota(task.test_rows.begin(), task.test_rows.end(), task.training_rows.size());
  const auto retained_predictions =
      predict_from_activity(compute_activity_features(activities, readout_parameters_), task);

  std::vector<std::optional<SamplePrediction>> predictions(samples.dataset.samples.size());
  for (std::size_t i = 0; i < retained_indices.size(); ++i) {
    auto& prediction = predictions[retained_indices[i]].emplace();
    prediction.value = retained_predictions.values.front()[i];
    if (class_count_ > 0) prediction.class_scores = retained_predictions.class_scores[i];
  }
  return predictions;
}

}  // namespace spikestudy
