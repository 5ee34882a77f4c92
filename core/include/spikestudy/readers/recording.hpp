#pragma once

// The layout of a recording, and convenience functions that read a whole file. See reader.hpp for partial reads. The
// file extension selects the format. Every failure is an InputError that names the file.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/fields.hpp"
#include "spikestudy/signal/signal.hpp"

namespace spikestudy {

struct EpochArray;

/// Settings that a file may not specify itself. RecordingLayout::unused_options lists those that do not apply to a
/// file.
struct ReadOptions {
  std::optional<double> rate_hz;
  std::vector<std::string> channel_names;
  std::string mask;
  std::string encoding;
  std::optional<int> sample_bits;
  std::string data_file;  ///< Internal: overrides the path of the data file that a header references.
  OrderedMap<std::string> rename_channels;
  std::string trigger_channel;
  const EpochArray* epoch_array = nullptr;  ///< Internal: if set, it is read instead of the file.
  /// Internal: overrides the paths of RecordingLayout::continuation_files.
  std::vector<std::string> continuation_files;
  /// Internal: whether the columns of a text recording are arbitrary variables, as opposed to EEG channels.
  bool is_series = false;

  Fields fields() {
    return {{"rate_hz", rate_hz,
             "Sampling rate of text recordings that do not state it. For NIfTI, the number of volumes per second, "
             "which overrides the header's repetition time.",
             greater_than(0)},
            {"channel_names", channel_names,
             "Names for the channels in the order of the file, in any EEG format. Trigger channels need no name."},
            {"rename_channels",
             rename_channels,
             "New names for individual channels, as in `{\"A1\": \"Fp1\"}`. It is applied after `channel_names`.",
             {},
             true},
            {"trigger_channel",
             trigger_channel,
             "The label of the channel whose integer codes are events. By default, conventional labels such as "
             "`Status`, `Trigger` and `Marker` are recognised.",
             {},
             true},
            {"mask", mask, "NIfTI image whose non-zero voxels are read. By default, all voxels are read."},
            {"encoding", encoding,
             "Encoding of the tables and CSV recordings if it is not UTF-8, such as `windows-1252` or `utf-16`."},
            {"sample_bits", sample_bits,
             "Bits per value (16 or 32) of a Neuroscan file for which this cannot be inferred.", between(16, 32)}};
  }
};

/// The metadata of one channel or voxel.
struct RecordingChannel {
  /// Without padding, and not necessarily unique. A voxel's label is its indices, as in "12_30_4".
  std::string label;
  /// The unit of the values after reading: "uV" for every voltage, otherwise the file's unit or empty.
  std::string unit;
  double rate_hz = 0;
  std::size_t time_point_count = 0;
  std::optional<std::array<double, 3>> position_mm;  ///< Voxels only; in the file's coordinate space.
  std::string stored_label;  ///< The label in the file if ReadOptions renamed the channel, and otherwise empty.
  /// The cutoff frequencies of the filters that were applied before the file was written, if the header states them.
  std::optional<double> high_pass_hz;
  std::optional<double> low_pass_hz;
  bool is_non_eeg = false;     ///< Whether the file declares another signal type, such as MEG or EOG.
  bool is_marked_bad = false;  ///< Whether the file marks the channel as bad.
  /// EEG only: the electrode's position in the file, with x towards the right ear and y towards the nasion.
  std::optional<std::array<double, 3>> head_position_mm;

  /// Returns the index of the time point nearest to `time_s`, clamped to [0, `time_point_count`].
  std::size_t to_time_point(double time_s) const;
};

/// An event or a marked interval. Times are relative to the first time point and exclude gaps, so `onset_s * rate_hz`
/// is an index into the signal. An annotation may lie before the first time point or after the last.
struct Annotation {
  double onset_s = 0;
  double duration_s = 0;
  std::string text;
  std::optional<std::int64_t> trial;  ///< Equal for the events of one trial, which must stay in one fold.
  bool is_trigger = false;            ///< If true, `text` is a code from a trigger channel.

  Fields fields() {
    return {
        {"onset_s", onset_s}, {"duration_s", duration_s}, {"text", text}, {"trial", trial}, {"is_trigger", is_trigger}};
  }
  bool operator==(const Annotation&) const = default;
};

/// Selects the events that a study uses, and their source.
struct EventOptions {
  std::filesystem::path table;  ///< An events table that replaces the file's own events, or empty.
  /// The selected events. They are conditions even if they start with "bad", and their rows must be valid.
  std::vector<std::string> names;
  bool uses_durations = true;  ///< False if epochs have a fixed length around the onset.

  bool contains(std::string_view name) const { return std::ranges::find(names, name) != names.end(); }
  bool operator<(const EventOptions& other) const {
    return std::tie(table, names, uses_durations) < std::tie(other.table, other.names, other.uses_durations);
  }
};

/// Returns whether an annotation with `text` marks a bad span or a break, assuming that the study does not select
/// `text` as a condition.
bool is_artefact_or_boundary(std::string_view text);

/// The dimensions of an epoched file. The epochs are read as one concatenated signal, with a break after each.
struct EpochLayout {
  std::size_t count = 0;
  std::size_t time_point_count = 0;
  double from_s = 0;  ///< The time of an epoch's first time point, relative to its event.
};

/// One evoked response in a file of averages. It extends to the next one, or to the end of the recording.
struct StoredAverage {
  std::size_t first_time_point = 0;
  std::size_t trial_count = 0;  ///< 0 if the file does not state it.
};

/// A half-open interval of a recording, on the time axis of Annotation.
struct TimeSpan {
  double begin_s = 0;
  double end_s = 0;

  bool operator==(const TimeSpan&) const = default;
};

/// The space that an image's header declares for its voxel positions, in the order of the NIfTI xform codes.
enum class CoordinateSpace { unknown, scanner, aligned, talairach, mni, template_other };

/// The time column of a series.
struct RowTimes {
  std::vector<double> values;  ///< One per time point, or empty if the rows have no times.
  bool has_dates = false;      ///< If true, `values` are seconds since 1970.
  /// What to add to `values` if dates such as 01/02/2020 have the day first, and if they have the month first. An
  /// entry is unset if the file contradicts that order.
  std::array<std::optional<double>, 2> date_order_offsets_s{0.0, 0.0};
};

/// The metadata of a recording: its channels, annotations, discontinuities and associated files.
struct RecordingLayout {
  std::string format;                      ///< Such as "edf" or "brainvision".
  std::vector<RecordingChannel> channels;  ///< Without EDF+ annotation signals.
  std::vector<Annotation> annotations;     ///< In order of onset.
  /// The ascending times of discontinuities, which no filter or window may span.
  std::vector<double> breaks_s;
  std::vector<TimeSpan> bad_spans;  ///< Ascending, disjoint spans that are marked as artefacts or missing data.
  bool is_fmri = false;
  CoordinateSpace coordinate_space = CoordinateSpace::unknown;  ///< The space of RecordingChannel::position_mm.
  std::optional<EpochLayout> epochs;
  /// The file that contains the values, if the recording file is only a header.
  std::filesystem::path data_file;
  std::filesystem::path marker_file;
  std::vector<std::filesystem::path> sidecar_files;  ///< The JSON files that state the type of the recording.
  std::vector<std::string> notes;                    ///< Messages about events that were skipped.
  /// The ReadOptions that have no effect on this file. The location of each diagnostic is the option's key.
  std::vector<Diagnostic> unused_options;
  /// The second and later parts of a recording that is split into several files.
  std::vector<std::filesystem::path> continuation_files;
  std::vector<StoredAverage> averages;  ///< In ascending order. Empty unless the file declares evoked responses.
  /// The descriptions of the projectors that the file stores as inactive, and that are applied when it is read.
  std::vector<std::string> applied_projectors;
  /// For a series whose rows have dates or times of day, the median time between consecutive rows.
  std::optional<double> row_interval_s;
  RowTimes row_times;
  /// For a series, the names of the columns or channels that are not variables.
  std::vector<std::string> non_variable_names;

  /// Whether the header declares the voxel positions to be Talairach or MNI.
  bool is_in_standard_space() const {
    return coordinate_space == CoordinateSpace::talairach || coordinate_space == CoordinateSpace::mni;
  }
};

/// Returns the layout of `file`. Throws InputError if the file is malformed or truncated, if its sampling rate is
/// unknown, or if a sidecar file contradicts it.
RecordingLayout describe_recording(const std::filesystem::path& file, const ReadOptions& options);

/// Reads the channels `channel_indices` (indices into RecordingLayout::channels) in that order, with voltages in
/// microvolts. Throws InputError if their sampling rates differ, or if a value is NaN or infinite.
Signal read_recording(const std::filesystem::path& file, const ReadOptions& options,
                      std::span<const std::size_t> channel_indices);

/// Reads a BIDS events table, and returns its events in order of onset. The columns are `onset` and `trial_type` (or
/// `value`), and optionally `duration` and `trial`. Times are in seconds. Rows without a name or a valid onset are
/// skipped. An empty `encoding` means UTF-8. Throws InputError if the table cannot be read or has no `onset` column.
std::vector<Annotation> read_events(const std::filesystem::path& file, const std::string& encoding = {});

}  // namespace spikestudy
