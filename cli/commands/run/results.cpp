#include "results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include "coupling_results.hpp"
#include "display.hpp"
#include "spikestudy/common/containers.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/store/reader.hpp"
#include "status.hpp"

namespace spikestudy::cli {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t max_anova_rows = 40;
constexpr std::size_t max_score_rows = 100;
constexpr double significance_level = 0.05;

/// Returns the number of columns if there is no column `name`.
std::size_t find_column_index(const Table& table, std::string_view name) {
  return std::ranges::find(table.columns, name) - table.columns.begin();
}

/// Omits the columns that are empty in every row.
void print_columns(std::ostream& out, const Table& table, const std::vector<std::string>& columns) {
  Table visible_table{.rows = std::vector<Row>(table.rows.size())};
  for (const auto& name : columns) {
    const auto column_index = find_column_index(table, name);
    if (column_index == table.columns.size()) continue;
    if (std::ranges::all_of(table.rows, [&](const Row& row) { return row[column_index] == Cell{}; })) continue;
    visible_table.columns.push_back(name);
    for (std::size_t i = 0; i < table.rows.size(); ++i) visible_table.rows[i].push_back(table.rows[i][column_index]);
  }
  if (!visible_table.columns.empty()) write_table(out, visible_table, TableFormat::table);
}

/// Returns a null cell if `table` has no column named `column`.
Cell get_cell(const Table& table, const Row& row, std::string_view column) {
  const auto index = find_column_index(table, column);
  return index < row.size() ? row[index] : Cell();
}

/// Returns the leading columns up to and including `band`: those of `split_by` and of a sweep. Empty without `band`.
Names get_subset_columns(const Table& table) {
  const auto band_index = find_column_index(table, "band");
  return {table.columns.begin(),
          table.columns.begin() + static_cast<std::ptrdiff_t>(band_index < table.columns.size() ? band_index + 1 : 0)};
}

/// Returns, for example, "group ND, band alpha".
std::string describe_row(const Table& table, const Row& row, const Names& columns) {
  Names labels;
  for (const auto& column : columns) labels.push_back(column + " " + format_cell(get_cell(table, row, column)));
  return fmt::format("{}", fmt::join(labels, ", "));
}

/// Prints a line for each label and cause, which lists the cells of `test_column` in the withheld rows.
void print_withheld_tests(std::ostream& out, const Table& table, const Names& label_columns,
                          std::string_view test_column) {
  std::map<std::pair<std::string, std::string>, Names> test_names_by_key;
  for (const auto& row : table.rows) {
    const auto cause = format_cell(get_cell(table, row, "withheld"));
    if (cause.empty()) continue;
    auto& names = test_names_by_key[{describe_row(table, row, label_columns), cause}];
    const auto name = format_cell(get_cell(table, row, test_column));
    append_unique(names, name);
  }
  for (const auto& [key, names] : test_names_by_key) {
    out << fmt::format("Tests withheld for {} ({}): {}.\n", fmt::join(names, ", "), key.first, key.second);
  }
}

/// Compares the Greenhouse-Geisser p, or the uncorrected p if there is none, with `significance_level`.
bool is_significant(const Table& anova, const Row& row) {
  const auto corrected_p = get_cell(anova, row, "gg_p");
  const auto p = corrected_p == Cell() ? get_cell(anova, row, "p") : corrected_p;
  return std::holds_alternative<double>(p) && std::get<double>(p) < significance_level;
}

/// Prints the effects of the first measure, then those that are significant only for the conventional measure.
void print_anova(std::ostream& out, Table table) {
  if (table.rows.empty()) return;
  const auto first_measure = get_cell(table, table.rows.front(), "measure");
  const auto is_first_measure = [&](const Row& row) { return get_cell(table, row, "measure") == first_measure; };
  std::erase_if(table.rows, [&](const Row& row) {
    const auto measure = format_cell(get_cell(table, row, "measure"));
    return !is_first_measure(row) && measure != "log_power" && measure != "mean_amplitude" && measure != "mean_level";
  });
  const auto prepend_subset_columns = [subset_columns = get_subset_columns(table)](const Names& names) {
    auto columns = subset_columns;
    columns.insert(columns.end(), names.begin(), names.end());
    return columns;
  };
  const auto get_effect_key = [&](const Row& row) {
    return describe_row(table, row, prepend_subset_columns({"effect"}));
  };

  Table tested_effects{.columns = table.columns};
  std::set<std::string> significant_effects;
  for (const auto& row : table.rows) {
    if (!is_first_measure(row) || get_cell(table, row, "withheld") != Cell()) continue;
    tested_effects.rows.push_back(row);
    if (is_significant(table, row)) significant_effects.insert(get_effect_key(row));
  }
  const auto effect_count = tested_effects.rows.size();
  const bool is_truncated = effect_count > max_anova_rows;
  if (is_truncated) std::erase_if(tested_effects.rows, [&](const Row& row) { return !is_significant(table, row); });
  const auto columns = prepend_subset_columns({"measure", "effect", "df1", "df2", "F", "p", "gg_p", "partial_eta2"});
  print_columns(out, tested_effects, columns);
  if (is_truncated) {
    out << fmt::format("Only the {} of {} effects with p < {} are shown. The table `anova` has all of them.\n",
                       tested_effects.rows.size(), effect_count, significance_level);
  }

  Table conventional_effects{.columns = table.columns};
  std::ranges::copy_if(table.rows, std::back_inserter(conventional_effects.rows), [&](const Row& row) {
    return is_significant(table, row) && !significant_effects.contains(get_effect_key(row));
  });
  if (!conventional_effects.rows.empty()) {
    out << fmt::format("Only the conventional measure, without a network, has p < {} for these effects:\n",
                       significance_level);
    print_columns(out, conventional_effects, columns);
  }
  print_withheld_tests(out, table, prepend_subset_columns({"measure"}), "effect");
}

void print_scores(std::ostream& out, const Table& table) {
  auto visible_table = table;
  visible_table.rows.resize(std::min(table.rows.size(), max_score_rows));
  for (auto& row : visible_table.rows) {
    if (get_cell(table, row, "health") == Cell()) continue;
    // Clears the scores of a degenerate cube, which are the floating-point cells of its row.
    std::ranges::replace_if(row, [](const Cell& cell) { return std::holds_alternative<double>(cell); }, Cell());
  }
  auto columns = table.columns;
  std::erase(columns, "withheld");
  print_columns(out, visible_table, columns);
  if (table.rows.size() > max_score_rows) {
    out << fmt::format("Only the first {} of {} rows are shown. The table `{}` has all of them.\n", max_score_rows,
                       table.rows.size(), table.name);
  }
  print_withheld_tests(out, table, get_subset_columns(table), "method");
}

/// Prints the paired tests of the first repeat.
void print_comparisons(std::ostream& out, Table table) {
  std::erase_if(table.rows, [&](const Row& row) { return format_cell(get_cell(table, row, "repeat")) != "1"; });
  if (table.rows.empty()) return;
  out << fmt::format("The cube's {} minus each control's, paired by {}. `winner` is empty unless p_holm < {}.\n",
                     format_cell(get_cell(table, table.rows.front(), "measure")),
                     format_cell(get_cell(table, table.rows.front(), "paired_by")), significance_level);
  auto columns = get_subset_columns(table);
  columns.insert(columns.end(), {"control_method", "difference", "ci_low", "ci_high", "p_holm", "winner"});
  table.rows.resize(std::min(table.rows.size(), max_score_rows));
  print_columns(out, table, columns);
}

void print_notes(std::ostream& out, const Table& table) {
  const auto column_index = find_column_index(table, "note");
  std::vector<std::string> printed_notes;
  for (const auto& row : table.rows) {
    const auto* note = column_index < row.size() ? std::get_if<std::string>(&row[column_index]) : nullptr;
    if (note != nullptr && std::ranges::find(printed_notes, *note) == printed_notes.end())
      out << "note: " << printed_notes.emplace_back(*note) << '\n';
  }
}

const std::array<std::string, 6> printed_table_names{
    "anova", "scores", "regression_scores", "forecast_scores", "method_comparisons", "notes"};

void print_analysis(std::ostream& out, const StoreReader& reader, const std::string& study,
                    const std::string& analysis) {
  const auto table_names = reader.list_tables(study, analysis);
  if (!table_names.empty() &&
      std::ranges::find_first_of(table_names, std::span(printed_table_names).first(4)) == table_names.end()) {
    out << fmt::format("Tables: {}.\n", format_truncated_list(table_names));
  }
  for (const auto& name : printed_table_names) {
    if (name == "notes" && std::ranges::count(table_names, "coupling_effects") > 0)
      print_coupling_results(out, reader, study, analysis);
    if (std::ranges::find(table_names, name) == table_names.end()) continue;
    const auto table = reader.read_table(name, study, analysis);
    if (name == "anova") {
      print_anova(out, table);
    } else if (name == "method_comparisons") {
      print_comparisons(out, table);
    } else if (name == "notes") {
      print_notes(out, table);
    } else {
      if (name == "forecast_scores")
        out << "Skill is 1 minus the mean squared error relative to persistence, which forecasts the last value.\n";
      print_scores(out, table);
    }
  }
}

}  // namespace

void print_json_results(const std::filesystem::path& store, const std::string& study,
                        const std::vector<std::string>& notes) {
  const StoreReader reader(store);
  auto json = status_to_json(reader.read_status(study), reader);
  json["store"] = store.string();
  json["notes"] = notes;
  for (auto& analysis : json.at("analyses")) {
    const auto name = analysis.at("name").get<std::string>();
    auto tables = Json::object();
    for (const auto& table : analysis.at("complete") ? reader.list_tables(study, name) : std::vector<std::string>()) {
      if (std::ranges::count(printed_table_names, table) > 0)
        tables[table] = rows_to_json(reader.read_table(table, study, name));
    }
    analysis["tables"] = std::move(tables);
  }
  print_json(json);
}

void print_results(std::ostream& out, const std::filesystem::path& store, const std::string& study,
                   const Progress& progress) {
  const StoreReader reader(store);
  for (const auto& analysis : progress.analyses) {
    out << fmt::format("== {} ({}) ==\n", analysis.name, analysis.type);
    if (analysis.is_complete) {
      print_analysis(out, reader, study, analysis.name);
      if (!analysis.status_message.empty()) out << analysis.status_message << '\n';
    } else {
      out << fmt::format("Not complete: {}.\n", format_job_counts(analysis.job_counts));
    }
    out << '\n';
  }
  const auto& job_counts = progress.job_counts;
  out << fmt::format("{} jobs computed, {} already stored. Results are in {}.\n", progress.computed_count,
                     job_counts.done - progress.computed_count, store.string());
  if (job_counts.failed > 0) {
    out << fmt::format(
        "{} failed and {} were skipped. `spikestudy status` lists the causes. Fix them and run the study again.\n",
        job_counts.failed, job_counts.skipped);
  }
}

}  // namespace spikestudy::cli
