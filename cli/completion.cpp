#include "completion.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <ranges>
#include <span>

namespace spikestudy::cli {
namespace {

constexpr std::string_view completion_script_template =
    R"(# Completion for bash. In zsh, run `autoload bashcompinit && bashcompinit` first.
_spikestudy() {{
  local command=${{COMP_WORDS[*]:1:COMP_CWORD-1}} typed=${{COMP_WORDS[COMP_CWORD]}} words=
  case "$command " in
{}  esac
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}}
complete -o default -F _spikestudy spikestudy
)";

}  // namespace

std::string make_bash_completion(const std::vector<Command>& commands) {
  std::map<std::string, std::string> subcommands;
  std::string cases;
  // Iterates in reverse, so that "stats anova" is matched before "stats".
  for (const auto& command : std::views::reverse(commands)) {
    const auto space_index = command.name.find(' ');
    subcommands[command.name.substr(0, space_index == std::string::npos ? 0 : space_index)] +=
        command.name.substr(space_index + 1) + " ";
    if (!command.run) continue;
    std::string options = "--help";
    const auto fields = command.fields ? command.fields() : Fields{};
    for (const auto& field : std::span(fields).subspan(command.argument_count)) {
      options += " " + get_option_name(field);
      const auto choice_names = field.value_ref.list_choices();
      if (choice_names.empty()) continue;
      cases += fmt::format("    '{}'*' {} ') words='{}' ;;\n", command.name, get_option_name(field),
                           fmt::join(choice_names, " "));
    }
    cases += fmt::format("    '{} '*) [[ $typed == -* ]] && words='{}' ;;\n", command.name, options);
  }
  for (const auto& [parent, names] : subcommands) cases += fmt::format("    '{} ') words='{}' ;;\n", parent, names);
  return fmt::format(completion_script_template, cases);
}

}  // namespace spikestudy::cli
