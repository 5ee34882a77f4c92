#pragma once

// Continuous blocks: the ranges of a recording that can be filtered, in time points at the file's sampling rate.

#include "manifest.hpp"

namespace spikestudy {

/// Returns the ranges between the breaks, from `data.from_s` to `data.to_s`, in ascending order.
std::vector<IndexRange> split_at_breaks(const RecordingLayout& layout, const RecordingChannel& channel,
                                        const DataParameters& data);

/// Returns the parts of `ranges`, which must be in ascending order, that lie outside every bad span.
std::vector<IndexRange> remove_bad_spans(std::span<const IndexRange> ranges, const RecordingLayout& layout,
                                         const RecordingChannel& channel);

/// Returns the element of `ranges` that contains [begin, end), if any. `ranges` must be ascending and disjoint.
std::optional<IndexRange> find_containing_range(std::span<const IndexRange> ranges, std::int64_t begin,
                                                std::int64_t end);

}  // namespace spikestudy
