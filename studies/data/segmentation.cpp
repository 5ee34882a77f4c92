#include "segmentation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "continuous_blocks.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/signal/resample.hpp"
#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {
namespace {

/// A shorter block between breaks or bad spans is not used as a sample.
constexpr double min_block_duration_s = 1;

bool have_equal_lengths(std::span<const IndexRange> ranges) {
  return ranges.size() > 1 &&
         std::ranges::adjacent_find(ranges, std::not_equal_to(), &IndexRange::size) == ranges.end();
}

/// Computes the ranges of a recording's windows or epochs, and assigns each to the continuous block that contains it.
class Segmenter {
 public:
  Segmenter(const Recording& recording, const Source& source, const DataParameters& data,
            const SegmentationOptions& options)
      : data_(data),
        options_(options),
        file_rate_hz_(source.rate_hz),
        resample_factor_(find_resample_factor(file_rate_hz_, options.rate_hz)),
        blocks_(split_at_breaks(recording.layout, recording.layout.channels[source.channel_indices.front()], data)),
        clean_blocks_(
            remove_bad_spans(blocks_, recording.layout, recording.layout.channels[source.channel_indices.front()])),
        has_trial_blocks_(data.kind == DataKind::erp || recording.layout.epochs || have_equal_lengths(blocks_)) {}

  void segment_without_events() {
    for (const auto range : data_.window_s || has_trial_blocks_ ? blocks_ : select_clean_blocks()) {
      add_segments(range, {0, resample_factor_.get_output_length(range.size())}, 0, {});
    }
  }

  void add_epoch(const Annotation& annotation, std::size_t event_index, std::int64_t trial_id) {
    const double from_s = data_.epoch_s.empty() ? 0 : data_.epoch_s[0];
    const double length_s = data_.epoch_s.empty() ? annotation.duration_s : data_.epoch_s[1] - from_s;
    const auto epoch_length = to_time_point_count(length_s, options_.rate_hz);
    if (epoch_length < 1) throw_short_epoch_error(annotation, length_s);
    const double onset_s = annotation.onset_s + data_.delay_s;
    const auto begin = to_time_point_count(onset_s, file_rate_hz_) + to_time_point_count(from_s, file_rate_hz_);
    const auto end = begin + std::max<std::int64_t>(to_time_point_count(length_s, file_rate_hz_), 1);
    auto block = find_containing_range(blocks_, begin, end);
    if (!block) {
      ++result_.incomplete_epoch_count;
      return;
    }
    std::int64_t start = 0;
    if (data_.filter_each_epoch) {
      block = {static_cast<std::size_t>(begin), static_cast<std::size_t>(end)};
    } else {
      start = to_time_point_count(onset_s - static_cast<double>(block->begin) / file_rate_hz_, options_.rate_hz) +
              to_time_point_count(from_s, options_.rate_hz);
    }
    add_segments(*block, clamp_to_block(*block, start, epoch_length), event_index, trial_id);
  }

  void skip_truncated_epoch() { ++result_.incomplete_epoch_count; }

  RecordingSegments take_result() { return std::move(result_); }

 private:
  [[noreturn]] void throw_short_epoch_error(const Annotation& annotation, double length_s) const {
    const auto limit_description = fmt::format(
        "less than one {} ({:.6g} s)", data_.kind == DataKind::fmri ? "volume" : "time point", 1 / options_.rate_hz);
    if (!data_.epoch_s.empty())
      throw InputError("", fmt::format("data.epoch_s spans {:.6g} s, {}", length_s, limit_description));
    const auto description =
        length_s > 0 ? fmt::format("lasts {:.6g} s, {}", length_s, limit_description) : "has no duration";
    throw InputError("", fmt::format("the event \"{}\" at {} s {}; give the epoch in data.epoch_s", annotation.text,
                                     annotation.onset_s, description));
  }

  /// Returns the continuous blocks that each become one sample. The longest is always included.
  std::vector<IndexRange> select_clean_blocks() {
    if (clean_blocks_.empty()) return blocks_;  // The caller then counts them as overlapping a bad span.
    const auto max_length = std::ranges::max(clean_blocks_, {}, &IndexRange::size).size();
    auto min_length = std::clamp<std::size_t>(to_time_point_count(min_block_duration_s, file_rate_hz_), 1, max_length);
    if (options_.crops_to_shortest) min_length = std::max(min_length, max_length / 2);
    auto selected_blocks = clean_blocks_;
    result_.short_block_count =
        std::erase_if(selected_blocks, [&](IndexRange block) { return block.size() < min_length; });
    return selected_blocks;
  }

  /// Returns `length` time points from `start`, shifted to lie within the resampled `range`. Rounding at two rates can
  /// make a segment that fits in the file extend one time point past the end of `range`.
  IndexRange clamp_to_block(IndexRange range, std::int64_t start, std::int64_t length) const {
    const auto available_length = static_cast<std::int64_t>(resample_factor_.get_output_length(range.size()));
    const auto first_index =
        static_cast<std::size_t>(std::max<std::int64_t>(0, std::min(start, available_length - length)));
    return {first_index, first_index + std::min(length, available_length)};
  }

  /// Adds `span` as one segment, or as one segment per window. `span` is in resampled time points from the start of
  /// `block`.
  void add_segments(IndexRange block, IndexRange span, std::size_t event_index, std::optional<std::int64_t> trial_id) {
    const double rate_hz = options_.rate_hz;
    const auto length = data_.window_s ? to_time_point_count(*data_.window_s, rate_hz) : span.size();
    for (std::size_t i = 0;
         segment_counts_[event_index] != data_.max_samples && result_.segments.size() < options_.max_segment_count;
         ++i) {
      const double offset_s = static_cast<double>(i) * data_.step_s.value_or(static_cast<double>(length) / rate_hz);
      const std::size_t begin = span.begin + to_time_point_count(offset_s, rate_hz);
      if (begin + length > span.end) break;
      if (const auto segment = locate_segment(block, {begin, begin + length})) {
        result_.segments.push_back({*segment, event_index, trial_id.value_or(std::ssize(result_.segments))});
        ++segment_counts_[event_index];
      } else {
        ++result_.bad_segment_counts[event_index];
      }
    }
  }

  /// `time_points` is in resampled time points from the start of `block`. Returns std::nullopt if it overlaps a bad
  /// span.
  std::optional<Segment> locate_segment(IndexRange block, IndexRange time_points) {
    const auto to_file_index = [&](std::size_t time_index) {
      return static_cast<std::int64_t>(block.begin) +
             to_time_point_count(static_cast<double>(time_index) / options_.rate_hz, file_rate_hz_);
    };
    const auto end = std::min(to_file_index(time_points.end), static_cast<std::int64_t>(block.end));
    const auto containing_block =
        find_containing_range(clean_blocks_, std::min(to_file_index(time_points.begin), end - 1), end);
    if (!containing_block) return std::nullopt;
    const IndexRange clean_block{std::max(containing_block->begin, block.begin),
                                 std::min(containing_block->end, block.end)};
    const auto block_offset =
        to_time_point_count(static_cast<double>(clean_block.begin - block.begin) / file_rate_hz_, options_.rate_hz);
    const auto relative_range = clamp_to_block(clean_block, static_cast<std::int64_t>(time_points.begin) - block_offset,
                                               static_cast<std::int64_t>(time_points.size()));
    if (relative_range.size() < time_points.size()) return std::nullopt;
    const auto [entry, is_new] =
        clean_block_indices_.try_emplace({clean_block.begin, clean_block.end}, result_.continuous_blocks.size());
    if (is_new) result_.continuous_blocks.push_back(clean_block);
    return Segment{0, entry->second, relative_range};
  }

  const DataParameters& data_;
  SegmentationOptions options_;
  double file_rate_hz_;
  ResampleFactor resample_factor_;
  std::vector<IndexRange> blocks_;        ///< The ranges between breaks.
  std::vector<IndexRange> clean_blocks_;  ///< `blocks_` with the bad spans removed.
  bool has_trial_blocks_;  ///< Whether each block is an epoch or an evoked response, which is never split.
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> clean_block_indices_;
  std::map<std::size_t, std::size_t> segment_counts_;
  RecordingSegments result_;
};

/// Epochs that last as long as their events are cropped to the shortest, so one aborted block would shorten them all.
/// Returns, for each event level, the duration below which an event counts as truncated: half of the level's median.
std::vector<double> compute_min_durations(const RecordingLayout& layout, const DataParameters& data) {
  std::vector<double> min_durations_s(data.events.size());
  for (std::size_t event_index = 0; event_index < data.events.size() && data.uses_epochs() && data.epoch_s.empty();
       ++event_index) {
    std::vector<double> durations_s;
    for (const auto& annotation : layout.annotations) {
      if (std::ranges::count(data.events[event_index].second, annotation.text) > 0)
        durations_s.push_back(annotation.duration_s);
    }
    min_durations_s[event_index] = compute_descriptives(durations_s).median / 2;
  }
  return min_durations_s;
}

}  // namespace

std::int64_t to_time_point_count(double seconds, double rate_hz) { return std::llround(seconds * rate_hz); }

RecordingSegments segment_recording(const Recording& recording, const Source& source, const DataParameters& data,
                                    const SegmentationOptions& options) {
  Segmenter segmenter(recording, source, data, options);
  if (data.events.empty()) segmenter.segment_without_events();
  const auto min_durations_s = compute_min_durations(recording.layout, data);
  std::int64_t generated_trial_id = 0;  // Negative, to differ from the trial IDs in a file.
  for (const auto& annotation : recording.layout.annotations) {
    for (std::size_t event_index = 0; event_index < data.events.size(); ++event_index) {
      const auto& event_names = data.events[event_index].second;
      if (std::ranges::find(event_names, annotation.text) == event_names.end()) continue;
      if (annotation.duration_s > 0 && annotation.duration_s < min_durations_s[event_index]) {
        segmenter.skip_truncated_epoch();
      } else {
        segmenter.add_epoch(annotation, event_index, annotation.trial.value_or(--generated_trial_id));
      }
    }
  }
  return segmenter.take_result();
}

}  // namespace spikestudy
