#include "spikestudy/workers/input_range.hpp"

#include <fmt/format.h>

#include <cmath>

namespace spikestudy {
namespace {

// docs/predict.md gives the rates at which these tolerances reject valid recordings.
constexpr double amplitude_tolerance_factor = 8;
constexpr double channel_tolerance_factor = 10;
constexpr double sample_tolerance_factor = 20;
constexpr double roughness_tolerance_factor = 5;
constexpr double roughness_margin = 1.1;
constexpr double min_informative_correlation = 0.08;
constexpr double flat_fraction_margin = 0.1;
constexpr double variable_tolerance_factor = 30;
constexpr double white_noise_roughness = 1.128;

std::string describe_range(const InputRange& range, const ValueRange& values) {
  return fmt::format("{:.3g} to {:.3g} {}", values.low, values.high, range.is_estimate ? "expected" : "in training");
}

std::optional<std::string> find_channel_violation(const InputRange& range, const RecordingProfile& profile,
                                                  const Dataset& dataset) {
  for (std::size_t channel_index = 0; channel_index < range.relative_amplitudes.size() && profile.amplitude > 0;
       ++channel_index) {
    const double ratio = profile.channel_amplitudes[channel_index] / profile.amplitude;
    const auto& training_range = range.relative_amplitudes[channel_index];
    if (!training_range.is_exceeded_by(ratio, channel_tolerance_factor)) continue;
    return fmt::format("channel {} has {:.3g} times the amplitude of the median channel, compared with {}, so it is {}",
                       dataset.channel_names[channel_index], ratio, describe_range(range, training_range),
                       ratio < training_range.low ? "flat or in a larger unit" : "faulty or in a smaller unit");
  }
  return std::nullopt;
}

std::optional<std::string> find_variable_violation(const InputRange& range, const RecordingProfile& profile,
                                                   const Dataset& dataset) {
  for (std::size_t c = 0; c < range.variable_levels.size(); ++c) {
    const auto& levels = range.variable_levels[c];
    const auto& amplitudes = range.variable_amplitudes[c];
    const double level = profile.channel_levels[c];
    const double amplitude = profile.channel_amplitudes[c];
    // A variable that is constant in most training samples, such as an alarm, has no usual range.
    if (amplitudes.high == 0) continue;
    const double margin = variable_tolerance_factor * (levels.high - levels.low + amplitudes.high);
    // The series of a forecast may drift to any level.
    const bool has_usual_level =
        dataset.segment_options.forecast_horizon > 0 || (level >= levels.low - margin && level <= levels.high + margin);
    if (has_usual_level && (amplitude == 0 || !amplitudes.is_exceeded_by(amplitude, variable_tolerance_factor)))
      continue;
    return fmt::format(
        "variable \"{}\" has {} of {:.3g}, compared with {}, so its unit probably differs; convert it to the unit of "
        "the training recordings",
        dataset.channel_names[c], has_usual_level ? "an SD" : "a mean", has_usual_level ? amplitude : level,
        describe_range(range, has_usual_level ? amplitudes : levels));
  }
  return std::nullopt;
}

/// Line noise can be as rough as white noise at one lag, but not at both.
bool is_white_noise(const RecordingProfile& profile) {
  const auto is_white = [](double roughness) { return std::abs(roughness / white_noise_roughness - 1) < 0.06; };
  return is_white(profile.roughness) && is_white(profile.lag2_roughness);
}

std::optional<std::string> find_noise_violation(const InputRange& range, const RecordingProfile& profile) {
  const bool is_white = is_white_noise(profile);
  const bool is_uncorrelated =
      range.correlation.low > min_informative_correlation && profile.correlation < range.correlation.low / 3;
  // Filtering removes the flat spectrum of white noise, but its channels remain uncorrelated.
  if (is_uncorrelated && (is_white || profile.roughness > range.roughness.high * roughness_margin)) {
    return fmt::format("looks like {}noise: the correlation of neighbouring channels is {:.2f}, compared with {}",
                       is_white ? "white " : "", profile.correlation, describe_range(range, range.correlation));
  }
  const bool is_unexpectedly_white = is_white && profile.roughness > range.roughness.high * roughness_margin;
  if (!is_unexpectedly_white && !range.roughness.is_exceeded_by(profile.roughness, roughness_tolerance_factor))
    return std::nullopt;
  return fmt::format("{}: it changes by {:.3g} SDs between time points, compared with {}",
                     is_white ? "looks like white noise" : "has a different spectrum from the training recordings",
                     profile.roughness, describe_range(range, range.roughness));
}

}  // namespace

void InputRange::include_recording(const RecordingProfile& profile, DataKind kind) {
  amplitude.include_value(profile.amplitude);
  roughness.include_value(profile.roughness);
  correlation.include_value(profile.correlation);
  flat_fraction.include_value(profile.flat_fraction);
  if (kind == DataKind::series) {
    variable_levels.resize(profile.channel_levels.size());
    variable_amplitudes.resize(profile.channel_levels.size());
    for (std::size_t c = 0; c < variable_levels.size(); ++c) {
      variable_levels[c].include_value(profile.channel_levels[c]);
      variable_amplitudes[c].include_value(profile.channel_amplitudes[c]);
    }
    return;
  }
  if (kind == DataKind::fmri || profile.amplitude == 0) return;
  relative_amplitudes.resize(profile.channel_amplitudes.size());
  for (std::size_t channel_index = 0; channel_index < relative_amplitudes.size(); ++channel_index) {
    relative_amplitudes[channel_index].include_value(profile.channel_amplitudes[channel_index] / profile.amplitude);
  }
}

std::optional<std::string> InputRange::find_violation(const RecordingProfile& profile, const Dataset& dataset) const {
  if (dataset.preprocessing.kind == DataKind::series) return find_variable_violation(*this, profile, dataset);
  if (dataset.preprocessing.kind == DataKind::fmri) {
    // Each voxel is standardised, so the unit does not matter.
    if (profile.flat_fraction <= flat_fraction.high + flat_fraction_margin) return find_noise_violation(*this, profile);
    return fmt::format("is flat in a fraction {:.2f} of the classifier's voxels, compared with {}",
                       profile.flat_fraction, describe_range(*this, flat_fraction));
  }
  if (auto violation = find_channel_violation(*this, profile, dataset)) return violation;
  if (!amplitude.is_exceeded_by(profile.amplitude, amplitude_tolerance_factor))
    return find_noise_violation(*this, profile);
  const bool is_in_volts = !amplitude.is_exceeded_by(profile.amplitude * 1e6, amplitude_tolerance_factor);
  return fmt::format("has an amplitude (SD) of {:.3g}, compared with {}, so {}", profile.amplitude,
                     describe_range(*this, amplitude),
                     profile.amplitude == 0 ? "it is flat for most of the time"
                     : is_in_volts          ? "its unit is probably volts; convert it to microvolts"
                                   : "its unit or gain differs; convert it to the unit of the training recordings");
}

bool InputRange::is_outlier_amplitude(double measured_amplitude) const {
  return sample_amplitude.is_exceeded_by(measured_amplitude, sample_tolerance_factor);
}

InputRange estimate_input_range(std::span<const double> rms_amplitudes, const Dataset& dataset) {
  constexpr ValueRange unbounded_range{0, std::numeric_limits<double>::infinity()};
  InputRange range{.sample_amplitude = unbounded_range,
                   .roughness = unbounded_range,
                   .correlation = {0, 1},
                   .flat_fraction = {0, 0.85},
                   .is_estimate = true};
  if (dataset.preprocessing.kind == DataKind::fmri) {
    range.correlation.low = 0.09;
    return range;
  }
  // Artefacts raise the RMS above the median amplitude, so the range extends down to half of each RMS.
  for (const double rms : rms_amplitudes) {
    range.amplitude.include_value(rms / 2);
    range.amplitude.include_value(rms);
  }
  if (rms_amplitudes.empty()) range.amplitude = unbounded_range;
  range.relative_amplitudes.assign(dataset.channel_names.size(), {0.3, 3});
  range.roughness.high = 0.95;
  return range;
}

}  // namespace spikestudy
