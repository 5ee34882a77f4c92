#include "commands.hpp"
#include "commands/run/options.hpp"
#include "spikestudy/studies/study.hpp"

namespace spikestudy::cli {

std::vector<Command> make_run_commands() {
  return {make_plan_command(load_study), make_run_command(launch_run), make_slurm_command(load_study)};
}

}  // namespace spikestudy::cli
