#pragma once

// A worker's memory limits. Data that exceed them spill to scratch files, which does not affect results.

#include <cstddef>

namespace spikestudy {

/// The capacity of the cache of filtered recordings and parsed documents.
constexpr std::size_t worker_cache_bytes = std::size_t{1} << 30;
/// The total size of the scratch files of filtered recordings. It is exceeded only if one job needs more at once.
constexpr std::size_t worker_scratch_bytes = std::size_t{16} << 30;
/// The limit for one recording before it is resampled.
constexpr std::size_t max_raw_bytes_in_memory = std::size_t{384} << 20;
/// The limit on channels times time steps, summed over the training samples of one connectivity model.
constexpr std::size_t max_encoded_values_in_memory = std::size_t{1} << 25;

}  // namespace spikestudy
