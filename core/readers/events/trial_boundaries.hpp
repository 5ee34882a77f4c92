#pragma once

// Recordings that consist of concatenated trials in a format that has no epochs.

#include "recording_file.hpp"

namespace spikestudy {

/// Returns whether the signal is discontinuous at the majority of `boundaries`, which are ascending time point indices.
bool has_signal_jumps(RecordingFile& recording, std::span<const std::size_t> boundaries);

/// Adds breaks if the annotations divide the whole recording into trials, and the signal jumps between them.
void detect_trial_boundaries(RecordingFile& recording);

/// Sets the epochs of a recording that is known to consist of epochs of `epoch_length` time points.
void set_epoch_length(RecordingLayout& layout, std::size_t epoch_length);

}  // namespace spikestudy
