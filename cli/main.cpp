#include "commands/commands.hpp"

int main(int argc, char** argv) {
  using namespace spikestudy::cli;
  std::vector<Command> commands;
  for (const auto& group :
       {make_run_commands(), make_store_commands(), make_predict_commands(), make_report_commands(),
        make_stats_commands(), make_data_commands(), make_simulate_commands(), make_reference_commands(commands)}) {
    commands.insert(commands.end(), group.begin(), group.end());
  }
  return dispatch_command(commands, argc, argv);
}
