#include "data_checks.hpp"

#include <fmt/format.h>

#include "data/segmentation.hpp"
#include "spikestudy/readers/positions.hpp"
#include "spikestudy/signal/filter.hpp"
#include "spikestudy/signal/fourier.hpp"
#include "spikestudy/signal/resample.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t max_study_neuron_count = 200'000;

bool is_empty_or_increasing_pair(const std::vector<double>& values) {
  return values.empty() || (values.size() == 2 && values[0] < values[1]);
}

Band make_validated_band(const std::vector<double>& edges, double rate_hz) {
  if (edges.empty()) return {};
  if (edges.size() != 2) throw InputError("", "must be [low, high] in Hz");
  check_band(rate_hz, edges[0], edges[1]);
  return {edges[0], edges[1]};
}

/// Returns whether the FFT filter retains a frequency above 0 in a signal of `time_point_count` time points.
bool has_fft_bin(const Band& band, std::size_t time_point_count, double rate_hz) {
  const auto lower_bin = static_cast<std::size_t>(band.low_hz * static_cast<double>(time_point_count) / rate_hz);
  for (auto bin = std::max<std::size_t>(lower_bin, 1); bin <= std::min(lower_bin + 1, time_point_count / 2); ++bin) {
    if (is_bin_in_band(bin, time_point_count, rate_hz, band.low_hz, band.high_hz)) return true;
  }
  return false;
}

}  // namespace

bool check_data_keys(const AnalysisContext& context, const DataParameters& data, DiagnosticList& diagnostics) {
  bool is_valid = true;
  const auto require_condition = [&](bool condition, const std::string& key, const std::string& message) {
    if (!condition) diagnostics.add(context.format_location("data." + key), message);
    is_valid = is_valid && condition;
  };
  const std::string interval_message = "must be [from, to] with from less than to";
  const bool has_events = !data.events.empty();
  require_condition(is_empty_or_increasing_pair(data.epoch_s), "epoch_s", interval_message);
  require_condition(!data.baseline_s || is_empty_or_increasing_pair(*data.baseline_s), "baseline_s", interval_message);
  require_condition(!data.to_s || *data.to_s > data.from_s, "to_s", "must be greater than data.from_s");
  require_condition(data.uses_epochs() || !data.average.value_or(false), "average",
                    "requires data.events, and cannot be combined with data.window_s");
  require_condition((!has_events && !data.window_s) || data.onset_s == 0, "onset_s",
                    "applies to files of evoked responses, so it cannot be combined with data.events or data.window_s");
  if (data.kind == DataKind::fmri) {
    require_condition(data.reference.empty(), "reference", "does not apply to fMRI");
    require_condition(!data.reject_uv, "reject_uv", "does not apply to fMRI");
    require_condition(!data.resample_hz, "resample_hz", "does not apply to fMRI; see data.hold_steps");
    require_condition(!data.filter_each_epoch, "filter_each_epoch",
                      "does not apply to fMRI, because standardising each epoch would remove the response");
  }
  if (data.kind == DataKind::series) {
    const std::string message = "does not apply to a series, whose variables have their own units";
    require_condition(data.reference.empty(), "reference", message);
    require_condition(!data.reject_uv, "reject_uv", message);
    require_condition(!data.montage, "montage", "does not apply to a series; see data.positions");
  }
  std::map<std::string, std::string> levels_by_event;
  for (const auto& [level, event_names] : data.events) {
    // New recordings need only some of a classifier's events, so its levels can be empty.
    require_condition(!event_names.empty() || context.trained_channels != nullptr, "events",
                      fmt::format("lists no event for the level \"{}\"", level));
    for (const auto& event_name : event_names) {
      require_condition(levels_by_event.emplace(event_name, level).second, "events",
                        fmt::format("lists the event \"{}\" twice", event_name));
    }
  }
  return is_valid;
}

Preprocessing make_preprocessing(const AnalysisContext& context, const DataParameters& data, double rate_hz,
                                 double file_rate_hz) {
  const bool is_erp = data.kind == DataKind::erp;
  Preprocessing preprocessing{*data.kind, rate_hz, data.has_average_reference()};
  preprocessing.band_filter = data.band_filter.value_or(is_erp ? BandFilter::butterworth : BandFilter::fft);
  DiagnosticList diagnostics;
  const double min_rate_hz = std::min(rate_hz, file_rate_hz);
  diagnostics.catch_errors(context.format_location("data.filter_hz"), [&] {
    const auto default_edges = is_erp ? std::vector{0.1, std::min(30.0, min_rate_hz / 2)} : std::vector<double>{};
    preprocessing.filter = make_validated_band(data.filter_hz.value_or(default_edges), min_rate_hz);
  });
  const auto require_min_duration = [&](const std::optional<double>& seconds, double min_time_point_count,
                                        const std::string& key) {
    // A rate such as one per day has no exact decimal form.
    const double tolerance = data.kind == DataKind::series ? 0.01 : 0;
    if (!seconds || *seconds * rate_hz + tolerance >= min_time_point_count) return;
    diagnostics.add(context.format_location(key),
                    fmt::format("must be at least {} s at {} Hz", min_time_point_count / rate_hz, rate_hz));
  };
  require_min_duration(data.window_s, data.kind == DataKind::fmri ? 1 : 2, "data.window_s");
  require_min_duration(data.step_s, 1, "data.step_s");
  diagnostics.throw_if_any();
  return preprocessing;
}

SegmentOptions make_segment_options(const AnalysisContext& context, const DataParameters& data, double rate_hz,
                                    std::size_t min_sample_length) {
  const double onset_s = data.uses_epochs() && !data.epoch_s.empty() ? -data.epoch_s[0] : data.onset_s;
  const auto onset_index = to_time_point_count(onset_s, rate_hz);
  const auto sample_length = static_cast<std::int64_t>(min_sample_length);
  if (data.onset_s > 0 && onset_index >= sample_length)
    throw InputError(context.format_location("data.onset_s"), "lies beyond the end of a file");
  if ((data.kind == DataKind::eeg || data.kind == DataKind::series) && sample_length < 2) {
    throw InputError(context.format_location("data"),
                     fmt::format("gives a sample of one time point at {:g} Hz, and at least two are needed; check "
                                 "data.from_s, data.to_s, data.window_s and data.resample_hz",
                                 rate_hz));
  }
  SegmentOptions segment_options{
      .reject_uv = data.reject_uv,
      .onset_index = onset_index,
      .equalizes_trials = *data.average && data.equal_trials,
      .hold_steps = data.kind == DataKind::fmri || data.kind == DataKind::series ? data.hold_steps : 1};
  if (!data.baseline_s) {
    if (data.kind == DataKind::erp && onset_index > 0)
      segment_options.baseline_period = {0, static_cast<std::size_t>(std::min(onset_index, sample_length))};
  } else if (!data.baseline_s->empty()) {
    const auto begin = onset_index + to_time_point_count(data.baseline_s->front(), rate_hz);
    const auto end = onset_index + to_time_point_count(data.baseline_s->back(), rate_hz);
    if (begin < 0 || end > sample_length || begin == end) {
      throw InputError(
          context.format_location("data.baseline_s"),
          fmt::format("must cover at least one time point of the sample, which runs from {:.4g} to {:.4g} s",
                      0 - onset_s, static_cast<double>(sample_length) / rate_hz - onset_s));
    }
    segment_options.baseline_period = {static_cast<std::size_t>(begin), static_cast<std::size_t>(end)};
  }
  return segment_options;
}

void check_encoder(const AnalysisContext& context, const Sections& sections, DiagnosticList& diagnostics) {
  const bool is_series = sections.data.kind == DataKind::series;
  if (sections.encoder.method == EncoderMethod::multiplex && !(is_series && context.analysis.type->is_prediction)) {
    diagnostics.add(context.format_location("encoder.method"),
                    R"(can be "multiplex" only in a classification or regression whose data.kind is "series")");
  }
  if (is_series && sections.encoder.threshold) {
    diagnostics.add(
        context.format_location("encoder.threshold"),
        "does not apply to a series, whose variables have their own units; set encoder.alpha or encoder.full_scale_sd");
  }
}

OrderedMap<Band> make_bands(const AnalysisContext& context, const Sections& sections, double min_rate_hz) {
  DiagnosticList diagnostics;
  OrderedMap<Band> bands;
  for (const auto& band : sections.bands) {
    diagnostics.catch_errors(context.format_location("bands." + band.first),
                             [&] { bands.emplace_back(band.first, make_validated_band(band.second, min_rate_hz)); });
  }
  diagnostics.throw_if_any();
  return bands;
}

NeuronLayout make_neuron_layout(const AnalysisContext& context, const CubeSection& cube) {
  if (!cube.box.empty() && cube.box.size() != 3) {
    throw InputError(context.format_location("cube.box"), "must be three numbers, [x, y, z]");
  }
  if (!cube.box.empty() && !cube.neurons.empty()) {
    throw InputError(context.format_location("cube.box"), "cannot be combined with cube.neurons; remove one of them");
  }
  NeuronLayout neuron_layout;
  if (!cube.box.empty()) neuron_layout.custom_positions = make_box_neurons(cube.box[0], cube.box[1], cube.box[2]);
  if (!cube.neurons.empty()) neuron_layout.custom_positions = read_positions(context.open_table(cube.neurons));
  if (neuron_layout.custom_positions.size() > max_study_neuron_count) {
    throw InputError(context.format_location("cube"),
                     fmt::format("has {} neurons, and the limit is {}", neuron_layout.custom_positions.size(),
                                 max_study_neuron_count));
  }
  return neuron_layout;
}

void check_band_resolution(const AnalysisContext& context, const OrderedMap<Band>& bands, const Dataset& dataset,
                           DiagnosticList& diagnostics) {
  const auto& preprocessing = dataset.preprocessing;
  if (preprocessing.band_filter != BandFilter::fft) return;
  std::set<std::pair<double, std::size_t>> block_rates_and_lengths;  // Both are before resampling.
  for (const auto& sample : dataset.samples) {
    for (const auto& segment : sample.segments) {
      const auto& source = dataset.sources[segment.source_index];
      block_rates_and_lengths.emplace(source.rate_hz, source.continuous_blocks[segment.block_index].size());
    }
  }
  for (const auto& [name, band] : bands) {
    if (band.is_broadband()) continue;
    for (const auto& [file_rate_hz, file_time_point_count] : block_rates_and_lengths) {
      const auto time_point_count =
          find_resample_factor(file_rate_hz, preprocessing.rate_hz).get_output_length(file_time_point_count);
      if (has_fft_bin(band, time_point_count, preprocessing.rate_hz)) continue;
      const double duration_s = static_cast<double>(time_point_count) / preprocessing.rate_hz;
      diagnostics.add(context.format_location("bands." + name),
                      fmt::format("{:g} to {:g} Hz contains no frequency of a continuous segment of {:.4g} s, whose "
                                  "resolution is {:.4g} Hz; widen the band, or set data.band_filter to \"butterworth\"",
                                  band.low_hz, band.high_hz, duration_s, 1 / duration_s));
      break;
    }
  }
}

void check_reference(const AnalysisContext& context, const DataParameters& data, const Source& source,
                     DiagnosticList& diagnostics) {
  if (data.reference.empty() || source.channel_indices.size() != 1) return;
  const auto is_used_channel = [&](std::size_t index) { return index == source.channel_indices.front(); };
  if (!std::ranges::all_of(source.reference_indices, is_used_channel)) return;
  diagnostics.add(
      context.format_location("data.reference"),
      "subtracts the only channel in use from itself, which leaves 0; use more channels or another reference");
}

}  // namespace spikestudy
