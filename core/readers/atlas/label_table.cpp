#include <fmt/format.h>

#include <algorithm>
#include <boost/property_tree/xml_parser.hpp>
#include <cmath>
#include <limits>
#include <set>
#include <sstream>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/readers/atlas.hpp"
#include "spikestudy/readers/text_table.hpp"
#include "text/cell.hpp"
#include "text/line_location.hpp"
#include "text/text_decoding.hpp"
#include "text/tokenize.hpp"
#include "text/unicode.hpp"

namespace spikestudy {
namespace {

struct LabelEntry {
  std::string location;
  double label = 0;
  std::string name;
};

/// In a probabilistic atlas, `index` counts volumes from 0, and the maximum-probability image holds `index` + 1.
std::vector<LabelEntry> parse_fsl_entries(const std::filesystem::path& file, const std::string& text) {
  namespace tree = boost::property_tree;
  try {
    tree::ptree root;
    std::istringstream stream(text);
    tree::read_xml(stream, root, tree::xml_parser::trim_whitespace | tree::xml_parser::no_comments);
    const double offset = to_lowercase(root.get<std::string>("atlas.header.type")).starts_with("prob") ? 1 : 0;
    std::vector<LabelEntry> entries;
    for (const auto& [tag, element] : root.get_child("atlas.data")) {
      if (tag == "label")
        entries.push_back({file.string(), element.get<double>("<xmlattr>.index") + offset, element.data()});
    }
    return entries;
  } catch (const tree::xml_parser_error& error) {
    throw InputError(format_line_location(file, error.line()), "is not valid XML: " + error.message());
  } catch (const tree::ptree_error&) {
    throw InputError(file.string(),
                     "is XML, but not an FSL atlas description; save a CSV table with the columns index and name");
  }
}

/// Returns the first of the columns `names` that is numeric if `is_numeric` is true, and that is not otherwise.
std::size_t find_label_column(const TextTable& table, std::initializer_list<std::string_view> names, bool is_numeric) {
  for (const auto name : names) {
    if (const auto column = table.find_column(name); column && table.is_numeric(*column) == is_numeric) return *column;
  }
  return table.get_column_index(*names.begin());
}

std::vector<LabelEntry> list_table_entries(const TextTable& table) {
  const auto label_column =
      find_label_column(table, {"index", "id", "label_id", "roi_id", "value", "number", "label", "roi_label"}, true);
  const auto name_column =
      find_label_column(table, {"name", "label_name", "roi_name", "region_name", "region", "label"}, false);
  std::vector<LabelEntry> entries;
  entries.reserve(table.get_row_count());
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    entries.push_back({table.format_location(row), table.get_number(row, label_column),
                       table.is_missing(row, name_column) ? "" : table.get_text(row, name_column)});
  }
  return entries;
}

/// Returns `text` without its last `count` words, or std::nullopt unless they are numbers that follow another word.
std::optional<std::string_view> remove_trailing_numbers(std::string_view text, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto offset = text.find_last_of(" \t");
    if (offset == std::string_view::npos || !parse_number(text.substr(offset + 1))) return std::nullopt;
    text = trim_whitespace(text.substr(0, offset));
  }
  return text;
}

/// Removes the numbers that follow every name: a colour, or MRIcron's code. A single number that is needed to
/// distinguish the names, as in "Area 4" and "Area 6", is kept.
void remove_numeric_columns(std::vector<LabelEntry>& entries) {
  for (const std::size_t count : {4U, 3U, 1U}) {
    std::vector<std::string> names;
    for (const auto& entry : entries) {
      if (const auto name = remove_trailing_numbers(entry.name, count)) names.emplace_back(*name);
    }
    if (names.size() < entries.size()) continue;
    if (count == 1 && std::set(names.begin(), names.end()).size() < names.size()) return;
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i].name = std::move(names[i]);
    return;
  }
}

/// Returns the first line of `text` that is neither empty nor a comment, and removes it and the preceding lines.
/// Increments `line_number` for each removed line.
std::string_view consume_content_line(std::string_view& text, std::size_t& line_number) {
  while (!text.empty()) {
    const auto line = trim_whitespace(consume_token(text, '\n'));
    ++line_number;
    if (!line.empty() && !line.starts_with('#')) return line;
  }
  return {};
}

/// Parses lines of a label, white space, a name and optional numbers, as MRIcron and FreeSurfer write them.
std::vector<LabelEntry> parse_lookup_entries(const std::filesystem::path& file, std::string_view text) {
  std::vector<LabelEntry> entries;
  std::size_t line_number = 0;
  for (std::string_view line; !(line = consume_content_line(text, line_number)).empty();) {
    const auto location = format_line_location(file, line_number);
    const auto label_text = line.substr(0, line.find_first_of(" \t"));
    const auto label = parse_number(label_text);
    if (!label) throw InputError(location, "must begin with a label number, followed by the region's name");
    auto name = trim_whitespace(line.substr(label_text.size(), line.find(" #") - label_text.size()));
    // ITK-SNAP writes the colour first, and the name in quotes.
    if (const auto offset = name.find('"'); name.ends_with('"') && offset + 1 < name.size())
      name = name.substr(offset + 1, name.size() - offset - 2);
    if (!parse_number(name) && name.find_first_not_of("0123456789. \t") == std::string_view::npos)
      name = {};  // A colour.
    if (*label != 0) entries.push_back({location, *label, std::string(name)});
  }
  remove_numeric_columns(entries);
  for (auto& entry : entries) std::ranges::replace(entry.name, '\t', ' ');
  return entries;
}

std::vector<LabelEntry> read_label_entries(const std::filesystem::path& file, const std::string& encoding) {
  const auto text = read_text_lines(file, encoding);
  std::string_view remainder = text;
  std::size_t line_number = 0;
  const auto first_line = consume_content_line(remainder, line_number);
  if (first_line.starts_with('<')) return parse_fsl_entries(file, text);
  const auto first_word = first_line.substr(0, first_line.find_first_of(" \t,;"));
  if (!parse_number(first_word)) return list_table_entries(TextTable(file, encoding));
  const auto delimiter = first_line.substr(first_word.size(), 1);
  if (delimiter == "," || delimiter == ";") return list_table_entries(TextTable(file, encoding, {"index", "name"}));
  return parse_lookup_entries(file, text);
}

}  // namespace

LabelTable read_label_table(const std::filesystem::path& file, const std::string& encoding) {
  LabelTable names;
  for (const auto& [location, label, name] : read_label_entries(file, encoding)) {
    if (label == 0) continue;
    if (label != std::round(label) || std::abs(label) > std::numeric_limits<std::int32_t>::max())
      throw InputError(location, fmt::format("the label {} is not a 32-bit integer", label));
    if (name.empty()) throw InputError(location, fmt::format("the label {} has no name", label));
    if (find_invalid_text(name) != std::string::npos) throw InputError(location, std::string(invalid_encoding_message));
    const auto& earlier_name = names.emplace(static_cast<std::int32_t>(label), name).first->second;
    if (earlier_name != name)
      throw InputError(location, fmt::format(R"(the label {} is both "{}" and "{}")", label, earlier_name, name));
  }
  if (names.empty()) throw InputError(file.string(), "names no regions");
  return names;
}

}  // namespace spikestudy
