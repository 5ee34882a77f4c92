#pragma once

#include "spikestudy/store/reader.hpp"

namespace spikestudy {

/// Describes the first difference between a stored job and `recomputed`, its packed result. Empty if there is none.
/// Real numbers may differ by 10⁻⁹ relatively or 10⁻¹² absolutely, as their last bits depend on the CPU. The wording of
/// messages is ignored.
std::string find_first_difference(const StoreReader& reader, std::int64_t job_id, const JobRecord& job,
                                  Result recomputed);

}  // namespace spikestudy
