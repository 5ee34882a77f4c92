#include <algorithm>
#include <cmath>

#include "variable_tests.hpp"
#include "weight_statistics.hpp"

namespace spikestudy {
namespace {

/// Writes the tables `channel_effects`, `channel_tests`, `channel_clusters` and `channel_adjacency` or, for a regional
/// config, `region_effects` and `region_tests`.
class ChannelTestWriter {
 public:
  ChannelTestWriter(const Task& task, const WeightTableDocuments& documents)
      : options_(parse_json<ChannelTestOptions>(task.parameters)),
        cohort_(documents.cohort.parse_text()),
        config_(documents.config.parse_text()),
        unit_name_(config_.is_regional() ? "region" : "channel"),
        models_(parse_inputs<std::vector<CellModel>>(task)),
        tables_(cohort_) {}

  Result write_tables() {
    for (const auto& measure : list_measures(config_)) {
      if (!measure.can_locate_effects) continue;
      const auto results =
          run_variable_tests(cohort_, config_, list_subjects(measure), {.adjacency = options_.adjacency},
                             "model_weights", Random(options_.seed).fork("channel_tests"));
      for (const auto& [effect, withheld_reason] : results.effects) {
        const Record key_columns{{"band", config_.band}, {"measure", measure.name}, {"effect", effect.name}};
        add_effect_row(key_columns, effect, results.subject_count, withheld_reason);
        add_test_rows(key_columns, effect, withheld_reason);
        add_cluster_rows(key_columns, effect);
      }
    }
    if (config_.kind == DataKind::eeg || config_.kind == DataKind::erp) add_adjacency_rows();
    return tables_.finish_result();
  }

 private:
  /// Omits the subjects who lack a cell. The job that writes the weights reports them as errors.
  std::vector<SubjectVariables> list_subjects(const Measure& measure) const {
    std::vector<SubjectVariables> subjects;
    for (std::size_t subject_index = 0; subject_index < models_.size(); ++subject_index) {
      SubjectVariables subject{subject_index};
      for (const auto& model : models_[subject_index]) {
        if (model.summary.sample_count > 0) subject.values.push_back(model.*measure.values);
        if (measure.depends_on_cube() && !model.summary.health.is_healthy()) subject.is_degenerate = true;
      }
      if (subject.values.size() == cohort_.cells.size()) subjects.push_back(std::move(subject));
    }
    return subjects;
  }

  /// Returns `cluster_columns` for channels, and no columns for regions.
  Record select_cluster_columns(Record cluster_columns) const {
    return config_.is_regional() ? Record() : std::move(cluster_columns);
  }

  void add_effect_row(const Record& key_columns, const MaxFEffect& effect, std::size_t subject_count,
                      std::string withheld_reason) {
    std::size_t tested_count = 0;
    std::size_t significant_count = 0;
    double min_p_max = undefined_value;
    for (const auto& test : effect.tests) {
      tested_count += std::isnan(test.p_max) ? 0 : 1;
      significant_count += test.p_max <= family_wise_alpha ? 1 : 0;
      min_p_max = std::fmin(min_p_max, test.p_max);
    }
    if (tested_count == 0 && withheld_reason.empty()) withheld_reason = undefined_test_reason;
    const auto significant_cluster_count =
        std::ranges::count_if(effect.clusters, [](const auto& cluster) { return cluster.p <= family_wise_alpha; });
    tables_.add_row(unit_name_ + "_effects",
                    key_columns + make_effect_record(effect, subject_count) +
                        Record{{unit_name_ + "s", tested_count},
                               {"significant_" + unit_name_ + "s", significant_count},
                               {"p_max", min_p_max}} +
                        select_cluster_columns(
                            {{"threshold", effect.threshold_f},
                             {"significant_clusters", Cell(std::int64_t{significant_cluster_count})},
                             {"p_cluster", effect.clusters.empty() ? undefined_value : effect.clusters.front().p}}) +
                        Record{{"withheld", make_optional_cell(withheld_reason)}});
  }

  void add_test_rows(const Record& key_columns, const MaxFEffect& effect, const std::string& withheld_reason) {
    for (std::size_t c = 0; c < config_.channel_names.size(); ++c) {
      const auto test = withheld_reason.empty() ? effect.tests[c] : VariableTest();
      const auto& cluster_index = test.cluster_index;
      tables_.add_row(unit_name_ + "_tests",
                      key_columns + Record{{unit_name_, config_.channel_names[c]}} + make_test_record(test) +
                          select_cluster_columns(
                              {{"cluster", make_optional_cell(cluster_index ? *cluster_index + 1 : 0)},
                               {"p_cluster", cluster_index ? effect.clusters[*cluster_index].p : undefined_value}}) +
                          Record{{"withheld", make_withheld_cell(test, withheld_reason)}});
    }
  }

  void add_cluster_rows(const Record& key_columns, const MaxFEffect& effect) {
    for (std::size_t i = 0; i < effect.clusters.size(); ++i) {
      const auto& cluster = effect.clusters[i];
      const auto peak_index =
          std::ranges::max(cluster.variable_indices, {}, [&](std::size_t c) { return effect.tests[c].f; });
      const std::int64_t sign = effect.tests[peak_index].estimate > 0 ? 1 : -1;
      tables_.add_row("channel_clusters", key_columns + Record{{"cluster", i + 1},
                                                               {"sign", effect.df1 == 1 ? Cell(sign) : Cell()},
                                                               {"channels", cluster.variable_indices.size()},
                                                               {"mass", cluster.mass},
                                                               {"peak_channel", config_.channel_names[peak_index]},
                                                               {"p_cluster", cluster.p}});
    }
  }

  void add_adjacency_rows() {
    for (std::size_t c = 0; c < options_.adjacency.size(); ++c) {
      for (const auto neighbor : options_.adjacency[c]) {
        if (neighbor < c) continue;
        tables_.add_row("channel_adjacency", {{"band", config_.band},
                                              {"channel_a", config_.channel_names[c]},
                                              {"channel_b", config_.channel_names[neighbor]}});
      }
    }
  }

  ChannelTestOptions options_;
  Cohort cohort_;
  WeightAnalysisConfig config_;
  std::string unit_name_;
  std::vector<std::vector<CellModel>> models_;  ///< Indexed by subject and cell.
  TableWriter tables_;
};

Result run_channel_tests(const Task& task, WorkerCache& /*cache*/) {
  return ChannelTestWriter(task, read_documents<WeightTableDocuments>(task)).write_tables();
}

}  // namespace

const JobKind channel_tests_kind{"channel_tests", 1, run_channel_tests};

Job make_channel_tests_job(const WeightTableDocuments& documents, ChannelTestOptions options,
                           std::vector<Hash> subject_model_keys) {
  return channel_tests_kind.make_job(serialize_json(std::move(options)), documents, std::move(subject_model_keys));
}

}  // namespace spikestudy
