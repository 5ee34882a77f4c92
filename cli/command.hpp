#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spikestudy/common/fields.hpp"
#include "spikestudy/common/table.hpp"

namespace spikestudy::cli {

enum ExitStatus { exit_success = 0, exit_failed = 1, exit_bad_input = 2, exit_stopped = 75 };

struct Command {
  std::string name;  ///< "stats anova" is a subcommand of "stats".
  std::string summary;
  std::string details;  ///< The footer of --help: what the command prints, and examples.
  /// The number of leading fields that are positional arguments. The others are options: `time_limit` becomes
  /// --time-limit. A list option is repeated or, except for --set and --where, separated by commas. An OrderedMap
  /// option takes name=value.
  std::size_t argument_count = 0;
  std::function<Fields()> fields;
  std::function<int()> run;  ///< Returns the exit status. An InputError is printed and gives exit_bad_input.
};

/// Creates a command from a struct with `Fields fields()` and `int run()`. `initial_options` can hold members that are
/// not options.
template <class Options>
Command make_command(std::string name, std::size_t argument_count, std::string summary, std::string details,
                     Options initial_options = {}) {
  auto options = std::make_shared<Options>(std::move(initial_options));
  return {std::move(name),
          std::move(summary),
          std::move(details),
          argument_count,
          [options] { return options->fields(); },
          [options] { return options->run(); }};
}

std::string get_option_name(const Field& field);

/// Parses the command line, runs the command that it names and returns the exit status.
int dispatch_command(const std::vector<Command>& commands, int argc, char** argv);

/// Returns `requested_format` if it is set, and otherwise `table` on a terminal and `csv` in a pipe.
TableFormat resolve_output_format(std::optional<TableFormat> requested_format);

}  // namespace spikestudy::cli
