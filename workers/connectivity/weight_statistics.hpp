#pragma once

#include "cell_models.hpp"

namespace spikestudy {

/// A per-channel or per-region quantity of the subjects' models, and its column's name.
struct Measure {
  std::string name;
  std::vector<double> CellModel::* values;
  /// An adjusted weight depends on all channels, and in a region that no input drives it follows the whole cube's mean.
  /// It can compare channels or regions, but cannot locate an effect at one of them.
  bool can_locate_effects = true;

  bool depends_on_cube() const { return values != &CellModel::baseline_measures; }
};

/// Returns the adjusted weight, which is the primary measure, and then the raw weight and the baseline measure or, for
/// regions, the weight change.
std::vector<Measure> list_measures(const WeightAnalysisConfig& config);

/// Adds the tables of descriptive statistics, tests and correlations. `models` is indexed by subject and cell.
void add_weight_statistics(TableWriter& tables, const Cohort& cohort, const WeightAnalysisConfig& config,
                           const std::vector<std::vector<CellModel>>& models);

}  // namespace spikestudy
