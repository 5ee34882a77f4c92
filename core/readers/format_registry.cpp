#include "format_registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "channels/labels.hpp"
#include "events/events_table.hpp"
#include "events/marks.hpp"
#include "events/trial_boundaries.hpp"
#include "events/triggers.hpp"
#include "io/limits.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/common/text.hpp"
#include "support/sidecars.hpp"

namespace spikestudy {
namespace {

/// Adds the options that neither the format nor complete_layout() applies to `recording.layout.unused_options`.
void record_unused_options(RecordingFile& recording, const ReadOptions& options) {
  auto& layout = recording.layout;
  const auto check_option = [&](bool is_unused, const char* key, std::string_view scope) {
    if (!is_unused || recording.has_applied_option(key)) return;
    layout.unused_options.push_back(
        {key, fmt::format("is in the {} format, but {} applies only to {}; remove it", layout.format, key, scope)});
  };
  check_option(!options.mask.empty(), "mask", "NIfTI images");
  check_option(options.sample_bits.has_value(), "sample_bits", "Neuroscan files");
  check_option(!options.encoding.empty(), "encoding", "tables and text recordings");
  check_option(layout.is_fmri && !options.channel_names.empty(), "channel_names", "EEG");
  check_option(layout.is_fmri && !options.rename_channels.empty(), "rename_channels", "EEG");
  const auto is_trigger = [&](const auto& channel) {
    return is_trigger_channel(channel.label, options.trigger_channel);
  };
  if (!options.trigger_channel.empty() && !recording.has_applied_option("trigger_channel") &&
      std::ranges::none_of(layout.channels, is_trigger)) {
    layout.unused_options.push_back(
        {"trigger_channel",
         fmt::format("has no channel \"{}\", which is set as trigger_channel", options.trigger_channel)});
  }
  if (!options.rate_hz || recording.has_applied_option("rate_hz") || layout.channels.empty()) return;
  const double rate_hz = get_primary_channel(layout).rate_hz;
  if (std::abs(*options.rate_hz / rate_hz - 1) < 1e-4) return;
  layout.unused_options.push_back(
      {"rate_hz", fmt::format("states a sampling rate of {:g} Hz, but rate_hz is {:g}; remove rate_hz, or use "
                              "data.resample_hz to change the rate",
                              rate_hz, *options.rate_hz)});
}

}  // namespace

bool has_recording_extension(const std::filesystem::path& file) {
  const auto* format = find_file_format(file);
  if (format == nullptr || get_extension(file) != ".txt") return format != nullptr;
  std::string prefix(16, '\0');
  std::ifstream(file).read(prefix.data(), std::ssize(prefix));
  return prefix.find("%OpenBCI") != std::string::npos;
}

void run_with_file_location(const std::filesystem::path& file, const std::function<void()>& action) {
  DiagnosticList diagnostics;
  diagnostics.catch_errors(file.string(), action);
  diagnostics.throw_if_any();
}

std::unique_ptr<RecordingFile> open_by_extension(const std::filesystem::path& file, const ReadOptions& options) {
  if (std::error_code ignored_error; std::filesystem::exists(file, ignored_error)) {
    if (auto message = describe_unsupported_format(file); !message.empty()) throw InputError("", std::move(message));
  }
  open_file(file);  // Throws the same error for a missing file in every format.
  const auto* format = find_file_format(file);
  if (format == nullptr) {
    std::string extensions;
    for (const auto* known_format : FileFormat::get_registry()) {
      for (const auto extension : known_format->extensions) extensions.append(" ").append(extension);
    }
    throw InputError(
        "",
        fmt::format("is not in a known format; the extension of a recording must be one of{}. For another format, {}",
                    extensions, mne_conversion_fix));
  }
  auto recording = format->open(file, options);
  for (const auto& channel : recording->layout.channels) {
    if (channel.time_point_count <= max_recording_time_points) continue;
    throw InputError("", fmt::format("channel \"{}\" has {} values, and the limit is {}; split the recording",
                                     channel.label, channel.time_point_count, max_recording_time_points));
  }
  return recording;
}

void complete_layout(RecordingFile& recording, const std::filesystem::path& file, const ReadOptions& options,
                     const EventOptions& events) {
  auto& layout = recording.layout;
  if (recording.validation_error.empty()) recording.check_sidecars();
  record_unused_options(recording, options);
  recording.find_annotations(events);
  const bool is_eeg_with_rate = !layout.is_fmri && !layout.channels.empty() && layout.channels.front().rate_hz > 0;
  if (is_eeg_with_rate) {
    if (!options.is_series) add_emotiv_marks(recording);
    if (!recording.has_applied_option("trigger_channel")) add_trigger_events(recording, options.trigger_channel);
  }
  const auto recording_type = is_eeg_with_rate ? read_recording_type(file) : RecordingType();
  const auto collect_marks = [&] {
    std::ranges::stable_sort(layout.annotations, {}, &Annotation::onset_s);
    add_annotated_marks(layout, events);
    if (is_eeg_with_rate && !options.is_series && !layout.epochs && recording_type.name != "continuous" &&
        !recording_type.epoch_length_s)
      detect_trial_boundaries(recording);
  };
  collect_marks();
  if (!events.table.empty()) {
    apply_events_table(recording, events, options.encoding);
    collect_marks();
  }
  if (is_eeg_with_rate) apply_recording_type(recording, recording_type);
  normalize_marks(layout);
  if (layout.is_fmri) return;
  for (const auto& channel : layout.channels) {
    // The CSV reader has already distinguished its columns of events.
    if (options.is_series && layout.format != "csv" && is_trigger_channel(channel.label, options.trigger_channel))
      layout.non_variable_names.push_back(channel.label);
  }
  if (!recording.has_applied_option("channel_names")) apply_channel_names(layout, options);
  apply_channel_renames(layout, options);
}

}  // namespace spikestudy
