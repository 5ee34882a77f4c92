#pragma once

#include <map>

#include "sample_set.hpp"
#include "spikestudy/workers/input_range.hpp"

namespace spikestudy {

struct InputProfile {
  std::map<std::size_t, RecordingProfile> recordings;  ///< By index in Dataset::sources.
  std::map<std::size_t, double> sample_amplitudes;     ///< By index in Dataset::samples. Empty for fMRI.
};

/// Measures the samples at `sample_indices`. `sample_set` must be broadband and contain all channels.
InputProfile compute_input_profile(const SampleSet& sample_set, std::span<const std::size_t> sample_indices,
                                   std::span<const std::size_t> selected_channels);

InputRange fit_input_range(const InputProfile& profile, DataKind kind);

}  // namespace spikestudy
