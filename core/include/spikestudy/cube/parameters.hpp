#pragma once

#include <optional>

#include "spikestudy/cube/neuron_model.hpp"

namespace spikestudy {

enum class InputWiring { local, mixed };
inline Choices choices(InputWiring) { return {"local", "mixed"}; }

enum class Placement { graph_matching, random };
inline Choices choices(Placement) { return {"graph_matching", "random"}; }

/// The parameters of a cube's connectivity, neuron model and STDP. docs/method/model.md defines the model.
struct CubeParameters {
  static constexpr double max_threshold = 100, max_leak = 10;

  double inhibitory_fraction = 0.2;
  double radius_mm = 25;
  double cube_weight = 0.1;
  int fan_out = 25;
  double input_weight = 0.4;
  double cube_cap = 0.1;
  double input_cap = 0.5;

  double threshold = 0.5;
  double leak = 0.002;
  int refractory = 6;

  double learning = 5;
  std::optional<double> stdp_rate;
  double depression_ratio = 1;
  int rounds = 1;
  Method<NeuronModel> model;

  InputWiring inputs = InputWiring::local;
  int fan_in = 8;
  double mixing_mm = 80;
  std::optional<std::size_t> max_steps;

  FiringType excitatory_type = FiringType::regular_spiking;
  FiringType inhibitory_type = FiringType::fast_spiking;
  double long_distance_probability = 0;
  double map_threshold = 0.25;
  double map_leak = 0.25;
  Placement placement = Placement::graph_matching;  ///< The caller applies it to the channel positions.

  Fields fields() {
    return {
        {"inhibitory_fraction", inhibitory_fraction, "Fraction of the neurons that are inhibitory.", between(0, 1)},
        {"radius_mm", radius_mm,
         "Maximum distance between locally connected neurons. The connection probability is exp(-(distance / "
         "radius)^2).",
         greater_than(0, 1000)},
        {"cube_weight", cube_weight,
         "Maximum initial weight between neurons 10 mm apart. It is inversely proportional to distance, and is "
         "multiplied by -2 for inhibitory neurons.",
         between(0, 10)},
        {"fan_out", fan_out, "Local inputs: the number of synapses from each of a channel's two input neurons.",
         between(1, 10000)},
        {"input_weight", input_weight,
         "Local inputs: the initial input weights are evenly spaced between 0 and this value. Mixed inputs: their "
         "magnitudes are 0.5 to 1.5 times this value, divided by the square root of the fan-in.",
         greater_than(0, 10)},
        {"cube_cap", cube_cap, "Maximum weight of a synapse between two cube neurons.", between(0, 10)},
        {"input_cap", input_cap, "Maximum absolute weight of a synapse from an input neuron.", greater_than(0, 10)},
        {"threshold", threshold, "Membrane potential at which a neuron fires.", greater_than(0, max_threshold)},
        {"leak", leak, "Amount subtracted from each neuron's potential in each time step.", between(0, max_leak)},
        {"refractory", refractory,
         "Refractory period: the number of time steps in which a neuron ignores its input, including the step in which "
         "it fires. Izhikevich neurons have none.",
         between(1, 10000)},
        {"learning", learning,
         "Total amount of learning: the STDP rate is this value divided by the number of training time steps. With "
         "more than 256 channels, it is scaled down by the same factor as the input weights. With mixed inputs, it "
         "also sets how far the input weights are adapted.",
         between(0, 10000)},
        {"stdp_rate", stdp_rate,
         "Weight change for two spikes one time step apart. If set, it replaces the rate that `learning` gives.",
         between(0, 10)},
        {"depression_ratio", depression_ratio, "Ratio of STDP depression to potentiation.", between(0, 10)},
        {"rounds", rounds, "Number of passes over the training samples.", between(1, 10000)},
        {.name = "model",
         .value_ref = model,
         .help = "The neuron model; see [Neuron models](#neuron-models).",
         .omit_if_default = true},
        {.name = "inputs",
         .value_ref = inputs,
         .help = "`local`: each channel excites the neurons nearest to it. `mixed`, for predictions only: each neuron "
                 "receives several channels with signed weights. It is the [default for most "
                 "predictions](studies.md#defaults-for-predictions), and changes other defaults.",
         .omit_if_default = true},
        {.name = "fan_in",
         .value_ref = fan_in,
         .help = "Mixed inputs: the number of channels that each neuron receives, or all if there are fewer.",
         .range = between(1, 16),
         .omit_if_default = true},
        {.name = "mixing_mm",
         .value_ref = mixing_mm,
         .help = "Mixed inputs: a neuron's channels are drawn with probability proportional to "
                 "exp(-(distance / mixing_mm)^2).",
         .range = between(1, 10000),
         .omit_if_default = true},
        {.name = "max_steps",
         .value_ref = max_steps,
         .help = "If a model's training samples have more time steps than this, STDP uses an [evenly spread "
                 "subset](method/model.md#long-trainings). The default is 16384 for predictions and 262144 for "
                 "connectivity. It does not apply if `stdp_rate` is set.",
         .range = at_least(1000),
         .omit_if_default = true},
        {.name = "excitatory_type",
         .value_ref = excitatory_type,
         .help =
             "Izhikevich neurons: the [firing type](method/neurons.md#izhikevich-neurons) of the excitatory neurons.",
         .omit_if_default = true},
        {.name = "inhibitory_type",
         .value_ref = inhibitory_type,
         .help = "Izhikevich neurons: the firing type of the inhibitory neurons.",
         .omit_if_default = true},
        {.name = "long_distance_probability",
         .value_ref = long_distance_probability,
         .help = "Probability of a synapse from a neuron to each neuron beyond `radius_mm`. On the brain template, "
                 "0.001 adds about 2,000 synapses.",
         .range = between(0, 1),
         .omit_if_default = true},
        {.name = "map_threshold",
         .value_ref = map_threshold,
         .help = "With `map`: a neuron's threshold is multiplied by 2^(map_threshold * z), where z is its standardised "
                 "value in the map.",
         .range = between(-2, 2),
         .omit_if_default = true},
        {.name = "map_leak",
         .value_ref = map_leak,
         .help = "With `map`: a neuron's leak is multiplied by 2^(map_leak * z).",
         .range = between(-2, 2),
         .omit_if_default = true},
        {.name = "placement",
         .value_ref = placement,
         .help = "How the variables of a series that have no position are [placed](series.md#placement): so that "
                 "similar spike trains are close together, or at random.",
         .omit_if_default = true},
    };
  }
  /// Returns the limit on the time steps of one training round. Only a rate that is normalized by `learning` allows
  /// one.
  std::optional<std::size_t> get_step_limit() const { return stdp_rate ? std::nullopt : max_steps; }

  bool operator==(const CubeParameters&) const = default;
};

/// Returns `parameters` with defaults for all members that do not affect build_network(), for use in a cache key.
inline CubeParameters get_wiring_parameters(const CubeParameters& parameters) {
  return {.inhibitory_fraction = parameters.inhibitory_fraction,
          .radius_mm = parameters.radius_mm,
          .cube_weight = parameters.cube_weight,
          .fan_out = parameters.fan_out,
          .input_weight = parameters.input_weight,
          .cube_cap = parameters.cube_cap,
          .input_cap = parameters.input_cap,
          .inputs = parameters.inputs,
          .fan_in = parameters.fan_in,
          .mixing_mm = parameters.mixing_mm,
          .long_distance_probability = parameters.long_distance_probability,
          .map_threshold = parameters.map_threshold,
          .map_leak = parameters.map_leak};
}

}  // namespace spikestudy
