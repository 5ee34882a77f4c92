#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "commands.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/cube/case.hpp"

namespace spikestudy::cli {
namespace {

template <class Action>
double measure_seconds(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

struct SimulateCommand {
  std::string case_directory;
  std::string output_directory;

  Fields fields() {
    return {{"case", case_directory, "A directory with case.json, neurons.csv, synapses.csv and input_spikes.csv."},
            {"out", output_directory, "The directory for the results. It is created if necessary."}};
  }

  int run() const {
    CubeCase cube_case = read_case(case_directory);
    const std::filesystem::path directory = output_directory;
    std::error_code error;
    std::filesystem::create_directories(directory, error);
    if (error) throw InputError(output_directory, "cannot create this directory: " + error.message());

    std::vector<Activity> activities;
    const double train_seconds =
        measure_seconds([&] { train_cube(cube_case.cube, cube_case.samples, cube_case.dynamics, 1); });
    const double recall_seconds = measure_seconds(
        [&] { activities = recall_activity(cube_case.cube, cube_case.samples, cube_case.dynamics, 1); });

    const auto timing =
        fmt::format("{{\"train_seconds\": {}, \"recall_seconds\": {}}}\n", train_seconds, recall_seconds);
    write_file(directory / "weights.csv", format_weights_csv(cube_case));
    write_file(directory / "activity.csv", format_activity_csv(activities));
    write_file(directory / "timing.json", timing);
    fmt::print("{}", timing);
    return exit_success;
  }
};

}  // namespace

std::vector<Command> make_simulate_commands() {
  return {make_command<SimulateCommand>(
      "simulate", 2, "Train and recall a network given as plain files, to compare with another simulator.",
      "Trains on all samples in order and then recalls them with the weights frozen, using the kernel that studies "
      "use.\n"
      "Writes weights.csv, activity.csv and timing.json, and prints the timing. docs/method/model.md describes the "
      "files.\n\n"
      "Example:\n"
      "  spikestudy simulate tests/data/cube/small /tmp/small")};
}

}  // namespace spikestudy::cli
