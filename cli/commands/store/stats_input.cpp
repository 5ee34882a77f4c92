#include "stats_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "spikestudy/common/containers.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/results/covariate_column.hpp"
#include "spikestudy/statistics/estimates.hpp"
#include "store_options.hpp"

namespace spikestudy::cli {
namespace {

bool is_database(const std::filesystem::path& file) {
  std::error_code ignored_error;
  if (!std::filesystem::is_regular_file(file, ignored_error)) return false;
  std::string header(std::strlen("SQLite format"), '\0');
  open_file(file).read(header.data(), std::ssize(header));
  return header == "SQLite format";
}

const std::string& get_label(const TextTable& table, std::size_t row, std::size_t column) {
  if (table.is_missing(row, column)) {
    throw InputError(table.format_location(row, column),
                     "the label is missing; fill it in, or exclude the row with --where");
  }
  return table.get_text(row, column);
}

/// Adds the number in a cell of `table`, if there is one, to `covariate`.
void read_covariate_value(const TextTable& table, std::size_t row, std::size_t column, const std::string& subject,
                          Covariate& covariate) {
  const auto value = table.get_optional_number(row, column);
  if (!value || covariate.values.emplace(subject, *value).first->second == *value) return;
  throw InputError(
      table.format_location(row, column),
      fmt::format("differs from {} in another row of subject \"{}\"; a covariate needs one value per subject",
                  covariate.values.at(subject), subject));
}

LongTable read_long_table(const LongTableOptions& options, const Names& factors) {
  const auto text_table = options.source.read_table();
  Names column_names{options.value, options.subject};
  column_names.insert(column_names.end(), factors.begin(), factors.end());
  column_names.insert(column_names.end(), options.covariates.begin(), options.covariates.end());
  const auto columns = find_distinct_columns(text_table, column_names);
  const auto label_columns = std::span(columns).subspan(1, 1 + factors.size());
  const auto covariate_columns = std::span(columns).last(options.covariates.size());
  // Rejects labels that differ only in case.
  for (const std::size_t column : label_columns) text_table.list_levels(column);

  for (const std::size_t column : covariate_columns) check_numeric_covariate(text_table, column);

  LongTable table{factors};
  for (const auto& name : options.covariates) table.covariates.push_back({name});
  for (const std::size_t row : find_matching_rows(text_table, options.where)) {
    auto& observation = table.rows.emplace_back();
    observation.value = text_table.get_optional_number(row, columns[0]).value_or(undefined_value);
    observation.subject = get_label(text_table, row, label_columns[0]);
    for (const std::size_t column : label_columns.subspan(1))
      observation.levels.push_back(get_label(text_table, row, column));
    for (std::size_t i = 0; i < covariate_columns.size(); ++i)
      read_covariate_value(text_table, row, covariate_columns[i], observation.subject, table.covariates[i]);
  }
  return table;
}

}  // namespace

TextTable TableSource::read_table() const {
  if (query.empty() && is_database(file)) {
    throw InputError(file, R"(is a store; choose its rows with --query, as in "SELECT * FROM site_weights")");
  }
  if (query.empty()) return TextTable(file, encoding);
  const StoreReader reader(file);
  warn_about_incomplete_analyses(reader);
  return TextTable::from_table(file + ", the query's result", reader.execute_query(query));
}

void analyse_table_file(const LongTableOptions& options, const std::vector<Names>& factor_lists,
                        const std::function<void(const LongTable&, const TableCleaningOptions&)>& analyse) {
  Names factors;
  for (const auto& list : factor_lists) {
    for (const auto& factor : list) append_unique(factors, factor);
  }
  factors.insert(factors.end(), options.average_over.begin(), options.average_over.end());
  const auto table = read_long_table(options, factors);

  const auto collect_diagnostics = [&](const TableCleaningOptions& cleaning_options) {
    DiagnosticList diagnostics;
    diagnostics.catch_errors(options.source.file, [&] { analyse(table, cleaning_options); });
    return diagnostics.get_all();
  };
  const auto original_diagnostics = collect_diagnostics(options.cleaning_options);
  if (original_diagnostics.empty()) return;
  auto diagnostics_with_hints = original_diagnostics;
  if (collect_diagnostics({options.cleaning_options.drop_incomplete, true}) != original_diagnostics) {
    diagnostics_with_hints.push_back(
        {"", "repeated rows can be selected with --where, or averaged with --average-over or --average"});
  }
  if (collect_diagnostics({true, options.cleaning_options.average_duplicates}).size() < original_diagnostics.size()) {
    diagnostics_with_hints.push_back({"", "--drop-incomplete excludes the subjects with missing values"});
  }
  throw InputError(diagnostics_with_hints);
}

PairedColumns read_paired_columns(const PairedColumnsOptions& options) {
  if (options.x.empty() || options.y.empty()) throw InputError("--x and --y", "are required; name the two columns");
  const auto text_table = options.source.read_table();
  const auto columns = find_distinct_columns(text_table, {options.x, options.y});
  const bool needs_subject = !options.subject.empty() || options.average;
  const auto subject_column_name = options.subject.empty() ? "subject" : options.subject;
  const auto subject_column =
      needs_subject ? text_table.get_column_index(subject_column_name) : text_table.find_column(subject_column_name);
  if (subject_column) text_table.list_levels(*subject_column);  // Rejects labels that differ only in case.

  std::map<std::string, PairedColumns> pairs_by_subject;
  std::size_t incomplete_count = 0;
  for (const std::size_t row : find_matching_rows(text_table, options.where)) {
    const auto x = text_table.get_optional_number(row, columns[0]);
    const auto y = text_table.get_optional_number(row, columns[1]);
    if (!x || !y) {
      ++incomplete_count;
      continue;
    }
    const auto subject_label = subject_column ? get_label(text_table, row, *subject_column) : std::to_string(row);
    if (pairs_by_subject.contains(subject_label) && !options.average) {
      throw InputError(text_table.format_location(row),
                       fmt::format("subject \"{}\" has more than one row, and these are not "
                                   "independent; select one with --where, or use --average",
                                   subject_label));
    }
    pairs_by_subject[subject_label].x.push_back(*x);
    pairs_by_subject[subject_label].y.push_back(*y);
  }
  if (pairs_by_subject.size() < 2)
    throw InputError(options.source.file, "a correlation needs at least two complete pairs of numbers");

  PairedColumns pairs;
  for (const auto& entry : pairs_by_subject) {
    pairs.x.push_back(compute_mean(entry.second.x));
    pairs.y.push_back(compute_mean(entry.second.y));
  }
  if (incomplete_count > 0)
    pairs.notes.push_back(fmt::format("Rows excluded for a missing value: {}.", incomplete_count));
  if (options.average) pairs.notes.emplace_back("Each subject's rows were averaged.");
  return pairs;
}

}  // namespace spikestudy::cli
