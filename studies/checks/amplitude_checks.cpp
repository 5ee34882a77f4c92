#include "amplitude_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "amplitude.hpp"
#include "spikestudy/common/containers.hpp"

namespace spikestudy {
namespace {

/// An electrode with poor contact can be a few hundred times noisier than the others without a unit error.
constexpr double max_noisy_channel_ratio = 400;
/// EEG and evoked responses in microvolts are larger than this, and in millivolts or volts smaller.
constexpr double min_microvolt_amplitude = 0.1;

struct MeasuredAmplitude {
  const Recording* recording = nullptr;
  const RecordingChannel* channel = nullptr;
  double rms = 0;

  std::string format_amplitude() const {
    return fmt::format("{:.3g} ({})", rms, channel->unit.empty() ? "no unit stated" : "read as " + channel->unit);
  }
};

/// Returns the upper median of a non-empty list.
MeasuredAmplitude find_median_amplitude(std::vector<MeasuredAmplitude> amplitudes) {
  std::ranges::stable_sort(amplitudes, {}, &MeasuredAmplitude::rms);
  return amplitudes[amplitudes.size() / 2];
}

/// Returns, for example, "980 times smaller", or an empty string if the scales agree.
std::string describe_scale_mismatch(const MeasuredAmplitude& amplitude, const MeasuredAmplitude& median_amplitude) {
  const double ratio = std::max(amplitude.rms / median_amplitude.rms, median_amplitude.rms / amplitude.rms);
  if (ratio < min_unit_error_ratio) return "";
  return fmt::format("{:.0f} times {}", ratio, amplitude.rms < median_amplitude.rms ? "smaller" : "larger");
}

/// Omits flat channels, which resolve_bad_channels() reports.
std::vector<MeasuredAmplitude> measure_used_channels(const Recording& recording, const Source& source,
                                                     const DataParameters& data) {
  auto indices = source.channel_indices;
  for (const auto index : source.reference_indices) append_unique(indices, index);
  const auto rms_values = estimate_amplitudes(recording, indices, data);
  std::vector<MeasuredAmplitude> amplitudes;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (rms_values[i] > 0) amplitudes.push_back({&recording, &recording.layout.channels[indices[i]], rms_values[i]});
  }
  return amplitudes;
}

void check_channel_scales(std::span<const MeasuredAmplitude> channels, const MeasuredAmplitude& median_amplitude,
                          DiagnosticList& diagnostics) {
  std::vector<std::string> labels;
  std::string first_mismatch;
  for (const auto& amplitude : channels) {
    const auto mismatch = describe_scale_mismatch(amplitude, median_amplitude);
    const bool is_within_noise_range =
        amplitude.rms > median_amplitude.rms && amplitude.rms < max_noisy_channel_ratio * median_amplitude.rms;
    if (mismatch.empty() || is_within_noise_range) continue;
    if (labels.empty()) {
      first_mismatch = fmt::format(R"(channel "{}" has an RMS amplitude of {}, {} than the {} of channel "{}")",
                                   amplitude.channel->label, amplitude.format_amplitude(), mismatch,
                                   median_amplitude.format_amplitude(), median_amplitude.channel->label);
    }
    labels.push_back(amplitude.channel->label);
  }
  if (labels.empty()) return;
  diagnostics.add(
      median_amplitude.recording->file.string(),
      fmt::format("{}, so it is in another unit or faulty; correct the file, or add {} to data.exclude_channels",
                  first_mismatch, format_truncated_list(labels)));
}

void check_rejection_threshold(const AnalysisContext& context, const DataParameters& data,
                               const MeasuredAmplitude& median_amplitude, DiagnosticList& diagnostics) {
  const double reject_uv = *data.reject_uv;
  // Preprocessing can remove most of the measured amplitude, such as line noise.
  const bool is_unprocessed =
      data.kind == DataKind::eeg && !data.filter_hz && !data.resample_hz && data.reference.empty();
  const auto message_prefix =
      fmt::format("is {:g}, but {} has an RMS amplitude of {}", reject_uv, median_amplitude.recording->file.string(),
                  median_amplitude.format_amplitude());
  if (median_amplitude.rms < min_microvolt_amplitude && reject_uv > 1000 * median_amplitude.rms) {
    diagnostics.add(context.format_location("data.reject_uv"),
                    message_prefix +
                        ", so the recordings are not in microvolts and nothing would be rejected; convert them to "
                        "microvolts, or give the threshold in their unit");
  } else if (reject_uv * (is_unprocessed ? 1 : min_unit_error_ratio) < median_amplitude.rms) {
    diagnostics.add(
        context.format_location("data.reject_uv"),
        message_prefix + ", so every sample would be rejected; give the threshold in microvolts, such as 150");
  }
}

}  // namespace

void check_amplitudes(const AnalysisContext& context, const DataParameters& data, const RecordingsByRow& recordings,
                      const SourcePlan& plan, DiagnosticList& diagnostics) {
  // A classifier compares new recordings with its training range instead.
  if (data.kind == DataKind::fmri || data.kind == DataKind::series || context.trained_channels) return;
  std::vector<MeasuredAmplitude> recording_amplitudes;
  for (const auto& entry : plan.rows) {
    diagnostics.catch_errors("", [&] {
      const auto channels = measure_used_channels(*recordings.at(entry.first), entry.second.source, data);
      if (channels.empty()) return;
      recording_amplitudes.push_back(find_median_amplitude(channels));
      check_channel_scales(channels, recording_amplitudes.back(), diagnostics);
    });
  }
  if (recording_amplitudes.empty()) return;
  const auto median_amplitude = find_median_amplitude(recording_amplitudes);
  for (const auto& amplitude : recording_amplitudes) {
    const auto mismatch = describe_scale_mismatch(amplitude, median_amplitude);
    if (mismatch.empty()) continue;
    diagnostics.add(amplitude.recording->file.string(),
                    fmt::format("has an RMS amplitude of {}, {} than the {} of {}, so their units differ; save both in "
                                "microvolts or state the true unit in the file",
                                amplitude.format_amplitude(), mismatch, median_amplitude.format_amplitude(),
                                median_amplitude.recording->file.string()));
  }
  if (data.reject_uv) check_rejection_threshold(context, data, median_amplitude, diagnostics);
}

}  // namespace spikestudy
