#pragma once

#include <algorithm>
#include <map>
#include <vector>

namespace spikestudy {

/// For each sample, the index of its group. Groups are numbered from 0.
using GroupIds = std::vector<std::size_t>;

/// Groups the samples by `get_key(sample_index)`, and numbers the groups in order of first appearance.
template <class Key>
GroupIds assign_group_ids(std::size_t sample_count, const Key& get_key) {
  std::map<decltype(get_key(0)), std::size_t> ids_by_key;
  GroupIds ids;
  for (std::size_t i = 0; i < sample_count; ++i)
    ids.push_back(ids_by_key.emplace(get_key(i), ids_by_key.size()).first->second);
  return ids;
}

inline std::size_t count_groups(const GroupIds& ids) { return std::ranges::max(ids) + 1; }

/// Returns whether all samples with the same group ID have the same value.
template <class Value>
bool is_constant_within(const GroupIds& ids, const std::vector<Value>& values) {
  std::map<std::size_t, Value> first_values;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (first_values.emplace(ids[i], values[i]).first->second != values[i]) return false;
  }
  return true;
}

}  // namespace spikestudy
