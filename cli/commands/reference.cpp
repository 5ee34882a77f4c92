#include <iostream>

#include "../completion.hpp"
#include "commands.hpp"
#include "spikestudy/studies/study.hpp"

namespace spikestudy::cli {
namespace {

Command make_print_command(std::string name, std::string summary, std::string details,
                           const std::function<std::string()>& make_text) {
  return {.name = std::move(name), .summary = std::move(summary), .details = std::move(details), .run = [make_text] {
            std::cout << make_text();
            return exit_success;
          }};
}

}  // namespace

std::vector<Command> make_reference_commands(const std::vector<Command>& all_commands) {
  return {
      make_print_command("reference", "List every key of a study file.", "Prints Markdown.", generate_study_reference),
      make_print_command("schema", "Print the JSON Schema of a study file.",
                         R"(An editor can then complete and check keys. Name the file in a study as "$schema".)",
                         generate_study_schema),
      make_print_command("completion", "Print a completion script for bash.",
                         "Example:\n  source <(spikestudy completion)",
                         [&all_commands] { return make_bash_completion(all_commands); })};
}

}  // namespace spikestudy::cli
