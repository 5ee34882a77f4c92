#pragma once

// The jobs that fit a connectivity analysis of a series on all subjects. Each job's key is a `calibration_key` of
// connectivity_jobs.hpp.

#include "spikestudy/workers/connectivity_jobs.hpp"

namespace spikestudy {

/// Returns a job that places the variables, and writes the table `variable_positions`. It uses only the seed and the
/// placement of `inputs.network_config`.
Job make_placement_job(const ModelInputs& inputs, TypedDocument<Cohort> cohort);

/// Returns a job that adds one band's standardization and encoder scales to `inputs.calibration_key`, which is the key
/// of a make_placement_job().
Job make_series_scales_job(const ModelInputs& inputs);

}  // namespace spikestudy
