#include "spikestudy/cube/parameter_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "neuron_finder.hpp"
#include "spikestudy/common/error.hpp"

namespace spikestudy {
namespace {

constexpr double max_map_score = 3;
/// Values whose range is at most this fraction of their magnitude are equal. Resampling a uniform float32 volume causes
/// such differences, which standardization would amplify.
constexpr double uniform_map_tolerance = 1e-6;

double scale_map_parameter(const char* name, double value, std::int32_t factor, double max_value) {
  const double scaled_value = value * (factor / weight_unit);
  if (scaled_value <= max_value) return scaled_value;
  throw InputError("", fmt::format("the map raises a neuron's {0} to {1:.4g}, and the maximum is {2}; lower `{0}` or "
                                   "the magnitude of `map_{0}`",
                                   name, scaled_value, max_value));
}

}  // namespace

std::vector<double> find_nearest_values(std::span<const Position> neurons, std::span<const Position> positions,
                                        std::span<const double> values) {
  constexpr double tie_tolerance_mm2 = 1e-6;
  NeuronFinder finder(positions);
  std::vector<double> neuron_values;
  for (const Position& neuron : neurons) {
    const Neighbours neighbours = finder.find_within_radius(neuron, max_map_distance_mm);
    if (neighbours.empty()) {
      neuron_values.push_back(std::numeric_limits<double>::quiet_NaN());
      continue;
    }
    const double min_distance_mm2 =
        std::ranges::min(neighbours, {}, &Neighbour::squared_distance_mm2).squared_distance_mm2;
    double mean = 0, count = 0;
    for (const auto& [index, squared_distance_mm2] : neighbours) {
      if (squared_distance_mm2 <= min_distance_mm2 + tie_tolerance_mm2) mean += (values[index] - mean) / ++count;
    }
    neuron_values.push_back(mean);
  }
  return neuron_values;
}

std::vector<double> compute_map_scores(std::span<const double> neuron_values) {
  std::vector<double> values;
  std::ranges::copy_if(neuron_values, std::back_inserter(values), [](double value) { return std::isfinite(value); });
  if (values.empty()) return {};
  const auto [min_value, max_value] = std::ranges::minmax(values);
  const double magnitude = std::max(-min_value, max_value);
  if (max_value - min_value <= uniform_map_tolerance * magnitude) return {};

  // Dividing by `magnitude` prevents overflow and underflow of the squares.
  for (double& value : values) value /= magnitude;
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double variance = 0;
  for (const double value : values) variance += (value - mean) * (value - mean) / count;
  std::vector<double> scores;
  for (const double value : neuron_values) {
    const double score = std::isfinite(value) ? (value / magnitude - mean) / std::sqrt(variance) : 0;
    scores.push_back(static_cast<double>(std::lround(1000 * std::clamp(score, -max_map_score, max_map_score))) / 1000);
  }
  return scores;
}

std::vector<NeuronFactors> compute_neuron_factors(std::span<const double> map_scores,
                                                  const CubeParameters& parameters) {
  std::vector<NeuronFactors> factors;
  if (parameters.map_threshold == 0 && parameters.map_leak == 0) return factors;
  for (const double score : map_scores) {
    factors.push_back({to_fixed_point(std::exp2(parameters.map_threshold * score)),
                       to_fixed_point(std::exp2(parameters.map_leak * score))});
  }
  return factors;
}

NeuronFactors find_max_factors(std::span<const NeuronFactors> neuron_factors) {
  NeuronFactors max_factors;
  for (const auto& [threshold, leak] : neuron_factors)
    max_factors = {std::max(max_factors.threshold, threshold), std::max(max_factors.leak, leak)};
  return max_factors;
}

CubeParameters apply_max_factors(CubeParameters parameters, std::span<const double> map_scores) {
  if (map_scores.empty()) return parameters;
  const auto [min_score, max_score] = std::ranges::minmax(map_scores);
  const NeuronFactors factors = find_max_factors(compute_neuron_factors(std::array{min_score, max_score}, parameters));
  parameters.threshold =
      scale_map_parameter("threshold", parameters.threshold, factors.threshold, CubeParameters::max_threshold);
  parameters.leak = scale_map_parameter("leak", parameters.leak, factors.leak, CubeParameters::max_leak);
  return parameters;
}

}  // namespace spikestudy
