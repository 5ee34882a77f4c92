#pragma once

#include <limits>
#include <set>

#include "study_template.hpp"

namespace spikestudy::init {

/// The occurrences of one event name.
struct EventSummary {
  std::map<std::string, std::size_t> counts_by_subject;
  std::set<std::size_t> rows;  ///< The manifest rows in which the event occurs.
  double min_duration_s = std::numeric_limits<double>::infinity();
  std::vector<double> margins_s;  ///< For each occurrence, the time from its end to the end of its continuous segment.
};

/// The combined properties of the readable recordings.
struct DatasetSummary {
  RecordingLayout first_layout;
  double first_rate_hz = 0;
  std::set<std::string> formats;
  std::set<double> rates_hz;  ///< 0 represents an unspecified rate.
  std::set<double> durations_s;
  std::set<std::string> subjects;
  std::set<std::string> bad_channels;
  std::set<Path> companion_files;       ///< The recordings' data files, later parts and sidecars. Some may not exist.
  std::set<double> longest_segments_s;  ///< Each recording's longest time without a break or a bad span.
  bool has_breaks = false;
  Strings notes;               ///< About events that the readers skipped.
  std::set<std::size_t> rows;  ///< The manifest rows that were read.
  /// By name, without artefact and boundary annotations. For epoched files, only the time-locking events.
  std::map<std::string, EventSummary> events;

  /// Throws InputError if the row's files cannot be read.
  void add_recording(const TextTable& manifest, std::size_t row, ReadOptions options);

  /// Returns the event names that occur at least `min_count` times in every subject.
  Strings list_common_events(std::size_t min_count) const;
};

/// Adds a description of `dataset` to the report. `dataset` must contain at least one recording.
void describe_dataset(StudyTemplate& study, const DatasetSummary& dataset, std::size_t recording_count);

/// Like describe_dataset(), for a series. It also sets data.kind.
void describe_series(StudyTemplate& study, const DatasetSummary& dataset, std::size_t recording_count);
/// Sets the keys that define the samples of a series, and records its events in `samples`.
void choose_series_keys(StudyTemplate& study, const DatasetSummary& dataset, SampleSummary& samples);

/// Sets data.events and the keys that define the epochs, and records the choice in `samples`.
void choose_event_keys(StudyTemplate& study, const DatasetSummary& dataset, const TextTable& manifest,
                       SampleSummary& samples);

}  // namespace spikestudy::init
