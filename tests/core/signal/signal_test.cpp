#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/readers/text_table.hpp"
#include "spikestudy/signal/filter.hpp"
#include "spikestudy/signal/measures.hpp"
#include "spikestudy/signal/resample.hpp"
#include "support/files.hpp"

namespace spikestudy {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;
using testing::Pointwise;
using testing::ThrowsMessage;
using Values = std::vector<double>;

std::filesystem::path get_scipy_data_directory() { return test::get_source_directory() / "tests/data/signal"; }

/// For each case in `file_name`, expects `process(test_case, values)` to turn the case's input into its stored output.
template <class Process>
void expect_matches_scipy(const std::string& file_name, const Process& process) {
  const auto cases = nlohmann::json::parse(read_file(get_scipy_data_directory() / file_name)).at("cases");
  ASSERT_GE(cases.size(), 3);
  for (const auto& test_case : cases) {
    const TextTable table(get_scipy_data_directory() / test_case.at("input").get<std::string>());
    Values values(table.get_row_count());
    for (std::size_t row = 0; row < table.get_row_count(); ++row)
      values[row] = table.get_number(row, table.get_column_index("value"));
    process(test_case, values);
    EXPECT_THAT(values, Pointwise(DoubleNear(1e-8), test_case.at("output").get<Values>())) << test_case.at("input");
  }
}

Values make_sine(double amplitude, double frequency_hz, double rate_hz, std::size_t time_point_count,
                 double offset = 0) {
  Values values(time_point_count);
  for (std::size_t t = 0; t < time_point_count; ++t) {
    values[t] = offset + amplitude * std::sin(2 * std::numbers::pi * frequency_hz * static_cast<double>(t) / rate_hz);
  }
  return values;
}

Values resample_values(const Values& input, ResampleFactor factor) {
  Values output(factor.get_output_length(input.size()));
  Resampler(factor).resample(input, output);
  return output;
}

/// SciPy pads a signal with zeros. Resampler does the same if the first and last values are 0.
Values resample_zero_padded(Values input, ResampleFactor factor) {
  const auto time_point_count = factor.get_output_length(input.size());
  input.insert(input.begin(), factor.down, 0.0);
  input.push_back(0);
  const auto output = resample_values(input, factor);
  const auto unpadded_output = std::span(output).subspan(factor.up, time_point_count);
  return {unpadded_output.begin(), unpadded_output.end()};
}

TEST(Filter, FftBandPassMatchesNumpy) {
  expect_matches_scipy("fft_bandpass.json", [](const nlohmann::json& test_case, Values& values) {
    apply_fft_band_pass(values, test_case.at("fs"), test_case.at("lo"), test_case.at("hi"));
  });
}

TEST(Filter, ButterworthMatchesScipy) {
  expect_matches_scipy("butterworth.json", [](const nlohmann::json& test_case, Values& values) {
    const double rate_hz = test_case.at("fs");
    const Values edges = test_case.at("edges");
    apply_butterworth_filter(values, rate_hz, test_case.at("kind") == "lowpass" ? 0 : edges.front(),
                             test_case.at("kind") == "highpass" ? rate_hz / 2 : edges.back());
  });
}

TEST(Filter, FlatChannelOfAnyLengthBecomesExactlyZero) {
  for (const auto filter : {apply_fft_band_pass, apply_butterworth_filter}) {
    for (const std::size_t time_point_count : {0, 1, 2, 27, 28, 331}) {
      Values values(time_point_count, 4000.1);
      filter(values, 250, 0.1, 30);
      EXPECT_THAT(values, Each(0.0));
    }
  }
}

TEST(Filter, ButterworthPreservesSineWithLargeDcOffset) {
  auto values = make_sine(10, 5, 2048, 200000, 170000);
  apply_butterworth_filter(values, 2048, 0.1, 30);
  const auto expected = make_sine(10, 5, 2048, 200000);
  for (std::size_t t = 99000; t < 101000; ++t) ASSERT_NEAR(values[t], expected[t], 1e-3);
}

TEST(Filter, RejectsInvalidBands) {
  EXPECT_THAT([] { check_band(100, 30, 60); }, ThrowsMessage<InputError>(HasSubstr("Nyquist frequency, 50 Hz")));
  EXPECT_THROW(check_band(100, 12, 8), InputError);
  EXPECT_THROW(check_band(100, -1, 8), InputError);
  EXPECT_NO_THROW(check_band(100, 0, 50));
}

TEST(Resample, MatchesScipy) {
  expect_matches_scipy("resample_poly.json", [](const nlohmann::json& test_case, Values& values) {
    const auto factor = find_resample_factor(test_case.at("fs"), test_case.at("to_fs"));
    EXPECT_EQ(factor, (ResampleFactor{test_case.at("up"), test_case.at("down")}));
    values = resample_zero_padded(values, factor);
  });
}

TEST(Resample, FindsFactorForNonIntegerRatios) {
  EXPECT_EQ(find_resample_factor(500, 500), (ResampleFactor{1, 1}));
  EXPECT_EQ(find_resample_factor(12.8, 128), (ResampleFactor{10, 1}));
  EXPECT_EQ(find_resample_factor(2048, 250), (ResampleFactor{125, 1024}));
  EXPECT_EQ(find_resample_factor(500 / 1.137, 250), (ResampleFactor{1137, 2000}));
  EXPECT_THROW(find_resample_factor(1e9, 1), InputError);
}

TEST(Resample, OffsetAndDriftCauseNoEdgeRinging) {
  Values line(101);
  for (std::size_t t = 0; t < line.size(); ++t) line[t] = 4000 + 2 * static_cast<double>(t);
  const auto output = resample_values(line, {4, 5});
  ASSERT_EQ(output.size(), 81);
  for (std::size_t t = 0; t < output.size(); ++t) EXPECT_NEAR(output[t], 4000 + 2.5 * static_cast<double>(t), 1e-9);
}

TEST(Resample, PreservesLowFrequenciesAndPreventsAliasing) {
  const auto upsampled = resample_values(make_sine(1, 5, 100, 400), {5, 2});
  const auto expected = make_sine(1, 5, 250, 1000);
  for (std::size_t t = 50; t < 950; ++t) ASSERT_NEAR(upsampled[t], expected[t], 3e-3);
  const auto downsampled = resample_zero_padded(make_sine(1, 200, 1000, 4000), {1, 4});
  EXPECT_THAT(Values(downsampled.begin() + 20, downsampled.end() - 20), Each(DoubleNear(0, 3e-3)));
}

TEST(Measures, DetrendingPreservesResiduals) {
  Values values{10 + 1, 12 - 1, 14 - 1, 16 + 1};
  remove_linear_trend(values);
  EXPECT_THAT(values, Pointwise(DoubleNear(1e-12), Values{1, -1, -1, 1}));
}

TEST(Measures, StandardizationUsesPopulationSd) {
  Values values{2, 4, 4, 4, 5, 5, 7, 9};
  standardize_values(values);
  EXPECT_THAT(values, Pointwise(DoubleNear(1e-12), Values{-1.5, -0.5, -0.5, -0.5, 0, 0, 1, 2}));
}

TEST(Measures, StandardizationDoesNotAmplifyRoundingNoise) {
  Values constant(7, 0.1);
  standardize_values(constant);
  EXPECT_THAT(constant, Each(0.0));
  Values line(121);
  for (std::size_t t = 0; t < line.size(); ++t) line[t] = 1000.1 + 0.3 * static_cast<double>(t);
  remove_linear_trend(line);
  standardize_values(line);
  EXPECT_THAT(line, Each(0.0));
}

TEST(Measures, BandPowerIsHalfTheSquaredAmplitude) {
  const auto values = make_sine(4, 10, 125, 500, 4000);
  EXPECT_NEAR(compute_band_power(values, 125, 8, 12), 8, 1e-9);
  EXPECT_NEAR(compute_band_power(values, 125, 0, 8), 0, 1e-9);
  EXPECT_NEAR(compute_band_power(make_sine(4, 10.1, 125, 333), 125, 8, 12), 8, 1e-3);
}

TEST(MirroredBandPass, RemovesHighFrequenciesWithoutRingingFromDrift) {
  const auto compute_sine = [](double frequency_hz, std::size_t i) {
    return std::sin(2 * std::numbers::pi * frequency_hz * static_cast<double>(i) / 250);
  };
  std::vector<double> expected(1001);
  std::vector<double> values(expected.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    expected[i] = 300 + static_cast<double>(i) + compute_sine(10, i);
    values[i] = expected[i] + compute_sine(60, i);
  }
  apply_mirrored_band_pass(values, 250, 0, 50);
  for (std::size_t i = 25; i < values.size() - 25; ++i) EXPECT_NEAR(values[i], expected[i], 0.03) << i;
}

}  // namespace
}  // namespace spikestudy
