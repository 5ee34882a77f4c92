#pragma once

#include <optional>
#include <vector>

#include "spikestudy/readers/recording.hpp"

namespace spikestudy {

/// Converts times from a file's clock, which advances during gaps, to the time axis of the stored time points. Both
/// axes start at the first time point.
class FileClock {
 public:
  /// The start time of a continuous block on both axes.
  struct ContinuousBlock {
    double clock_s = 0;
    double signal_s = 0;
    double scale = 1;  ///< Seconds of signal per second of the clock.
  };

  /// Blocks must be added in order. A `block` whose `signal_s` is 0 replaces the initial block.
  void add_block(ContinuousBlock block);
  const ContinuousBlock& get_last_block() const { return blocks_.back(); }

  /// Returns nullopt if `annotation` lies entirely in a gap. An annotation that starts in a gap is trimmed to the
  /// signal, or dropped if `requires_onset` is set.
  std::optional<Annotation> convert_annotation(Annotation annotation, bool requires_onset) const;

  double origin_s = 0;  ///< The file's timestamp of the first time point.

 private:
  /// Returns whether `clock_s` is in a gap, and the corresponding time of the signal.
  std::pair<bool, double> to_signal_time(double clock_s) const;

  std::vector<ContinuousBlock> blocks_{1};
};

}  // namespace spikestudy
