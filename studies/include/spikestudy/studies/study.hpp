#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "spikestudy/scheduler/plan.hpp"

namespace spikestudy {

/// Reads a study file, applies `overrides` (such as "cube.threshold=0.4"), validates it against the manifest and the
/// recordings, and plans its jobs. It writes no files. Throws one InputError with all diagnostics.
Workload load_study(const std::filesystem::path& file, std::span<const std::string> overrides);

/// Returns the Markdown reference page of the study file, generated from the parameter declarations.
std::string generate_study_reference();

/// Returns the JSON Schema of the study file, generated from the parameter declarations.
std::string generate_study_schema();

}  // namespace spikestudy
