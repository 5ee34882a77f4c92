#include "fold_data.hpp"

#include <algorithm>
#include <numeric>

#include "channel_selector.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/statistics/permutation.hpp"

namespace spikestudy {
namespace {

template <class T>
std::vector<T> gather_elements(const std::vector<T>& values, std::span<const std::size_t> indices) {
  std::vector<T> elements;
  elements.reserve(indices.size());
  for (const auto index : indices) elements.push_back(values[index]);
  return elements;
}

}  // namespace

FoldData::FoldData(const DataDocuments& documents, WorkerCache& cache, Fold fold, std::span<const Band> bands,
                   std::uint64_t seed)
    : design_(cache.get_parsed_document(documents.design)),
      fold_(std::move(fold)),
      permutation_random_(Random(seed).fork("permutations")) {
  for (const auto& band : bands) sample_sets_.emplace_back(cache, documents.dataset, band);
  split_samples();
  if (fold_.stores_predictions) value_.detail = {{get_test_indices().begin(), get_test_indices().end()}};
  if (sample_sets_.front().get_dataset().segment_options.equalizes_trials) equalize_trials();
  if (fold_.selected_channel_count) select_channels(seed);
  observations_.emplace(*design_, get_test_indices());
  weighting_.emplace(sample_sets_.front().get_dataset(), sample_sets_.front().get_retained_indices(), *design_);
}

void FoldData::split_samples() {
  const auto& dataset = sample_sets_.front().get_dataset();
  const auto& retained_indices = sample_sets_.front().get_retained_indices();
  std::vector<std::size_t> test_indices;
  if (design_->timeline && !fold_.test_folds.empty()) {
    auto split = split_forecast_samples(*design_->timeline, retained_indices, fold_.test_folds.front(), fold_.is_inner);
    sample_indices_ = std::move(split.training_indices);
    test_indices = std::move(split.test_indices);
  } else {
    for (const auto sample_index : retained_indices) {
      (std::ranges::binary_search(fold_.test_folds, design_->folds[sample_index]) ? test_indices : sample_indices_)
          .push_back(sample_index);
    }
    dataset.remove_overlapping_samples(sample_indices_, test_indices);
  }
  if (sample_indices_.empty()) {
    throw InputError("",
                     "a fold has no training samples left after rejection and the removal of overlapping windows; "
                     "increase data.reject_uv, or use more folds");
  }
  readout_task_.class_count = design_->class_count;
  for (std::size_t row_index = 0; row_index < sample_indices_.size(); ++row_index) {
    readout_task_.training_rows.push_back(row_index);
    readout_task_.groups.push_back(design_->units[sample_indices_[row_index]]);
  }
  if (design_->timeline) {
    // Neighbouring windows overlap, so the readout is tuned on whole subjects or on blocks of the training period.
    constexpr std::size_t min_group_count = 5;
    auto& groups = readout_task_.groups;
    groups = assign_group_ids(sample_indices_.size(),
                              [&](std::size_t i) { return dataset.samples[sample_indices_[i]].subject_index; });
    if (count_groups(groups) < min_group_count)
      groups = assign_time_blocks(gather_elements(design_->timeline->origins, sample_indices_), min_group_count);
  }
  for (const auto sample_index : test_indices) {
    readout_task_.test_rows.push_back(sample_indices_.size());
    sample_indices_.push_back(sample_index);
  }
}

void FoldData::equalize_trials() {
  trial_count_ = sample_sets_.front().get_min_trial_count(get_training_indices());
  for (auto& sample_set : sample_sets_) {
    sample_set.limit_trials(sample_set.get_retained_indices(), trial_count_);
    sample_set.limit_test_trials(get_test_indices(), trial_count_);
  }
  if (value_.detail) value_.detail->trial_count = trial_count_;
}

void FoldData::select_channels(std::uint64_t seed) {
  const auto channel_indices = ChannelSelector(fold_, sample_sets_, get_training_indices(), design_->class_count, seed)
                                   .select_channels(gather_elements(design_->targets, get_training_indices()));
  for (auto& sample_set : sample_sets_) sample_set.select_channels(channel_indices);
  if (!value_.detail) return;
  for (const auto channel_index : channel_indices)
    value_.detail->selected_channels.push_back(sample_sets_.front().get_dataset().channel_names[channel_index]);
}

std::vector<std::size_t> FoldData::list_subject_indices() const {
  std::vector<std::size_t> subject_indices;
  subject_indices.reserve(sample_indices_.size());
  for (const auto sample_index : sample_indices_)
    subject_indices.push_back(sample_sets_.front().get_dataset().samples[sample_index].subject_index);
  return subject_indices;
}

std::vector<std::size_t> FoldData::list_retained_positions() const {
  const auto& retained_indices = sample_sets_.front().get_retained_indices();
  std::vector<std::size_t> positions(sample_indices_.size());
  std::ranges::transform(sample_indices_, positions.begin(), [&](std::size_t sample_index) {
    return std::ranges::lower_bound(retained_indices, sample_index) - retained_indices.begin();
  });
  return positions;
}

ReadoutTask FoldData::make_readout_task(bool centers_subjects) const {
  auto task = readout_task_;
  if (centers_subjects) task.centering_groups = list_subject_indices();
  task.target_sets = {gather_elements(design_->targets, get_training_indices())};
  return task;
}

FoldData::TestTargets FoldData::make_test_targets(const std::vector<double>& targets) const {
  const auto weights = weighting_->compute_weights(targets);
  std::vector<double> totals(std::max<std::size_t>(design_->class_count, 1));
  for (std::size_t i = 0; i < weights.size(); ++i)
    totals[design_->class_count > 0 ? static_cast<std::size_t>(targets[i]) : 0] += static_cast<double>(weights[i]);
  const auto present_class_count = static_cast<double>(std::ssize(totals) - std::ranges::count(totals, 0));
  for (double& total : totals) total *= present_class_count;
  return {gather_elements(targets, get_test_indices()), gather_elements(weights, get_test_indices()),
          std::move(totals)};
}

double FoldData::compute_statistic(const TestTargets& targets, std::span<const double> predicted_values) const {
  double statistic = 0;
  for (std::size_t i = 0; i < observations_->size(); ++i) {
    const double target = targets.values[observations_->get_members(i).front()];
    const auto observation = observations_->aggregate_predictions(i, target, predicted_values, targets.weights);
    const double error = observation.predicted_value - target;
    if (design_->class_count == 0) {
      statistic -= observation.weight * error * error / targets.normalizers.front();
    } else if (error == 0) {
      statistic += observation.weight / targets.normalizers[static_cast<std::size_t>(target)];
    }
  }
  return statistic;
}

std::vector<MethodEvaluation> FoldData::evaluate_methods(const Predictor& predict, bool includes_permutations,
                                                         bool centers_subjects) const {
  auto task = make_readout_task(centers_subjects);
  const std::size_t set_count = includes_permutations ? 1 + fold_.permutation_count : 1;
  const std::size_t batch_size = std::max<std::size_t>(max_batch_target_count / design_->targets.size(), 2);
  std::optional<LabelPermuter> permuter;
  if (set_count > 1) permuter.emplace(design_->targets, design_->blocks, design_->strata);

  std::vector<MethodEvaluation> evaluations;
  for (std::size_t first_set = 0; first_set < set_count; first_set += batch_size) {
    std::vector<TestTargets> test_targets;
    if (permuter) task.target_sets.clear();
    for (std::size_t i = first_set; permuter && i < std::min(first_set + batch_size, set_count); ++i) {
      // Every fold draws the same permutations, so that summing their scores gives complete cross-validations.
      const auto targets = i == 0 ? design_->targets : permuter->permute_labels(permutation_random_.fork(i - 1));
      task.target_sets.push_back(gather_elements(targets, get_training_indices()));
      test_targets.push_back(make_test_targets(targets));
      report_progress();
    }
    auto predictions = predict(task);
    evaluations.resize(predictions.size());
    for (std::size_t method_index = 0; method_index < predictions.size(); ++method_index) {
      auto& values = predictions[method_index].values;
      for (std::size_t i = 0; i < test_targets.size(); ++i)
        evaluations[method_index].permutation_scores.push_back(compute_statistic(test_targets[i], values[i]));
      values.resize(1);
      if (first_set == 0) evaluations[method_index].predictions = std::move(predictions[method_index]);
    }
  }
  return evaluations;
}

void FoldData::record_evaluation(const std::string& method, MethodEvaluation evaluation) {
  auto weights = weighting_->compute_weights(design_->targets);
  if (!fold_.stores_predictions) {
    // A sweep stores many accumulators and sums only those of one dataset, so the weights can be divided by their
    // greatest common divisor.
    std::size_t divisor = 0;
    for (const auto weight : weights) divisor = std::gcd(divisor, weight);
    for (auto& weight : weights) weight /= std::max<std::size_t>(divisor, 1);
  }
  weights = gather_elements(weights, get_test_indices());

  const auto& predicted_values = evaluation.predictions.values.front();
  for (const auto fold_index : fold_.test_folds) {
    auto accumulator = ScoreAccumulator::create(design_->class_count);
    for (std::size_t i = 0; i < observations_->size(); ++i) {
      const auto sample_index = get_test_indices()[observations_->get_members(i).front()];
      if (!design_->timeline && design_->folds[sample_index] != fold_index) continue;
      const auto observation =
          observations_->aggregate_predictions(i, design_->targets[sample_index], predicted_values, weights);
      accumulator.add_prediction(observation.true_value, observation.predicted_value,
                                 static_cast<std::size_t>(observation.weight));
    }
    value_.scores.push_back(accumulator);
  }
  if (!value_.detail) return;

  value_.detail->sample_weights = std::move(weights);
  auto& method_predictions = value_.detail->methods.emplace_back(FoldPredictions{method});
  if (design_->class_count == 0) {
    method_predictions.regression_values = predicted_values;
  } else {
    for (const double predicted : predicted_values)
      method_predictions.class_indices.push_back(static_cast<std::size_t>(predicted));
  }
  method_predictions.class_scores = std::move(evaluation.predictions.class_scores);
  method_predictions.permutation_scores = std::move(evaluation.permutation_scores);
}

}  // namespace spikestudy
