#pragma once

// Annotations that mark bad spans and discontinuities.

#include "spikestudy/readers/recording.hpp"

namespace spikestudy {

enum class MarkType {
  none,
  bad_span,
  boundary,      ///< A discontinuity at the onset. EEGLAB stores the length of the removed data as its duration.
  interruption,  ///< A discontinuity at the onset, and invalid time points for the duration.
};

/// A `text` that is in `events.names` is a condition of the study, so it is never a bad span.
MarkType classify_mark(std::string_view text, const EventOptions& events);

/// Whether `annotation` is unusable unless its exact onset is within the signal.
bool requires_onset(const Annotation& annotation, const EventOptions& events);

/// Returns the first channel that has the most common time point count. `layout` must have a channel.
const RecordingChannel& get_primary_channel(const RecordingLayout& layout);

/// Adds the bad spans and breaks that `layout.annotations` mark.
void add_annotated_marks(RecordingLayout& layout, const EventOptions& events);

/// Sorts, merges and clips `layout.breaks_s` and `layout.bad_spans`. Each span is aligned to whole time points, and
/// covers at least one.
void normalize_marks(RecordingLayout& layout);

/// Sets `layout.epochs`, adds a break after each epoch, and sets each unset Annotation::trial to the 1-based number of
/// the epoch that contains the onset.
void set_epochs(RecordingLayout& layout, const EpochLayout& epochs);

}  // namespace spikestudy
