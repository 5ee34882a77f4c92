#include "study_template.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "spikestudy/common/text.hpp"

namespace spikestudy::init {
namespace {

/// Writes suggestions before the last key, so that the JSON stays valid when a user uncomments one.
std::string format_keys(std::vector<StudyKey> keys, std::string_view indent) {
  std::ranges::stable_partition(keys, [](const StudyKey& key) { return !key.is_suggestion; });
  const auto suggestions = std::ranges::find_if(keys, &StudyKey::is_suggestion);
  std::rotate(suggestions - 1, suggestions, keys.end());
  std::string text;
  for (auto& key : keys) {
    std::ranges::replace_if(key.comment, [](unsigned char character) { return character < ' '; }, ' ');
    if (!key.comment.empty()) text += fmt::format("{}// {}\n", indent, key.comment);
    text += fmt::format("{}{}{}: {}{}\n", indent, key.is_suggestion ? "// " : "", format_json(key.name), key.value,
                        &key == &keys.back() ? "" : ",");
  }
  return text;
}

}  // namespace

std::string StudyTemplate::make_relative_path(const Path& file) const {
  const auto common_end = std::ranges::mismatch(file, output_directory).in1;
  const bool shares_only_root = std::distance(file.begin(), common_end) < 2;
  const auto text = (shares_only_root ? file : file.lexically_relative(output_directory)).string();
  // Prevents a spreadsheet from parsing it as a formula.
  return text.find_first_of("=+-@ ") == 0 ? "./" + text : text;
}

void StudyTemplate::set_data_key(std::string name, std::string value, const std::string& reason) {
  report.decisions.push_back(fmt::format("data.{} = {}. {}", name, value, reason));
  data_keys.push_back({std::move(name), std::move(value), reason});
}

void StudyTemplate::add_required_inputs(const DiagnosticList& diagnostics) {
  for (const auto& diagnostic : diagnostics.get_all()) report.required_inputs.emplace_back(diagnostic.to_string());
}

Table StudyTemplate::make_manifest_table() const {
  Table table{"manifest.csv"};
  const auto find_column_index = [&](const std::string& name) -> std::size_t {
    return std::ranges::find(table.columns, to_lowercase(name), to_lowercase) - table.columns.begin();
  };
  for (const auto& row : manifest_rows) {
    for (const auto& cell : row) {
      if (find_column_index(cell.first) == table.columns.size()) table.columns.push_back(cell.first);
    }
  }
  for (const auto& row : manifest_rows) {
    auto& cells = table.rows.emplace_back(table.columns.size());
    for (const auto& [name, text] : row) {
      if (auto& cell = cells[find_column_index(name)]; cell == Cell()) cell = text;
    }
  }
  return table;
}

std::string StudyTemplate::format_study() const {
  auto keys = sections;
  keys.insert(keys.begin(), {"data", fmt::format("{{\n{}  }}", format_keys(data_keys, "    "))});
  keys.push_back({"analyses", fmt::format("{{\n{}  }}", format_keys(analyses, "    "))});
  return fmt::format(
      "// An initial study of these recordings. Paths are relative to this file.\n// `spikestudy plan` checks it, and "
      "`spikestudy reference` explains every key.\n{{\n{}}}\n",
      format_keys(keys, "  "));
}

std::string format_json(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string format_json(const Strings& items) {
  Strings quoted;
  for (const auto& text : items) quoted.push_back(format_json(text));
  return fmt::format("[{}]", fmt::join(quoted, ", "));
}

std::string format_short_list(const Strings& items) {
  constexpr std::size_t max_count = 10;
  if (items.size() <= max_count) return fmt::format("{}", fmt::join(items, ", "));
  return fmt::format("{}, ... ({} in all)", fmt::join(items.begin(), items.begin() + max_count / 2, ", "),
                     items.size());
}

std::string format_count(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace spikestudy::init
