#include "file_clock.hpp"

#include <algorithm>
#include <cmath>

namespace spikestudy {

void FileClock::add_block(ContinuousBlock block) {
  if (block.signal_s == 0) {
    blocks_.front() = block;
    return;
  }
  block.clock_s = std::max(block.clock_s, blocks_.back().clock_s);
  blocks_.push_back(block);
}

std::pair<bool, double> FileClock::to_signal_time(double clock_s) const {
  constexpr double tolerance_s = 1e-6;
  const auto next_block = std::ranges::upper_bound(blocks_.begin() + 1, blocks_.end(), clock_s + tolerance_s, {},
                                                   &ContinuousBlock::clock_s);
  const auto& block = *std::prev(next_block);
  const double signal_s = (clock_s - block.clock_s) * block.scale + block.signal_s;
  if (next_block != blocks_.end() && signal_s >= next_block->signal_s) return {true, next_block->signal_s};
  return {false, signal_s};
}

std::optional<Annotation> FileClock::convert_annotation(Annotation annotation, bool requires_onset) const {
  constexpr double tolerance_s = 1e-3;
  const auto [starts_in_gap, onset_s] = to_signal_time(annotation.onset_s);
  const double duration_s = to_signal_time(annotation.onset_s + annotation.duration_s).second - onset_s;
  if (starts_in_gap && (requires_onset || duration_s <= 0)) return std::nullopt;
  annotation.onset_s = onset_s;
  if (std::abs(duration_s - annotation.duration_s) > tolerance_s) annotation.duration_s = std::max(duration_s, 0.0);
  return annotation;
}

}  // namespace spikestudy
