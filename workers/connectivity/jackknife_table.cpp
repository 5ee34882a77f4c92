#include <algorithm>

#include "cell_models.hpp"
#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {
namespace {

Result run_jackknife_table(const Task& task, WorkerCache& /*cache*/) {
  const auto documents = read_documents<WeightTableDocuments>(task);
  const auto cohort = documents.cohort.parse_text();
  const auto config = documents.config.parse_text();
  const auto group_columns = make_record(cohort.between_factors, parse_json<std::vector<std::string>>(task.parameters));
  const auto replicates = parse_inputs<std::vector<CellModel>>(task);
  TableWriter tables(cohort);
  for (std::size_t cell_index = 0; cell_index < cohort.cells.size(); ++cell_index) {
    const auto add_jackknife_row = [&](const Cell& hemisphere, const Cell& site, const std::string& measure,
                                       const auto& get_value) {
      std::vector<double> values;
      for (const auto& cell_models : replicates) {
        if (cell_index >= cell_models.size() || cell_models[cell_index].summary.sample_count == 0) continue;
        if (cell_models[cell_index].summary.health.is_healthy()) values.push_back(get_value(cell_models[cell_index]));
      }
      if (values.empty()) return;
      tables.add_row("jackknife", group_columns + make_record(cohort.within_factors, cohort.cells[cell_index]) +
                                      Record{{"band", config.band},
                                             {"measure", measure},
                                             {"hemisphere", hemisphere},
                                             {"site", site},
                                             {"models", values.size()},
                                             {"mean", compute_mean(values)},
                                             {"se", compute_jackknife_standard_error(values)},
                                             {"minimum", std::ranges::min(values)},
                                             {"maximum", std::ranges::max(values)}});
    };
    add_jackknife_row({}, {}, "activation_level",
                      [](const CellModel& model) { return model.summary.weights.activation_level; });
    for (const auto& site : config.sites) {
      add_jackknife_row(site.hemisphere, site.site, "adjusted_weight", [&](const CellModel& model) {
        return compute_channel_mean(model.adjusted_weights, site.channel_indices);
      });
    }
  }
  return tables.finish_result();
}

}  // namespace

const JobKind jackknife_table_kind{"jackknife_table", 2, run_jackknife_table};

Job make_jackknife_table_job(TypedDocument<Cohort> cohort, TypedDocument<WeightAnalysisConfig> config,
                             std::vector<std::string> levels, std::vector<Hash> model_keys) {
  return jackknife_table_kind.make_job(serialize_json(std::move(levels)),
                                       WeightTableDocuments{std::move(cohort), std::move(config)},
                                       std::move(model_keys));
}

}  // namespace spikestudy
