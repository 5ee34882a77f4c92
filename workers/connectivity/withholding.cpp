#include "withholding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <ranges>
#include <set>

#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {
namespace {

/// Searches from the end, because the statistics follow any columns that are named after the user's factors.
std::optional<std::size_t> find_column(const Table& table, std::string_view name) {
  const auto match = std::find(table.columns.rbegin(), table.columns.rend(), name);
  if (match == table.columns.rend()) return std::nullopt;
  return table.columns.rend() - match - 1;
}

/// Returns NaN if the cell is empty or the table has no such column.
double get_number(const Table& table, std::size_t row_index, std::string_view name) {
  const auto column_index = find_column(table, name);
  const auto* number = column_index ? std::get_if<double>(&table.rows[row_index][*column_index]) : nullptr;
  return number != nullptr ? *number : undefined_value;
}

std::string get_text(const Table& table, std::size_t row_index, std::string_view name) {
  const auto column_index = find_column(table, name);
  return column_index ? format_cell(table.rows[row_index][*column_index]) : "";
}

bool is_anova_table(const Table& table) { return table.name == "anova" || table.name == "simple_effects"; }

/// Clears the floating-point cells, which are the statistics. Names, counts and uncorrected degrees of freedom are text
/// or integers, and remain.
void withhold_row(Row& row, const std::string& reason) {
  for (auto& cell : row) {
    if (std::holds_alternative<double>(cell)) cell = Cell();
  }
  if (row.back() == Cell()) row.back() = reason;
}

/// Returns whether the test at `row_index` has p < `alpha`. A nonzero difference that is equal in every subject has no
/// error variance and no p value, and also counts as significant.
bool is_significant(const Table& tests, std::size_t row_index, double alpha) {
  constexpr double rounding_tolerance = 1e-9;
  const double p = get_number(tests, row_index, "p");
  if (tests.name == "correlations") return p < alpha;
  return std::abs(get_number(tests, row_index, is_anova_table(tests) ? "ss" : "difference")) > rounding_tolerance &&
         !(p >= alpha);
}

std::set<std::string> split_effect(const std::string& effect) {
  std::set<std::string> factors;
  for (const auto factor : std::views::split(effect, ':')) factors.emplace(factor.begin(), factor.end());
  return factors;
}

}  // namespace

std::string describe_degenerate_subjects(std::size_t degenerate_count, std::size_t subject_count,
                                         std::string_view model_table_name) {
  return fmt::format("{} of {} subjects have a degenerate model (see {}.health)", degenerate_count, subject_count,
                     model_table_name);
}

void add_withheld_column(Table& tests) {
  tests.columns.emplace_back("withheld");
  for (auto& row : tests.rows) row.emplace_back();
}

void withhold_all_tests(Table& tests, const std::string& reason) {
  for (auto& row : tests.rows) withhold_row(row, reason);
}

bool withhold_confounded_tests(Table& tests, const Table& nuisance_tests, double alpha, const std::string& reason) {
  bool has_withheld = false;
  std::map<std::string, std::vector<std::set<std::string>>> confounded_effects;  // By `at_level`.
  for (std::size_t row_index = 0; row_index < tests.rows.size(); ++row_index) {
    if (!is_significant(nuisance_tests, row_index, alpha)) continue;
    has_withheld = true;
    withhold_row(tests.rows[row_index], reason);
    if (!is_anova_table(tests)) continue;
    confounded_effects[get_text(tests, row_index, "at_level")].push_back(
        split_effect(get_text(tests, row_index, "effect")));
  }
  for (std::size_t row_index = 0; row_index < tests.rows.size() && is_anova_table(tests); ++row_index) {
    const auto factors = split_effect(get_text(tests, row_index, "effect"));
    const auto is_contained_effect = [&](const auto& effect) { return std::ranges::includes(factors, effect); };
    if (std::ranges::any_of(confounded_effects[get_text(tests, row_index, "at_level")], is_contained_effect)) {
      withhold_row(tests.rows[row_index], reason);
    }
  }
  return has_withheld;
}

void adjust_p_values(Table& tests) {
  std::vector<double> p_values(tests.rows.size());
  for (std::size_t row_index = 0; row_index < p_values.size(); ++row_index)
    p_values[row_index] = get_number(tests, row_index, "p");
  const auto set_column = [&](std::string_view name, const std::vector<double>& values) {
    const auto column_index = find_column(tests, name);
    for (std::size_t row_index = 0; column_index && row_index < values.size(); ++row_index)
      tests.rows[row_index][*column_index] = values[row_index];
  };
  set_column("p_holm", adjust_holm(p_values));
  set_column("p_bh", adjust_benjamini_hochberg(p_values));
}

}  // namespace spikestudy
