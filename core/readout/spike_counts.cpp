#include "spike_counts.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

void write_sqrt_spike_counts(const Activity& activity, std::size_t bin_count, std::span<double> values) {
  if (activity.bin_count % bin_count != 0)
    throw std::invalid_argument("the bin count of an activity must be a multiple of the bin count of the readout");
  const std::size_t pooling_factor = activity.bin_count / bin_count;
  for (std::size_t bin = 0; bin < bin_count; ++bin) {
    sum_bins(activity, bin * pooling_factor, pooling_factor,
             values.subspan(bin * activity.get_neuron_count(), activity.get_neuron_count()));
  }
  for (double& value : values) value = std::sqrt(value);
}

}  // namespace

void sum_bins(const Activity& activity, std::size_t first_bin, std::size_t bin_count, std::span<double> sums) {
  for (std::size_t bin = first_bin; bin < first_bin + bin_count; ++bin) {
    const auto counts = std::span(activity.spike_counts).subspan(bin * sums.size(), sums.size());
    for (std::size_t neuron = 0; neuron < sums.size(); ++neuron) sums[neuron] += counts[neuron];
  }
}

std::size_t count_and_validate_neurons(std::span<const std::vector<Activity>> bands) {
  std::size_t neuron_count = 0;
  for (const auto& band : bands) {
    const auto has_different_neuron_count = [&](const Activity& activity) {
      return activity.get_neuron_count() != band[0].get_neuron_count();
    };
    if (band.size() != bands[0].size() || std::ranges::any_of(band, has_different_neuron_count)) {
      throw std::invalid_argument(
          "all bands must have the same sample count, and all samples of a band the same neuron count");
    }
    neuron_count += band.empty() ? 0 : band[0].get_neuron_count();
  }
  return neuron_count;
}

void compute_sqrt_spike_counts(Readout::BandActivities bands, ActivityFeatures& features) {
  const std::size_t bin_count = features.parameters.bin_count;
  features.values = FeatureMatrix(bands.empty() ? 0 : bands[0].size(), count_and_validate_neurons(bands) * bin_count);
  for (std::size_t sample_index = 0; sample_index < features.values.row_count; ++sample_index) {
    std::size_t offset = 0;
    for (const auto& band : bands) {
      const std::size_t column_count = band[sample_index].get_neuron_count() * bin_count;
      write_sqrt_spike_counts(band[sample_index], bin_count,
                              features.values.get_row(sample_index).subspan(offset, column_count));
      offset += column_count;
    }
    report_progress();
  }
}

}  // namespace spikestudy
