#pragma once

// The typed representation of a study file.

#include "analysis_type.hpp"
#include "data_parameters.hpp"
#include "spikestudy/search/search.hpp"
#include "spikestudy/workers/connectivity_jobs.hpp"
#include "spikestudy/workers/prediction_jobs.hpp"

namespace spikestudy {

enum class AtlasSpace { mni, talairach };
inline Choices choices(AtlasSpace) { return {"mni", "talairach"}; }

struct CubeSection {
  std::vector<std::size_t> box;
  std::string neurons;
  CubeParameters parameters;
  std::string map;
  std::string map_column = "value";
  std::optional<AtlasSpace> map_space;

  Fields fields() {
    return Fields{
               {"box", box,
                "`[x, y, z]`: the number of neurons along each axis of a 10 mm grid that replaces the brain template.",
                between(1, 100)},
               {"neurons", neurons,
                "A table of neuron positions, with the columns `x`, `y` and `z` in Talairach mm, that replaces the "
                "brain template."}} +
           parameters.fields() +
           Fields{
               {.name = "map",
                .value_ref = map,
                .help = "A [parameter map](method/neurons.md#parameter-maps) that scales each neuron's threshold and "
                        "leak: a NIfTI volume, or a table with the column `neuron` or the columns `x`, `y` and `z`.",
                .omit_if_default = true},
               {.name = "map_column",
                .value_ref = map_column,
                .help = "The column of the table `map` that has the values.",
                .omit_if_default = true},
               {.name = "map_space",
                .value_ref = map_space,
                .help = "The space of the coordinates in `map`. The default is the space that a volume's header "
                        "declares, and `talairach` for a table.",
                .omit_if_default = true}};
  }
};

enum class SelectionMethod { snr, swarm };
inline Choices choices(SelectionMethod) { return {"snr", "swarm"}; }

struct SelectionParameters {
  std::optional<std::size_t> count;
  SelectionMethod method = SelectionMethod::snr;
  SwarmParameters swarm;

  Fields fields() {
    return Fields{{"count", count,
                   "The number of voxels or channels to use as inputs. They are selected on each fold's training "
                   "samples. By default, all are used.",
                   at_least(1)},
                  {.name = "method",
                   .value_ref = method,
                   .help = "`snr` ranks each input by its signal-to-noise ratio, and needs classes. `swarm` searches "
                           "for the best combination of inputs by binary particle swarm optimisation.",
                   .omit_if_default = true}} +
           swarm.fields();
  }
};

struct AtlasParameters {
  std::string volume;
  std::string labels;
  std::optional<AtlasSpace> space;
  bool assumes_mni_recordings = false;

  Fields fields() {
    return {{"volume", volume, "A NIfTI image whose voxels hold region numbers, with 0 outside all regions."},
            {"labels", labels, "The table of the regions' numbers and names. Required with `volume`."},
            {"space", space, "The coordinate space of `volume`. By default, the one that its header declares."},
            {"assume_mni_recordings", assumes_mni_recordings,
             "Confirms that fMRI images are normalised to MNI space if their headers declare only an alignment to "
             "another image or template, as SPM's do."}};
  }
};

enum class Protocol { nested, paper };
inline Choices choices(Protocol) { return {"nested", "paper"}; }

struct ValidationParameters {
  std::string unit_name;
  std::optional<std::size_t> fold_count;
  Protocol protocol = Protocol::nested;
  std::size_t permutation_count = 199;
  std::size_t repeat_count = 1;
  bool includes_controls = true;
  std::vector<BaselineMethod> comparison_models;
  bool leaves_one_out = false;

  Fields fields() {
    return {{"by", unit_name,
             "The unit that is never split across folds: a manifest column, or `block` for contiguous blocks of "
             "trials. By default `subject`; with one subject, `run` or `file`; with one recording, `block`."},
            {"folds", fold_count,
             "The number of folds. By default, there is one fold per run or file, one per subject up to ten folds, or "
             "five folds of blocks. A forecast has five.",
             between(2, 10000)},
            {.name = "leave_one_out",
             .value_ref = leaves_one_out,
             .help = "Use one fold per subject, also with more than ten subjects, unless `folds` is set.",
             .omit_if_default = true},
            {"protocol", protocol,
             "`paper` also reports the score of the NeuCube papers' protocol (leave-one-sample-out, best grid point), "
             "which is inflated by data leakage."},
            {"permutations", permutation_count,
             "The number of label permutations for the permutation test; 0 disables the test.", between(0, 100000)},
            {"repeats", repeat_count, "The number of times to repeat the analysis, with consecutive seeds.",
             between(1, 1000)},
            {"controls", includes_controls,
             "Also run `baseline`, `no_cube`, `untrained` and, for EEG, `tangent` on the same folds."},
            {"compare", comparison_models, "Further [baseline models](#baseline-models) to fit on the same folds."}};
  }
};

/// The settings that all analyses of a study inherit. An analysis may override individual keys.
struct Sections {
  std::uint64_t seed = 1;
  DataParameters data;
  OrderedMap<std::vector<double>> bands;
  EncoderParameters encoder;
  CubeSection cube;
  AtlasParameters atlas;
  SelectionParameters selection;
  ReadoutParameters readout{.method = linear_readout};
  ValidationParameters validation;
  SearchParameters search;
  /// The keys that the study does not set, and whose default depends on `cube.inputs`. See defaults.hpp.
  std::vector<std::string> wiring_dependent_keys;

  Fields fields() {
    return {
        {"seed", seed, "The random seed for network wiring, shuffling, fold assignment and permutations."},
        {"bands", bands,
         "Band names with `[low, high]` in Hz, or `[]` for the unfiltered signal; or a list of `delta` (0.4-4), "
         "`theta` (4-8), `alpha` (8-12), `beta` (12-28) and `broadband`. By default, only `broadband`.",
         at_least(0)},
        {"data", data, "The recordings, and how they are converted to samples."},
        {"encoder", encoder,
         "How samples are encoded as spikes. Predictions have [other defaults](studies.md#defaults-for-predictions)."},
        {"cube", cube,
         "The spiking neural network. Predictions have [other defaults](studies.md#defaults-for-predictions)."},
        {.name = "atlas",
         .value_ref = atlas,
         .help = "An [anatomical atlas](atlas.md), which names the region of each neuron and voxel.",
         .omit_if_default = true},
        {"selection", selection, "The selection of input channels. It applies only to classification and regression."},
        {"readout", readout,
         "The model that predicts a class or a value from the cube's spikes. It applies only to classification and "
         "regression."},
        {"validation", validation,
         "The cross-validation and the permutation test. They apply only to classification and regression."},
        {"search", search, "The search strategy for a `sweep`. It applies only to classification and regression."}};
  }
};

struct ConnectivityOptions {
  std::vector<std::string> within_factors;
  std::vector<std::string> between_factors;
  WeightTests tests;
  std::vector<std::string> correlated_columns;
  OrderedMap<std::vector<std::string>> sites;
  bool trains_group_models = true;
  std::size_t connection_count = 300;
  std::vector<double> latencies_ms;
  bool runs_jackknife = false;
  bool measures_coupling = false;
  RouteOptions routes;

  Fields fields() {
    const Fields factor_fields{
        {"within", within_factors,
         "The within-subject factors. One model is trained per subject and combination of their levels (cell)."},
        {"between", between_factors, "The between-subject factors, which divide the subjects into groups."}};
    const Fields other_fields{
        {"correlate", correlated_columns, "Numeric manifest columns to correlate with the site weights."},
        {"sites", sites,
         "Site names with their channels, which replace the five standard sites. The sign of x determines the "
         "hemisphere, except in a series."},
        {"group_models", trains_group_models, "Also train a model on each group's pooled samples, for the figures."},
        {"connections", connection_count,
         "The number of strongest synapses, and of largest differences, to list for each group model.",
         spikestudy::between(0, 1e6)},
        {"latencies_ms", latencies_ms, "Times after the stimulus at which to list the group models' active neurons."},
        {"jackknife", runs_jackknife,
         "Retrain each group model with each subject excluded in turn, to estimate its stability."},
        {.name = "coupling",
         .value_ref = measures_coupling,
         .help =
             "Also measure and test the directed [coupling](method/coupling.md) between every two channels and sites.",
         .omit_if_default = true},
        {.name = "routes",
         .value_ref = routes,
         .help = "The [information routes](method/routes.md) to trace in each group model.",
         .omit_if_default = true}};
    return factor_fields + tests.fields() + other_fields;
  }
};

/// A further stage of a sweep, which continues the search with more values or more trials.
struct SweepExtension {
  SweepAxes added_values;
  std::optional<std::size_t> trial_count;

  /// Omits the key `sweep`, which is parsed separately.
  Fields fields() {
    return {{"trials", trial_count, "The number of further points to evaluate. Required unless the search is a grid.",
             between(1, 1e6)}};
  }
};

struct AnalysisSettings {
  std::string name;
  Method<AnalysisType> type;
  OrderedMap<std::vector<std::string>> where;
  OrderedMap<std::vector<std::string>> exclude;
  std::vector<std::string> split_by;
  std::vector<std::string> covariates;
  ConnectivityOptions connectivity;
  std::string target;
  std::optional<double> horizon_s;  ///< Set if a regression is a forecast.
  Sections sections;
  SweepAxes sweep;  ///< After merge_extensions(), it also has their values, appended in order.
  std::vector<SweepExtension> extensions;
  /// Set by merge_extensions(): the axis sizes of `sweep` before each extension, and after the last.
  std::vector<std::vector<std::size_t>> stage_axis_sizes;

  Fields list_common_fields() {
    return {{"type", type, "See [Analysis types](#analysis-types). Required."},
            {"where", where, R"(Use only these levels: `{"time": "T1", "group": ["D+", "D-"]}`.)"},
            {"exclude", exclude, R"(Exclude these levels: `{"subject": "07"}`.)"},
            {"split_by", split_by, "Run the analysis separately for each level of these factors."},
            {.name = "covariates",
             .value_ref = covariates,
             .help = "Numeric manifest columns with one value per subject, such as age. A connectivity analysis "
                     "adjusts its tests for them, and a prediction reports how well they alone predict the target.",
             .omit_if_default = true}};
  }
  Fields list_prediction_fields() {
    return {{"target", target, "The column, or the event factor, to predict. Required."}};
  }
  Fields list_regression_fields() {
    return {{"target", target, "The column to predict or, with `horizon_s`, the variable to forecast. Required."},
            {"horizon_s", horizon_s,
             "[Forecast](forecasting.md) `target`, a variable of the recordings, this long after the last time point "
             "of each window.",
             greater_than(0, 1e12), true}};
  }
  Fields fields() { return list_common_fields() + type->get_fields(*this) + sections.fields(); }
};

struct StudySettings {
  std::string name;
  Sections sections;
  std::vector<AnalysisSettings> analyses;
  std::string directory;

  /// Omits `analyses`, each of which is parsed separately, starting from a copy of `sections`.
  Fields fields() {
    return Fields{{"name", name, "Identifies the study within a store. By default, the name of the study file."},
                  {"directory", directory,
                   "The directory to which the study's paths are relative. By default, that of the study file."}} +
           sections.fields();
  }
};

class StudyFile;
class DiagnosticList;

/// Each invalid key adds to `diagnostics` and keeps its default, so that later checks can still run.
StudySettings read_settings(const StudyFile& study_file, DiagnosticList& diagnostics);

/// Returns `study` as JSON, including all default values.
std::string serialize_resolved_study(StudySettings study);

}  // namespace spikestudy
