#pragma once

#include <filesystem>
#include <span>

#include "spikestudy/common/table.hpp"

namespace spikestudy {

// A job is unused if it is not in the current revision of any study outside `forgotten_studies`. Only complete analyses
// have a job list, so both functions throw InputError if one of the retained studies is incomplete.

/// Returns one row per kind of unused job, with the columns `kind`, `jobs` (count), `core_s` (total compute time) and
/// `bytes` (total size of values and blobs).
Table summarize_unused_jobs(const std::filesystem::path& store_path, std::span<const std::string> forgotten_studies);

/// Deletes the unused jobs, `forgotten_studies` and the rows that only they reference in one transaction, then vacuums
/// the file. Returns the same table as summarize_unused_jobs(). Throws InputError if a run is writing the store.
Table prune_store(const std::filesystem::path& store_path, std::span<const std::string> forgotten_studies,
                  double lease_timeout_s);

}  // namespace spikestudy
