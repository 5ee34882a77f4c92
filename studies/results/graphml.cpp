#include "spikestudy/results/graphml.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>
#include <set>

#include "spikestudy/common/error.hpp"
#include "spikestudy/results/row_filter.hpp"

namespace spikestudy {
namespace {

std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (std::string_view("<>&\"\t\n\r").find(character) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(character));
    } else if (static_cast<unsigned char>(character) < ' ') {
      escaped += "\uFFFD";  // XML cannot represent this character.
    } else {
      escaped += character;
    }
  }
  return escaped;
}

template <class Value>
bool has_cell_type(const Table& table, std::size_t column) {
  return std::ranges::any_of(table.rows, [&](const Row& row) { return std::holds_alternative<Value>(row[column]); });
}

const char* get_graphml_type(const Table& table, std::size_t column) {
  if (has_cell_type<std::string>(table, column)) return "string";
  return has_cell_type<double>(table, column) ? "double" : "long";
}

void check_single_network(const TextTable& text, std::size_t label_column_count) {
  if (text.get_row_count() == 0) throw InputError(text.get_path().string(), "has no rows");
  Names varying_columns;
  for (std::size_t column = 0; column < label_column_count; ++column) {
    std::set<std::string> levels;
    for (std::size_t row = 0; row < text.get_row_count(); ++row) levels.insert(text.get_text(row, column));
    if (levels.size() > 1)
      varying_columns.push_back(fmt::format("{} ({})", text.get_column_names()[column], fmt::join(levels, ", ")));
  }
  if (varying_columns.empty()) return;
  throw InputError(text.get_path().string(), fmt::format("contains several networks; choose one with --where, by {}",
                                                         fmt::join(varying_columns, " and ")));
}

}  // namespace

void write_graphml(std::ostream& out, const Table& interactions) {
  const auto text = to_text_table(interactions);
  const auto source_column = text.get_column_index("channel_a");
  const auto target_column = text.get_column_index("channel_b");
  check_single_network(text, source_column);
  const auto format_data_elements = [&](std::size_t row, std::size_t begin_column, std::size_t end_column) {
    std::string elements;
    for (auto column = begin_column; column < end_column; ++column) {
      const auto& value = text.get_text(row, column);
      if (!value.empty()) elements += fmt::format(R"(<data key="d{}">{}</data>)", column, escape_xml(value));
    }
    return elements;
  };

  out << R"(<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
)";
  for (std::size_t column = 0; column < text.get_column_names().size(); ++column) {
    if (column == source_column || column == target_column) continue;
    out << fmt::format("  <key id=\"d{}\" for=\"{}\" attr.name=\"{}\" attr.type=\"{}\"/>\n", column,
                       column < source_column ? "graph" : "edge", escape_xml(text.get_column_names()[column]),
                       get_graphml_type(interactions, column));
  }
  out << "  <graph edgedefault=\"undirected\">\n    " << format_data_elements(0, 0, source_column) << '\n';
  std::set<std::string> channels;
  for (std::size_t row = 0; row < text.get_row_count(); ++row)
    channels.insert({text.get_text(row, source_column), text.get_text(row, target_column)});
  for (const auto& channel : channels) out << fmt::format("    <node id=\"{}\"/>\n", escape_xml(channel));
  for (std::size_t row = 0; row < text.get_row_count(); ++row) {
    out << fmt::format("    <edge source=\"{}\" target=\"{}\">{}</edge>\n",
                       escape_xml(text.get_text(row, source_column)), escape_xml(text.get_text(row, target_column)),
                       format_data_elements(row, target_column + 1, text.get_column_names().size()));
  }
  out << "  </graph>\n</graphml>\n";
}

}  // namespace spikestudy
