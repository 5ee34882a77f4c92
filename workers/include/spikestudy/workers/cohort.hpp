#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "spikestudy/common/fields.hpp"

namespace spikestudy {

/// The names that correspond to a dataset's subject and cell indices. Only jobs that write tables receive them.
struct Cohort {
  struct Subject {
    std::string name;
    std::vector<std::string> levels;  ///< One level for each of `between_factors`.

    Fields fields() { return {{"name", name}, {"levels", levels}}; }
  };

  /// The factor levels by which the analysis was split. They are the leading columns of every table.
  OrderedMap<std::string> subset_levels;
  std::vector<std::string> between_factors;
  std::vector<std::string> within_factors;
  std::vector<std::vector<std::string>> cells;  ///< For each Sample::cell_index, the levels of `within_factors`.
  std::vector<Subject> subjects;

  Fields fields() {
    return {{"part", subset_levels},
            {"between", between_factors},
            {"within", within_factors},
            {"cells", cells},
            {"subjects", subjects}};
  }
};

/// With more levels than this, a factor's contrasts are limited to each level against the first and the previous one.
constexpr std::size_t max_pairwise_level_count = 8;

/// A comparison of a cell with an earlier cell that differs from it in one factor.
struct CellContrast {
  std::size_t earlier_cell_index = 0;
  std::vector<std::string> levels;  ///< The cell's levels, with "later - earlier" for that factor.
};

/// Returns the contrasts of each cell of `cohort`, in the order of the earlier cells.
std::vector<std::vector<CellContrast>> list_cell_contrasts(const Cohort& cohort);

/// Returns whether `name` collides, ignoring case, with a fixed column of a table that has one column per factor.
bool is_reserved_for_factors(std::string_view name);
/// Returns whether `name` collides, ignoring case, with a fixed column of any table. `subject` is allowed.
bool is_reserved_for_subsets(std::string_view name);

// These names are reserved only in an analysis that measures coupling.

/// Returns whether `name` collides, ignoring case, with a fixed column of a coupling table that has a column per
/// factor.
bool is_reserved_for_coupling_factors(std::string_view name);
/// Returns whether `name` collides, ignoring case, with a fixed column of any coupling table.
bool is_reserved_for_coupling_subsets(std::string_view name);

/// Returns whether `name` collides, ignoring case, with a fixed column of the tables of channel-wise tests.
bool is_reserved_for_channel_test_subsets(std::string_view name);
/// Returns whether `name` collides, ignoring case, with a column that only an analysis with an atlas has.
bool is_reserved_for_regions(std::string_view name);

/// Returns whether `name` collides, ignoring case, with a column that only the table `routes` has.
bool is_reserved_for_routes(std::string_view name);

/// Returns whether `name` collides, ignoring case, with a column that only a forecast has.
bool is_reserved_for_forecasts(std::string_view name);

}  // namespace spikestudy
