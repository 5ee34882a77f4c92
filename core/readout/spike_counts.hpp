#pragma once

#include "spikestudy/readout/readout.hpp"

namespace spikestudy {

/// Adds to `sums` each neuron's spike count in the `bin_count` bins that start at `first_bin`.
void sum_bins(const Activity& activity, std::size_t first_bin, std::size_t bin_count, std::span<double> sums);

/// Returns the number of neurons in all bands together. Throws std::invalid_argument if the bands differ in their
/// number of samples, or the samples of a band in their number of neurons.
std::size_t count_and_validate_neurons(std::span<const std::vector<Activity>> bands);

}  // namespace spikestudy
