#include "continuous_blocks.hpp"

#include <algorithm>
#include <utility>

namespace spikestudy {

std::vector<IndexRange> split_at_breaks(const RecordingLayout& layout, const RecordingChannel& channel,
                                        const DataParameters& data) {
  const auto range_end = data.to_s ? channel.to_time_point(*data.to_s) : channel.time_point_count;
  std::vector<IndexRange> ranges;
  auto begin = channel.to_time_point(data.from_s);
  for (const double break_s : layout.breaks_s) {
    const auto end = std::min(channel.to_time_point(break_s), range_end);
    if (end > begin) ranges.push_back({std::exchange(begin, end), end});
  }
  if (range_end > begin) ranges.push_back({begin, range_end});
  return ranges;
}

std::vector<IndexRange> remove_bad_spans(std::span<const IndexRange> ranges, const RecordingLayout& layout,
                                         const RecordingChannel& channel) {
  std::vector<IndexRange> clean_ranges;
  auto bad_span = layout.bad_spans.begin();
  for (auto [begin, end] : ranges) {
    for (; bad_span != layout.bad_spans.end(); ++bad_span) {
      const IndexRange bad_range{channel.to_time_point(bad_span->begin_s), channel.to_time_point(bad_span->end_s)};
      if (bad_range.begin >= end) break;
      if (bad_range.begin > begin) clean_ranges.push_back({begin, bad_range.begin});
      begin = std::max(begin, bad_range.end);
      if (bad_range.end > end) break;  // The bad span extends into the next range.
    }
    if (end > begin) clean_ranges.push_back({begin, end});
  }
  return clean_ranges;
}

std::optional<IndexRange> find_containing_range(std::span<const IndexRange> ranges, std::int64_t begin,
                                                std::int64_t end) {
  if (begin < 0) return std::nullopt;
  const auto next_range = std::ranges::upper_bound(ranges, static_cast<std::size_t>(begin), {}, &IndexRange::begin);
  if (next_range == ranges.begin() || std::cmp_less(std::prev(next_range)->end, end)) return std::nullopt;
  return *std::prev(next_range);
}

}  // namespace spikestudy
