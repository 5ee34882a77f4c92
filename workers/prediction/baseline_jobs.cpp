#include <utility>

#include "channel_selector.hpp"
#include "fold_data.hpp"
#include "spikestudy/encoding/standardization.hpp"
#include "spikestudy/readout/baseline_models.hpp"
#include "spikestudy/readout/screened_readout.hpp"

namespace spikestudy {
namespace {

struct BaselineDocuments {
  DataDocuments data;
  TypedDocument<BaselineConfig> config;

  auto tie_members() { return std::tie(data, config); }
};

BaselineDocuments make_baseline_documents(const FoldDocuments& documents, const BaselineConfig& config) {
  return {{documents.dataset, documents.design}, TypedDocument(config)};
}

/// Returns whether the baseline features are those of compute_series_features().
bool has_series_features(const FoldData& fold_data) {
  const auto& dataset = fold_data.get_sample_sets().front().get_dataset();
  return dataset.preprocessing.kind == DataKind::series && dataset.segment_options.forecast_horizon == 0;
}

/// Returns the features of `model`, which has its own, with the bands concatenated.
FeatureMatrix compute_model_features(BaselineMethod model, const FoldData& fold_data, const BaselineConfig& config) {
  const auto& sample_indices = fold_data.get_sample_indices();
  const auto subject_indices = config.centers_subjects ? fold_data.list_subject_indices() : std::vector<std::size_t>();
  std::vector<FeatureMatrix> band_matrices;
  for (const auto& sample_set : fold_data.get_sample_sets()) {
    std::vector<ChannelStatistics> statistics;
    if (sample_set.get_dataset().preprocessing.kind == DataKind::series) {
      for (const auto sample_index : fold_data.get_training_indices())
        merge_channel_statistics(statistics, measure_channels(sample_set.get_signal(sample_index)));
    }
    const auto get_signal = [&, standardization = fit_standardization(statistics)](std::size_t row) {
      auto signal = sample_set.get_signal(sample_indices[row]);
      standardization.standardize_signal(signal);
      return signal;
    };
    band_matrices.push_back(model->compute_features(
        {get_signal, sample_indices.size(), fold_data.get_training_indices().size(), subject_indices}));
  }
  return concatenate_columns(band_matrices);
}

/// Returns the result of compute_baseline_features() for the fold's samples, from `cache` if all folds share it.
FeatureMatrix get_shared_features(const FoldData& fold_data, const BaselineDocuments& documents, WorkerCache& cache) {
  const auto& sample_sets = fold_data.get_sample_sets();
  if (fold_data.has_fold_specific_signals())
    return compute_baseline_features(sample_sets, fold_data.get_sample_indices()).values;
  const auto all_features = cache.get_or_create<FeatureMatrix>(
      Hasher().add(documents.data.dataset->key).add(documents.config->key).finish(),
      [&] { return compute_baseline_features(sample_sets, sample_sets.front().get_retained_indices()).values; },
      [](const FeatureMatrix& features) { return features.values.size() * sizeof(double); });
  FeatureMatrix features(fold_data.get_sample_indices().size(), all_features->column_count);
  for (std::size_t row = 0; const auto position : fold_data.list_retained_positions())
    std::ranges::copy(all_features->get_row(position), features.get_row(row++).begin());
  return features;
}

FeatureMatrix make_covariate_features(const FoldData& fold_data, const BaselineConfig& config) {
  const auto subject_indices = fold_data.list_subject_indices();
  FeatureMatrix features(subject_indices.size(), config.covariates.size());
  for (std::size_t row = 0; row < features.row_count; ++row) {
    std::ranges::transform(config.covariates, features.get_row(row).begin(),
                           [&](const auto& values) { return values[subject_indices[row]]; });
  }
  return features;
}

/// Returns the evaluation of each of `config.models`.
std::vector<MethodEvaluation> evaluate_baseline_models(const FoldData& fold_data, const BaselineDocuments& documents,
                                                       const BaselineConfig& config, WorkerCache& cache) {
  std::vector<MethodEvaluation> evaluations;
  for (const auto model : config.models) {
    const auto features = model == covariate_baseline          ? make_covariate_features(fold_data, config)
                          : model->compute_features == nullptr ? get_shared_features(fold_data, documents, cache)
                                                               : compute_model_features(model, fold_data, config);
    const auto predict = [&](const ReadoutTask& task) {
      if (model == ridge_baseline && has_series_features(fold_data))
        return std::vector{predict_screened(features, task)};
      return std::vector{model->predict(features, task, Random(config.seed))};
    };
    evaluations.push_back(
        std::move(fold_data.evaluate_methods(predict, model->has_permutation_test, config.centers_subjects).front()));
  }
  return evaluations;
}

Result run_baseline(const Task& task, WorkerCache& cache) {
  const auto documents = read_documents<BaselineDocuments>(task);
  const auto baseline_config = documents.config.parse_text();
  FoldData fold_data(documents.data, cache, parse_json<Fold>(task.parameters), baseline_config.bands,
                     baseline_config.seed);
  auto evaluations = evaluate_baseline_models(fold_data, documents, baseline_config, cache);
  for (std::size_t i = 0; i < evaluations.size(); ++i)
    fold_data.record_evaluation(baseline_config.models[i].get_name(), std::move(evaluations[i]));
  return {serialize_json(std::move(fold_data.get_value()))};
}

Result run_baseline_max_statistic(const Task& task, WorkerCache& cache) {
  const auto documents = read_documents<BaselineDocuments>(task);
  const auto baseline_config = documents.config.parse_text();
  auto fold = parse_json<Fold>(task.parameters);
  const auto selected_channel_count = std::exchange(fold.selected_channel_count, std::nullopt);
  const FoldData fold_data(documents.data, cache, fold, baseline_config.bands, baseline_config.seed);
  if (!selected_channel_count) {
    auto evaluations = evaluate_baseline_models(fold_data, documents, baseline_config, cache);
    MaxStatisticCandidates candidates;
    for (std::size_t i = 0; i < evaluations.size(); ++i)
      candidates.push_back({baseline_config.models[i].get_name(), std::move(evaluations[i].permutation_scores)});
    return {serialize_json(std::move(candidates))};
  }
  const auto features = compute_baseline_features(fold_data.get_sample_sets(), fold_data.get_sample_indices());

  fold.selected_channel_count = selected_channel_count;
  const ChannelSelector selector(fold, fold_data.get_sample_sets(), fold_data.get_training_indices(),
                                 fold_data.make_readout_task(false).class_count, baseline_config.seed);
  // With SNR, this approximates the penalty that is usually selected, and tuning would dominate the run time. A swarm
  // can select contrasts of any variance, so its penalty is tuned for each permutation.
  std::optional<double> penalty;
  if (!fold.swarm) penalty = static_cast<double>(fold_data.get_training_indices().size());
  const auto predict = [&](ReadoutTask readout_task) {
    std::vector<ReadoutPredictions> predictions(1);
    for (const auto& targets : std::exchange(readout_task.target_sets, {})) {
      const auto selected_features = features.extract_channels(selector.select_channels(targets));
      readout_task.target_sets = {targets};
      predictions.front().values.push_back(predict_linear(selected_features, readout_task, penalty).values.front());
    }
    return predictions;
  };
  auto evaluations = fold_data.evaluate_methods(predict, true, baseline_config.centers_subjects);
  return {serialize_json(MaxStatisticCandidates{{std::nullopt, std::move(evaluations.front().permutation_scores)}})};
}

}  // namespace

const JobKind baseline_kind{"conventional", 4, run_baseline};
const JobKind baseline_max_statistic_kind{"baseline_probe", 4, run_baseline_max_statistic};

Job make_baseline_job(const FoldDocuments& documents, const BaselineConfig& baseline_config, const Fold& fold) {
  return baseline_kind.make_job(serialize_json(fold), make_baseline_documents(documents, baseline_config));
}

Job make_baseline_max_statistic_job(const FoldDocuments& documents, const BaselineConfig& baseline_config,
                                    const Fold& fold) {
  return baseline_max_statistic_kind.make_job(serialize_json(fold),
                                              make_baseline_documents(documents, baseline_config));
}

}  // namespace spikestudy
