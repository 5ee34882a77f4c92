#include "validation_results.hpp"

#include <algorithm>

#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {

double ValidationResults::get_score(const std::string& column) const {
  const auto entry = score_cells.find(column);
  const auto* score = entry == score_cells.end() ? nullptr : std::get_if<double>(&entry->second);
  return score != nullptr ? *score : undefined_value;
}

ValidationResults read_validation_results(const StoreReader& store, const std::string& study,
                                          const std::string& analysis, const ScoreTableConfig& config,
                                          OrderedMap<std::string> subset_levels) {
  auto required_cells = std::move(subset_levels);
  const auto read_matching_rows = [&](const std::string& table_name) {
    std::vector<std::map<std::string, Cell>> rows;
    if (std::ranges::count(store.list_tables(study, analysis), table_name) == 0) return rows;
    const auto table = store.read_table(table_name, study, analysis);
    for (const auto& row : table.rows) {
      std::map<std::string, Cell> cells;
      for (std::size_t i = 0; i < row.size(); ++i) cells[table.columns[i]] = row[i];
      const auto is_match = [&](const auto& required) { return format_cell(cells[required.first]) == required.second; };
      if (std::ranges::all_of(required_cells, is_match)) rows.push_back(std::move(cells));
    }
    return rows;
  };
  ValidationResults results;
  required_cells.emplace_back("band", config.band);
  for (const auto& cells : read_matching_rows("calibration")) {
    auto& calibration = results.calibrations[format_cell(cells.at("predicted_per"))];
    calibration.slope = std::get<double>(cells.at("calibration_slope"));
    calibration.priors.resize(config.class_names.size());
    calibration.priors.at(std::ranges::find(config.class_names, format_cell(cells.at("class"))) -
                          config.class_names.begin()) = std::get<double>(cells.at("prior_probability"));
  }
  required_cells.insert(required_cells.end(), {{"method", config.method}, {"protocol", "nested"}, {"repeat", "1"}});
  for (const auto* table_name : {"scores", "regression_scores", "forecast_scores"}) {
    for (auto& cells : read_matching_rows(table_name)) results.score_cells = std::move(cells);
  }
  return results;
}

}  // namespace spikestudy
