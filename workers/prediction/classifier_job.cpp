#include "data/input_profile.hpp"
#include "fold_network.hpp"
#include "runtime/model_blobs.hpp"
#include "spikestudy/workers/classifier.hpp"
#include "spikestudy/workers/memory_limits.hpp"

namespace spikestudy {
namespace {

Result fit_classifier(const FoldDocuments& documents, const Fold& fold, WorkerCache& cache, bool fits_input_range) {
  FoldNetwork network(documents, cache, fold);
  const auto& fold_data = network.get_fold_data();
  const auto readout_task = fold_data.make_readout_task(network.get_config().centers_subjects());
  ClassifierValue value{.selected_channels = fold_data.get_sample_sets().front().get_channel_indices(),
                        .trial_count = fold_data.get_trial_count(),
                        .targets = readout_task.target_sets.front(),
                        .groups = readout_task.groups};
  value.subject_ids = readout_task.centering_groups;
  value.subject_ids.resize(std::min(value.subject_ids.size(), value.targets.size()));
  if (fits_input_range) {
    const SampleSet broadband_set(cache, documents.dataset, {});
    value.input_range =
        fit_input_range(compute_input_profile(broadband_set, fold_data.get_training_indices(), value.selected_channels),
                        broadband_set.get_dataset().preprocessing.kind);
  }
  Result result;
  for (std::size_t band_index = 0; band_index < fold_data.get_sample_sets().size(); ++band_index) {
    const auto& trained_band = network.get_bands()[band_index];
    if (!trained_band.degeneracy_reason.empty()) value.degeneracy_reason = trained_band.degeneracy_reason;
    value.model_ids.push_back(store_model(result, trained_band.cube));
    const auto fit =
        pools_subjects(network.get_config().encoder) ? trained_band.encoder.get_fits().at(0) : EncoderFit();
    value.scales.push_back(fit.scales);
    if (!fit.standardization.means.empty()) value.standardizations.push_back(fit.standardization);
    if (!fit.whitening_matrix.empty()) value.whitening_matrices.push_back(fit.whitening_matrix);
    auto activities = recall_activity(trained_band.cube,
                                      std::span(trained_band.spikes).first(fold_data.get_training_indices().size()),
                                      network.get_config().cube, network.get_readouts().front().bin_count);
    if (!network.get_readouts().front().method->uses_first_spike_times) {
      // The readout ignores `first_spike_steps`, and zeros compress better.
      for (auto& activity : activities) std::ranges::fill(activity.first_spike_steps, 0);
    }
    result.blobs.push_back({ClassifierValue::get_activity_blob_name(band_index), serialize_activities(activities)});
  }
  result.value = serialize_json(std::move(value));
  return result;
}

Result run_classifier(const Task& task, WorkerCache& cache) {
  return fit_classifier(read_documents<FoldDocuments>(task), parse_json<Fold>(task.parameters), cache, true);
}

}  // namespace

Result train_classifier(const FoldDocuments& documents, const Fold& fold, const EpochArray& epochs) {
  WorkerCache cache({}, worker_cache_bytes, &epochs);
  return fit_classifier(documents, fold, cache, false);
}

const JobKind classifier_kind{"classifier", 2, run_classifier};

Job make_classifier_job(FoldDocuments documents, const Fold& fold) {
  return classifier_kind.make_job(serialize_json(fold), std::move(documents));
}

}  // namespace spikestudy
