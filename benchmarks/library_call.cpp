// Times one core function on synthetic noise and prints the elapsed seconds. benchmarks/peers.py runs it.
//
//   library-call fft|butterworth CHANNELS TIME_POINTS
//   library-call resample CHANNELS TIME_POINTS UP DOWN
//   library-call linear|nearest TRAINING TEST FEATURES
//   library-call clusters SUBJECTS GROUPS X Y Z

#include <fmt/format.h>

#include <chrono>
#include <string>

#include "spikestudy/connectivity/adjacency.hpp"
#include "spikestudy/random/random.hpp"
#include "spikestudy/readout/readout.hpp"
#include "spikestudy/signal/filter.hpp"
#include "spikestudy/signal/resample.hpp"
#include "spikestudy/statistics/max_f_test.hpp"

namespace spikestudy {
namespace {

FeatureMatrix make_noise_matrix(std::size_t row_count, std::size_t column_count) {
  FeatureMatrix matrix(row_count, column_count);
  Random random(1);
  for (double& value : matrix.values) value = random.draw_uniform();
  return matrix;
}

/// Returns the minimum wall time of three runs of `call`, in seconds.
template <class Call>
double measure_min_seconds(const Call& call) {
  std::chrono::duration<double> min_duration = std::chrono::hours(1);
  for (int i = 0; i < 3; ++i) {
    const auto start = std::chrono::steady_clock::now();
    call();
    min_duration = std::min<decltype(min_duration)>(min_duration, std::chrono::steady_clock::now() - start);
  }
  return min_duration.count();
}

double measure_filter(decltype(apply_fft_band_pass) filter, std::size_t channel_count, std::size_t time_point_count) {
  auto signal = make_noise_matrix(channel_count, time_point_count);
  return measure_min_seconds([&] {
    for (std::size_t c = 0; c < channel_count; ++c) filter(signal.get_row(c), 500, 8, 12);
  });
}

double measure_resampling(std::size_t channel_count, std::size_t time_point_count, ResampleFactor factor) {
  const auto signal = make_noise_matrix(channel_count, time_point_count);
  return measure_min_seconds([&] {
    const Resampler resampler(factor);
    FeatureMatrix output(channel_count, factor.get_output_length(time_point_count));
    for (std::size_t c = 0; c < channel_count; ++c) resampler.resample(signal.get_row(c), output.get_row(c));
  });
}

double measure_readout(ReadoutMethod method, std::size_t training_count, std::size_t test_count,
                       std::size_t column_count) {
  const ReadoutParameters parameters{.method = method};
  const ActivityFeatures features{parameters, make_noise_matrix(training_count + test_count, column_count)};
  ReadoutTask task{.class_count = 2, .target_sets = {{}}};
  for (std::size_t row = 0; row < training_count; ++row) {
    task.training_rows.push_back(row);
    task.groups.push_back(row % 10);
    task.target_sets[0].push_back(static_cast<double>(row / 10 % 2));
  }
  for (std::size_t row = training_count; row < training_count + test_count; ++row) task.test_rows.push_back(row);
  return measure_min_seconds([&] { predict_from_activity(features, task); });
}

/// Tests a grid of variables: their mean against 0 if `group_count` is 1, and otherwise the groups' difference.
double measure_cluster_test(std::size_t subject_count, std::size_t group_count, std::array<std::size_t, 3> grid_size) {
  std::vector<std::string> labels(grid_size[0] * grid_size[1] * grid_size[2]);
  for (std::size_t i = 0; i < labels.size(); ++i)
    labels[i] =
        fmt::format("{}_{}_{}", i / grid_size[2] / grid_size[1], i / grid_size[2] % grid_size[1], i % grid_size[2]);
  auto noise = make_noise_matrix(subject_count, labels.size());
  for (double& value : noise.values) value -= 0.5;
  AnovaDesign design;
  if (group_count > 1) design.between_factors = {"group"};
  LongTable layout{{"group"}};
  std::vector<std::span<const double>> values;
  for (std::size_t subject = 0; subject < subject_count; ++subject) {
    layout.rows.push_back({std::to_string(subject), {std::to_string(subject % group_count)}});
    values.emplace_back(noise.get_row(subject));
  }
  const MaxFOptions options{group_count == 1, find_voxel_adjacency(labels)};
  return measure_min_seconds([&] { run_max_f_tests(layout, values, design, options, Random(1)); });
}

double run_benchmark(const std::vector<std::string>& arguments) {
  const auto& name = arguments.at(1);
  const auto parse_size = [&](std::size_t i) { return std::stoul(arguments.at(i + 2)); };
  if (name == "resample") return measure_resampling(parse_size(0), parse_size(1), {parse_size(2), parse_size(3)});
  if (name == "clusters")
    return measure_cluster_test(parse_size(0), parse_size(1), {parse_size(2), parse_size(3), parse_size(4)});
  if (name == "fft") return measure_filter(apply_fft_band_pass, parse_size(0), parse_size(1));
  if (name == "butterworth") return measure_filter(apply_butterworth_filter, parse_size(0), parse_size(1));
  return measure_readout(name == "linear" ? linear_readout : desnn_readout, parse_size(0), parse_size(1),
                         parse_size(2));
}

}  // namespace
}  // namespace spikestudy

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) { fmt::print("{}\n", spikestudy::run_benchmark({argv, argv + argc})); }
