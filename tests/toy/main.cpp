#include "commands/commands.hpp"
#include "commands/run/options.hpp"
#include "toy/toy.hpp"

int main(int argc, char** argv) {
  using namespace spikestudy::cli;
  using spikestudy::test::load_toy_study;
  auto commands = make_store_commands();
  commands.insert(commands.end(), {make_plan_command(load_toy_study), make_run_command(launch_run),
                                   make_slurm_command(load_toy_study)});
  return dispatch_command(commands, argc, argv);
}
