#pragma once

#include <vector>

#include "../command.hpp"

namespace spikestudy::cli {

std::vector<Command> make_run_commands();
std::vector<Command> make_store_commands();
std::vector<Command> make_predict_commands();
std::vector<Command> make_report_commands();
std::vector<Command> make_stats_commands();
std::vector<Command> make_data_commands();
std::vector<Command> make_simulate_commands();
/// The returned commands keep a reference to `all_commands` and read it when they run. The caller may append to it
/// until then.
std::vector<Command> make_reference_commands(const std::vector<Command>& all_commands);

}  // namespace spikestudy::cli
