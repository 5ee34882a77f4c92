#pragma once

#include "spikestudy/store/writer.hpp"

namespace spikestudy::cli {

/// Returns this process's command line and the versions of its program, compiler and libraries.
RunMetadata collect_run_metadata();

}  // namespace spikestudy::cli
