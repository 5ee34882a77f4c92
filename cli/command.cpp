#include "command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <fcntl.h>
#include <CLI/CLI.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy::cli {
namespace {

/// Stores one command-line argument: verbatim in a string field, and parsed as JSON in any other.
void assign_argument(const std::string& argument, const ValueRef& value_ref, const std::string& option, Range range,
                     DiagnosticList& diagnostics) {
  if (const auto* optional = std::get_if<ValueRef::Optional>(&value_ref.target)) {
    assign_argument(argument, optional->get_or_emplace(), option, range, diagnostics);
  } else if (auto* const* text = std::get_if<std::string*>(&value_ref.target)) {
    **text = argument;
  } else if (const auto* map = std::get_if<ValueRef::Map>(&value_ref.target)) {
    const auto separator_index = argument.find('=');
    if (separator_index == std::string::npos) {
      diagnostics.add(option, fmt::format("must be name=value, not \"{}\"", argument));
    } else {
      assign_argument(argument.substr(separator_index + 1), map->at(argument.substr(0, separator_index)), option, range,
                      diagnostics);
    }
  } else {
    const auto parsed_json = Json::parse(argument, nullptr, false);
    read_json(parsed_json.is_discarded() ? Json(argument) : parsed_json, value_ref, option, diagnostics, range);
  }
}

void add_option(CLI::App& app, const Field& field, bool is_positional, DiagnosticList& diagnostics) {
  auto name = get_option_name(field);
  if (is_positional) {
    name.erase(0, 2);
    std::ranges::transform(name, name.begin(), [](unsigned char character) { return std::toupper(character); });
  }
  std::string help(field.help);
  if (auto* const* flag = std::get_if<bool*>(&field.value_ref.target)) {
    app.add_flag(name, **flag, help);
    return;
  }

  const auto* list = std::get_if<ValueRef::List>(&field.value_ref.target);
  const bool is_repeatable = list != nullptr || std::holds_alternative<ValueRef::Map>(field.value_ref.target);
  if (const auto choice_names = field.value_ref.list_choices(); !choice_names.empty())
    help += fmt::format(" One of {}.", fmt::join(choice_names, ", "));
  if (const auto default_value = get_default_value(field); !is_positional && !default_value.is_null()) {
    help += fmt::format(" Default: {}.", default_value.dump());
  }

  const auto store_values = [field, name, &diagnostics](const CLI::results_t& arguments) {
    const auto* list_field = std::get_if<ValueRef::List>(&field.value_ref.target);
    if (list_field != nullptr) list_field->resize(arguments.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      assign_argument(arguments[i], list_field != nullptr ? list_field->at(i) : field.value_ref, name, field.range,
                      diagnostics);
    }
    return true;
  };
  auto* option =
      app.add_option(name, store_values, help)->required(is_positional)->type_name(is_positional ? "" : "VALUE");
  if (is_repeatable) option->take_all();
  if (list != nullptr && is_positional) option->expected(1, -1)->allow_extra_args();
  if (list != nullptr && !is_positional && field.name != "set" && field.name != "where") option->delimiter(',');
}

int report_unknown_command(const std::string& argument, const std::vector<Command>& commands) {
  std::vector<std::string> names(commands.size());
  std::ranges::transform(commands, names.begin(), &Command::name);
  fmt::print(stderr, "error: there is no command \"{}\"; {}\n", argument, format_suggestion(argument, names));
  return exit_bad_input;
}

/// Otherwise the next files and sockets that are opened would take the place of the closed streams.
void redirect_closed_streams() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

int execute_command(const Command& command, const DiagnosticList& option_diagnostics) {
  try {
    option_diagnostics.throw_if_any();
    const int exit_status = command.run();
    if (!std::cout.flush()) throw std::runtime_error("the output could not be written");
    return exit_status;
  } catch (const InputError& error) {
    for (const auto& diagnostic : error.get_diagnostics()) fmt::print(stderr, "error: {}\n", diagnostic.to_string());
    return exit_bad_input;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return exit_failed;
  }
}

}  // namespace

std::string get_option_name(const Field& field) {
  auto name = "--" + std::string(field.name);
  std::ranges::replace(name, '_', '-');
  return name;
}

int dispatch_command(const std::vector<Command>& commands, int argc, char** argv) {
  redirect_closed_streams();
  CLI::App app("Spiking-neural-network studies of EEG, ERP, fMRI and other time series.", "spikestudy");
  app.set_version_flag("--version", "spikestudy " SPIKESTUDY_VERSION);
  app.require_subcommand(0, 1);
  DiagnosticList diagnostics;
  std::vector<CLI::App*> parsers;
  for (const auto& command : commands) {
    const auto space_index = command.name.find(' ');
    auto* parent = space_index == std::string::npos ? &app : app.get_subcommand(command.name.substr(0, space_index));
    auto* parser = parsers.emplace_back(parent->add_subcommand(command.name.substr(space_index + 1), command.summary));
    parser->footer(command.details);
    const auto fields = command.fields ? command.fields() : Fields{};
    for (std::size_t i = 0; i < fields.size(); ++i)
      add_option(*parser, fields[i], i < command.argument_count, diagnostics);
  }
  app.footer("Exit status: 0 success, 1 jobs failed, 2 invalid usage or input, 75 stopped early and resumable.");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty() && app.remaining_size() > 0)
      return report_unknown_command(app.remaining().front(), commands);
    return app.exit(error) == 0 ? exit_success : exit_bad_input;
  }
  for (std::size_t i = 0; i < commands.size(); ++i) {
    if (parsers[i]->parsed() && commands[i].run) return execute_command(commands[i], diagnostics);
  }
  std::cerr << app.help();
  return exit_bad_input;
}

TableFormat resolve_output_format(std::optional<TableFormat> requested_format) {
  return requested_format.value_or(isatty(STDOUT_FILENO) != 0 ? TableFormat::table : TableFormat::csv);
}

}  // namespace spikestudy::cli
