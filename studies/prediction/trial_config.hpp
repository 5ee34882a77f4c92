#pragma once

#include <unordered_map>

#include "design_builder.hpp"
#include "forecasting/forecast_design.hpp"
#include "planning/cost_estimate.hpp"

namespace spikestudy {

/// The samples and folds that result from one `data` section.
struct PreparedData {
  struct FoldDesign {
    TypedDocument<CrossValidationDesign> design;
    std::size_t fold_count = 0;
  };

  SamplePlan sample_plan;
  TypedDocument<Dataset> dataset;
  TypedDocument<NeuronLayout> neuron_layout;
  std::vector<FoldDesign> nested_designs;         ///< Indexed by repeat.
  std::vector<FoldDesign> max_statistic_designs;  ///< Indexed by repeat.
  FoldDesign paper_design;
  std::string observation_unit;                 ///< See ScoreTableConfig.
  std::string independent_unit;                 ///< See ScoreTableConfig.
  std::string time_confound;                    ///< See find_time_confound().
  std::vector<std::vector<double>> covariates;  ///< See BaselineConfig.
  std::optional<DataCosts> costs;
  std::size_t class_count = 0;  ///< 0 for regression.
  std::size_t unit_count = 0;   ///< The number of distinct CrossValidationDesign::units.

  const FoldDesign& get_fold_design(Protocol protocol, std::size_t repeat_index) const {
    return protocol == Protocol::paper ? paper_design : nested_designs[repeat_index];
  }
};

/// Returns the baseline models among the controls and in `validation.compare`, without duplicates. It omits
/// `covariate_baseline`, which has separate jobs.
std::vector<BaselineMethod> list_baseline_models(const Sections& sections);

/// The validated settings of one sweep point of a prediction analysis.
struct TrialConfig {
  std::shared_ptr<const PreparedData> data;
  OrderedMap<Band> bands;
  EncoderParameters encoder;
  CubeParameters cube;
  std::optional<std::size_t> selected_channel_count;
  ReadoutParameters readout;
  Hash readout_key{};
  std::optional<SwarmConfig> swarm;  ///< Set if the channels are selected by a swarm.

  /// Returns a Fold with this configuration's channel selection, and without predictions or permutations.
  Fold make_fold(std::vector<std::size_t> test_folds) const;
};

/// Throws InputError if there are too many channels for a method that mixes them, or if a regression selects by SNR.
TrialConfig make_trial_config(const AnalysisContext& context, const Sections& sections,
                              std::shared_ptr<const PreparedData> data, OrderedMap<Band> bands);

/// Builds and caches the TrialConfig of each sweep point of one data subset on first use.
class TrialConfigCache {
 public:
  /// Throws InputError if the analysis is invalid before any swept value is applied.
  TrialConfigCache(AnalysisContext context, DataSubset subset);
  TrialConfigCache(const TrialConfigCache&) = delete;
  TrialConfigCache& operator=(const TrialConfigCache&) = delete;

  const AnalysisContext& get_context() const { return context_; }
  const DataSubset& get_subset() const { return subset_; }
  const std::vector<SearchStage>& get_search_stages() const { return search_stages_; }
  /// Returns an upper bound on the number of trials in one search.
  std::size_t get_max_trial_count() const {
    return count_max_trials(context_.analysis.sections.search.method, search_stages_);
  }
  /// Returns the configuration without any swept value applied.
  const TrialConfig& get_base_config() const { return *base_config_; }

  /// Opens each file that the sweep names, because an adaptive search builds most points after the study's input files
  /// have been listed. Returns the notes on swept parameter maps.
  std::vector<std::string> open_swept_files();

  /// Returns the values of TrialConfig::selected_channel_count that occur in the sweep.
  std::set<std::optional<std::size_t>> list_selection_counts() const;

  /// Returns why the scores of `bands` cannot be tested against chance, or an empty string. Throws InputError.
  std::string find_confound(std::span<const Band> bands) const;

  /// Returns null if `point` is invalid.
  const TrialConfig* get_config(SweepPoint point);
  /// Returns the base configuration, and up to `max_count` evenly spaced ones among those that get_config() has built.
  std::vector<const TrialConfig*> sample_built_configs(std::size_t max_count) const;

  /// Returns the error message if get_config() has rejected `point`, and otherwise an empty string.
  std::string get_validation_error(SweepPoint point) const;

 private:
  TrialConfig make_config(const Sections& sections);
  /// Each sets the designs of `data` and describes them in its sample plan. Each returns the last repeat's design.
  CrossValidationDesign add_unit_designs(const Sections& sections, PreparedData& data) const;
  CrossValidationDesign add_forecast_designs(const Sections& sections, PreparedData& data);
  std::shared_ptr<const PreparedData> prepare_data(const Sections& sections, DiagnosticList& diagnostics);

  AnalysisContext context_;
  DataSubset subset_;
  std::vector<SearchStage> search_stages_;
  std::optional<DesignBuilder> design_builder_;
  std::optional<ForecastDesignBuilder> forecast_design_builder_;  ///< Set if the analysis is a forecast.
  bool sweeps_data_ = false;
  std::map<std::string, std::shared_ptr<const PreparedData>> prepared_data_;
  std::optional<TrialConfig> base_config_;
  std::unordered_map<SweepPoint, TrialConfig> valid_configs_;
  std::unordered_map<SweepPoint, std::string> validation_errors_;
};

}  // namespace spikestudy
