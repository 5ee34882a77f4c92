#include "spikestudy/encoding/encoder.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/random/random.hpp"

namespace spikestudy {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Values = std::vector<double>;
using enum EncoderMethod;

Signal make_signal(const std::vector<Values>& channels) {
  Signal signal(channels.size(), channels.front().size());
  for (std::size_t c = 0; c < channels.size(); ++c) std::ranges::copy(channels[c], signal.get_channel(c).begin());
  return signal;
}

/// Formats one channel's spikes as text: + for ON, - for OFF and . for none.
std::string format_spike_train(const Spikes& spikes, std::size_t channel_index = 0, std::size_t channel_count = 1) {
  std::string train(spikes.get_step_count(), '.');
  for (std::size_t t = 0; t < spikes.get_step_count(); ++t) {
    for (const auto neuron : spikes.at(t)) {
      if (neuron % channel_count == channel_index) train[t] = neuron < channel_count ? '+' : '-';
    }
  }
  return train;
}

std::string encode_to_text(const Values& values, double scale, const EncoderParameters& parameters,
                           std::size_t hold_steps = 1) {
  return format_spike_train(encode_signal(make_signal({values}), {&scale, 1}, parameters, hold_steps));
}

EncodingQuality measure_quality(const Values& values, double scale, const EncoderParameters& parameters) {
  return measure_encoding_quality(make_signal({values}), {&scale, 1}, parameters);
}

Values make_noise(Random random, std::size_t time_point_count, double offset = 0) {
  Values values(time_point_count);
  for (double& value : values) value = offset + random.draw_normal();
  return values;
}

TEST(Tbr, SpikesWhenDifferenceExceedsThreshold) {
  // The differences are 2, 1, -1, -3 and 0.
  EXPECT_EQ(encode_to_text({50, 52, 53, 52, 49, 49}, 1, {tbr}), ".+..-.");
  EXPECT_EQ(encode_to_text({50, 52, 53, 52, 49, 49}, 1, {aer}), ".+..-.");
}

TEST(Tbr, ThresholdIsMeanDifferencePlusAlphaSds) {
  // The absolute differences 1, 3, 5 have mean 3 and SD 2.
  const auto statistics = measure_channel(Values{0, 1, -2, 3});
  EXPECT_DOUBLE_EQ(compute_scale(statistics, {tbr}), 4);
  EXPECT_DOUBLE_EQ(compute_scale(statistics, {.method = step_forward, .alpha = 2}), 7);
  EXPECT_DOUBLE_EQ(compute_scale(statistics, {.threshold = 0.25}), 0.25);
}

TEST(Tbr, DecodesAsCumulativeSum) {
  // Decoded as 0, 1, 1, 0. The signal's squared deviations from its mean of 1 sum to 4.
  const auto quality = measure_quality({0, 2, 2, 0}, 1, {tbr});
  EXPECT_DOUBLE_EQ(quality.compute_spike_rate(), 0.5);
  EXPECT_DOUBLE_EQ(quality.compute_reconstruction_error(), 2.0 / 4);
}

TEST(Rate, SpikesOncePerAccumulatedFullScale) {
  // In units of the scale: 0.5, 0.75, -0.5, 0.75, -0.5, and 5 clipped to 1, which leaves a remainder of 0.
  EXPECT_EQ(encode_to_text({2, 3, -2, 3, -2, 20, 3}, 4, {rate}), ".+.+-+.");
  EXPECT_DOUBLE_EQ(compute_scale(measure_channel(Values{-2, 0, 2}), {rate}), 6);
  EXPECT_DOUBLE_EQ(measure_quality({1, 1, 1, 1, -2, -2, 0}, 4, {rate}).squared_error, 0);
}

TEST(StepForward, MovesBaselineByOneThresholdPerSpike) {
  // The baselines are 10, 11, 12, 13, 13 and 12.
  const Values values{10, 13.5, 13.5, 13.5, 13.5, 11};
  EXPECT_EQ(encode_to_text(values, 1, {step_forward}), ".+++.-");
  EXPECT_DOUBLE_EQ(measure_quality(values, 1, {step_forward}).squared_error, 6.25 + 2.25 + 0.25 + 0.25 + 1);
}

TEST(MovingWindow, ComparesWithMeanOfPrecedingValues) {
  // The baselines are 0, 2, 4, 4 and 2. The decoded signal is 0, 1, 1.5, 1.25, 0.375, 0.8125.
  const Values values{0, 4, 4, 4, 0, 1};
  const EncoderParameters parameters{.method = moving_window, .window_steps = 2};
  EXPECT_EQ(encode_to_text(values, 1, parameters), ".++.-.");
  EXPECT_DOUBLE_EQ(measure_quality(values, 1, parameters).squared_error, 9 + 6.25 + 7.5625 + 0.140625 + 0.03515625);
}

TEST(Bsa, RecoversSpikesFromSumOfFilters) {
  // At full scale 4 the filter is 1, 2, 1. The signal is the filter at steps 1 and 2, minus the filter at step 6.
  const Values values{0, 1, 3, 3, 1, 0, -1, -2, -1, 0};
  const EncoderParameters parameters{.method = bsa, .filter_steps = 3};
  EXPECT_EQ(encode_to_text(values, 4, parameters), ".++...-...");
  EXPECT_NEAR(measure_quality(values, 4, parameters).compute_reconstruction_error(), 0, 1e-20);
}

TEST(Encode, RepeatsEachValueForHoldSteps) {
  EXPECT_EQ(encode_to_text({0, 2, 0}, 1, {tbr}, 3), "...+..-..");
  EXPECT_EQ(encode_to_text({0.5, -0.25}, 1, {rate}, 4), ".+.+...-");
}

TEST(Encode, IndexesOffNeuronsAfterOnNeurons) {
  const auto spikes = encode_signal(make_signal({{0, 5, 0}, {0, -5, -5}, {0, 5, 10}}), Values{1, 1, 6}, {tbr});
  EXPECT_THAT(spikes.neurons, ElementsAre(0, 4, 3));
  EXPECT_THAT(spikes.step_ends, ElementsAre(0, 2, 3));
}

class AllEncoders : public testing::TestWithParam<EncoderMethod> {};
INSTANTIATE_TEST_SUITE_P(, AllEncoders, testing::Values(tbr, rate, step_forward, moving_window, bsa),
                         [](const auto& method) { return get_enum_name(method.param); });

TEST_P(AllEncoders, FlatChannelHasScaleZeroAndNoSpikes) {
  const auto flat_signal = make_signal({Values(101, 0.1)});
  auto statistics = measure_channels(flat_signal);
  merge_channel_statistics(statistics, measure_channels(flat_signal));
  const auto scales = compute_scales(statistics, {GetParam()});
  EXPECT_THAT(scales, ElementsAre(0));
  EXPECT_THAT(encode_signal(make_signal({{0, 9, -9}}), scales, {GetParam()}).neurons, IsEmpty());
  EXPECT_TRUE(std::isnan(measure_encoding_quality(flat_signal, scales, {GetParam()}).compute_reconstruction_error()));
}

TEST_P(AllEncoders, IsGainInvariantAndSwapsPolarityOnInversion) {
  const auto values = make_noise(Random(1), 200);
  auto inverted_values = values;
  for (double& value : inverted_values) value *= -4;
  const auto signal = make_signal({values, inverted_values});
  const auto scales = compute_scales(measure_channels(signal), {GetParam()});
  const auto spikes = encode_signal(signal, scales, {GetParam()});
  auto swapped_train = format_spike_train(spikes, 1, 2);
  for (char& symbol : swapped_train) symbol = symbol == '.' ? '.' : symbol == '+' ? '-' : '+';
  EXPECT_EQ(format_spike_train(spikes, 0, 2), swapped_train);
  EXPECT_THAT(spikes.neurons, testing::Not(IsEmpty()));
  EXPECT_EQ(measure_encoding_quality(signal, scales, {GetParam()}).spike_count, spikes.neurons.size());
}

TEST_P(AllEncoders, NormalizedParametersGiveIdenticalSpikes) {
  const EncoderParameters all_parameters{GetParam(), EncoderScope::subject, 0.1, {}, 2, 3, 4, 0.5};
  const auto signal = make_signal({make_noise(Random(2), 200)});
  const auto encode_with = [&](const EncoderParameters& parameters) {
    return encode_signal(signal, compute_scales(measure_channels(signal), parameters), parameters);
  };
  EXPECT_EQ(encode_with(normalize_parameters(all_parameters)), encode_with(all_parameters));
  EXPECT_EQ(normalize_parameters(all_parameters).scope, all_parameters.scope);
}

TEST(NormalizeEncoderParameters, ResetsUnusedParameters) {
  EncoderParameters all_parameters{aer, EncoderScope::subject, 0.1, {}, 2, 3, 4, 0.5};
  EXPECT_EQ(normalize_parameters(all_parameters), (EncoderParameters{tbr, EncoderScope::subject, 0.1}));
  all_parameters.method = rate;
  all_parameters.threshold = 7;
  EXPECT_EQ(normalize_parameters(all_parameters), (EncoderParameters{.method = rate, .threshold = 7}));
}

TEST(ChannelStatistics, MergeIsStableForLargeOffsetAndExcludesBoundaryDifference) {
  const auto values = make_noise(Random(3), 1000, 1e9);
  auto merged_statistics = measure_channel(std::span(values).first(301));
  merged_statistics.merge({});
  merged_statistics.merge(measure_channel(std::span(values).subspan(301)));
  EXPECT_NEAR(merged_statistics.amplitudes.compute_sd(),
              measure_channel(make_noise(Random(3), 1000)).amplitudes.compute_sd(), 1e-7);
  EXPECT_EQ(merged_statistics.differences.count, 998);
  EXPECT_EQ(compute_scale(parse_json<ChannelStatistics>(serialize_json(merged_statistics)), {tbr}),
            compute_scale(merged_statistics, {tbr}));
}

TEST(EncodingQuality, MergeAddsSums) {
  EncodingQuality total{1, 10, 1, 2};
  total.merge({7, 30, 1, 6});
  EXPECT_DOUBLE_EQ(total.compute_spike_rate(), 0.2);
  EXPECT_DOUBLE_EQ(total.compute_reconstruction_error(), 0.25);
}

TEST(InputActivity, CountsSpikesPerBinAndRecordsFirstSpikeSteps) {
  const Spikes spikes{{2, 0, 2, 2}, {0, 1, 3, 3, 4}};
  EXPECT_EQ(compute_input_activity(spikes, 4, 2), (Activity{5, 2, {1, 0, 2, 0, 0, 0, 1, 0}, {2, -1, 1, -1}}));
}

}  // namespace
}  // namespace spikestudy
