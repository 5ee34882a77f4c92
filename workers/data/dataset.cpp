#include "spikestudy/workers/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace spikestudy {

std::vector<std::string> Source::list_file_hashes() const {
  std::vector hashes{sha256, header_sha256, options.mask};
  hashes.insert(hashes.end(), continuation_sha256s.begin(), continuation_sha256s.end());
  std::erase(hashes, "");
  return hashes;
}

double Dataset::get_start_time_s(const Segment& segment) const {
  const auto& source = sources[segment.source_index];
  return static_cast<double>(source.continuous_blocks[segment.block_index].begin) / source.rate_hz +
         static_cast<double>(segment.time_points.begin) / preprocessing.rate_hz;
}

double Dataset::get_origin_time_s(const Segment& segment) const {
  return get_start_time_s(
      {segment.source_index, segment.block_index, {segment.time_points.end - 1, segment.time_points.end}});
}

double Dataset::get_target_time_s(Segment segment) const {
  segment.time_points.end += segment_options.forecast_horizon;
  return get_origin_time_s(segment);
}

// Compares times in the recording, because epochs that are filtered separately are in different continuous blocks.
bool Dataset::has_overlap(std::size_t first_index, std::size_t second_index) const {
  const auto& first_segments = samples[first_index].segments;
  const auto& second_segments = samples[second_index].segments;
  if (first_segments.size() > 1 || second_segments.size() > 1) return false;
  const auto& first_segment = first_segments.front();
  const auto& second_segment = second_segments.front();
  if (first_segment.source_index != second_segment.source_index) return false;
  const double offset =
      std::round((get_start_time_s(second_segment) - get_start_time_s(first_segment)) * preprocessing.rate_hz);
  return offset < static_cast<double>(first_segment.time_points.size()) &&
         -offset < static_cast<double>(second_segment.time_points.size());
}

void Dataset::remove_overlapping_samples(std::vector<std::size_t>& sample_indices,
                                         std::span<const std::size_t> other_indices) const {
  using Start = std::tuple<std::size_t, double, std::size_t>;  // The source, the start time and the sample index.
  std::vector<Start> starts;
  std::size_t max_length = 0;
  for (const auto index : other_indices) {
    const auto& segment = samples[index].segments.front();
    starts.emplace_back(segment.source_index, get_start_time_s(segment), index);
    max_length = std::max(max_length, segment.time_points.size());
  }
  std::ranges::sort(starts);
  std::erase_if(sample_indices, [&](std::size_t index) {
    const auto& segment = samples[index].segments.front();
    const auto find_start = [&](double time_point_offset) {
      const double time_s = get_start_time_s(segment) + time_point_offset / preprocessing.rate_hz;
      return std::ranges::lower_bound(starts, Start{segment.source_index, time_s, 0});
    };
    return std::any_of(find_start(-static_cast<double>(max_length)),
                       find_start(static_cast<double>(segment.time_points.size())),
                       [&](const Start& start) { return has_overlap(index, std::get<2>(start)); });
  });
}

double Dataset::get_time_ms(double time_index) const {
  return 1000 * (time_index - static_cast<double>(segment_options.onset_index)) / preprocessing.rate_hz;
}

}  // namespace spikestudy
