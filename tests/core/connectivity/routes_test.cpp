#include "spikestudy/connectivity/routes.hpp"

#include <gmock/gmock.h>

namespace spikestudy {
namespace {

/// Channel 0 drives the chain 0 -> 1 -> 2 -> 3, which returns to 0 with a subthreshold weight. Neuron 4 needs two
/// spikes of neuron 1 to fire, and neuron 5 is driven only by channel 1, although it has a synapse from neuron 0.
class ChainRoute : public testing::Test {
 protected:
  ChainRoute() {
    cube_.neurons = make_box_neurons(6, 1, 1);
    cube_.inhibitory_flags.resize(6);
    cube_.channels.resize(2);
    cube_.cube_cap = cube_.input_cap = to_fixed_point(1);
    const auto add_synapse = [&](std::uint32_t pre, std::uint32_t post, double weight) {
      cube_.synapses.push_back({pre, post, to_fixed_point(weight)});
    };
    add_synapse(0, 1, 0.6);
    add_synapse(0, 5, 0.01);
    add_synapse(1, 2, 0.6);
    add_synapse(1, 4, 0.3);
    add_synapse(2, 3, 0.6);
    add_synapse(3, 0, 0.01);
    add_synapse(6, 0, 0.6);
    add_synapse(7, 5, 0.6);
    add_synapse(8, 0, 0.6);
  }

  /// Channel 0 fires 8 times, as ON and OFF in turn, and channel 1 fires one step later.
  std::vector<RouteEdge> trace_route(std::size_t channel_index, const RouteLimits& limits) const {
    Spikes sample;
    for (std::uint32_t step = 0; step < 80; ++step) {
      if (step % 10 < 2) sample.neurons.push_back(step % 10 == 1 ? 1 : step % 20 / 5);
      sample.finish_step();
    }
    const CubeParameters parameters;
    RouteTracer tracer(cube_, parameters, channel_index);
    tracer.add_sample(sample);
    return tracer.find_route(limits);
  }

  Cube cube_;
};

TEST_F(ChainRoute, IsExactlyTheChain) {
  EXPECT_EQ(
      trace_route(0, {100, 0}),
      (std::vector<RouteEdge>{{1, {}, 0, 8, 1}, {2, 0, 1, 8, 1}, {3, 1, 2, 8, 1}, {3, 1, 4, 4, 0.5}, {4, 2, 3, 8, 1}}));
  EXPECT_EQ(trace_route(1, {100, 0}), (std::vector<RouteEdge>{{1, {}, 5, 8, 1}}));
}

TEST_F(ChainRoute, IsLimitedByDepthAndShare) {
  EXPECT_EQ(trace_route(0, {2, 0}), (std::vector<RouteEdge>{{1, {}, 0, 8, 1}, {2, 0, 1, 8, 1}}));
  EXPECT_EQ(trace_route(0, {3, 0.6}), (std::vector<RouteEdge>{{1, {}, 0, 8, 1}, {2, 0, 1, 8, 1}, {3, 1, 2, 8, 1}}));
}

}  // namespace
}  // namespace spikestudy
