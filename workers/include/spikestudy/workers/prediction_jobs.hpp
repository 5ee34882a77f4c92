#pragma once

// Jobs that predict a class or a regression value for held-out samples, and jobs that score those predictions.

#include <optional>

#include "spikestudy/readout/baseline_models.hpp"
#include "spikestudy/readout/readout.hpp"
#include "spikestudy/readout/swarm_parameters.hpp"
#include "spikestudy/scheduler/plan.hpp"
#include "spikestudy/search/search_space.hpp"
#include "spikestudy/validation/folds.hpp"
#include "spikestudy/validation/max_statistic.hpp"
#include "spikestudy/validation/score_accumulator.hpp"
#include "spikestudy/workers/cohort.hpp"
#include "spikestudy/workers/dataset.hpp"
#include "spikestudy/workers/documents.hpp"
#include "spikestudy/workers/regions.hpp"

namespace spikestudy {

enum class SelectionMeasure { mean, baseline_features };
inline Choices choices(SelectionMeasure) { return {"mean", "baseline_features"}; }

/// The settings of a channel selection by particle swarm optimisation.
struct SwarmConfig {
  SwarmParameters parameters;
  bool centers_subjects = false;  ///< See BaselineConfig.

  auto operator<=>(const SwarmConfig&) const = default;

  Fields fields() {
    return {{"particles", parameters.particle_count},
            {"iterations", parameters.iteration_count},
            {"centre_subjects", centers_subjects}};
  }
};

/// One split into training and test samples.
struct Fold {
  std::vector<std::size_t> test_folds;                ///< Folds of the CrossValidationDesign, in ascending order.
  std::optional<std::size_t> selected_channel_count;  ///< Unset to use all channels.
  /// Whether to store each prediction in addition to the accumulated scores.
  bool stores_predictions = false;
  std::size_t permutation_count = 0;
  std::optional<SelectionMeasure> selection_measure;  ///< Defaults to `mean`.
  std::optional<SwarmConfig> swarm;                   ///< Unset to select by SNR.
  bool is_inner = false;                              ///< Forecasts only: see split_forecast_samples().

  Fields fields() {
    return {{"held", test_folds},
            {"select", selected_channel_count},
            {"predictions", stores_predictions},
            {"permutations", permutation_count},
            {.name = "select_by", .value_ref = selection_measure, .omit_if_default = true},
            {.name = "swarm", .value_ref = swarm, .omit_if_default = true},
            {.name = "inner", .value_ref = is_inner, .omit_if_default = true}};
  }
};

// The names of the spiking methods. Tables label the first with the name of its readout, unless the readout is swept.
constexpr const char* cube_method = "cube";
constexpr const char* no_cube_method = "no_cube";
constexpr const char* untrained_method = "untrained";

/// One method's predictions for the test samples of a Fold.
struct FoldPredictions {
  std::string method;
  std::vector<std::size_t> class_indices;  ///< One per test sample. Regression fills `regression_values` instead.
  std::vector<double> regression_values;
  PermutationScores permutation_scores;  ///< Empty if the method has no permutation test.
  /// Classification only: the decision values by test sample and class. A class absent from training may have NaN.
  std::vector<std::vector<double>> class_scores;

  Fields fields() {
    return {{"method", method},
            {"classes", class_indices},
            {"numbers", regression_values},
            {"permuted", permutation_scores},
            {"class_scores", class_scores}};
  }
};

/// The per-sample results of a Fold with `stores_predictions`.
struct FoldDetail {
  std::vector<std::size_t> sample_indices;
  std::vector<FoldPredictions> methods;
  std::vector<std::string> selected_channels;  ///< Empty if the fold does not select channels.
  EncodingQuality encoding;                    ///< Measured on the test samples.
  std::size_t trial_count = 0;              ///< Trials per training average, or 0 if trial counts were not equalized.
  std::vector<std::size_t> sample_weights;  ///< The weight of each test sample in the scores.
  /// By band and input channel, the contribution to the trained cube's decisions. Empty unless the readout is linear.
  std::vector<std::vector<double>> channel_contributions;

  Fields fields() {
    return {{"samples", sample_indices},
            {"weights", sample_weights},
            {"methods", methods},
            {"selected", selected_channels},
            {"encoding", encoding},
            {"trials", trial_count},
            {"contributions", channel_contributions}};
  }
};

/// The value of a job that evaluated several methods or readout settings on one Fold.
struct FoldValue {
  std::string degeneracy_reason;       ///< Empty unless a cube is degenerate.
  std::vector<std::string> model_ids;  ///< The IDs of the trained cubes, one per band.
  /// Indexed by method index * Fold::test_folds.size() + index in `test_folds`.
  ScoreAccumulatorList scores;
  std::optional<FoldDetail> detail;

  Fields fields() {
    return {{"fault", degeneracy_reason}, {"models", model_ids}, {"tallies", scores}, {"detail", detail}};
  }
};

/// The maximum number of input channels for whitening, mixed inputs, covariance features and channel importance.
constexpr std::size_t max_mixed_channel_count = 1024;

/// With more classes than this, the table `confusion` omits the pairs of classes whose count is 0.
constexpr std::size_t max_dense_class_count = 32;

/// The limit on samples times target sets in one ReadoutTask. Further permutations are fitted in further batches.
constexpr std::size_t max_batch_target_count = std::size_t{1} << 22;

/// The samples of a prediction, and their division into folds.
struct DataDocuments {
  TypedDocument<Dataset> dataset;
  TypedDocument<CrossValidationDesign> design;

  auto tie_members() { return std::tie(dataset, design); }
};

struct FoldDocuments {
  TypedDocument<Dataset> dataset;
  TypedDocument<CrossValidationDesign> design;
  TypedDocument<NetworkConfig> network_config;
  TypedDocument<NeuronLayout> neuron_layout;
  TypedDocument<std::vector<ReadoutParameters>> readouts;

  auto tie_members() { return std::tie(dataset, design, network_config, neuron_layout, readouts); }
};

/// Returns a job that trains one cube per band on the training samples and evaluates each readout.
Job make_fold_job(FoldDocuments documents, const Fold& fold);

/// Like make_fold_job() for one readout, but also stores the cubes. If `includes_controls` is true, the job also
/// evaluates the readout on the input spikes and on the untrained cube.
Job make_final_fold_job(FoldDocuments documents, const Fold& fold, bool includes_controls);

/// Returns a job that trains on all samples outside `fold.test_folds`, which may be empty, and stores the data that a
/// Classifier loads. `documents.readouts` must contain one readout.
Job make_classifier_job(FoldDocuments documents, const Fold& fold);

struct BaselineConfig {
  std::uint64_t seed = 0;
  std::vector<Band> bands;
  /// Subtracts each subject's mean features, the counterpart of the encoder scope `subject`.
  bool centers_subjects = false;
  std::vector<BaselineMethod> models;
  std::vector<std::vector<double>> covariates;  ///< By covariate and subject: the features of `covariate_baseline`.

  Fields fields() {
    return {{"seed", seed},
            {"bands", bands},
            {"centre_subjects", centers_subjects},
            {"methods", models},
            {.name = "covariates", .value_ref = covariates, .omit_if_default = true}};
  }
};

/// Returns a job that evaluates the baseline models, which do not use spikes.
Job make_baseline_job(const FoldDocuments& documents, const BaselineConfig& baseline_config, const Fold& fold);

// A fold's permutations reuse the parameters and channels that were selected with the true labels, so their test would
// reject the null hypothesis too often. Max-statistic jobs provide a second, exact test, which treats the true and the
// permuted labels identically.

/// Returns a job that scores each readout on the trained cubes and, if `includes_controls` is true, on the controls.
/// `fold` must not select channels.
Job make_max_statistic_job(FoldDocuments documents, const Fold& fold, bool includes_controls);

/// Returns a job that scores the baseline models. If `fold` selects channels, the job instead scores the linear
/// baseline model and repeats the selection for each permutation. Those scores apply to every method, because training
/// a cube per permutation is too expensive.
Job make_baseline_max_statistic_job(const FoldDocuments& documents, const BaselineConfig& baseline_config,
                                    const Fold& fold);

/// One complete cross-validation with one protocol and seed. Input indices refer to the `input_keys` of
/// make_score_tables_job().
struct ValidationRecord {
  struct FoldRecord {
    std::size_t dataset_index = 0;                ///< The index of a pair of Dataset and CrossValidationDesign.
    std::optional<std::size_t> cube_input_index;  ///< Unset if no parameter setting was usable.
    std::size_t readout_index = 0;                ///< An index into that input's methods.
    std::optional<std::size_t> baseline_input_index;
    SweepPoint point = 0;  ///< The sweep point that this fold used.
    std::optional<std::size_t> covariate_input_index;

    Fields fields() {
      return {{"data", dataset_index},
              {"cube", cube_input_index},
              {"readout", readout_index},
              {"baselines", baseline_input_index},
              {"point", point},
              {.name = "covariates", .value_ref = covariate_input_index, .omit_if_default = true}};
    }
  };
  struct Trial {
    SweepPoint point = 0;
    double score = 0;  ///< The mean over the outer folds that evaluated this point.
    std::string status;
    std::size_t number = 0;  ///< Its earliest position, from 1, in the search of any outer fold.
    /// Like `score`, on the folds with which the trial started, and negated for regression. With halving, every usable
    /// point has this score, but only the best have `score`.
    double first_score = 0;
    double estimated_s = 0;                ///< For training and testing one fold.
    std::vector<std::size_t> unused_axes;  ///< The indices of the swept parameters that have no effect at this point.

    Fields fields() {
      return {{"point", point},
              {"score", score},
              {"status", status},
              {"number", number},
              {"first_score", first_score},
              {"estimated_s", estimated_s},
              {"unused_axes", unused_axes}};
    }
  };

  std::string protocol;
  std::size_t repeat_index = 0;
  std::vector<FoldRecord> folds;
  std::vector<Trial> trials;
  /// For each max-statistic candidate, the input indices of the jobs that together test all folds.
  std::vector<std::vector<std::size_t>> max_statistic_inputs;

  Fields fields() {
    return {{"protocol", protocol},
            {"repeat", repeat_index},
            {"tests", folds},
            {"trials", trials},
            {"probes", max_statistic_inputs}};
  }
};

struct ScoreTableConfig {
  std::string band;
  std::string method;  ///< The table label of the cube's readout.
  std::vector<std::string> class_names;
  SweepAxes axes;
  std::vector<ValidationRecord> validations;
  /// Its `cube_input_index` refers to the make_classifier_job() that trained on all samples.
  std::optional<ValidationRecord::FoldRecord> classifier;
  /// Regression only: the unit that has one target value, and whose predictions are therefore averaged.
  std::string observation_unit;
  std::string withheld_reason;  ///< Why the scores cannot be tested, as a sentence fragment. Empty if they can be.
  std::vector<std::string> band_names;  ///< Of the bands that the readout combines.
  std::string independent_unit;         ///< `subject` or, with one subject, the unit of the folds.
  /// Indexed by ValidationRecord::FoldRecord::dataset_index. Empty if there is no atlas.
  std::vector<RegionLabels> regions;

  Fields fields() {
    return {{"band", band},
            {"method", method},
            {"classes", class_names},
            {"axes", axes},
            {"validations", validations},
            {"classifier", classifier},
            {"scored_per", observation_unit},
            {"withheld", withheld_reason},
            {"bands", band_names},
            {"independent_unit", independent_unit},
            {.name = "regions", .value_ref = regions, .omit_if_default = true}};
  }
};

struct ScoreDocuments {
  TypedDocument<Cohort> cohort;
  TypedDocument<ScoreTableConfig> config;
  std::vector<DataDocuments> data;  ///< Indexed by ValidationRecord::FoldRecord::dataset_index.

  auto tie_members() { return std::tie(cohort, config, data); }
};

/// Returns a job that writes the score, prediction and sweep tables. `input_keys` are the keys of the jobs that the
/// input indices in `documents.config` refer to.
Job make_score_tables_job(ScoreDocuments documents, std::vector<Hash> input_keys);

}  // namespace spikestudy
