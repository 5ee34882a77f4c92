#pragma once

#include "spikestudy/common/text.hpp"
#include "spikestudy/geometry/montage.hpp"
#include "spikestudy/workers/dataset.hpp"

namespace spikestudy {

enum class BadChannelPolicy { reject, drop };
inline Choices choices(BadChannelPolicy) { return {"refuse", "drop"}; }

enum class DifferingChannelPolicy { reject, intersect };
inline Choices choices(DifferingChannelPolicy) { return {"refuse", "intersect"}; }

/// The study file's `data` section, which specifies the recordings and how they are converted to samples.
struct DataParameters {
  std::string manifest;
  std::optional<DataKind> kind;
  ReadOptions read_options;
  std::vector<std::string> channels;
  std::vector<std::string> exclude_channels;
  BadChannelPolicy bad_channels = BadChannelPolicy::reject;
  DifferingChannelPolicy differing_channels = DifferingChannelPolicy::reject;
  std::optional<Montage> montage;
  std::string positions;
  std::vector<std::string> reference;
  double from_s = 0;
  std::optional<double> to_s;
  std::optional<double> resample_hz;
  std::optional<std::vector<double>> filter_hz;
  std::optional<BandFilter> band_filter;

  std::optional<double> window_s;
  std::optional<double> step_s;
  OrderedMap<std::vector<std::string>> events;
  std::string event_factor = "event";
  std::vector<double> epoch_s;
  double delay_s = 0;
  bool filter_each_epoch = false;
  std::optional<std::vector<double>> baseline_s;
  std::optional<std::size_t> max_samples;
  std::optional<double> reject_uv;
  std::optional<bool> average;
  bool equal_trials = true;
  double onset_s = 0;
  std::string trials_column;
  std::size_t hold_steps = 8;

  /// Returns whether each sample is a whole epoch, as opposed to a window or a whole recording.
  bool uses_epochs() const { return !events.empty() && !window_s; }
  bool is_event_factor(const std::string& name) const { return !events.empty() && name == event_factor; }
  bool has_average_reference() const { return reference.size() == 1 && to_lowercase(reference.front()) == "average"; }

  Fields fields() {
    const Fields leading_fields{
        {"manifest", manifest, "The path of the table that lists the recordings. Required."},
        {"kind", kind,
         "The data type, which determines the defaults and the baseline model. By default `fmri` for images, `erp` for "
         "epochs around events, `series` for forecasts, and otherwise `eeg`. Set it to `erp` for files of evoked "
         "responses, and to `series` for [other time series](series.md)."}};
    const Fields trailing_fields{
        {"channels", channels,
         "The channels to use. By default, all channels that have a position, or all variables of a series."},
        {"exclude_channels", exclude_channels, "The channels to exclude."},
        {"bad_channels", bad_channels,
         "How to handle a channel that is flat, has a non-finite value or is marked bad in any recording: report an "
         "error, or `drop` it from all recordings."},
        {"differing_channels", differing_channels,
         "How to handle recordings with different channels: report an error, or `intersect` to use the channels that "
         "all of them have."},
        {"montage",
         montage,
         "The MNE-Python name of the montage that defines the channel labels. By default, it is detected from the "
         "labels.",
         {},
         true},
        {"positions", positions,
         "A table with the columns `name`, `x`, `y` and `z` in Talairach mm, which adds to or overrides the positions "
         "of the montage."},
        {"reference", reference, "Re-reference to the mean of these channels, or to `\"average\"`."},
        {"from_s", from_s, "Use each recording from this time on.", at_least(0)},
        {"to_s", to_s, "Use each recording up to this time.", greater_than(0)},
        {"resample_hz", resample_hz, "Resample to this rate. Each time point is one time step of the cube.",
         greater_than(0, 1e5)},
        {"filter_hz", filter_hz,
         "`[low, high]` of a zero-phase Butterworth filter that is applied before rejection and the band filters; `[]` "
         "for none. By default `[0.1, 30]` for ERPs. A continuous segment shorter than one period of `low` is only "
         "low-pass filtered.",
         at_least(0)},
        {"band_filter", band_filter, "The filter for `bands`. By default `butterworth` for ERPs, and otherwise `fft`."},
        {"window_s", window_s,
         "Split each recording or epoch into windows of this length. By default, each recording or epoch is one "
         "sample.",
         greater_than(0, 1e12)},
        {"step_s", step_s, "The time between the starts of consecutive windows. By default, the window length.",
         greater_than(0, 1e12)},
        {"events", events,
         "The events at which to extract epochs: a list of event names, or levels with their event names, as in "
         "`{\"target\": [\"S1\", \"S2\"]}`."},
        {"event_factor", event_factor, "The name of the factor whose levels are the `events`."},
        {"epoch_s", epoch_s, "`[from, to]` relative to each event. By default, the duration of the event.",
         between(-1e6, 1e6)},
        {"delay_s", delay_s, "Shifts every event, for example by the haemodynamic delay.", between(-1e6, 1e6)},
        {"filter_each_epoch", filter_each_epoch,
         "Filter each epoch separately. Use it for files of concatenated trials."},
        {"baseline_s", baseline_s,
         "The baseline period `[from, to]` relative to the stimulus, whose mean is subtracted; `[]` for none. For "
         "ERPs, the default is the whole pre-stimulus interval or, if there is none and no high-pass filter removes "
         "offsets, the first 50 ms (at most a tenth of the sample).",
         between(-1e6, 1e6)},
        {"max_samples", max_samples,
         "The maximum number of windows or epochs per recording and event. The earliest are used.", at_least(1)},
        {"reject_uv", reject_uv,
         "Reject a window or epoch in which the peak-to-peak amplitude of any channel exceeds this value.",
         greater_than(0)},
        {"average", average,
         "Average each subject's epochs in each cell. By default true for connectivity analyses of ERPs."},
        {"equal_trials", equal_trials,
         "Compute all averages from the same number of trials and, for connectivity, train every model on the same "
         "duration of signal."},
        {"onset_s", onset_s, "For files of evoked responses, the time of the stimulus from the start of the file.",
         between(0, 1e6)},
        {"trials_column", trials_column,
         "For files of evoked responses, the manifest column with each file's number of trials. Tests between levels "
         "that differ in this number are withheld."},
        {"hold_steps", hold_steps,
         "For fMRI, the number of time steps for which each volume is presented to the cube. For a series, the same "
         "for each time point, or the number of passes of the encoder `multiplex`.",
         between(1, 1000)}};
    return leading_fields + read_options.fields() + trailing_fields;
  }
};

}  // namespace spikestudy
