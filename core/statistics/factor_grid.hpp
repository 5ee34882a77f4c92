#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "spikestudy/statistics/long_table.hpp"

namespace spikestudy {

/// The Cartesian product of the levels that the given factors have in a table.
class FactorGrid {
 public:
  /// One level index per factor. In sorted keys, the last factor varies fastest.
  using Key = std::vector<std::size_t>;

  FactorGrid(const LongTable& table, std::span<const std::string> factors);

  Key make_key(const Observation& row) const;
  std::vector<std::string> get_levels(const Key& key) const;
  /// Formats `key` for messages, as "time = T1, site = frontal". A shorter key refers to the leading factors.
  std::string format_key(const Key& key) const;
  /// Returns all combinations in sorted order. Throws InputError if there are more than 100,000, which indicates that a
  /// factor is not categorical.
  std::vector<Key> list_keys() const;
  std::vector<std::size_t> get_level_counts() const;

 private:
  struct Factor {
    std::string name;
    std::size_t column_index;
    std::vector<std::string> levels;
    std::map<std::string, std::size_t> level_indices;
  };
  std::vector<Factor> factors_;
};

/// Returns " at time = T1, site = frontal" for messages about a subset of a table, or "" if `factors` is empty.
std::string format_subset_location(std::span<const std::string> factors, std::span<const std::string> levels);

}  // namespace spikestudy
