#pragma once

#include "spikestudy/readers/recording.hpp"

namespace spikestudy {

/// Returns the ASCII letters and digits of `label`, in lower case.
std::string normalize_label(std::string_view label);

/// Applies `options.channel_names`, or adds it to `layout.unused_options` if it does not match the channels.
void apply_channel_names(RecordingLayout& layout, const ReadOptions& options);

/// Applies `options.rename_channels`, and adds each entry that matches no channel to `layout.unused_options`.
/// Throws an InputError without a location if a new label is not unique.
void apply_channel_renames(RecordingLayout& layout, const ReadOptions& options);

}  // namespace spikestudy
