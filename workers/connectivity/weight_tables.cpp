#include "weight_statistics.hpp"

#include "site_statistics.hpp"

namespace spikestudy {
namespace {

Record make_measure_record(const CellModel& model, const WeightAnalysisConfig& config,
                           std::span<const std::size_t> channel_indices) {
  Record record;
  for (const auto& measure : list_measures(config)) {
    record.emplace_back(measure.name, compute_channel_mean(model.*measure.values, channel_indices));
  }
  std::swap(record[0], record[1]);  // The raw weight's column comes first.
  return record;
}

void add_weight_rows(TableWriter& tables, const Record& key_columns, const WeightAnalysisConfig& config,
                     const CellModel& model) {
  if (config.is_regional()) {
    for (std::size_t i = 0; i < config.region_sizes.size(); ++i) {
      tables.add_row("region_weights", key_columns +
                                           Record{{"region", config.channel_names[i]},
                                                  {"neurons", config.region_sizes[i]},
                                                  {"weight", model.region_weights[i]}} +
                                           make_measure_record(model, config, {&i, 1}));
    }
    return;
  }
  add_model_row(tables, key_columns, model.summary);
  for (const auto& site : config.sites) {
    tables.add_row("site_weights", key_columns + make_site_record(config, site) +
                                       make_measure_record(model, config, site.channel_indices));
  }
  for (std::size_t c = 0; c < config.channel_names.size(); ++c) {
    tables.add_row("channel_weights", key_columns + Record{{"channel", config.channel_names[c]}} +
                                          make_measure_record(model, config, {&c, 1}));
  }
}

Result run_weight_tables(const Task& task, WorkerCache& /*cache*/) {
  const auto documents = read_documents<WeightTableDocuments>(task);
  const auto cohort = documents.cohort.parse_text();
  const auto config = documents.config.parse_text();
  const auto models = parse_inputs<std::vector<CellModel>>(task);
  TableWriter tables(cohort);
  DiagnosticList diagnostics;
  std::vector<ModelSummary> summaries;
  for (std::size_t subject_index = 0; subject_index < models.size(); ++subject_index) {
    for (std::size_t cell_index = 0; cell_index < cohort.cells.size(); ++cell_index) {
      const auto key_columns = make_subject_record(cohort, subject_index, cell_index);
      if (cell_index < models[subject_index].size() && models[subject_index][cell_index].summary.sample_count > 0) {
        add_weight_rows(tables, key_columns + Record{{"band", config.band}}, config, models[subject_index][cell_index]);
        summaries.push_back(models[subject_index][cell_index].summary);
      } else if (config.tests.runs_anova) {
        diagnostics.add(describe_record(key_columns),
                        "every window or epoch was rejected, so the ANOVA has no data for this cell; increase "
                        "data.reject_uv, or remove the subject with \"exclude\"");
      }
    }
  }
  diagnostics.throw_if_any();
  if (!config.is_regional()) add_degeneracy_note(tables, "subject models of band " + config.band, summaries);
  add_weight_statistics(tables, cohort, config, models);
  return tables.finish_result();
}

}  // namespace

const JobKind weight_tables_kind{"weight_tables", 4, run_weight_tables};

Job make_weight_tables_job(TypedDocument<Cohort> cohort, TypedDocument<WeightAnalysisConfig> config,
                           std::vector<Hash> subject_model_keys) {
  return weight_tables_kind.make_job("{}", WeightTableDocuments{std::move(cohort), std::move(config)},
                                     std::move(subject_model_keys));
}

}  // namespace spikestudy
