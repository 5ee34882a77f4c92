#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "spikestudy/common/fields.hpp"

namespace spikestudy {

struct Observation {
  std::string subject;
  std::vector<std::string> levels;  ///< One level for each factor of the table.
  double value = 0;                 ///< NaN if missing.
};

/// A numeric property of the subjects, such as age.
struct Covariate {
  std::string name;
  std::map<std::string, double> values;  ///< By subject. It has no entry for a subject whose value is missing.
};

/// Measurements in long format, one per row. Factors are categorical, and their levels are ordered by first appearance.
/// An analysis averages each subject's values over the factors that are not in its design.
struct LongTable {
  std::vector<std::string> factors;
  std::vector<Observation> rows;
  std::vector<Covariate> covariates;  ///< ANOVAs and comparisons between groups are adjusted for these.

  /// Returns the index of `factor` in `factors`. All three member functions throw InputError for an unknown `factor`.
  std::size_t get_factor_index(const std::string& factor) const;
  std::vector<std::string> list_levels(const std::string& factor) const;
  /// Returns whether any subject has rows at more than one level of `factor`.
  bool is_within_subject_factor(const std::string& factor) const;
};

struct LongTableSubset {
  std::vector<std::string> levels;  ///< One level for each factor that the table was split by.
  LongTable table;                  ///< The matching rows, with all factors and covariates of the original table.
};

/// Returns one subset for each combination of the levels of `factors` that occurs in `table`, ordered with the last
/// factor varying fastest. Throws InputError for an unknown factor.
std::vector<LongTableSubset> split_by_factors(const LongTable& table, std::span<const std::string> factors);

/// How to handle a table that does not have exactly one value per subject and cell. By default it is rejected.
struct TableCleaningOptions {
  bool drop_incomplete = false;
  bool average_duplicates = false;  ///< Applies to rows with the same subject and the same level of every factor.

  Fields fields() {
    return {{"drop_incomplete", drop_incomplete, "Exclude every subject who has a missing value in any cell."},
            {"average", average_duplicates, "Average the rows that have the same subject and cell."}};
  }
};

}  // namespace spikestudy
