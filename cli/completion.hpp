#pragma once

#include "command.hpp"

namespace spikestudy::cli {

/// Returns a bash script that completes commands, options and their choices.
std::string make_bash_completion(const std::vector<Command>& commands);

}  // namespace spikestudy::cli
