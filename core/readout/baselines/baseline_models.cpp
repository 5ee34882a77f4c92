#include <array>

#include "spikestudy/readout/baseline_models.hpp"

namespace spikestudy {

namespace {

/// The solver's iteration count depends on the data, so this is less accurate than the other estimates.
ResourceCost estimate_svm_cost(ReadoutSize size, const SignalSize& /*signal_size*/) {
  constexpr double kernel_bytes_per_pair = 32;
  constexpr double solver_s_per_pair = 2e-7;
  const double pair_count = size.training_count * (size.training_count + size.test_count);
  return {pair_count * (product_s * size.feature_count + solver_s_per_pair),
          kernel_bytes_per_pair * pair_count + 2 * sizeof(double) * size.get_feature_value_count()};
}

ResourceCost estimate_mlp_cost(ReadoutSize size, const SignalSize& /*signal_size*/) {
  // All epochs together.
  constexpr double s_per_sample = 6e-5, s_per_output = 4e-6, s_per_input = 4e-7, s_per_feature = 3e-5;
  return {size.training_count * (s_per_sample + s_per_output * size.class_count + s_per_input * size.feature_count) +
              s_per_feature * size.feature_count,
          sizeof(double) * (2 * size.get_feature_value_count() + size.training_count * (100 + 5 * size.class_count))};
}

}  // namespace

ReadoutPredictions predict_ridge_baseline(const FeatureMatrix& features, const ReadoutTask& task,
                                          const Random& /*random*/) {
  return predict_linear(features, task);
}

const BaselineModel ridge_baseline{
    .info = {"baseline", "Baseline model", "ridge regression"},
    .predict = predict_ridge_baseline,
    .has_permutation_test = true,
    .estimate_cost = [](ReadoutSize size, const SignalSize&) { return estimate_ridge_cost(size); }};

const BaselineModel svm_baseline{.info = {"svm", "SVM", "a linear support vector machine (SVM)"},
                                 .predict = [](const FeatureMatrix& features, const ReadoutTask& task,
                                               const Random&) { return predict_svm(features, task); },
                                 .estimate_cost = estimate_svm_cost};

const BaselineModel mlp_baseline{
    .info = {"mlp", "MLP", "a multilayer perceptron (MLP)"},
    .predict = [](const FeatureMatrix& features, const ReadoutTask& task,
                  const Random& random) { return predict_mlp(features, task, random.fork("mlp")); },
    .estimate_cost = estimate_mlp_cost};

const BaselineModel mlr_baseline{
    .info = {"mlr", "MLR", "multiple linear regression (MLR)"},
    .predict = [](const FeatureMatrix& features, const ReadoutTask& task,
                  const Random&) { return predict_mlr(features, task); },
    .estimate_cost = [](ReadoutSize size, const SignalSize&) { return estimate_ridge_cost(size, false); }};

const BaselineModel covariate_baseline{
    .info = {"covariates", "Covariates only", "ridge regression on the analysis's covariates alone"},
    .predict = predict_ridge_baseline,
    .has_permutation_test = true};

std::span<const BaselineModel* const> BaselineModel::get_registry() {
  static constexpr std::array registry{&ridge_baseline, &svm_baseline,     &mlp_baseline,
                                       &mlr_baseline,   &tangent_baseline, &covariate_baseline};
  return registry;
}

}  // namespace spikestudy
