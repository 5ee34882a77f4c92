#include "subject_means.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "factor_grid.hpp"
#include "moments.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

using Key = FactorGrid::Key;
using Names = std::vector<std::string>;

Names concatenate_names(Names first, const Names& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool has_name(const Names& names, const std::string& name) { return std::ranges::find(names, name) != names.end(); }

std::string format_short_list(const Names& items) { return format_truncated_list(items, 6, "; "); }

/// Throws InputError for the errors that prevent all further checks: an empty table, or an unknown or repeated factor.
void check_factors(const LongTable& table, const AnovaDesign& design) {
  if (table.rows.empty()) throw InputError("", "there are no rows to analyse");
  DiagnosticList diagnostics;
  const auto design_factors = concatenate_names(design.between_factors, design.within_factors);
  for (const auto& factor : design_factors) {
    diagnostics.catch_errors("", [&] { table.get_factor_index(factor); });
    if (std::ranges::count(design_factors, factor) > 1)
      diagnostics.add("", fmt::format("factor \"{}\" appears more than once in the design", factor));
  }
  for (const auto& covariate : table.covariates) {
    if (has_name(table.factors, covariate.name))
      diagnostics.add("", fmt::format("\"{}\" cannot be both a factor and a covariate", covariate.name));
  }
  diagnostics.throw_if_any();
}

struct SubjectRows {
  std::string name;
  std::set<Key> groups;
  /// The non-missing values, keyed by the levels of the within factors followed by those of the averaged factors.
  std::map<Key, std::vector<double>> cells;
  std::set<Key> duplicate_cells;
};

/// Groups a table's rows by subject and cell, and validates them.
class SubjectCellIndex {
 public:
  SubjectCellIndex(const LongTable& table, const AnovaDesign& design)
      : design_(design),
        covariates_(table.covariates),
        group_grid_(table, design.between_factors),
        within_grid_(table, design.within_factors),
        cell_grid_(table, list_cell_factors(table, design)) {
    std::map<std::string, std::size_t> subject_indices;
    std::set<std::pair<std::string, Names>> row_keys;
    for (const auto& row : table.rows) {
      const auto [iterator, is_new] = subject_indices.emplace(row.subject, subjects_.size());
      if (is_new) subjects_.push_back({row.subject});
      auto& subject = subjects_[iterator->second];
      const auto cell = cell_grid_.make_key(row);
      subject.groups.insert(group_grid_.make_key(row));
      required_cells_.insert(cell);
      if (!row_keys.emplace(row.subject, row.levels).second) subject.duplicate_cells.insert(cell);
      if (std::isfinite(row.value)) subject.cells[cell].push_back(row.value);
    }
    for (const auto& cell : within_grid_.list_keys()) {
      const auto lower_bound = required_cells_.lower_bound(cell);
      if (lower_bound == required_cells_.end() || !std::equal(cell.begin(), cell.end(), lower_bound->begin()))
        required_cells_.insert(cell);
    }
  }

  void check_group_membership(DiagnosticList& diagnostics) const {
    for (const auto& subject : subjects_) {
      if (subject.groups.size() == 1) continue;
      Names group_names;
      for (const auto& group : subject.groups) group_names.push_back(group_grid_.format_key(group));
      diagnostics.add("", fmt::format("subject \"{}\" is in more than one group ({}); give each subject a unique "
                                      "label, or make the factor a within factor",
                                      subject.name, format_short_list(group_names)));
    }
  }

  void check_duplicates(bool should_average, DiagnosticList& diagnostics) {
    std::size_t duplicate_cell_count = 0;
    for (const auto& subject : subjects_) {
      duplicate_cell_count += subject.duplicate_cells.size();
      if (should_average || subject.duplicate_cells.empty()) continue;
      diagnostics.add(
          "",
          fmt::format(
              "subject \"{}\" has more than one row{}; keep one row, or specify the factor that distinguishes the rows",
              subject.name, format_cell_clause(subject.duplicate_cells)));
    }
    if (duplicate_cell_count > 0)
      notes_.push_back(fmt::format("Rows were averaged in {} of the subjects' cells.", duplicate_cell_count));
  }

  void check_completeness(bool should_drop, DiagnosticList& diagnostics) {
    if (!should_drop) check_single_subject_cells(diagnostics);
    Names dropped_subjects;
    std::erase_if(subjects_, [&](const SubjectRows& subject) {
      std::set<Key> missing_cells = required_cells_;
      for (const auto& entry : subject.cells) missing_cells.erase(entry.first);
      const auto missing_covariate = std::ranges::find_if(
          covariates_, [&](const Covariate& covariate) { return !covariate.values.contains(subject.name); });
      if (missing_cells.empty() && missing_covariate == covariates_.end()) return false;
      if (should_drop) {
        dropped_subjects.push_back(subject.name);
      } else {
        diagnostics.add(
            "", fmt::format("subject \"{}\" has no value{}; add the value, or exclude the subject", subject.name,
                            missing_cells.empty() ? fmt::format(" of covariate \"{}\"", missing_covariate->name)
                                                  : format_cell_clause(missing_cells)));
      }
      return should_drop;
    });
    if (subjects_.empty()) diagnostics.add("", "no subject has a value in every cell");
    if (!dropped_subjects.empty())
      notes_.push_back(
          fmt::format("Subjects excluded because of missing values: {}.", fmt::join(dropped_subjects, ", ")));
  }

  /// Reports cells that only one subject has. Otherwise a mistyped level would appear only as a missing value in all
  /// other subjects.
  void check_single_subject_cells(DiagnosticList& diagnostics) const {
    std::map<Key, Names> subjects_by_cell;
    for (const auto& subject : subjects_) {
      for (const auto& entry : subject.cells) subjects_by_cell[entry.first].push_back(subject.name);
    }
    for (const auto& [cell, subject_names] : subjects_by_cell) {
      if (subject_names.size() > 1 || subjects_.size() < 3) continue;
      diagnostics.add("", fmt::format("only subject \"{}\" has a value{}; check for a mistyped level", subject_names[0],
                                      format_cell_clause({cell})));
    }
  }

  void check_group_sizes(DiagnosticList& diagnostics) {
    std::map<Key, std::size_t> group_sizes;
    for (const auto& subject : subjects_) {
      for (const auto& group : subject.groups) ++group_sizes[group];
    }
    if (group_sizes.empty()) return;
    Names empty_groups;
    for (const auto& group : group_grid_.list_keys()) {
      const auto iterator = group_sizes.find(group);
      if (iterator == group_sizes.end()) {
        empty_groups.push_back(group_grid_.format_key(group));
      } else if (iterator->second == 1) {
        notes_.push_back(fmt::format("Only one subject has {}.", group_grid_.format_key(group)));
      }
    }
    if (!empty_groups.empty()) {
      diagnostics.add(
          "", fmt::format("no subject has {}; every combination of the between factors requires at least one subject",
                          format_short_list(empty_groups)));
    }
    if (std::ranges::all_of(group_sizes, [](const auto& entry) { return entry.second == 1; })) {
      diagnostics.add(
          "", fmt::format("the error term has no degrees of freedom, because {} only one subject; add more subjects",
                          design_.between_factors.empty() ? "there is" : "each group has"));
    }
  }

  SubjectMeans compute_means() {
    std::ranges::stable_sort(subjects_, {}, &SubjectRows::groups);
    SubjectMeans result{{concatenate_names(design_.between_factors, design_.within_factors), {}, covariates_},
                        subjects_.size(),
                        notes_};
    for (const auto& subject : subjects_) {
      std::map<Key, std::vector<double>> within_cell_values;
      for (const auto& [cell, values] : subject.cells) {
        within_cell_values[Key(cell.begin(), cell.begin() + std::ssize(design_.within_factors))].push_back(
            compute_mean(values));
      }
      const auto group = group_grid_.get_levels(*subject.groups.begin());
      for (const auto& [cell, values] : within_cell_values) {
        result.table.rows.push_back(
            {subject.name, concatenate_names(group, within_grid_.get_levels(cell)), compute_mean(values)});
      }
    }
    return result;
  }

 private:
  /// Returns the within factors of `design` plus all other factors that vary within subjects. A mean over a factor is
  /// comparable between subjects only if all subjects have the same levels of it.
  static Names list_cell_factors(const LongTable& table, const AnovaDesign& design) {
    return add_factors_to_design(design, table, table.factors).within_factors;
  }

  std::string format_cell_clause(const std::set<Key>& cells) const {
    if (cells.begin()->empty()) return "";
    Names names;
    for (const auto& cell : cells) names.push_back(cell_grid_.format_key(cell));
    return " for " + format_short_list(names);
  }

  AnovaDesign design_;
  const std::vector<Covariate>& covariates_;
  FactorGrid group_grid_;
  FactorGrid within_grid_;
  FactorGrid cell_grid_;
  std::vector<SubjectRows> subjects_;
  std::set<Key> required_cells_;
  Names notes_;
};

/// Returns whether `levels` are many different numbers, other than the codes 0, 1, 2, ... or 1, 2, 3, ...
bool is_numeric_variable(const Names& levels) {
  constexpr std::size_t max_numeric_level_count = 5;
  if (levels.size() <= max_numeric_level_count) return false;
  std::set<double> numbers;
  for (auto level : levels) {
    std::ranges::replace(level, ',', '.');
    double number = 0;
    const char* const end = level.data() + level.size();
    if (std::from_chars(level.data(), end, number).ptr != end || !std::isfinite(number)) return false;
    numbers.insert(number);
  }
  double next_code = *numbers.begin() == 0 ? 0 : 1;
  return !std::ranges::all_of(numbers, [&](double number) { return number == next_code++; });
}

void check_levels(const LongTable& table, const AnovaDesign& design, DiagnosticList& diagnostics) {
  const auto design_factors = concatenate_names(design.between_factors, design.within_factors);
  if (design_factors.empty()) diagnostics.add("", "there is no factor to test; specify a within or a between factor");
  for (const auto& factor : design_factors) {
    const auto levels = table.list_levels(factor);
    if (levels.size() == 1) {
      diagnostics.add(
          "", fmt::format("factor \"{}\" has only one level, \"{}\"; remove it from the design", factor, levels[0]));
    } else if (has_name(design.within_factors, factor) && !table.is_within_subject_factor(factor)) {
      diagnostics.add("", fmt::format("no subject has two levels of \"{}\"; make it a between factor", factor));
    } else if (has_name(design.between_factors, factor) && is_numeric_variable(levels)) {
      diagnostics.add(
          "", fmt::format("between factor \"{}\" has {} numeric levels, each of which would be a group; list it "
                          "in covariates instead or, if the levels are groups, give them names",
                          factor, levels.size()));
    }
  }
}

}  // namespace

SubjectMeans compute_subject_means(const LongTable& table, const AnovaDesign& design,
                                   const TableCleaningOptions& cleaning_options, AnalysisPurpose purpose) {
  check_factors(table, design);
  DiagnosticList diagnostics;
  if (purpose == AnalysisPurpose::hypothesis_test) check_levels(table, design, diagnostics);
  SubjectCellIndex cell_index(table, design);
  cell_index.check_group_membership(diagnostics);
  cell_index.check_duplicates(cleaning_options.average_duplicates, diagnostics);
  cell_index.check_completeness(cleaning_options.drop_incomplete, diagnostics);
  if (purpose == AnalysisPurpose::hypothesis_test) cell_index.check_group_sizes(diagnostics);
  diagnostics.throw_if_any();
  return cell_index.compute_means();
}

AnovaDesign add_factors_to_design(AnovaDesign design, const LongTable& table, std::span<const std::string> factors) {
  const auto design_factors = concatenate_names(design.between_factors, design.within_factors);
  for (const auto& factor : factors) {
    if (has_name(design_factors, factor)) continue;
    (table.is_within_subject_factor(factor) ? design.within_factors : design.between_factors).push_back(factor);
  }
  return design;
}

std::vector<double> extract_values(const LongTable& table) {
  std::vector<double> values(table.rows.size());
  std::ranges::transform(table.rows, values.begin(), &Observation::value);
  return values;
}

}  // namespace spikestudy
