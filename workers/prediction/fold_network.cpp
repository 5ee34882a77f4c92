#include "fold_network.hpp"

#include "encoding/variable_placement.hpp"
#include "spikestudy/cube/health.hpp"
#include "spikestudy/cube/mixed_training.hpp"
#include "spikestudy/cube/simulation.hpp"

namespace spikestudy {
namespace {

/// Returns the memory of `samples`, each of which has two vectors of 32-bit integers.
template <class Sample, class First, class Second>
std::size_t count_bytes(const std::vector<Sample>& samples, First Sample::* first, Second Sample::* second) {
  std::size_t byte_count = samples.size() * sizeof(Sample);
  for (const auto& sample : samples)
    byte_count += sizeof(std::uint32_t) * ((sample.*first).size() + (sample.*second).size());
  return byte_count;
}

Cube build_fold_cube(const SampleSet& sample_set, std::span<const Position> positions,
                     const NeuronLayout& neuron_layout, const NetworkConfig& network_config) {
  std::vector<std::string> channel_names;
  for (const auto channel_index : sample_set.get_channel_indices()) {
    channel_names.push_back(sample_set.get_dataset().channel_names[channel_index]);
  }
  auto cube = build_network(neuron_layout.get_neurons(), positions, channel_names, network_config.cube,
                            Random(network_config.seed).fork("prediction").fork("wiring"), neuron_layout.map_scores);
  cube.synapses.shrink_to_fit();
  return cube;
}

}  // namespace

FoldNetwork::FoldNetwork(const FoldDocuments& documents, WorkerCache& cache, const Fold& fold)
    : cache_(cache),
      dataset_key_(documents.dataset->key),
      network_config_(documents.network_config.parse_text()),
      fold_data_({documents.dataset, documents.design}, cache, fold, network_config_.bands, network_config_.seed),
      readouts_(cache.get_parsed_document(documents.readouts)) {
  const auto& sample_set = fold_data_.get_sample_sets().front();
  const auto positions = compute_channel_positions(sample_set, fold_data_.get_training_indices(),
                                                   network_config_.cube.placement, network_config_.seed);
  Hasher hasher;
  hasher.add({reinterpret_cast<const char*>(positions.data()), std::span(positions).size_bytes()});
  hasher.add("wiring")
      .add(documents.dataset->key)
      .add(documents.neuron_layout->key)
      .add(static_cast<std::int64_t>(network_config_.seed));
  hasher.add(serialize_json(get_wiring_parameters(network_config_.cube)));
  wiring_key_ = hasher.add(serialize_json(sample_set.get_channel_indices())).finish();
  untrained_cube_ = cache.get_or_create<Cube>(
      wiring_key_,
      [&] {
        return build_fold_cube(sample_set, positions, *cache.get_parsed_document(documents.neuron_layout),
                               network_config_);
      },
      [](const Cube& cube) { return cube.synapses.capacity() * sizeof(Synapse); });
  for (std::size_t band_index = 0; band_index < network_config_.bands.size(); ++band_index)
    bands_.push_back(train_band(band_index));
}

std::shared_ptr<const SampleStatistics> FoldNetwork::get_sample_statistics(std::size_t band_index) const {
  const auto& sample_set = fold_data_.get_sample_sets()[band_index];
  const auto compute_statistics = [&] { return measure_samples(sample_set, network_config_.encoder); };
  const auto channel_count = sample_set.get_channel_indices().size();
  if (fold_data_.has_fold_specific_signals() || network_config_.encoder.threshold || network_config_.encoder.whiten)
    return std::make_shared<const SampleStatistics>(compute_statistics());
  return cache_.get_or_create<SampleStatistics>(
      Hasher().add("statistics").add(dataset_key_).add(serialize_json(network_config_.bands[band_index])).finish(),
      compute_statistics, [&](const SampleStatistics& statistics) {
        return statistics.size() * channel_count * sizeof(ChannelStatistics);
      });
}

std::optional<Hash> FoldNetwork::get_shared_spike_key(std::size_t band_index) const {
  if (fold_data_.has_fold_specific_signals() || pools_subjects(network_config_.encoder)) return std::nullopt;
  return Hasher()
      .add(dataset_key_)
      .add(serialize_json(network_config_.bands[band_index]))
      .add(serialize_json(network_config_.encoder))
      .finish();
}

SampleEncoder FoldNetwork::fit_encoder(std::size_t band_index) const {
  return {fold_data_.get_sample_sets()[band_index], network_config_.encoder, fold_data_.get_training_indices(),
          *get_sample_statistics(band_index)};
}

FoldNetwork::TrainedBand FoldNetwork::train_band(std::size_t band_index) const {
  const auto& sample_set = fold_data_.get_sample_sets()[band_index];
  std::shared_ptr<const EncodedBand> shared_band;
  if (const auto key = get_shared_spike_key(band_index)) {
    const auto encode_band = [&] {
      const auto encoder = fit_encoder(band_index);
      return EncodedBand{encoder.get_fits(), encoder.encode(sample_set.get_retained_indices())};
    };
    shared_band = cache_.get_or_create<EncodedBand>(*key, encode_band, [](const EncodedBand& band) {
      return count_bytes(band.spikes, &Spikes::neurons, &Spikes::step_ends);
    });
  }
  TrainedBand trained_band{shared_band
                               ? SampleEncoder::from_fits(sample_set, network_config_.encoder, shared_band->fits)
                               : fit_encoder(band_index),
                           {},
                           *untrained_cube_};
  trained_band.spikes = shared_band ? fold_data_.select_fold_samples(shared_band->spikes)
                                    : trained_band.encoder.encode(fold_data_.get_sample_indices());
  const auto training_spikes = std::span(trained_band.spikes).first(fold_data_.get_training_indices().size());
  const auto training_record = network_config_.cube.inputs == InputWiring::mixed
                                   ? train_mixed_cube(trained_band.cube, training_spikes,
                                                      fold_data_.list_subject_indices(), network_config_.cube)
                                   : train_cube(trained_band.cube, training_spikes, network_config_.cube);
  if (const auto health = assess_cube_health(trained_band.cube, training_record, network_config_.cube);
      !health.is_healthy()) {
    trained_band.degeneracy_reason = health.advice;
  }
  return trained_band;
}

std::vector<Activity> FoldNetwork::compute_activities(std::string_view method, std::size_t band_index,
                                                      std::size_t bin_count) const {
  const auto& band = bands_[band_index];
  const auto& parameters = network_config_.cube;
  if (method == cube_method) return recall_activity(band.cube, band.spikes, parameters, bin_count);
  if (method == no_cube_method) {
    std::vector<Activity> activities(band.spikes.size());
    std::ranges::transform(band.spikes, activities.begin(), [&](const Spikes& spikes) {
      return compute_input_activity(spikes, 2 * band.cube.channels.size(), bin_count);
    });
    return activities;
  }
  const auto spike_key = get_shared_spike_key(band_index);
  const auto& retained_indices = fold_data_.get_sample_sets()[band_index].get_retained_indices();
  if (!spike_key || band.spikes.size() < retained_indices.size())
    return recall_activity(*untrained_cube_, band.spikes, parameters, bin_count);

  const auto recall_all_samples = [&] {
    return fold_data_.restore_sample_order(recall_activity(*untrained_cube_, band.spikes, parameters, bin_count));
  };
  const auto key = Hasher()
                       .add(*spike_key)
                       .add(wiring_key_)
                       .add(serialize_json(parameters))
                       .add(static_cast<std::int64_t>(bin_count))
                       .finish();
  return fold_data_.select_fold_samples(*cache_.get_or_create<std::vector<Activity>>(
      key, recall_all_samples, [](const std::vector<Activity>& activities) {
        return count_bytes(activities, &Activity::spike_counts, &Activity::first_spike_steps);
      }));
}

std::vector<MethodEvaluation> FoldNetwork::evaluate_readouts(std::string_view method) const {
  std::vector<MethodEvaluation> evaluations(readouts_->size());
  for (const auto& [bin_count, readout_indices] : group_by_recorded_bins(*readouts_)) {
    BandActivities activities;
    for (std::size_t band_index = 0; band_index < bands_.size(); ++band_index)
      activities.push_back(compute_activities(method, band_index, bin_count));
    std::vector<ReadoutParameters> settings;
    for (const auto readout_index : readout_indices) settings.push_back((*readouts_)[readout_index]);
    auto group_evaluations = fold_data_.evaluate_methods(
        [&](const ReadoutTask& task) { return predict_for_settings(activities, settings, task); }, true,
        network_config_.centers_subjects());
    for (std::size_t i = 0; i < settings.size(); ++i) evaluations[readout_indices[i]] = std::move(group_evaluations[i]);
  }
  return evaluations;
}

}  // namespace spikestudy
