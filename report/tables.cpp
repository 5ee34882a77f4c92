#include "tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy::report {
namespace {

// A scalp map needs the test of every electrode. With more than 512 channels, which are voxels, the page gets only the
// significant tests and clusters.
constexpr std::string_view channel_test_condition =
    "(p_max <= 0.05 OR p_cluster <= 0.05 OR"
    " (SELECT max(channels) FROM channel_effects WHERE study = ?1 AND analysis = ?2) <= 512)";
constexpr std::string_view channel_cluster_condition =
    "(p_cluster <= 0.05 OR (SELECT max(channels) FROM channel_effects WHERE study = ?1 AND analysis = ?2) <= 512)";

}  // namespace

std::vector<PageTable> list_page_tables(bool is_regression) {
  using Names = std::vector<std::string_view>;
  // Each pair is stored in both orders, of which the page needs one.
  const auto make_coupling_means = [](std::string_view source) {
    return PageTable{.source = source,
                     .is_rounded = true,
                     .dropped_columns = {"subject"},
                     .condition = "source < target",
                     .averaged_columns = Names{"strength", "direction", "coherence", "imaginary_coherency"}};
  };
  return {
      {"notes"},
      {"preprocessing"},
      {"decisions"},
      {"sample_counts"},
      {"anova"},
      {"simple_effects"},
      {"pairwise"},
      {"correlations"},
      {"jackknife"},
      {"site_means"},
      {"subject_scores"},
      {"scores"},
      {"regression_scores"},
      {"forecast_scores"},
      {.source = "forecasts", .dropped_columns = {"protocol", "repeat", "fold", "origin_s"}, .condition = "repeat = 1"},
      {"confusion"},
      {"method_comparisons"},
      {.source = "channel_importance",
       .is_rounded = true,
       .dropped_columns = {"repeat"},
       .averaged_columns = Names{"importance"}},
      {.source = "model_weights", .dropped_columns = {"model"}},
      {.source = "folds", .dropped_columns = {"models"}, .condition = "protocol = 'nested'"},
      {"sweep"},
      {"parameter_importance"},
      {.source = "site_weights", .is_rounded = true},
      {.source = "channel_positions", .is_rounded = true},
      {.source = "neuron_positions", .is_rounded = true},
      {.source = "connections", .is_rounded = true, .dropped_columns = {"pre", "post"}},
      {.source = "connection_differences", .is_rounded = true, .dropped_columns = {"pre", "post"}},
      {.source = "routes", .is_rounded = true},
      {.source = "interactions", .is_rounded = true},
      {.source = "weight_histograms", .is_rounded = true},
      // A t interval is symmetric, so the page computes its upper bound.
      {.source = "waveforms", .is_rounded = true, .dropped_columns = {"ci95_high"}},
      {.source = "difference_waves", .is_rounded = true, .dropped_columns = {"ci95_high"}},
      {.source = "active_neurons", .is_rounded = true},
      {.source = "example_signal", .is_rounded = true},
      {.source = "cube_activity", .is_rounded = true},
      {.source = "channel_weights",
       .is_rounded = true,
       .dropped_columns = {"subject"},
       .averaged_columns = Names{"weight", "adjusted_weight", "log_power", "mean_amplitude", "mean_level"}},
      {"channel_effects"},
      {.source = "channel_tests",
       .is_rounded = true,
       .dropped_columns = {"p", "withheld"},
       .condition = channel_test_condition},
      {.source = "channel_clusters", .condition = channel_cluster_condition},
      {.source = "channel_regions", .is_rounded = true},
      {"region_anova"},
      {"region_simple_effects"},
      {"region_pairwise"},
      {"region_correlations"},
      {"region_effects"},
      {.source = "region_tests", .is_rounded = true, .dropped_columns = {"p", "withheld"}},
      {.source = "region_means", .is_rounded = true, .dropped_columns = {"sd", "se", "median", "adjusted_se"}},
      {"coupling_effects"},
      {.source = "coupling_tests", .dropped_columns = {"p", "p_max", "withheld"}, .condition = "p_fwe <= 0.05"},
      {"coupling_models"},
      {"coupling_sites"},
      make_coupling_means("channel_coupling"),
      make_coupling_means("site_coupling"),
      {.source = "clusters", .dropped_columns = {"neuron", "x", "y", "z", "spikes"}, .averaged_columns = Names{}},
      {.source = "selected_channels",
       .dropped_columns = {"repeat", "fold"},
       .condition = "protocol = 'nested'",
       .averaged_columns = Names{}},
      {.source = "subject_predictions",
       .is_rounded = true,
       .condition = is_regression ? "protocol = 'nested' AND repeat = 1" : "FALSE"},
      {.source = "predictions",
       .is_rounded = true,
       .dropped_columns = {"fold", "sample", "recording", "start_s", "decision_value"},
       .condition = "protocol = 'nested' AND repeat = 1",
       .averaged_columns = is_regression ? Names{"predicted"} : Names{}},
  };
}

AnalysisTables::AnalysisTables(const StoreReader& reader, const std::string& study, const std::string& analysis)
    : reader_(reader), query_parameters_{study, analysis} {
  const auto layouts = reader.execute_query(
      "SELECT t.name, t.columns FROM current_analyses a JOIN analysis_tables t ON t.analysis = a.id"
      " WHERE a.study = ? AND a.name = ?",
      query_parameters_);
  for (const auto& row : layouts.rows) {
    columns_by_table_.emplace_back(std::get<std::string>(row[0]), Json::parse(std::get<std::string>(row[1])));
  }
}

bool AnalysisTables::has_table(std::string_view source) const {
  return std::ranges::any_of(columns_by_table_, [&](const auto& entry) { return entry.first == source; });
}

Table AnalysisTables::read_table(const PageTable& table) const {
  const auto source =
      std::ranges::find_if(columns_by_table_, [&](const auto& entry) { return entry.first == table.source; });
  const auto from_clause =
      fmt::format("FROM {} WHERE study = ? AND analysis = ? AND {}", table.source, table.condition);
  std::vector<std::string> select_items;
  std::vector<std::string> group_by_columns;
  for (const auto& column : source->second) {
    if (std::ranges::find(table.dropped_columns, column) != table.dropped_columns.end()) continue;
    const auto name = add_double_quotes(column);
    const bool is_averaged = table.averaged_columns && std::ranges::count(*table.averaged_columns, column) > 0;
    select_items.push_back(fmt::format("{} AS {}", is_averaged ? "avg(" + name + ")" : name, name));
    if (!is_averaged) group_by_columns.push_back(name);
  }
  const auto query_suffix =
      table.averaged_columns ? fmt::format(R"(, count(*) AS count FROM (SELECT *, row_number() OVER () AS "#row" {}) )"
                                           R"(GROUP BY {} ORDER BY min("#row"))",
                                           from_clause, fmt::join(group_by_columns, ", "))
                             : " " + from_clause;
  return reader_.execute_query(
      fmt::format("SELECT {}{} LIMIT {}", fmt::join(select_items, ", "), query_suffix, max_page_rows + 1),
      query_parameters_);
}

}  // namespace spikestudy::report
