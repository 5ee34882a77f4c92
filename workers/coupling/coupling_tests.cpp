#include <algorithm>
#include <cmath>

#include "cell_coupling.hpp"
#include "connectivity/variable_tests.hpp"
#include "runtime/job_kind.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

/// Writes the tests of one measure in one band.
class CouplingTestWriter {
 public:
  CouplingTestWriter(const Task& task, const WeightTableDocuments& documents)
      : options_(parse_json<CouplingTestOptions>(task.parameters)),
        cohort_(documents.cohort.parse_text()),
        config_(documents.config.parse_text()),
        tables_(cohort_),
        results_(run_variable_tests(cohort_, config_, read_subjects(task),
                                    {.tests_mean = is_directed(options_.measure)}, "coupling_models",
                                    Random(options_.seed).fork("coupling"))),
        family_size_(results_.effects.size() * options_.band_count) {}

  Result write_tables() {
    for (const auto& [effect, withheld_reason] : results_.effects) add_effect(effect, withheld_reason);
    for (const auto& reason : results_.nuisance_reasons) {
      add_note(make_note("coupling_tests_withheld_for_nuisance",
                         "Band {}: some tests of coupling are withheld (see coupling_effects.withheld), because {}.",
                         config_.band, MessageText{reason}));
    }
    if (results_.withheld_reason.empty()) {
      add_resolution_note();
    } else {
      add_note(make_note("coupling_tests_withheld", "Band {}: the tests of direction are withheld, because {}.",
                         config_.band, MessageText{results_.withheld_reason}));
    }
    return tables_.finish_result();
  }

 private:
  bool depends_on_cube() const {
    return options_.measure == CouplingMeasure::direction || options_.measure == CouplingMeasure::strength;
  }

  /// The jobs of all measures would give the same notes, so only that of `direction` writes them.
  void add_note(const Note& note) {
    if (options_.measure == CouplingMeasure::direction) tables_.add_note(note);
  }

  /// Each cell's variables are the channel pairs followed by the site pairs.
  std::vector<SubjectVariables> read_subjects(const Task& task) {
    std::vector<SubjectVariables> subjects;
    std::vector<std::string> incomplete_names;
    std::vector<std::string> degenerate_names;
    std::string advice;
    for (std::size_t subject_index = 0; subject_index < task.inputs.size(); ++subject_index) {
      report_progress();
      auto models = parse_json<std::vector<CellCoupling>>(task.inputs[subject_index]);
      if (models.size() < cohort_.cells.size() || std::ranges::count(models, 0U, &CellCoupling::sample_count) > 0) {
        incomplete_names.push_back(cohort_.subjects[subject_index].name);
        continue;
      }
      auto& subject = subjects.emplace_back(SubjectVariables{subject_index});
      for (auto& model : models) {
        auto& values = subject.values.emplace_back(std::move(model.get_values(options_.measure)));
        std::ranges::copy(average_site_pairs(values, options_.measure, config_), std::back_inserter(values));
        if (model.health.is_healthy() || !depends_on_cube()) continue;
        subject.is_degenerate = true;
        advice = model.health.advice;
      }
      if (subject.is_degenerate) degenerate_names.push_back(cohort_.subjects[subject_index].name);
    }
    if (!incomplete_names.empty()) {
      add_note(make_note("coupling_incomplete_subjects",
                         "These subjects lack a cell and are excluded from the tests of coupling: {}.",
                         format_truncated_list(incomplete_names)));
    }
    if (!degenerate_names.empty()) {
      add_note(make_note("degenerate_coupling_models",
                         "Band {}: these subjects have a degenerate coupling model and are excluded from the tests of "
                         "strength and direction: {}. Diagnosis of the last: {}",
                         config_.band, format_truncated_list(degenerate_names), MessageText{advice}));
    }
    return subjects;
  }

  /// Applies the Bonferroni correction over effects and bands. NaN stays NaN.
  double correct_for_family(double p_max) const { return std::min(p_max * static_cast<double>(family_size_), 1.0); }

  void add_resolution_note() {
    const double min_p = correct_for_family(1 / static_cast<double>(results_.arrangement_count + 1));
    if (min_p <= family_wise_alpha) return;
    add_note(make_note("coupling_tests_cannot_reject",
                       "With {} subjects and {} combinations of effect and band, p_fwe of direction cannot be below "
                       "{:.2g}, so no pair can be significant.",
                       results_.subject_count, family_size_, min_p));
  }

  /// `effect` has no tests if `withheld_reason` is not empty.
  void add_effect(const MaxFEffect& effect, const std::string& withheld_reason) {
    const Record key_columns{
        {"band", config_.band}, {"measure", get_enum_name(options_.measure)}, {"effect", effect.name}};
    std::size_t pair_index = 0;
    std::size_t tested_count = 0;
    std::size_t significant_count = 0;
    double min_p_fwe = undefined_value;
    const auto add_pairs = [&](const std::string& pair_type, std::span<const std::string> names) {
      for (const auto& [source, target] : list_pairs(names.size())) {
        report_progress();
        const auto test = withheld_reason.empty() ? effect.tests[pair_index++] : VariableTest();
        const double p_fwe = correct_for_family(test.p_max);
        tested_count += std::isnan(p_fwe) ? 0 : 1;
        significant_count += p_fwe <= family_wise_alpha ? 1 : 0;
        min_p_fwe = std::fmin(min_p_fwe, p_fwe);
        tables_.add_row("coupling_tests",
                        key_columns +
                            Record{{"pair_type", pair_type}, {"source", names[source]}, {"target", names[target]}} +
                            make_test_record(test) +
                            Record{{"p_fwe", p_fwe}, {"withheld", make_withheld_cell(test, withheld_reason)}});
      }
    };
    add_pairs("channel", config_.channel_names);
    add_pairs("site", list_site_names(config_.sites));
    const bool has_no_test = withheld_reason.empty() && tested_count == 0;
    tables_.add_row(
        "coupling_effects",
        key_columns + make_effect_record(effect, results_.subject_count) +
            Record{
                {"families", family_size_},
                {"pairs", tested_count},
                {"significant_pairs", significant_count},
                {"p_fwe", min_p_fwe},
                {"withheld", make_optional_cell(has_no_test ? "every pair has an undefined value or no error variance"
                                                            : withheld_reason)}});
  }

  CouplingTestOptions options_;
  Cohort cohort_;
  WeightAnalysisConfig config_;
  TableWriter tables_;
  VariableTestResults results_;
  std::size_t family_size_;  ///< The number of effects times the number of bands.
};

Result run_coupling_tests(const Task& task, WorkerCache& /*cache*/) {
  return CouplingTestWriter(task, read_documents<WeightTableDocuments>(task)).write_tables();
}

}  // namespace

const JobKind coupling_tests_kind{"coupling_tests", 2, run_coupling_tests};

Job make_coupling_tests_job(const WeightTableDocuments& documents, CouplingTestOptions options,
                            std::vector<Hash> model_keys) {
  return coupling_tests_kind.make_job(serialize_json(options), documents, std::move(model_keys));
}

}  // namespace spikestudy
