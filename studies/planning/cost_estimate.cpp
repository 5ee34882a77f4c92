#include "planning/cost_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/workers/memory_limits.hpp"

namespace spikestudy {
namespace {

/// Returns the number of values in the preprocessed signal of `source`.
double count_preprocessed_values(const Dataset& dataset, const Source& source) {
  double length = 0;
  for (const auto& block : source.continuous_blocks) length += static_cast<double>(block.size());
  return length * static_cast<double>(dataset.channel_names.size()) * dataset.preprocessing.rate_hz / source.rate_hz;
}

}  // namespace

DataCosts::DataCosts(const Dataset& dataset)
    : sample_count(static_cast<double>(dataset.samples.size())),
      channel_count(static_cast<double>(dataset.channel_names.size())) {
  constexpr double read_s_per_value = 8e-9, filter_s_per_value = 12e-9, reject_s_per_value = 1e-9;
  constexpr double key_s_per_channel = 3e-8, index_s_per_source = 1e-5, index_s_per_segment = 5e-8;
  constexpr double parse_s_per_byte = 4e-8, open_s_per_source = 1e-3;
  constexpr double text_bytes_per_segment = 90, text_bytes_per_channel = 150, text_bytes_per_source_channel = 6;
  constexpr double channel_copy_count = 8;  // Temporary copies of a channel during resampling and filtering.
  constexpr double read_buffer_bytes = 50e6;

  double max_block_length = 0;
  double max_file_bytes = 0;
  for (const auto& source : dataset.sources) {
    for (const auto& block : source.continuous_blocks)
      max_block_length = std::max(max_block_length, static_cast<double>(block.size()));
    const double preprocessed_count = count_preprocessed_values(dataset, source);
    const double file_count = preprocessed_count * source.rate_hz / dataset.preprocessing.rate_hz;
    read_s += read_s_per_value * file_count + filter_s_per_value * preprocessed_count;
    filter_s += filter_s_per_value * preprocessed_count;
    signal_bytes += sizeof(double) * preprocessed_count;
    max_file_bytes = std::max(max_file_bytes, sizeof(double) * file_count);
    const double raw_bytes = source.rate_hz == dataset.preprocessing.rate_hz ? 0 : sizeof(double) * file_count;
    double& peak_bytes = raw_bytes <= max_raw_bytes_in_memory ? preprocess_bytes : preprocess_scratch_bytes;
    peak_bytes = std::max(peak_bytes, raw_bytes);
  }
  // An image is read whole, and other recordings in chunks.
  preprocess_bytes +=
      channel_copy_count * max_block_length * sizeof(double) +
      (dataset.preprocessing.kind == DataKind::fmri ? max_file_bytes : std::min(max_file_bytes, read_buffer_bytes));

  double segment_count = 0;
  for (const auto& sample : dataset.samples) {
    const auto length = static_cast<double>(sample.segments.front().time_points.size());
    max_sample_length = std::max(max_sample_length, length);
    step_count += length * static_cast<double>(dataset.segment_options.hold_steps);
    value_count += length * channel_count * static_cast<double>(sample.segments.size());
    segment_count += static_cast<double>(sample.segments.size());
  }
  const auto source_count = static_cast<double>(dataset.sources.size());
  read_s += open_s_per_source * source_count;
  index_s = source_count * (index_s_per_source + key_s_per_channel * channel_count) +
            index_s_per_segment * segment_count +
            (dataset.segment_options.reject_uv ? reject_s_per_value * value_count : 0);
  document_bytes = text_bytes_per_segment * segment_count +
                   channel_count * (text_bytes_per_channel + text_bytes_per_source_channel * source_count);
  parse_s = parse_s_per_byte * document_bytes;
}

void DataCosts::add_job_memory(PlanningReport& report, double band_count, double other_bytes) const {
  // The text is copied on its way to the job, and each band has a list of the samples.
  const double index_bytes = document_bytes * (7 + band_count);
  const double sample_bytes = 4 * sizeof(double) * max_sample_length * channel_count;
  report.job_bytes =
      std::max(report.job_bytes, preprocess_bytes + index_bytes +
                                     std::min<double>(sample_bytes, 4 * max_raw_bytes_in_memory) + other_bytes);
  report.master_bytes = std::max(report.master_bytes, 5 * document_bytes);

  // In multiples of `signal_bytes`: 1 for the broadband signal, 1 for each band and 1/8 for the spikes.
  const double required_bytes = (band_count + 1.125) * signal_bytes;
  double cached_bytes = required_bytes;
  if (required_bytes > worker_cache_bytes) {
    for (const auto& item : report.cached_bytes) cached_bytes += item.second;
    cached_bytes -= (band_count + 1) * signal_bytes;
  }
  const double spilled_bytes =
      required_bytes <= worker_cache_bytes
          ? 0
          : std::clamp<double>(worker_scratch_bytes, required_bytes, std::max(required_bytes, cached_bytes));
  report.scratch_bytes = std::max(report.scratch_bytes, spilled_bytes + preprocess_scratch_bytes);
}

CubeCosts::CubeCosts(const NeuronLayout& neuron_layout, const CubeParameters& cube, double input_channel_count)
    : neuron_count(static_cast<double>(neuron_layout.get_neurons().size())), channel_count(input_channel_count) {
  constexpr double step_s = 3e-8, update_s_per_neuron = 1.2e-10;
  constexpr double local_event_s = 3.5e-10, mixed_event_s = 2e-10;  // Delivering a spike through one synapse.
  constexpr double training_time_ratio = 2.2;
  constexpr double long_distance_cost_ratio = 2.75;  // Such a synapse occupies one kernel block.
  constexpr double input_rate = 0.3, max_firing_rate = 0.12, mixed_firing_rate = 0.06;

  // On a grid of 10 mm, as in the template, a neuron has 33 targets within 25 mm.
  const double degree = std::min(33 * std::pow(cube.radius_mm / 25, 2.7), 0.4 * neuron_count);
  const bool is_mixed = cube.inputs == InputWiring::mixed;
  const double input_synapse_count = is_mixed ? 2 * std::min<double>(cube.fan_in, channel_count) * neuron_count
                                              : 2 * channel_count * std::min<double>(cube.fan_out, neuron_count);
  const double long_distance_degree = cube.long_distance_probability * neuron_count;
  synapse_count = (degree + long_distance_degree) * neuron_count + input_synapse_count;

  // With local inputs, activity spreads from each channel until the whole cube fires.
  const double spike_count = is_mixed ? mixed_firing_rate * neuron_count
                                      : std::min(3.5 * std::pow(channel_count, 0.8), max_firing_rate * neuron_count);
  const double event_count =
      spike_count * (degree + long_distance_cost_ratio * long_distance_degree) + input_rate * input_synapse_count / 2;
  // The synapses of tens of thousands of voxels are read from main memory.
  const double event_s =
      is_mixed ? mixed_event_s : local_event_s * (1 + 4.5 * std::min(input_synapse_count / 1e6, 1.0));
  recall_step_s = cube.model->relative_cost * (step_s + update_s_per_neuron * neuron_count + event_s * event_count);
  train_step_s = training_time_ratio * recall_step_s * cube.rounds;
  sample_s = 5e-7 + 3e-9 * neuron_count;
  wiring_s = 1.5e-7 * synapse_count + (is_mixed ? 5e-8 * neuron_count * channel_count : 0);
  setup_s = 1e-8 * synapse_count + 1e-7 * neuron_count;
  store_s = 2.5e-8 * synapse_count;
  cube_bytes = sizeof(Synapse) * synapse_count + sizeof(Position) * (neuron_count + channel_count);
  simulation_bytes = 60 * synapse_count + 300 * (neuron_count + 2 * channel_count);
  model_bytes = 5 * synapse_count;
}

double MessageSize::estimate_s() const { return 1.5e-7 * cell_count + 4e-7 * number_count; }

void MessageSize::add_job_memory(PlanningReport& report, double other_bytes) const {
  // As objects, and in the serialized copies between a job, its rank and the master.
  constexpr double bytes_per_cell = 110, bytes_per_number = 130;
  const double size_bytes = bytes_per_cell * cell_count + bytes_per_number * number_count;
  report.job_bytes = std::max(report.job_bytes, size_bytes + other_bytes);
  report.master_bytes = std::max(report.master_bytes, size_bytes);
}

void add_cached_signals(PlanningReport& report, const Dataset& dataset, const OrderedMap<Band>& bands) {
  const auto preprocessing = serialize_json(dataset.preprocessing);
  for (const auto& source : dataset.sources) {
    const auto source_key = Hasher().add(serialize_json(source)).add(preprocessing).finish();
    const double size_bytes = sizeof(double) * count_preprocessed_values(dataset, source);
    report.cached_bytes[source_key] = size_bytes;
    for (const auto& [name, band] : bands) {
      if (!band.is_broadband())
        report.cached_bytes[Hasher().add(source_key).add(serialize_json(band)).finish()] = size_bytes;
    }
  }
}

double estimate_worker_bytes(const PlanningReport& report) {
  constexpr double program_bytes = 90e6;  // The rank and the job process, with their libraries.
  constexpr double fragmentation_factor = 1.1;
  double cached_bytes = 0;
  for (const auto& item : report.cached_bytes) cached_bytes += item.second;
  return program_bytes + fragmentation_factor * (std::min<double>(cached_bytes, worker_cache_bytes) + report.job_bytes);
}

double estimate_placement_s(const Dataset& dataset, const CubeParameters& cube) {
  constexpr double similarity_s_per_pair_value = 1.5e-9;
  constexpr double max_similarity_s = 0.4;
  constexpr double matching_s_per_cubed_channel = 4e-9;
  if (dataset.unplaced_channels.empty() || cube.placement == Placement::random) return 0;
  const DataCosts costs(dataset);
  return std::min(similarity_s_per_pair_value * costs.value_count * costs.channel_count, max_similarity_s) +
         matching_s_per_cubed_channel * std::pow(costs.channel_count, 3);
}

}  // namespace spikestudy
