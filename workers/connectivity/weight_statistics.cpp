#include "weight_statistics.hpp"

#include <algorithm>
#include <set>

#include "site_statistics.hpp"
#include "spikestudy/common/text.hpp"
#include "withholding.hpp"

namespace spikestudy {
namespace {

using CohortModels = std::vector<std::vector<CellModel>>;

/// Writes the statistical tests of one band. It excludes degenerate models and withholds confounded tests.
class WeightStatisticsWriter {
 public:
  WeightStatisticsWriter(TableWriter& tables, const Cohort& cohort, const WeightAnalysisConfig& config,
                         const CohortModels& models)
      : tables_(tables), cohort_(cohort), config_(config), models_(models) {
    for (std::size_t subject_index = 0; subject_index < models.size(); ++subject_index) {
      const auto is_degenerate = [](const CellModel& model) { return !model.summary.health.is_healthy(); };
      if (std::ranges::any_of(models[subject_index], is_degenerate)) degenerate_subjects_.insert(subject_index);
    }
  }

  void write_tables() {
    for (const auto& measure : list_measures(config_)) {
      const auto get_value = [&](std::size_t subject_index, std::size_t cell_index, const SiteChannels& site) {
        return compute_channel_mean(models_[subject_index][cell_index].*measure.values, site.channel_indices);
      };
      add_measure(measure, {list_model_indices(), get_value});
    }
    // The analysis of the sites writes the rest.
    if (config_.is_regional()) return;
    const auto get_activation_level = [&](std::size_t subject_index, std::size_t cell_index,
                                          const SiteChannels& /*site*/) {
      return models_[subject_index][cell_index].summary.weights.activation_level;
    };
    add_measure({"activation_level", nullptr}, {list_model_indices(), get_activation_level, false});
    for (const auto& note : notes_) tables_.add_note(note);
  }

 private:
  std::vector<std::pair<std::size_t, std::size_t>> list_model_indices() const {
    std::vector<std::pair<std::size_t, std::size_t>> model_indices;
    for (std::size_t subject_index = 0; subject_index < models_.size(); ++subject_index) {
      for (std::size_t cell_index = 0; cell_index < models_[subject_index].size(); ++cell_index) {
        if (models_[subject_index][cell_index].summary.sample_count > 0)
          model_indices.emplace_back(subject_index, cell_index);
      }
    }
    return model_indices;
  }

  /// Removes the subjects that have a degenerate model from `values`. Returns false, and changes nothing, if they
  /// are too many or the remaining subjects do not fit the design.
  bool exclude_degenerate_subjects(SiteValues& values) {
    if (degenerate_subjects_.empty()) return true;
    if (!can_exclude_subjects(degenerate_subjects_.size(), models_.size())) return false;
    auto remaining_values = values;
    std::erase_if(remaining_values.model_indices,
                  [&](const auto& model) { return degenerate_subjects_.contains(model.first); });
    if (!DiagnosticList().catch_errors("", [&] { run_site_tests(cohort_, config_, remaining_values); })) return false;
    values = std::move(remaining_values);
    std::vector<std::string> subject_names;
    subject_names.reserve(degenerate_subjects_.size());
    for (const auto subject_index : degenerate_subjects_) subject_names.push_back(cohort_.subjects[subject_index].name);
    notes_.insert(
        make_note("degenerate_subjects_excluded",
                  "Band {}: these subjects have a degenerate model and are excluded from the tests of the weights: {}.",
                  config_.band, format_truncated_list(subject_names)));
    return true;
  }

  void add_measure(const Measure& measure, SiteValues values) {
    const Record key_columns{{"band", config_.band}, {"measure", measure.name}};
    const bool is_testable = !measure.depends_on_cube() || exclude_degenerate_subjects(values);
    if (values.is_per_site) tables_.add_table(key_columns, compute_site_means(cohort_, config_, values));
    auto tests = run_site_tests(cohort_, config_, values);
    std::ranges::for_each(tests.tables, add_withheld_column);
    if (is_testable) {
      for (const auto& note : tests.anova_notes)
        notes_.insert(make_note("anova_caveat", "ANOVA of band {}: {}", config_.band, MessageText{note}));
    } else {
      const auto withheld_reason =
          describe_degenerate_subjects(degenerate_subjects_.size(), models_.size(), "model_weights");
      for (auto& table : tests.tables) withhold_all_tests(table, withheld_reason);
      if (!tests.tables.empty()) {
        notes_.insert(make_note("tests_withheld_for_degeneracy",
                                "Band {}: the tests of the weights are withheld, because {}.", config_.band,
                                MessageText{withheld_reason}));
      }
    }
    for (const auto& nuisance : config_.nuisances) withhold_for_nuisance(tests.tables, values, nuisance);
    if (config_.is_regional() && !measure.can_locate_effects)
      std::erase_if(tests.tables, [](const Table& table) { return table.name != "anova"; });
    for (auto& table : tests.tables) {
      adjust_p_values(table);
      if (config_.is_regional()) table.name = "region_" + table.name;
      tables_.add_table(key_columns, table);
    }
  }

  void withhold_for_nuisance(std::span<Table> tables, SiteValues values, const NuisanceVariable& nuisance) {
    values.get_value = [&](std::size_t subject_index, std::size_t cell_index, const SiteChannels& /*site*/) {
      return nuisance.values[subject_index][cell_index];
    };
    const auto nuisance_tests = run_site_tests(cohort_, config_, values);
    for (std::size_t i = 0; i < tables.size(); ++i) {
      if (!withhold_confounded_tests(tables[i], nuisance_tests.tables[i], nuisance.alpha, nuisance.withheld_reason))
        continue;
      notes_.insert(make_note("tests_withheld_for_nuisance",
                              "Band {}: some tests are withheld (see the column withheld), because {}.", config_.band,
                              MessageText{nuisance.withheld_reason}));
    }
  }

  TableWriter& tables_;
  const Cohort& cohort_;
  const WeightAnalysisConfig& config_;
  const CohortModels& models_;
  std::set<std::size_t> degenerate_subjects_;
  std::set<Note> notes_;
};

}  // namespace

std::vector<Measure> list_measures(const WeightAnalysisConfig& config) {
  if (config.is_regional())
    return {{"adjusted_weight", &CellModel::adjusted_region_weights, false},
            {"weight_change", &CellModel::region_weight_changes}};
  return {{"adjusted_weight", &CellModel::adjusted_weights, false},
          {"weight", &CellModel::weights},
          {config.kind == DataKind::eeg      ? "log_power"
           : config.kind == DataKind::series ? "mean_level"
                                             : "mean_amplitude",
           &CellModel::baseline_measures}};
}

void add_weight_statistics(TableWriter& tables, const Cohort& cohort, const WeightAnalysisConfig& config,
                           const CohortModels& models) {
  WeightStatisticsWriter(tables, cohort, config, models).write_tables();
}

}  // namespace spikestudy
