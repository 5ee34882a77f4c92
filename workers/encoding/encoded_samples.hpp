#pragma once

#include "sample_encoder.hpp"
#include "spikestudy/cube/spike_stream.hpp"
#include "spikestudy/workers/memory_limits.hpp"

namespace spikestudy {

/// The input spikes of a list of samples, which can be hours long. Samples are indexed from 0, in the order of the
/// constructor's `sample_indices`.
class EncodedSamples {
 public:
  /// Stores the spikes in a scratch file if channels times time steps exceeds `max_values_in_memory`.
  EncodedSamples(const SampleSet& sample_set, const SampleEncoder& encoder, std::span<const std::size_t> sample_indices,
                 std::size_t max_values_in_memory = max_encoded_values_in_memory);

  /// Returns the number of time steps of each sample.
  const std::vector<std::size_t>& get_step_counts() const { return step_counts_; }
  /// Returns the sample's spikes in `step_range`.
  Spikes get_slice(std::size_t sample_index, IndexRange step_range) const;
  /// This object must outlive the returned stream.
  SpikeStream make_stream() const;

 private:
  std::size_t channel_count_;
  std::vector<std::size_t> step_counts_;
  std::vector<Spikes> spikes_;
  /// If set, holds each sample's dense spike trains instead of `spikes_`.
  std::unique_ptr<ScratchFile> scratch_file_;
  std::vector<std::size_t> file_offsets_{0};
};

}  // namespace spikestudy
