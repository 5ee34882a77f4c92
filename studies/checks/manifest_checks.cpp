#include "manifest_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace spikestudy {
namespace {

bool has_single_subject(const AnalysisContext& context, const DataSubset& subset) {
  const auto get_subject = [&](RecordingCondition recording_condition) {
    return context.manifest->get_subject(recording_condition.row);
  };
  return std::ranges::adjacent_find(subset.recording_conditions, std::not_equal_to(), get_subject) ==
         subset.recording_conditions.end();
}

/// Returns the names of the factors by which the analysis groups its samples.
std::vector<std::string> list_grouping_factors(const AnalysisContext& context, std::span<const DataSubset> subsets) {
  const auto& analysis = context.analysis;
  auto names = analysis.split_by;
  std::ranges::copy(analysis.connectivity.within_factors, std::back_inserter(names));
  std::ranges::copy(analysis.connectivity.between_factors, std::back_inserter(names));
  if (!analysis.type->is_prediction) return names;
  if (analysis.type->has_classes) names.push_back(analysis.target);
  if (!analysis.sections.validation.unit_name.empty()) {
    names.push_back(analysis.sections.validation.unit_name);
  } else if (std::ranges::any_of(subsets,
                                 [&](const DataSubset& subset) { return has_single_subject(context, subset); })) {
    names.emplace_back("run");
  }
  return names;
}

/// Returns the rows that pass every filter on a column other than `column`.
std::vector<std::size_t> list_candidate_rows(const AnalysisContext& context, std::size_t column) {
  DiagnosticList ignored_diagnostics;
  return list_rows(select_recording_conditions(context, ignored_diagnostics, column));
}

/// A filter on the level "T1" would silently miss a row that has "t1".
void check_filter_levels(const AnalysisContext& context, std::size_t column, std::span<const std::string> levels) {
  const auto& table = context.get_manifest_table();
  std::map<std::string, std::size_t> row_by_normalized_level;
  const auto is_listed = [&](std::size_t row) { return std::ranges::count(levels, table.get_text(row, column)) > 0; };
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    if (is_listed(row)) row_by_normalized_level.emplace(normalize_level(table.get_text(row, column)), row);
  }
  for (const auto row : list_candidate_rows(context, column)) {
    const auto similar_entry = row_by_normalized_level.find(normalize_level(table.get_text(row, column)));
    if (similar_entry != row_by_normalized_level.end() && !is_listed(row)) {
      table.list_levels(column, std::vector{similar_entry->second, row});
    }
  }
}

/// `group` is treated as a between-subject factor even if the analysis only predicts, filters or splits by it.
void check_groups(const AnalysisContext& context, std::size_t column, std::span<const std::size_t> selected_rows,
                  DiagnosticList& diagnostics) {
  const auto& table = context.get_manifest_table();
  std::set<std::string> subjects;
  for (const auto row : selected_rows) subjects.insert(context.manifest->get_subject(row));
  std::map<std::string, std::size_t> first_rows;
  for (const auto row : list_candidate_rows(context, column)) {
    const auto& subject = context.manifest->get_subject(row);
    if (!subjects.contains(subject) || table.is_missing(row, column)) continue;
    const auto first_row = first_rows.emplace(subject, row).first->second;
    if (table.get_text(row, column) == table.get_text(first_row, column)) continue;
    diagnostics.add(
        table.format_location(row, column),
        fmt::format(
            R"(subject "{}" has group "{}" in this row but "{}" on line {}; correct it, or rename the column if )"
            "it is meant to vary within a subject",
            subject, table.get_text(row, column), table.get_text(first_row, column), table.get_line_number(first_row)));
  }
}

/// The result tables have one column for each factor, so a factor has one role and one spelling.
void check_factor_roles(const AnalysisContext& context, DiagnosticList& diagnostics) {
  const auto& analysis = context.analysis;
  const auto find_same_column = [&](const std::vector<std::string>& names, const std::string& name) {
    const auto column = context.get_manifest_table().find_column(name);
    return std::ranges::find_if(names, [&](const std::string& other_name) {
      return column && context.get_manifest_table().find_column(other_name) == column;
    });
  };
  const auto& within_factors = analysis.connectivity.within_factors;
  for (const auto& name : analysis.connectivity.between_factors) {
    if (find_same_column(within_factors, name) == within_factors.end()) continue;
    diagnostics.add(context.format_location("within"),
                    fmt::format(R"(factor "{}" is in both "within" and "between"; remove it from one list)", name));
  }
  auto names = analysis.split_by;
  std::ranges::copy(within_factors, std::back_inserter(names));
  std::ranges::copy(analysis.connectivity.between_factors, std::back_inserter(names));
  for (const auto& name : names) {
    const auto first_name = find_same_column(names, name);
    if (first_name == names.end() || *first_name == name) continue;
    diagnostics.add(
        context.study_file->format_location("analyses." + analysis.name),
        fmt::format(R"("{}" and "{}" refer to the same manifest column; use one spelling)", *first_name, name));
  }
}

bool is_group_factor(const std::string& name) { return to_lowercase(name) == "group"; }

}  // namespace

void check_required_cells(const AnalysisContext& context, std::span<const std::size_t> rows) {
  const auto& table = context.get_manifest_table();
  DiagnosticList diagnostics;
  for (const auto column : {table.get_column_index("file"), table.get_column_index("subject")}) {
    for (const auto row : rows) {
      if (!table.is_missing(row, column)) continue;
      diagnostics.add(table.format_location(row, column), "is empty or marked as missing; enter a value");
    }
  }
  diagnostics.catch_errors("", [&] {
    for (const auto* name : {"file", "subject", "events", "channel_table", "electrodes"}) {
      const auto column = table.find_column(name);
      for (const auto row : column ? rows : rows.first(0)) table.check_encoding(row, *column);
    }
    table.list_levels(table.get_column_index("subject"), rows);
  });
  diagnostics.throw_if_any();
}

void check_used_columns(const AnalysisContext& context, std::span<const DataSubset> subsets,
                        DiagnosticList& diagnostics) {
  const auto& analysis = context.analysis;
  const auto& table = context.get_manifest_table();
  const auto rows = list_rows(select_recording_conditions(context, diagnostics));
  // Skips the column `file`, because file names that differ only in case are different files.
  const auto check_column = [&](const std::string& name, const auto& check_function) {
    diagnostics.catch_errors("", [&] {
      if (const auto column = table.find_column(name); column && column != table.get_column_index("file"))
        check_function(*column);
    });
  };
  diagnostics.catch_errors("", [&] { check_factor_roles(context, diagnostics); });
  auto factors = list_grouping_factors(context, subsets);
  for (const auto& name : factors) check_column(name, [&](std::size_t column) { table.list_levels(column, rows); });
  for (const auto* filters : {&analysis.where, &analysis.exclude}) {
    for (const auto& filter : *filters) {
      check_column(filter.first, [&](std::size_t column) { check_filter_levels(context, column, filter.second); });
      factors.push_back(filter.first);
    }
  }
  // plan_samples() checks the factors in `between`, and those in `within` may vary within a subject.
  if (std::ranges::any_of(factors, is_group_factor) &&
      std::ranges::none_of(analysis.connectivity.between_factors, is_group_factor) &&
      std::ranges::none_of(analysis.connectivity.within_factors, is_group_factor)) {
    check_column("group", [&](std::size_t column) { check_groups(context, column, rows, diagnostics); });
  }
}

void check_channel_statuses(const Recording& recording, const Source& source, DiagnosticList& diagnostics) {
  const auto& invalid_statuses = recording.channel_annotations.invalid_statuses;
  if (invalid_statuses.empty()) return;
  for (const auto* indices : {&source.channel_indices, &source.reference_indices}) {
    for (const auto index : *indices) {
      const auto entry = invalid_statuses.find(normalize_channel_name(recording.layout.channels[index].label));
      if (entry != invalid_statuses.end()) diagnostics.add(entry->second, "must be good, bad or n/a");
    }
  }
}

}  // namespace spikestudy
