#include "group_activity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spikestudy {
namespace {

/// Returns whether the samples are not aligned to events, so that their average has no meaning.
bool is_ongoing_activity(const Dataset& dataset) {
  return dataset.preprocessing.kind == DataKind::eeg || dataset.preprocessing.kind == DataKind::series;
}

constexpr double latency_half_window_ms = 10;
constexpr std::size_t max_frame_count = 25;
constexpr std::size_t max_recalled_sample_count = 16;

double get_step_time_ms(const Dataset& dataset, std::size_t step) {
  return dataset.get_time_ms(static_cast<double>(step) / static_cast<double>(dataset.segment_options.hold_steps));
}

/// Samples can last minutes, so only their first time steps are stored. ERP and fMRI responses have a higher limit.
std::size_t limit_stored_step_count(const Dataset& dataset, std::size_t step_count) {
  return std::min<std::size_t>(step_count, is_ongoing_activity(dataset) ? 1000 : 4000);
}

/// Returns evenly spaced samples, cropped to a common length. For continuous EEG it returns one sample, because summing
/// samples that are not time-locked would blur the time course.
std::vector<Spikes> select_recall_inputs(const Dataset& dataset, const EncodedSamples& inputs) {
  const auto sample_count = inputs.get_step_counts().size();
  const auto selected_count = is_ongoing_activity(dataset) ? 1 : std::min(sample_count, max_recalled_sample_count);
  const auto step_count = limit_stored_step_count(dataset, std::ranges::min(inputs.get_step_counts()));
  std::vector<Spikes> selected_inputs;
  selected_inputs.reserve(selected_count);
  for (std::size_t i = 0; i < selected_count; ++i)
    selected_inputs.push_back(inputs.get_slice(i * sample_count / selected_count, {0, step_count}));
  return selected_inputs;
}

}  // namespace

void add_example_signal(TableWriter& tables, const Record& key_columns, const GroupModel& model) {
  const auto& dataset = model.context.sample_set.get_dataset();
  const auto channel_count = dataset.channel_names.size();
  const auto input =
      model.inputs.get_slice(0, {0, limit_stored_step_count(dataset, model.inputs.get_step_counts().front())});
  std::vector<std::size_t> spike_counts(channel_count);
  for (const auto neuron : input.neurons) ++spike_counts[neuron % channel_count];
  std::vector<std::size_t> ranked_channels(channel_count);
  std::iota(ranked_channels.begin(), ranked_channels.end(), 0);
  std::ranges::stable_sort(ranked_channels, std::greater{}, [&](std::size_t c) { return spike_counts[c]; });
  std::vector example_channels{ranked_channels.front()};
  if (ranked_channels.size() > 1) example_channels.push_back(ranked_channels[ranked_channels.size() / 2]);

  for (const auto c : example_channels) {
    auto signal = model.context.sample_set.get_signal(model.sample_indices.front(), {c, c + 1});
    if (const auto& standardization = model.context.calibration.standardization)
      standardization->standardize_signal(signal, c);
    for (std::size_t step = 0; step < input.get_step_count(); ++step) {
      const std::int64_t spike =
          std::ranges::count(input.at(step), c) - std::ranges::count(input.at(step), channel_count + c);
      tables.add_row(
          "example_signal",
          key_columns + Record{{"channel", dataset.channel_names[c]},
                               {"time_ms", get_step_time_ms(dataset, step)},
                               {"amplitude", signal.get_channel(0)[step / dataset.segment_options.hold_steps]},
                               {"spike", spike}});
    }
  }
}

void add_cube_activity(TableWriter& tables, const Record& key_columns, const GroupModel& model) {
  const auto& dataset = model.context.sample_set.get_dataset();
  const auto inputs = select_recall_inputs(dataset, model.inputs);
  const auto step_count = inputs.front().get_step_count();
  const auto steps_per_frame = (step_count + max_frame_count - 1) / max_frame_count;
  std::vector frames((step_count + steps_per_frame - 1) / steps_per_frame,
                     std::vector<std::size_t>(model.cube.neurons.size()));
  for (const auto& input : inputs) {
    const auto raster = recall_raster(model.cube, input, model.context.network_config.cube);
    for (std::size_t step = 0; step < step_count; ++step) {
      for (const auto neuron : raster.at(step)) ++frames[step / steps_per_frame][neuron];
    }
  }
  for (std::size_t frame_index = 0; frame_index < frames.size(); ++frame_index) {
    // One row per neuron and frame would dominate the size of the store.
    tables.add_row(
        "cube_activity",
        key_columns +
            Record{{"from_ms", get_step_time_ms(dataset, frame_index * steps_per_frame)},
                   {"to_ms", get_step_time_ms(dataset, std::min(step_count, (frame_index + 1) * steps_per_frame))},
                   {"samples", inputs.size()},
                   {"spike_counts", fmt::to_string(fmt::join(frames[frame_index], " "))}});
  }
}

void add_active_neurons(TableWriter& tables, const Record& key_columns, const GroupModel& model,
                        std::span<const double> latencies_ms) {
  if (latencies_ms.empty()) return;
  const auto& [context, cube, sample_indices, inputs] = model;
  const auto& dataset = context.sample_set.get_dataset();
  const double half_window_ms =
      std::max(latency_half_window_ms, (get_step_time_ms(dataset, 1) - get_step_time_ms(dataset, 0)) / 2);
  std::vector<std::vector<std::size_t>> spike_counts(latencies_ms.size(),
                                                     std::vector<std::size_t>(cube.get_source_count()));
  // Time steps after the last latency's window do not affect the counts, so they are not simulated.
  const double duration_s = (std::ranges::max(latencies_ms) + half_window_ms - get_step_time_ms(dataset, 0)) / 1000;
  const double steps_per_s = dataset.preprocessing.rate_hz * static_cast<double>(dataset.segment_options.hold_steps);
  const auto required_step_count = 2 + static_cast<std::size_t>(duration_s * steps_per_s);
  for (std::size_t sample_index = 0; sample_index < sample_indices.size(); ++sample_index) {
    const auto input =
        inputs.get_slice(sample_index, {0, std::min(required_step_count, inputs.get_step_counts()[sample_index])});
    const auto raster = recall_raster(cube, input, context.network_config.cube);
    for (std::size_t step = 0; step < input.get_step_count(); ++step) {
      for (std::size_t i = 0; i < latencies_ms.size(); ++i) {
        if (std::abs(get_step_time_ms(dataset, step) - latencies_ms[i]) > half_window_ms) continue;
        for (const auto neuron : raster.at(step)) ++spike_counts[i][neuron];
        for (const auto neuron : input.at(step)) ++spike_counts[i][cube.neurons.size() + neuron];
      }
    }
  }
  for (std::size_t i = 0; i < latencies_ms.size(); ++i) {
    for (std::size_t source_index = 0; source_index < cube.get_source_count(); ++source_index) {
      if (spike_counts[i][source_index] == 0) continue;
      Record input_columns{{"channel", Cell()}, {"polarity", Cell()}};
      if (cube.is_input(source_index)) {
        const bool is_on_polarity = source_index < cube.neurons.size() + cube.channels.size();
        input_columns = {{"channel", dataset.channel_names[cube.get_channel_index(source_index)]},
                         {"polarity", is_on_polarity ? "on" : "off"}};
      }
      const auto& position = cube.is_input(source_index) ? cube.channels[cube.get_channel_index(source_index)]
                                                         : cube.neurons[source_index];
      tables.add_row("active_neurons",
                     key_columns + Record{{"latency_ms", latencies_ms[i]}, {"neuron", source_index}} + input_columns +
                         make_position_record(position) +
                         Record{{"spikes", spike_counts[i][source_index]}, {"samples", sample_indices.size()}});
    }
  }
}

}  // namespace spikestudy
