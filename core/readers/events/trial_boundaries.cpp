#include "trial_boundaries.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "marks.hpp"
#include "triggers.hpp"

namespace spikestudy {
namespace {

/// Returns the distinct time point indices of the annotations that are not marks.
std::set<std::size_t> get_event_indices(const RecordingLayout& layout) {
  const auto& channel = get_primary_channel(layout);
  std::set<std::size_t> indices;
  for (const auto& event : layout.annotations) {
    if (!is_artefact_or_boundary(event.text)) indices.insert(channel.to_time_point(event.onset_s));
  }
  return indices;
}

/// Returns the first offset at which each of `epoch_count` epochs has an event, to within one time point.
std::optional<std::size_t> find_event_offset(const std::set<std::size_t>& indices, std::size_t epoch_length,
                                             std::size_t epoch_count) {
  for (const auto offset : indices) {
    if (offset >= epoch_length) break;
    const auto has_event = [&](std::size_t epoch) {
      const auto candidate = indices.lower_bound(offset + epoch * epoch_length - 1);
      return candidate != indices.end() && *candidate <= offset + epoch * epoch_length + 1;
    };
    std::size_t epoch = 1;
    while (epoch < epoch_count && has_event(epoch)) ++epoch;
    if (epoch >= epoch_count) return offset;
  }
  return std::nullopt;
}

/// Returns the time point indices at which one annotation ends and the next begins, if they cover the recording.
std::vector<std::size_t> find_contiguous_boundaries(const RecordingLayout& layout) {
  const auto& channel = get_primary_channel(layout);
  std::vector<std::size_t> boundaries;
  std::size_t covered_count = 0;
  for (const auto& event : layout.annotations) {
    const auto begin = channel.to_time_point(event.onset_s);
    const auto end = channel.to_time_point(event.onset_s + event.duration_s);
    if (end <= begin + 2 || begin > covered_count + 1 || begin + 1 < covered_count) continue;
    if (covered_count > 0) boundaries.push_back(begin);
    covered_count = end;
  }
  if (10 * covered_count < 9 * channel.time_point_count) boundaries.clear();
  return boundaries;
}

}  // namespace

bool has_signal_jumps(RecordingFile& recording, std::span<const std::size_t> boundaries) {
  constexpr std::size_t margin = 4;  // The number of reference differences on each side of a boundary.
  constexpr std::size_t lag_count = 2 * margin + 1;
  constexpr std::size_t max_boundary_count = 64;
  constexpr std::size_t max_channel_count = 64;
  const auto& layout = recording.layout;
  const auto& primary_channel = get_primary_channel(layout);
  std::vector<std::size_t> channel_indices;
  for (std::size_t c = 0; c < layout.channels.size() && channel_indices.size() < max_channel_count; ++c) {
    const auto& channel = layout.channels[c];
    const bool is_signal = !is_trigger_channel(channel.stored_label.empty() ? channel.label : channel.stored_label, "");
    if (is_signal && channel.time_point_count == primary_channel.time_point_count) channel_indices.push_back(c);
  }
  std::vector<Signal> excerpts;
  for (std::size_t i = 0; i < boundaries.size() && !channel_indices.empty();
       i += 1 + boundaries.size() / max_boundary_count) {
    if (boundaries[i] <= margin || boundaries[i] + margin >= primary_channel.time_point_count) continue;
    recording.read(channel_indices, boundaries[i] - margin - 1,
                   excerpts.emplace_back(channel_indices.size(), lag_count + 1));
  }

  // For each boundary and lag, the magnitude of the difference between successive time points, summed over channels.
  // The mean over boundaries is subtracted first, because a stimulus-locked step in a continuous signal is the same at
  // every event.
  std::vector<std::array<double, lag_count>> magnitudes(excerpts.size());
  for (std::size_t c = 0; c < channel_indices.size(); ++c) {
    const auto get_difference = [&](const Signal& excerpt, std::size_t lag) {
      const double difference = excerpt.get_channel(c)[lag + 1] - excerpt.get_channel(c)[lag];
      return std::isfinite(difference) ? difference : 0;
    };
    for (std::size_t lag = 0; lag < lag_count; ++lag) {
      double mean = 0;
      for (const auto& excerpt : excerpts) mean += get_difference(excerpt, lag) / static_cast<double>(excerpts.size());
      for (std::size_t i = 0; i < excerpts.size(); ++i)
        magnitudes[i][lag] += std::abs(get_difference(excerpts[i], lag) - mean);
    }
  }
  const auto count_jumps = [&](double min_ratio) {
    return std::ranges::count_if(magnitudes, [&](const auto& magnitude) {
      const double mean_of_others =
          (std::accumulate(magnitude.begin(), magnitude.end(), 0.0) - magnitude[margin]) / (lag_count - 1);
      return magnitude[margin] == std::ranges::max(magnitude) && magnitude[margin] > min_ratio * mean_of_others + 1e-9;
    });
  };
  // In a continuous signal, the difference at a boundary is the largest with a probability of 1 / `lag_count`. With few
  // boundaries, nearly all jumps must be large.
  const auto boundary_count = std::ssize(magnitudes);
  return count_jumps(1.5) >= std::max<std::ptrdiff_t>(8, 2 * boundary_count / 3) ||
         count_jumps(2) >= std::max<std::ptrdiff_t>(3, boundary_count - boundary_count / 5);
}

void detect_trial_boundaries(RecordingFile& recording) {
  constexpr std::size_t max_events_per_trial = 8;
  auto& layout = recording.layout;
  const auto& channel = get_primary_channel(layout);
  const auto indices = get_event_indices(layout);
  std::size_t candidate_count = 0;
  for (const auto index : indices) {
    const std::size_t epoch_length = index - *indices.begin();
    if (epoch_length < 2) continue;
    if (++candidate_count > max_events_per_trial) break;
    const std::size_t epoch_count = channel.time_point_count / epoch_length;
    if (!find_event_offset(indices, epoch_length, epoch_count)) continue;
    std::vector<std::size_t> boundaries;
    for (std::size_t epoch = 1; epoch < epoch_count; ++epoch) boundaries.push_back(epoch * epoch_length);
    if (has_signal_jumps(recording, boundaries)) return set_epoch_length(layout, epoch_length);
  }
  const auto annotation_boundaries = find_contiguous_boundaries(layout);
  if (!has_signal_jumps(recording, annotation_boundaries)) return;
  for (const auto boundary : annotation_boundaries)
    layout.breaks_s.push_back(static_cast<double>(boundary) / channel.rate_hz);
}

void set_epoch_length(RecordingLayout& layout, std::size_t epoch_length) {
  const auto& channel = get_primary_channel(layout);
  const std::size_t epoch_count = channel.time_point_count / epoch_length;
  const auto offset = find_event_offset(get_event_indices(layout), epoch_length, epoch_count).value_or(0);
  set_epochs(layout, {epoch_count, epoch_length, offset == 0 ? 0 : -static_cast<double>(offset) / channel.rate_hz});
}

}  // namespace spikestudy
