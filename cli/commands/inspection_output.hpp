#pragma once

#include "spikestudy/readers/inspect.hpp"

namespace spikestudy::cli {

/// Returns JSON that includes every event and each channel's first values.
std::string format_inspection_json(const std::string& file, const Inspection& inspection);
/// Prints the channels and a summary of the events, as tables on standard output.
void print_inspection(const std::string& file, const Inspection& inspection);

}  // namespace spikestudy::cli
