#include "spikestudy/validation/folds.hpp"

#include <numeric>

#include "spikestudy/common/index_range.hpp"

namespace spikestudy {

std::size_t count_folds(const CrossValidationDesign& design) { return count_groups(design.folds); }

CrossValidationDesign make_leave_one_out_design(CrossValidationDesign design) {
  std::iota(design.folds.begin(), design.folds.end(), 0);
  return design;
}

GroupIds assign_stratified_folds(const CrossValidationDesign& design, std::size_t fold_count, Random random) {
  std::vector<double> class_by_unit(count_groups(design.units));
  if (design.class_count > 0 && is_constant_within(design.units, design.targets)) {
    for (std::size_t i = 0; i < design.units.size(); ++i) class_by_unit[design.units[i]] = design.targets[i];
  }
  auto unit_order = random.draw_permutation(class_by_unit.size());
  std::ranges::stable_sort(unit_order, {}, [&](std::size_t unit) { return class_by_unit[unit]; });
  GroupIds fold_by_unit(unit_order.size());
  for (std::size_t i = 0; i < unit_order.size(); ++i) fold_by_unit[unit_order[i]] = i % fold_count;
  GroupIds sample_folds;
  for (const auto unit : design.units) sample_folds.push_back(fold_by_unit[unit]);
  return sample_folds;
}

GroupIds split_into_blocks(const GroupIds& elements, const GroupIds& recordings, std::size_t block_count) {
  std::vector<IndexRange> ranges(count_groups(recordings), {elements.size(), 0});
  for (std::size_t i = 0; i < elements.size(); ++i) {
    auto& range = ranges[recordings[i]];
    range = {std::min(range.begin, elements[i]), std::max(range.end, elements[i] + 1)};
  }
  return assign_group_ids(elements.size(), [&](std::size_t i) {
    const auto range = ranges[recordings[i]];
    return (elements[i] - range.begin) * block_count / range.size();
  });
}

}  // namespace spikestudy
