#pragma once

#include "runtime/worker_cache.hpp"

namespace spikestudy {

/// Returns the recording after re-referencing, resampling and filtering, from `cache` if possible. The result has one
/// block for each of Source::continuous_blocks.
std::shared_ptr<const SignalBuffer> get_preprocessed_signal(WorkerCache& cache, const Source& source,
                                                            const Preprocessing& preprocessing, const Band& band);

}  // namespace spikestudy
