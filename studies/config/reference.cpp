#include <fmt/format.h>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "spikestudy/readers/file_format.hpp"
#include "spikestudy/studies/methods.hpp"
#include "spikestudy/studies/study.hpp"
#include "sweep.hpp"

namespace spikestudy {
namespace {

bool is_section(const Field& field) { return std::holds_alternative<ValueRef::Object>(field.value_ref.target); }

std::string format_reference_table(const std::string& title, std::string_view introduction, const Fields& fields) {
  auto text =
      fmt::format("\n## {}\n\n{}\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n", title, introduction);
  for (const auto& field : fields) {
    if (is_section(field)) continue;
    const auto default_value = get_default_value(field);
    text += fmt::format("| `{}` | {} | {} | {} |\n", field.name, describe_type(field.value_ref, field.range),
                        default_value.is_null() ? "" : fmt::format("`{}`", default_value.dump()), field.help);
  }
  return text;
}

std::string format_section_tables(const Fields& fields) {
  std::string text;
  for (const auto& field : fields) {
    if (!is_section(field)) continue;
    text += format_reference_table(fmt::format("`{}`", field.name), field.help,
                                   std::get<ValueRef::Object>(field.value_ref.target).fields());
  }
  return text;
}

/// Study files do not name formats, so those are listed by their extensions.
std::string format_method_table(const MethodGroup& group) {
  const bool lists_formats = group.key == "format";
  auto text = fmt::format("\n## {}\n\n| {} | Description |\n|---|---|\n", group.title,
                          lists_formats ? "Extension" : fmt::format("`{}`", group.key));
  for (std::size_t i = 0; i < group.methods.size(); ++i) {
    const auto& method = group.methods[i];
    const auto names = lists_formats ? fmt::to_string(fmt::join(FileFormat::get_registry()[i]->extensions, "`, `"))
                                     : std::string(method.name);
    text += fmt::format("| `{}` | {} |\n", names, method.description);
  }
  return text;
}

}  // namespace

std::string generate_study_reference() {
  StudySettings study;
  AnalysisSettings analysis;
  SweepRange range;
  SweepExtension extension;
  std::string text =
      "# Study-file reference\n\n`spikestudy reference` generates this page from the parameter declarations. "
      "[Studies](studies.md) explains how\nthe keys work together. A single value is accepted as a list of one "
      "element.\n";
  text += format_reference_table("Top level",
                                 "The top level also contains `analyses`, keyed by name, and the sections below. An "
                                 "analysis may override `seed`,\n`bands` and any key of a section.",
                                 study.fields());
  text += format_reference_table("Every analysis", "An analysis may also have a `sweep` and its `extensions`.",
                                 analysis.list_common_fields());
  for (const auto* type : AnalysisType::get_registry()) {
    text += format_reference_table(std::string(type->info.label),
                                   fmt::format("The keys of an analysis of the type `{}`.", type->info.name),
                                   type->get_fields(analysis));
    text += format_section_tables(type->get_fields(analysis));
  }
  text += format_reference_table(
      "`sweep`", "Its keys are paths such as `cube.threshold`. Each has a list of values, or a range with these keys.",
      range.fields());
  text += format_reference_table(
      "`extensions`", "A list of further stages of a prediction's sweep. Each may have a `sweep` of values to add.",
      extension.fields());
  text += format_section_tables(study.fields());
  for (const auto& group : list_method_groups()) text += format_method_table(group);
  return text;
}

}  // namespace spikestudy
