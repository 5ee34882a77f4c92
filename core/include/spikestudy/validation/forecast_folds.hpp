#pragma once

// Forward-chaining folds, which train on the past and test on the future.

#include <optional>
#include <span>

#include "spikestudy/common/fields.hpp"
#include "spikestudy/validation/group_ids.hpp"

namespace spikestudy {

/// The times of a forecast's windows, in time points on an axis that all subjects share.
struct ForecastTimeline {
  std::vector<std::size_t> origins;  ///< The last time point of each sample.
  std::size_t horizon = 0;           ///< The largest distance from an origin to its target.
  /// Inner fold k tests from entry k, and outer fold k from entry k + 1. Each test period ends at the following entry.
  std::vector<std::size_t> period_starts;
  std::vector<double> last_values;  ///< The target variable at each origin.
  bool has_dates = false;           ///< Whether the axis follows the calendar.

  Fields fields() {
    return {{"origins", origins},
            {"horizon", horizon},
            {"period_starts", period_starts},
            {"last_values", last_values},
            {"has_dates", has_dates, "", {}, true}};
  }
};

/// Returns an index for each of `times`, on the shortest axis that preserves their order and on which no subject has
/// two different times at one index. `subject_ids` has one entry per time.
std::vector<std::size_t> assign_time_indices(std::span<const double> times, std::span<const std::size_t> subject_ids);

/// Returns ForecastTimeline::period_starts for `fold_count` outer folds. They divide `origins`, which must not be
/// empty, into `fold_count` + 1 equal parts. The first inner fold tests the second half of the first part.
std::vector<std::size_t> compute_period_starts(std::vector<std::size_t> origins, std::size_t fold_count);

struct ForecastSplit {
  std::vector<std::size_t> training_indices;
  std::vector<std::size_t> test_indices;
};

/// Splits `sample_indices` for one fold. Every training target precedes the test period. The test targets of inner fold
/// k precede the test period of outer fold k, so inner folds 0 to k may select that fold's parameters.
ForecastSplit split_forecast_samples(const ForecastTimeline& timeline, std::span<const std::size_t> sample_indices,
                                     std::size_t fold_index, bool is_inner);

/// Divides the range of `times`, which must not be empty, into `block_count` blocks of equal duration. Returns the
/// block of each time. Empty blocks are not numbered.
GroupIds assign_time_blocks(std::span<const std::size_t> times, std::size_t block_count);

}  // namespace spikestudy
