#pragma once

// Finds keys that a study file sets but that cannot take effect.

#include "planning/analysis_context.hpp"

namespace spikestudy {

/// Reports each key that has a non-default value and that no analysis in its scope uses. An unused key of `data`, or a
/// --set that every analysis overrides, is an error, because the study would not analyse the intended data. Any other
/// key is a parameter of a method that is not run, and produces a note. `contexts` are the analyses whose defaults have
/// been resolved. Top-level keys are checked only if `contexts` includes every analysis.
void check_unused_keys(const StudyFile& study_file, std::span<const AnalysisContext> contexts, PlanningReport& report);

}  // namespace spikestudy
