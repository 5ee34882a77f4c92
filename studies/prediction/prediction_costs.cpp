#include "prediction/prediction_costs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "spikestudy/cube/kernel.hpp"
#include "spikestudy/features/features.hpp"
#include "spikestudy/features/series_features.hpp"
#include "spikestudy/readout/screened_readout.hpp"

namespace spikestudy {
namespace {

constexpr double feature_s_per_value = 4e-9;
constexpr double snr_s_per_value = 1.5e-9;
constexpr double activity_overhead_bytes = 120;  // The vectors of one Activity or Spikes.

/// Adds a computation that runs after the others, once their memory is released.
void add_sequential_cost(ResourceCost& total, const ResourceCost& cost) {
  total = {total.seconds + cost.seconds, std::max(total.bytes, cost.bytes)};
}

}  // namespace

PredictionCosts::PredictionCosts(const TrialConfig& config, const FoldWork& work)
    : config_(config),
      data_(*config.data->costs),
      work_(work),
      cube_(config.data->sample_plan.neuron_layout, config.cube,
            config.selected_channel_count ? static_cast<double>(*config.selected_channel_count) : data_.channel_count),
      input_value_count_(data_.step_count * cube_.channel_count) {
  const double test_fraction = std::min(work.test_fold_count / work.fold_count, 0.9);
  size_ = {.training_count = data_.sample_count * (1 - test_fraction),
           .test_count = data_.sample_count * test_fraction,
           .class_count = static_cast<double>(config.data->class_count),
           .group_count = static_cast<double>(config.data->unit_count) * (1 - test_fraction)};
}

bool PredictionCosts::shares_spikes() const {
  return !pools_subjects(config_.encoder) && !config_.selected_channel_count;
}

double PredictionCosts::count_baseline_features() const {
  const auto& preprocessing = config_.data->sample_plan.dataset.preprocessing;
  constexpr double erp_bins_per_s = 16, standard_band_count = 4;
  double features_per_channel = 1;
  if (preprocessing.kind == DataKind::series) features_per_channel = static_cast<double>(series_feature_count);
  if (preprocessing.kind == DataKind::erp)
    features_per_channel = std::max(erp_bins_per_s * data_.max_sample_length / preprocessing.rate_hz, 1.0);
  if (preprocessing.kind == DataKind::eeg && config_.bands.front().second.is_broadband())
    features_per_channel = standard_band_count;
  if (config_.data->sample_plan.dataset.segment_options.forecast_horizon > 0)
    features_per_channel =
        static_cast<double>(count_forecast_features(static_cast<std::size_t>(data_.max_sample_length)));
  return work_.band_count * cube_.channel_count * features_per_channel;
}

SwarmProblemSize PredictionCosts::get_swarm_problem_size() const {
  return {size_.training_count, data_.channel_count, count_baseline_features() / cube_.channel_count,
          cube_.channel_count, size_.class_count};
}

ResourceCost PredictionCosts::estimate_swarm_selection() const {
  if (!config_.swarm) return {};
  auto cost = estimate_swarm_setup_cost(get_swarm_problem_size());
  cost.seconds += estimate_swarm_search_s(get_swarm_problem_size(), config_.swarm->parameters);
  return cost;
}

double PredictionCosts::estimate_sample_preparation_s() const {
  constexpr double split_s_per_sample = 4e-7, selection_s_per_channel_sample = 2e-8;
  const double selection_s = config_.selected_channel_count
                                 ? statistics_s_per_value * data_.value_count +
                                       selection_s_per_channel_sample * data_.channel_count * data_.sample_count
                                 : 0;
  return split_s_per_sample * data_.sample_count + work_.band_count * (data_.index_s + selection_s) +
         estimate_swarm_selection().seconds;
}

template <class EstimateFit>
ResourceCost PredictionCosts::estimate_evaluation(double feature_count, bool includes_permutations,
                                                  const EstimateFit& estimate_fit) const {
  constexpr double permutation_s = 2e-6, permutation_s_per_sample = 2.5e-8;
  constexpr double bytes_per_set = 400;
  const double set_count = includes_permutations ? 1 + work_.permutation_count : 1;
  const double batch_count = std::ceil(set_count * data_.sample_count / max_batch_target_count);
  auto size = size_;
  size.feature_count = feature_count;
  size.target_set_count = set_count / batch_count;
  const ResourceCost fit = estimate_fit(size);
  const MessageSize value{.number_count =
                              set_count + (work_.stores_predictions ? size.test_count * (size.class_count + 2) : 0)};
  return {batch_count * fit.seconds + set_count * (permutation_s + permutation_s_per_sample * data_.sample_count) +
              value.estimate_s(),
          fit.bytes + sizeof(double) * size.get_feature_value_count() +
              size.target_set_count * (bytes_per_set + sizeof(double) * (size.training_count + 4 * size.test_count +
                                                                         2 * size.class_count))};
}

ResourceCost PredictionCosts::estimate_readouts(std::span<const ReadoutParameters> readouts,
                                                double neuron_count) const {
  ResourceCost total;
  std::set<std::size_t> decomposed_bin_counts;
  for (const auto& readout : readouts) {
    // Settings that are predicted in one batch share nearly all of their computation.
    if (readout.method->predict_batch != nullptr && !decomposed_bin_counts.insert(readout.bin_count).second &&
        work_.permutation_count == 0)
      continue;
    const double feature_count = work_.band_count * neuron_count * static_cast<double>(readout.bin_count);
    auto cost = estimate_evaluation(feature_count, true, [&](const ReadoutSize& size) {
      auto fit =
          readout.method->estimate_cost != nullptr ? readout.method->estimate_cost(size, readout) : ResourceCost();
      fit.seconds += feature_s_per_value * size.get_feature_value_count();
      return fit;
    });
    cost.bytes +=
        data_.sample_count * (sizeof(std::uint32_t) * feature_count +
                              work_.band_count * (sizeof(std::int32_t) * neuron_count + activity_overhead_bytes));
    add_sequential_cost(total, cost);
  }
  return total;
}

ResourceCost PredictionCosts::estimate_cube_job(std::span<const ReadoutParameters> readouts) const {
  constexpr double whitening_s_per_value = 6e-9, encode_s_per_channel_sample = 3e-8, count_s_per_value = 1e-9;
  constexpr double adaptation_s_per_synapse_sample = 2.5e-9, coincidence_s_per_pair_step = 1e-10,
                   max_adaptation_sample_count = 2048;
  const double test_fraction = size_.test_count / data_.sample_count;
  const double whitening_s = config_.encoder.whiten ? whitening_s_per_value + 3 * product_s * cube_.channel_count : 0;
  // The other encoders have a serial dependency between time steps.
  const double encoder_factor = config_.encoder.method == EncoderMethod::tbr ? 1 : 3;
  const double encode_s = (encoder_factor * encode_s_per_value + whitening_s) * input_value_count_ +
                          encode_s_per_channel_sample * cube_.channel_count * data_.sample_count;

  const double training_step_count = data_.step_count * (1 - test_fraction);
  double train_s = cube_.estimate_training_s(
      std::min(training_step_count, static_cast<double>(config_.cube.get_step_limit().value_or(max_sample_steps))));
  if (config_.cube.inputs == InputWiring::mixed) {
    const double fan_in = std::min<double>(config_.cube.fan_in, cube_.channel_count);
    const double pair_count =
        std::min(cube_.channel_count * cube_.channel_count, cube_.neuron_count * fan_in * fan_in) / 2;
    train_s += std::min(size_.training_count, max_adaptation_sample_count) *
               (adaptation_s_per_synapse_sample * 2 * fan_in * cube_.neuron_count * config_.cube.learning / 5 +
                coincidence_s_per_pair_step * pair_count * data_.max_sample_length);
  }

  // What all folds share is computed by the first of them.
  const double shared_fraction = shares_spikes() ? 1 / work_.fold_count : 1;
  const auto pass_count = static_cast<double>(std::max<std::size_t>(group_by_recorded_bins(readouts).size(), 1));
  const double recall_s = cube_.setup_s + cube_.recall_step_s * data_.step_count + cube_.sample_s * data_.sample_count;
  const double band_s =
      shared_fraction * encode_s + train_s + cube_.store_s + (config_.selected_channel_count ? cube_.wiring_s : 0) +
      (work_.stores_predictions
           ? (encoder_factor * quality_s_per_value + whitening_s / 3) * test_fraction * input_value_count_
           : 0) +
      pass_count *
          (recall_s +
           (work_.includes_controls ? shared_fraction * recall_s + count_s_per_value * input_value_count_ : 0));

  auto cost = estimate_readouts(readouts, cube_.neuron_count);
  if (work_.test_fold_count == 0)
    cost.seconds = 2 * feature_s_per_value * work_.band_count * data_.sample_count * cube_.neuron_count *
                       static_cast<double>(config_.readout.bin_count) +
                   3 * statistics_s_per_value * data_.value_count;
  if (work_.includes_controls) {
    cost.seconds *= 2;
    add_sequential_cost(cost, estimate_readouts(readouts, 2 * cube_.channel_count));
  }
  if (const auto& dataset = config_.data->sample_plan.dataset; !dataset.unplaced_channels.empty())
    cost.seconds += estimate_placement_s(dataset, config_.cube) + cube_.wiring_s;
  const double statistics_bytes = sizeof(ChannelStatistics) * data_.sample_count * cube_.channel_count;
  return {estimate_sample_preparation_s() + work_.band_count * band_s + cost.seconds,
          std::max({cost.bytes, cube_.simulation_bytes, statistics_bytes, estimate_swarm_selection().bytes}) +
              work_.band_count * (estimate_spike_bytes() + 2 * cube_.cube_bytes)};
}

ResourceCost PredictionCosts::estimate_baseline_job(std::span<const BaselineMethod> models) const {
  constexpr double spectrum_s_per_value = 3e-8, correlation_s_per_product = 4e-10;
  const double feature_count = count_baseline_features();
  const bool uses_spectra = config_.data->sample_plan.dataset.preprocessing.kind == DataKind::eeg &&
                            config_.bands.front().second.is_broadband();
  const auto& dataset = config_.data->sample_plan.dataset;
  const bool uses_correlations =
      dataset.preprocessing.kind == DataKind::series && dataset.segment_options.forecast_horizon == 0;
  const double correlation_s =
      uses_correlations
          ? correlation_s_per_product *
                static_cast<double>(count_series_products(static_cast<std::size_t>(cube_.channel_count))) /
                cube_.channel_count
          : 0;
  const double feature_s = work_.band_count *
                           (uses_spectra ? spectrum_s_per_value : statistics_s_per_value + correlation_s) *
                           data_.value_count * cube_.channel_count / data_.channel_count;
  ResourceCost total{estimate_sample_preparation_s() +
                     feature_s / (config_.selected_channel_count ? 1 : work_.fold_count)};
  for (const auto model : models) {
    add_sequential_cost(
        total, estimate_evaluation(feature_count, model->has_permutation_test, [&](const ReadoutSize& size) {
          if (uses_correlations && model == ridge_baseline) return estimate_screened_cost(size);
          return model->estimate_cost != nullptr
                     ? model->estimate_cost(size, {work_.band_count, cube_.channel_count, data_.max_sample_length})
                     : ResourceCost();
        }));
  }
  return total;
}

ResourceCost PredictionCosts::estimate_selection_test_job() const {
  const double feature_count = count_baseline_features();
  const double all_feature_count = feature_count * data_.channel_count / cube_.channel_count;
  auto size = size_;
  size.feature_count = feature_count;
  const double selection_s =
      config_.swarm
          ? estimate_swarm_search_s(get_swarm_problem_size(), config_.swarm->parameters)
          : snr_s_per_value * std::max(size.class_count - 1, 1.0) * (size.training_count + 10) * all_feature_count;
  const double permutation_s = estimate_ridge_cost(size, config_.swarm.has_value()).seconds + selection_s;
  auto cost = estimate_evaluation(3 * all_feature_count, true, [&](const ReadoutSize& batch) {
    return ResourceCost{batch.target_set_count * permutation_s};
  });
  // The features are computed twice, but the selector is constructed once.
  const auto swarm_cost = estimate_swarm_selection();
  cost.seconds += 2 * estimate_sample_preparation_s() - swarm_cost.seconds;
  cost.bytes += swarm_cost.bytes;
  return cost;
}

MessageSize PredictionCosts::estimate_score_messages(double method_count) const {
  constexpr double column_count = 12;
  const double class_count = size_.class_count;
  const double confusion_row_count = class_count > max_dense_class_count
                                         ? std::min(class_count * class_count, data_.sample_count)
                                         : class_count * class_count;
  return {column_count * (method_count * (data_.sample_count + confusion_row_count) +
                          (config_.selected_channel_count ? work_.fold_count * cube_.channel_count : 0)),
          method_count * (data_.sample_count * (class_count + 2) + work_.fold_count * work_.permutation_count)};
}

double PredictionCosts::estimate_scoring_s(double method_count) const {
  constexpr double auc_s_per_score = 1.5e-7, margin_s_per_class = 1e-9, calibration_s_per_score = 4e-7;
  const double score_count = data_.sample_count * size_.class_count;
  return estimate_score_messages(method_count).estimate_s() +
         score_count *
             (calibration_s_per_score + method_count * (auc_s_per_score + margin_s_per_class * size_.class_count));
}

double PredictionCosts::estimate_cached_spike_bytes() const { return shares_spikes() ? estimate_spike_bytes() : 0; }

double PredictionCosts::estimate_spike_bytes() const {
  return spike_bytes_per_value * input_value_count_ + sizeof(std::uint32_t) * data_.step_count +
         activity_overhead_bytes * data_.sample_count;
}

double PredictionCosts::estimate_cached_activity_bytes() const {
  if (!shares_spikes() || !work_.includes_controls) return 0;
  return data_.sample_count *
         (sizeof(std::uint32_t) * cube_.neuron_count * static_cast<double>(config_.readout.bin_count + 1) +
          activity_overhead_bytes);
}

}  // namespace spikestudy
