// Data that exceed the memory limit are written to scratch files, which must not change any result.

#include "encoding/encoded_samples.hpp"
#include "spikestudy/connectivity/adjusted_weights.hpp"
#include "studies/command_line_fixture.hpp"

namespace spikestudy {
namespace {

class ScratchFileTest : public CommandLineFixture {
 protected:
  /// Creates a dataset with enough channels and time points that its first sample spans several blocks and chunks.
  ScratchFileTest() {
    const auto file =
        write_input("r.edf", make_edf(Labels(channel_count, "Cz"), make_sine_waves(channel_count, time_point_count)));
    files = {{file, hash_file(file)}};
    Source source{to_hex(files[0].sha256), {}, 100, {}, {}, {{0, 200}, {200, time_point_count}}};
    for (std::size_t c = 0; c < channel_count; ++c) source.channel_indices.push_back(c);
    dataset = {.preprocessing = {.rate_hz = 100, .uses_average_reference = true},
               .channel_names = Labels(channel_count),
               .sources = {source}};
    dataset.samples = {{0, 0, {{0, 1, {3, time_point_count - 200}}}}, {0, 0, {{0, 0, {0, 50}}, {0, 1, {10, 60}}}}};
  }

  static constexpr std::size_t channel_count = 420;
  static constexpr std::size_t time_point_count = 10'400;
  std::vector<InputFile> files;
  Dataset dataset;
};

TEST_F(ScratchFileTest, SignalsAndSpikesAreTheSameAsInMemory) {
  WorkerCache large_cache(files, std::size_t{1} << 30);
  WorkerCache zero_capacity_cache(files, 0);
  const auto document = TypedDocument(dataset);
  const SampleSet in_memory_samples(large_cache, document, {8, 12});
  const SampleSet on_disk_samples(zero_capacity_cache, document, {8, 12});
  EXPECT_TRUE(get_preprocessed_signal(large_cache, dataset.sources[0], dataset.preprocessing, {8, 12})->is_in_memory());
  EXPECT_FALSE(
      get_preprocessed_signal(zero_capacity_cache, dataset.sources[0], dataset.preprocessing, {8, 12})->is_in_memory());
  EXPECT_EQ(on_disk_samples.split_channels(0).size(), 2);
  for (const std::size_t sample : {0, 1}) {
    EXPECT_TRUE(std::ranges::equal(on_disk_samples.get_signal(sample, {419, 420}).get_channel(0),
                                   in_memory_samples.get_signal(sample).get_channel(419)));
  }

  const EncoderParameters parameters{.scope = EncoderScope::subject};
  const auto expected_spikes = SampleEncoder(in_memory_samples, parameters, in_memory_samples.get_retained_indices(),
                                             measure_samples(in_memory_samples, {}))
                                   .encode(in_memory_samples.get_retained_indices());
  const EncodedSamples on_disk_spikes(on_disk_samples,
                                      SampleEncoder(on_disk_samples, parameters, on_disk_samples.get_retained_indices(),
                                                    measure_samples(on_disk_samples, {})),
                                      on_disk_samples.get_retained_indices(), 0);
  EXPECT_TRUE(on_disk_spikes.get_slice(1, {0, 50}) == expected_spikes[1]);
  const auto neurons = make_box_neurons(4, 4, 4);
  std::vector<Position> input_positions;
  Labels channel_names;
  for (std::size_t c = 0; c < channel_count; ++c) {
    input_positions.push_back(neurons[c % neurons.size()]);
    channel_names.push_back(std::to_string(c));
  }
  const auto initial_cube = build_network(neurons, input_positions, channel_names, {}, Random(1));
  auto in_memory_cube = initial_cube;
  auto chunked_cube = initial_cube;
  EXPECT_EQ(train_cube(chunked_cube, on_disk_spikes.make_stream(), CubeParameters{}),
            train_cube(in_memory_cube, expected_spikes, CubeParameters{}));
  EXPECT_TRUE(chunked_cube.synapses == in_memory_cube.synapses);
  EXPECT_FALSE(in_memory_cube.synapses == initial_cube.synapses);
}

TEST_F(ScratchFileTest, OnlyRetainedDataCountTowardsTheMemoryLimit) {
  dataset.sources[0].continuous_blocks = {{0, 1000}};
  dataset.preprocessing.rate_hz = 50;
  WorkerCache cache(
      files, 5 * channel_count * 500 * sizeof(double) / 2);  // The cache can retain two band signals, but not three.
  const auto load_band = [&](double low_hz) {
    return get_preprocessed_signal(cache, dataset.sources[0], dataset.preprocessing, {low_hz, 20});
  };
  auto retained_signal = load_band(1);
  EXPECT_FALSE(load_band(2)->is_in_memory());
  EXPECT_EQ(load_band(1), retained_signal);
  retained_signal.reset();
  EXPECT_TRUE(load_band(3)->is_in_memory());
}

}  // namespace
}  // namespace spikestudy
