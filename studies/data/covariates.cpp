#include "covariates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "spikestudy/common/text.hpp"
#include "spikestudy/results/covariate_column.hpp"

namespace spikestudy {
namespace {

/// The manifest rows of one subject, in ascending order.
struct SubjectRows {
  std::vector<std::size_t> used_rows;
  std::vector<std::size_t> unused_rows;  ///< Not part of the sample plan, for example because of `where`.
};

std::map<std::string, SubjectRows> group_rows_by_subject(const AnalysisContext& context,
                                                         const SamplePlan& sample_plan) {
  std::set used_rows(sample_plan.source_rows.begin(), sample_plan.source_rows.end());
  for (const auto& entry : sample_plan.conditions_by_cell) used_rows.insert(entry.second.row);
  std::map<std::string, SubjectRows> rows_by_subject;
  for (std::size_t row = 0; row < context.get_manifest_table().get_row_count(); ++row) {
    auto& rows = rows_by_subject[context.manifest->get_subject(row)];
    (used_rows.contains(row) ? rows.used_rows : rows.unused_rows).push_back(row);
  }
  return rows_by_subject;
}

/// Returns std::nullopt if all of the cells are missing. Throws InputError unless the others hold the same number.
std::optional<double> read_shared_value(const TextTable& table, std::span<const std::size_t> rows, std::size_t column,
                                        const std::string& subject) {
  std::optional<std::size_t> first_row;
  for (const auto row : rows) {
    const auto value = table.get_optional_number(row, column);
    if (!value) continue;
    if (!first_row) first_row = row;
    if (*value == table.get_number(*first_row, column)) continue;
    throw InputError(table.format_location(row, column),
                     fmt::format(R"(subject "{}" has {} here and {} on line {}, but a covariate must have one value )"
                                 "per subject",
                                 subject, table.get_text(row, column), table.get_text(*first_row, column),
                                 table.get_line_number(*first_row)));
  }
  return first_row ? table.find_number(*first_row, column) : std::nullopt;
}

double read_subject_covariate(const TextTable& table, const SubjectRows& rows, std::size_t column,
                              const std::string& subject) {
  if (const auto value = read_shared_value(table, rows.used_rows, column, subject)) return *value;
  if (const auto value = read_shared_value(table, rows.unused_rows, column, subject)) return *value;
  throw InputError(
      table.format_location((rows.used_rows.empty() ? rows.unused_rows : rows.used_rows).front(), column),
      fmt::format(R"(subject "{0}" has no value for this covariate; enter one, or set "exclude": {{"subject": "{0}"}})",
                  subject));
}

/// Throws an InputError without a location if `name` is unknown, is the target, or is one of `earlier_columns`.
std::size_t find_covariate_column(const AnalysisContext& context, const std::string& name,
                                  const std::set<std::size_t>& earlier_columns) {
  const auto& table = context.get_manifest_table();
  const auto column = table.find_column(name);
  if (!column) {
    throw InputError("", fmt::format("the manifest has no column \"{}\"; {}", name,
                                     format_suggestion(name, table.get_column_names())));
  }
  if (earlier_columns.contains(*column)) throw InputError("", fmt::format("lists the column \"{}\" twice", name));
  if (context.analysis.type->is_prediction && table.find_column(context.analysis.target) == column)
    throw InputError("", fmt::format("\"{}\" is the target, so it cannot also be a covariate", name));
  check_numeric_covariate(table, *column);
  return *column;
}

}  // namespace

void check_numeric_covariate(const TextTable& table, std::size_t column) {
  std::optional<std::size_t> text_row;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    if (table.is_missing(row, column)) continue;
    if (table.find_number(row, column)) return;
    if (!text_row) text_row = row;
  }
  if (!text_row) return;
  throw InputError(
      table.format_location(*text_row, column),
      "a covariate must be numeric; code a category of two levels as 0 and 1, or make it a between factor");
}

OrderedMap<std::vector<double>> read_covariates(const AnalysisContext& context, const SamplePlan& sample_plan) {
  if (context.analysis.covariates.empty()) return {};
  const auto& table = context.get_manifest_table();
  const auto& subjects = sample_plan.cohort.subjects;
  const auto rows_by_subject = group_rows_by_subject(context, sample_plan);
  OrderedMap<std::vector<double>> covariates;
  std::set<std::size_t> columns;
  DiagnosticList diagnostics;
  for (const auto& name : context.analysis.covariates) {
    diagnostics.catch_errors(context.format_location("covariates"), [&] {
      const auto column = find_covariate_column(context, name, columns);
      columns.insert(column);
      std::vector<double> values;
      for (const auto& subject : subjects) {
        diagnostics.catch_errors("", [&] {
          values.push_back(read_subject_covariate(table, rows_by_subject.at(subject.name), column, subject.name));
        });
      }
      if (!values.empty() && values.size() == subjects.size() && std::ranges::min(values) == std::ranges::max(values)) {
        throw InputError(
            "", fmt::format("{}\"{}\" is {:g} for every subject, so it cannot be a covariate",
                            DataSubset{sample_plan.cohort.subset_levels}.format_prefix(), name, values.front()));
      }
      covariates.emplace_back(name, std::move(values));
    });
  }
  diagnostics.throw_if_any();
  return covariates;
}

}  // namespace spikestudy
