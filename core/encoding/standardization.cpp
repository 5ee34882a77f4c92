#include "spikestudy/encoding/standardization.hpp"

namespace spikestudy {

void Standardization::standardize_signal(Signal& sample, std::size_t first_channel_index) const {
  for (std::size_t c = 0; c < sample.get_channel_count() && !means.empty(); ++c) {
    for (double& value : sample.get_channel(c)) value = standardize_value(value, first_channel_index + c);
  }
}

Standardization fit_standardization(std::span<const ChannelStatistics> statistics) {
  Standardization standardization;
  for (const auto& channel_statistics : statistics) {
    standardization.means.push_back(channel_statistics.amplitudes.mean);
    standardization.sds.push_back(channel_statistics.amplitudes.compute_sd());
  }
  return standardization;
}

}  // namespace spikestudy
