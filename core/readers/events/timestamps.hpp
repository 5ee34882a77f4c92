#pragma once

// Detects discontinuities from the timestamps or the counter column of a recording.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "file_clock.hpp"

namespace spikestudy {

struct CounterGap {
  std::size_t index = 0;     ///< The index of the first time point after the gap.
  double dropped_count = 0;  ///< The number of missing time points, or 0 if the counter restarts.
};

/// Returns an empty vector if `counter` does not count time points. If `wraps`, an overflow to 0 is not a gap.
std::vector<CounterGap> find_counter_gaps(std::span<const double> counter, bool wraps);

/// Parses a time of day such as "10:00:01.168", with or without an ISO date before it, into seconds.
std::optional<double> parse_timestamp(std::string_view text);

/// Returns whether at least 90% of the differences between successive `values` are positive and nearly equal, which
/// distinguishes a time column from a signal.
bool is_uniformly_increasing(std::span<const double> values);

/// Analyses one timestamp per time point. The unit is inferred: s, ms, µs, ns or time points. Timestamps may be
/// rounded, or assigned in bursts as by a wireless headset, so only persistent offsets count as jumps.
class Timestamps {
 public:
  Timestamps(std::vector<double> times, double rate_hz);

  /// Whether the timestamps advance at `rate_hz` between the jumps, to within 2%.
  bool matches_rate() const { return matches_rate_; }
  /// The increase per time point between jumps, in the unit of the timestamps.
  double get_period() const { return period_; }
  double get_time_s(std::size_t index) const { return times_[index] * unit_s_; }
  /// Returns the indices of the time points at which the time jumps backwards.
  const std::vector<std::size_t>& get_restarts() const { return restarts_; }
  /// The indices of the time points that follow missing time points.
  const std::vector<std::size_t>& get_gaps() const { return gaps_; }

  /// `boundaries` are the ascending indices at which continuous blocks begin, from 0, followed by the time point count.
  FileClock build_clock(std::span<const std::size_t> boundaries) const;

 private:
  void estimate_period();
  void find_jumps();
  void update_rate_match();
  /// Returns the timestamp at `index` minus the time predicted from the first timestamp and `period_`.
  double get_offset(std::size_t index) const {
    return times_[index] - times_[0] - static_cast<double>(index) * period_;
  }
  bool is_persistent_jump(std::size_t index, double sign, std::size_t begin, std::size_t end) const;

  std::vector<double> times_;
  double rate_hz_;
  std::size_t window_length_;  ///< The number of time points over which a timestamp delay is transient.
  double unit_s_ = 1;
  double period_ = 0;
  double jitter_ = 0;  ///< The largest deviation from `period_` that is not a jump.
  bool is_regular_ = true;
  bool matches_rate_ = false;
  std::vector<std::size_t> restarts_;
  std::vector<std::size_t> gaps_;
};

}  // namespace spikestudy
