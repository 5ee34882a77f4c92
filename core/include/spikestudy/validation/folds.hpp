#pragma once

// The assignment of samples to cross-validation folds.

#include <optional>

#include "spikestudy/common/fields.hpp"
#include "spikestudy/random/random.hpp"
#include "spikestudy/validation/forecast_folds.hpp"
#include "spikestudy/validation/group_ids.hpp"

namespace spikestudy {

/// The prediction targets and the grouping of samples. Each list has one entry per sample of the Dataset.
struct CrossValidationDesign {
  std::size_t class_count = 0;  ///< 0 for regression.
  std::vector<double> targets;
  std::vector<std::size_t> folds;
  std::vector<std::size_t> units;   ///< The subject, run or block that is never split across folds.
  std::vector<std::size_t> blocks;  ///< With `strata`, the exchangeability structure for a LabelPermuter.
  std::vector<std::size_t> strata;
  /// Set for a forecast, whose `targets` are changes from the last value. It replaces `folds` in splitting the samples.
  std::optional<ForecastTimeline> timeline;

  Fields fields() {
    return {{"classes", class_count},
            {"targets", targets},
            {"folds", folds},
            {"units", units},
            {"blocks", blocks},
            {"strata", strata},
            {"timeline", timeline, {}, {}, true}};
  }
};

std::size_t count_folds(const CrossValidationDesign& design);

/// Returns `design` with one fold per sample, which is the protocol of the NeuCube papers.
CrossValidationDesign make_leave_one_out_design(CrossValidationDesign design);

/// Returns each sample's fold. The units of `design` are assigned at random, and stratified by class if each unit has
/// only one class.
GroupIds assign_stratified_folds(const CrossValidationDesign& design, std::size_t fold_count, Random random);

/// Divides each recording's `elements`, which are numbered chronologically, into `block_count` contiguous blocks.
/// Returns each sample's block.
GroupIds split_into_blocks(const GroupIds& elements, const GroupIds& recordings, std::size_t block_count);

}  // namespace spikestudy
