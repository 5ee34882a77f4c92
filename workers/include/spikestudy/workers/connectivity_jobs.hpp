#pragma once

// Jobs that train one model per cell and tabulate its weights. A `calibration_key` is the key of a
// make_trial_count_job() or a make_mean_scales_job(), whose value holds the parameters fitted across all subjects.

#include <optional>

#include "spikestudy/connectivity/routes.hpp"
#include "spikestudy/connectivity/weights.hpp"
#include "spikestudy/scheduler/plan.hpp"
#include "spikestudy/statistics/max_f_test.hpp"
#include "spikestudy/workers/documents.hpp"
#include "spikestudy/workers/regions.hpp"
#include "spikestudy/workers/weight_analysis_config.hpp"

namespace spikestudy {

/// The documents and the input that every model training job requires.
struct ModelInputs {
  TypedDocument<Dataset> dataset;
  TypedDocument<NetworkConfig> network_config;  ///< Must have exactly one band.
  TypedDocument<NeuronLayout> neuron_layout;
  std::optional<Hash> calibration_key;

  auto tie_members() { return std::tie(dataset, network_config, neuron_layout); }
};

struct GroupModelDocuments {
  ModelInputs model;
  TypedDocument<Cohort> cohort;
  std::vector<TypedDocument<RegionLabels>> regions;  ///< One document if there is an atlas, and otherwise none.

  auto tie_members() { return std::tie(model, cohort, regions); }
};

struct SubjectModelDocuments {
  ModelInputs model;
  std::vector<TypedDocument<RegionNeurons>> regions;  ///< One document if there is an atlas, and otherwise none.

  auto tie_members() { return std::tie(model, regions); }
};

struct WaveformDocuments {
  TypedDocument<Cohort> cohort;
  std::vector<TypedDocument<Dataset>> subject_datasets;

  auto tie_members() { return std::tie(cohort, subject_datasets); }
};

struct WeightTableDocuments {
  TypedDocument<Cohort> cohort;
  TypedDocument<WeightAnalysisConfig> config;

  auto tie_members() { return std::tie(cohort, config); }
};

/// Returns a job that fits the encoder's per-channel scales to each recording of `dataset`, and averages them.
/// `trial_count_key` is the key of a make_trial_count_job(), if trial counts are equalized.
Job make_subject_scales_job(TypedDocument<Dataset> dataset, const Band& band, const EncoderParameters& encoder,
                            std::optional<Hash> trial_count_key);
/// Returns a job that averages the scales of several make_subject_scales_job() over all their recordings.
Job make_mean_scales_job(std::vector<Hash> subject_scale_keys);

/// Returns a job that trains and stores one model for each cell of a subject. `subject_name` seeds the wiring, so each
/// subject has a different one.
Job make_subject_models_job(const SubjectModelDocuments& documents, std::string subject_name);
/// Returns a job that writes the weight tables and their statistics. `subject_model_keys` has the key of a
/// make_subject_models_job() for each subject of the Cohort.
Job make_weight_tables_job(TypedDocument<Cohort> cohort, TypedDocument<WeightAnalysisConfig> config,
                           std::vector<Hash> subject_model_keys);

struct ChannelTestOptions {
  std::uint64_t seed = 0;
  Adjacency adjacency;  ///< Empty if no clusters are to be tested.

  Fields fields() { return {{"seed", seed}, {"adjacency", adjacency}}; }
};

/// Returns a job that tests each effect of the cohort's factors at every channel or region of the config.
/// `subject_model_keys` are as for make_weight_tables_job().
Job make_channel_tests_job(const WeightTableDocuments& documents, ChannelTestOptions options,
                           std::vector<Hash> subject_model_keys);

struct WaveformOptions {
  std::string band_name;
  Band band;

  Fields fields() { return {{"band_name", band_name}, {"band", band}}; }
};

/// Returns a job that writes the grand averages of ERPs and their differences, with confidence intervals.
Job make_waveforms_job(const WaveformDocuments& documents, WaveformOptions options,
                       std::optional<Hash> trial_count_key);

struct RouteOptions {
  std::vector<std::string> channel_names;
  RouteLimits limits;

  Fields fields() {
    return Fields{{"from", channel_names, "The channels or voxels whose routes are traced."}} + limits.fields();
  }
};

struct GroupFigureOptions {
  std::string band;
  std::vector<std::string> levels;  ///< The group's level of each between-subject factor.
  std::size_t connection_count = 0;
  std::vector<double> latencies_ms;
  RouteOptions routes;  ///< Its names are spelled as in the dataset.

  Fields fields() {
    return {{"band", band},
            {"levels", levels},
            {"connections", connection_count},
            {"latencies_ms", latencies_ms},
            {"routes", routes, {}, {}, true}};
  }
};

/// The limit on the time steps that are simulated to trace one route.
constexpr std::size_t max_route_step_count = 32768;

/// Returns the number of time steps that each of `subject_count` subjects contributes at most to a group's model. The
/// model sees up to four times CubeParameters::max_steps.
inline std::optional<std::size_t> get_pooled_step_limit(const CubeParameters& cube, std::size_t subject_count) {
  const auto limit = cube.get_step_limit();
  return limit && subject_count > 4 ? *limit * 4 / subject_count : limit;
}

/// Returns a job that trains and stores one model for each cell of a group's pooled samples, and writes the tables from
/// which the figures are drawn. All groups share one wiring.
Job make_group_models_job(const GroupModelDocuments& documents, const GroupFigureOptions& figure_options);

/// Returns a job that trains the group's models on a dataset from which one subject is excluded. It does not store
/// them.
Job make_jackknife_models_job(const ModelInputs& inputs);
/// Returns a job that writes the table `jackknife` for the group with these `levels` of the between-subject factors.
/// `model_keys` are the keys of the group's make_jackknife_models_job().
Job make_jackknife_table_job(TypedDocument<Cohort> cohort, TypedDocument<WeightAnalysisConfig> config,
                             std::vector<std::string> levels, std::vector<Hash> model_keys);

}  // namespace spikestudy
