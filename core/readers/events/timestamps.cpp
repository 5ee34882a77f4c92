#include "timestamps.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>

#include "text/cell.hpp"
#include "text/tokenize.hpp"

namespace spikestudy {
namespace {

double compute_median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Returns the increase per time point over each interval of `lag` time points.
std::vector<double> compute_slopes(std::span<const double> values, std::size_t lag) {
  std::vector<double> slopes;
  for (std::size_t i = lag; i < values.size(); ++i) {
    const double slope = (values[i] - values[i - lag]) / static_cast<double>(lag);
    slopes.push_back(std::isfinite(slope) ? slope : 0);
  }
  return slopes;
}

bool is_near_period(double difference, double period) { return std::abs(difference - period) < 0.51 * period; }

/// Returns the number of values of a wrapping counter whose largest observed value is `max_value`.
double get_counter_modulus(double max_value) {
  if (max_value == 128 || max_value == 199 || max_value == 200) return max_value + 1;  // Emotiv EPOC, OpenBCI Ganglion.
  return std::exp2(std::ceil(std::log2(max_value + 1)));
}

}  // namespace

std::vector<CounterGap> find_counter_gaps(std::span<const double> counter, bool wraps) {
  std::vector<double> differences;
  std::vector<double> increments;
  for (std::size_t i = 1; i < counter.size(); ++i) {
    const double difference = std::round(counter[i]) - std::round(counter[i - 1]);
    differences.push_back(std::isfinite(difference) ? difference : 0);
    if (differences.back() > 0) increments.push_back(difference);
  }
  if (increments.empty()) return {};
  const double increment = compute_median(std::move(increments));
  if (increment > 2) return {};
  // Some devices count packets of several time points.
  const bool repeats_values = 5 * std::ranges::count(differences, 0.0) > std::ssize(differences);
  const double modulus = get_counter_modulus(std::round(std::ranges::max(counter)));
  std::vector<CounterGap> gaps;
  for (std::size_t i = 0; i < differences.size(); ++i) {
    const double difference = wraps && differences[i] < 0 ? differences[i] + modulus : differences[i];
    if (difference == increment || (difference == 0 && repeats_values)) continue;
    gaps.push_back({i + 1, std::max(0.0, difference / increment - 1)});
  }
  if (3 * gaps.size() > differences.size()) gaps.clear();
  return gaps;
}

std::optional<double> parse_timestamp(std::string_view text) {
  const auto consume_number = [&](char end) { return parse_number(consume_token(text, end)).value_or(-1); };
  double day_count = 0;
  if (text.size() > 11 && text[4] == '-' && text[7] == '-') {
    const std::array date{consume_number('-'), consume_number('-'), consume_number(text.find('T') == 2 ? 'T' : ' ')};
    if (std::ranges::min(date) < 0 || std::ranges::max(date) > 9999) return std::nullopt;
    const std::chrono::sys_days day =
        std::chrono::year(static_cast<int>(date[0])) / static_cast<int>(date[1]) / static_cast<int>(date[2]);
    day_count = static_cast<double>(day.time_since_epoch().count());
  }
  text = text.substr(0, text.find_first_of("Z+-"));  // The time zone.
  const std::array time{consume_number(':'), consume_number(':'), consume_number(':')};
  if (std::ranges::min(time) < 0 || !text.empty()) return std::nullopt;
  return ((day_count * 24 + time[0]) * 60 + time[1]) * 60 + time[2];
}

bool is_uniformly_increasing(std::span<const double> values) {
  if (values.size() < 8) return false;
  const auto differences = compute_slopes(values, 1);
  const double period = compute_median(differences);
  const auto count = std::ranges::count_if(differences, [&](double value) { return is_near_period(value, period); });
  return 10 * count >= 9 * std::ssize(differences);
}

Timestamps::Timestamps(std::vector<double> times, double rate_hz)
    : times_(std::move(times)),
      rate_hz_(rate_hz),
      window_length_(static_cast<std::size_t>(std::clamp(2 * rate_hz, 64.0, 4096.0))) {
  estimate_period();
  if (!(period_ > 0)) return;
  find_jumps();
  update_rate_match();
}

void Timestamps::estimate_period() {
  std::vector<double> differences;
  for (std::size_t i = 1; i < times_.size(); ++i) {
    const bool is_restart = times_[i] == times_[0] && times_[i - 1] > times_[0];
    if (!is_restart) differences.push_back(times_[i] - times_[i - 1]);
  }
  const double median = compute_median(differences);
  double regular_sum = 0;
  double regular_count = 0;
  double short_count = 0;
  for (const double difference : differences) {
    if (is_near_period(difference, median)) {
      regular_sum += difference;
      ++regular_count;
    } else if (difference < median) {
      ++short_count;
    }
  }
  // Gaps only lengthen differences, whereas jitter also shortens them. Timestamps that are rounded to a coarse unit
  // have differences that alternate between two values.
  const auto count = static_cast<double>(differences.size());
  is_regular_ = median > 0 && short_count <= 0.01 * count + 1 && regular_count + 2 >= 0.95 * count;
  period_ = is_regular_
                ? regular_sum / regular_count
                : compute_median(compute_slopes(times_, std::clamp<std::size_t>(times_.size() / 3, 1, window_length_)));
  if (!(period_ > 0)) period_ = median;
  if (!(period_ > 0)) return;
  unit_s_ = std::ranges::min({1.0, 1e-3, 1e-6, 1e-9, 1 / rate_hz_}, {},
                             [&](double unit_s) { return std::abs(std::log(period_ * unit_s * rate_hz_)); });
  // Irregular timestamps give only a rough estimate, so jumps are detected relative to the nominal period.
  const double nominal_period = 1 / (rate_hz_ * unit_s_);
  if (!is_regular_ && std::abs(period_ / nominal_period - 1) < 0.6) period_ = nominal_period;
}

bool Timestamps::is_persistent_jump(std::size_t index, double sign, std::size_t begin, std::size_t end) const {
  double max_preceding_offset = -std::numeric_limits<double>::infinity();
  double min_following_offset = std::numeric_limits<double>::infinity();
  for (std::size_t distance = 0; distance < window_length_; ++distance) {
    if (index > begin + distance)
      max_preceding_offset = std::max(max_preceding_offset, sign * get_offset(index - 1 - distance));
    if (index + distance < end)
      min_following_offset = std::min(min_following_offset, sign * get_offset(index + distance));
    if (min_following_offset - max_preceding_offset < 0.6 * period_) return false;
  }
  return true;
}

void Timestamps::find_jumps() {
  const std::size_t count = times_.size();
  const double max_jitter = std::max(4 * period_, is_regular_ ? 0 : 1.5 / unit_s_);
  const auto get_period_deviation = [&](std::size_t i) { return times_[i] - times_[i - 1] - period_; };
  for (std::size_t i = 1; i < count; ++i) {
    if (times_[i] >= times_[i - 1]) continue;
    const bool is_restart = times_[i] == times_[0] && is_regular_;
    if (is_restart || -get_period_deviation(i) > max_jitter || is_persistent_jump(i, -1, 0, count))
      restarts_.push_back(i);
  }
  std::size_t begin = 0;
  for (std::size_t block_index = 0; block_index <= restarts_.size(); ++block_index) {
    const std::size_t end = block_index < restarts_.size() ? restarts_[block_index] : count;
    for (std::size_t i = begin + 1; i < end; ++i) {
      if (get_period_deviation(i) > max_jitter || is_persistent_jump(i, 1, begin, end)) {
        gaps_.push_back(i);
      } else {
        jitter_ = std::max(jitter_, std::abs(get_period_deviation(i)));
      }
    }
    begin = end;
  }
}

void Timestamps::update_rate_match() {
  double elapsed_time = 0;
  double count = 0;
  for (std::size_t i = 1; i < times_.size(); ++i) {
    if (std::ranges::binary_search(gaps_, i) || std::ranges::binary_search(restarts_, i)) continue;
    elapsed_time += times_[i] - times_[i - 1];
    ++count;
  }
  const double expected_time = count / (rate_hz_ * unit_s_);
  const double jitter_allowance = std::min(jitter_ * static_cast<double>(gaps_.size() + 1), expected_time / 3);
  matches_rate_ = std::abs(elapsed_time - expected_time) <= 0.02 * expected_time + jitter_allowance &&
                  2 * count + 1 >= static_cast<double>(times_.size());
  if (!matches_rate_ && count > 0) period_ = elapsed_time / count;
}

FileClock Timestamps::build_clock(std::span<const std::size_t> boundaries) const {
  // Delays only increase timestamps, so the smallest offset nearby is the best estimate.
  const auto estimate_time_s = [&](std::size_t index, std::size_t begin, std::size_t end) {
    double offset = get_offset(index);
    for (std::size_t i = begin; i < end && !is_regular_; ++i) offset = std::min(offset, get_offset(i));
    return (offset + static_cast<double>(index) * period_) * unit_s_;
  };
  FileClock clock;
  const double first_s = estimate_time_s(0, 0, std::min(boundaries[1], window_length_));
  clock.origin_s = get_time_s(0) + first_s;
  for (std::size_t i = 0; i + 1 < boundaries.size(); ++i) {
    const std::size_t begin = boundaries[i];
    const std::size_t end = boundaries[i + 1];
    const std::size_t window_length = std::min(window_length_, end - begin);
    const double begin_s = estimate_time_s(begin, begin, begin + window_length);
    const double clock_duration_s = estimate_time_s(end - 1, end - window_length, end) - begin_s;
    const double signal_duration_s = static_cast<double>(end - 1 - begin) / rate_hz_;
    const bool has_drift =
        clock_duration_s > 0 && std::abs(clock_duration_s - signal_duration_s) > 1 / rate_hz_ + jitter_ * unit_s_;
    clock.add_block({begin_s - first_s, static_cast<double>(begin) / rate_hz_,
                     has_drift ? signal_duration_s / clock_duration_s : 1});
  }
  return clock;
}

}  // namespace spikestudy
