#pragma once

// Readouts for non-spiking features, such as log band power. Each fits on `task.training_rows`, after standardizing the
// columns on those rows, and predicts `task.test_rows`. Each throws std::invalid_argument if `task` is invalid or the
// features are not finite.

#include <optional>

#include "spikestudy/common/method.hpp"
#include "spikestudy/encoding/whitening.hpp"
#include "spikestudy/random/random.hpp"
#include "spikestudy/readout/readout_cost.hpp"
#include "spikestudy/readout/readout_task.hpp"

namespace spikestudy {

/// Ridge regression with balanced class weights. `penalty` multiplies the sum of squared weights, which is added to the
/// sum of squared errors. If it is absent, each target set uses the penalty with the lowest error on held-out training
/// groups.
ReadoutPredictions predict_linear(const FeatureMatrix& features, const ReadoutTask& task,
                                  std::optional<double> penalty = {});

/// Returns the result of predict_linear() for each of `penalties`. All penalties share one decomposition of the
/// features, so additional penalties cost little.
std::vector<ReadoutPredictions> predict_linear_for_penalties(const FeatureMatrix& features, const ReadoutTask& task,
                                                             std::span<const std::optional<double>> penalties);

/// predict_linear() as a BaselineModel::predict function.
ReadoutPredictions predict_ridge_baseline(const FeatureMatrix& features, const ReadoutTask& task, const Random& random);

/// Multiple linear regression: minimum-norm least squares. Classification regresses on one-hot class indicators.
ReadoutPredictions predict_mlr(const FeatureMatrix& features, const ReadoutTask& task);

/// A linear support vector machine with balanced class weights.
ReadoutPredictions predict_svm(const FeatureMatrix& features, const ReadoutTask& task);

/// A multilayer perceptron with one hidden layer and balanced class weights. `random` initializes the weights. Each
/// target set is trained from scratch.
ReadoutPredictions predict_mlp(const FeatureMatrix& features, const ReadoutTask& task, const Random& random);

/// The samples of one fold in one band, indexed by feature row. The training samples come first.
struct FoldSignals {
  SignalSource get_signal;
  std::size_t sample_count = 0;
  std::size_t training_count = 0;
  /// Empty, or an arbitrary ID for each sample if a transform is fitted on each subject's samples, without labels.
  std::span<const std::size_t> subject_ids;
};

/// Maps each sample's covariance matrix to the tangent space (Barachant et al. 2012) at the mean covariance of the
/// training samples, or of the sample's subject. docs/method/readouts.md defines the features.
FeatureMatrix compute_tangent_features(const FoldSignals& signals);

/// The dimensions of each sample.
struct SignalSize {
  double band_count = 1;
  double channel_count = 0;
  double time_point_count = 0;
};

/// Describes one model of conventional features, with which the cube is compared.
struct BaselineModel {
  MethodInfo info;
  /// `random` is the analysis's random stream. A model that draws random numbers forks its own stream from it.
  ReadoutPredictions (*predict)(const FeatureMatrix& features, const ReadoutTask& task, const Random& random);
  bool has_permutation_test = false;  ///< Whether refitting is cheap enough to be repeated for each permutation.
  /// Returns one band's features. Null if the model uses those of compute_sample_features().
  FeatureMatrix (*compute_features)(const FoldSignals& signals) = nullptr;
  /// Estimates `predict`, and `compute_features` for all bands. `size.feature_count` is that of
  /// compute_sample_features(). Null if the cost is negligible.
  ResourceCost (*estimate_cost)(ReadoutSize size, const SignalSize& signal_size) = nullptr;

  static std::span<const BaselineModel* const> get_registry();
};
extern const BaselineModel ridge_baseline, svm_baseline, mlp_baseline, mlr_baseline, tangent_baseline;
/// Its features are not computed from signals: the caller supplies the subjects' covariates.
extern const BaselineModel covariate_baseline;
using BaselineMethod = Method<BaselineModel>;

}  // namespace spikestudy
