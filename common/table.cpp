#include "spikestudy/common/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

bool is_spreadsheet_formula(std::string_view text) {
  if (text.size() < 2 || std::string_view("=+-@\t\r").find(text[0]) == std::string_view::npos) return false;
  // A signed number, such as the factor level "-1", is not a formula and must be exported unchanged for R.
  double number = 0;
  const bool is_signed = text[0] == '+' || text[0] == '-';
  return !is_signed ||
         std::from_chars(text.data() + 1, text.data() + text.size(), number).ptr != text.data() + text.size();
}

std::string format_csv_field(const Cell& cell) {
  auto text = format_cell(cell);
  if (!std::holds_alternative<std::string>(cell)) return text;
  if (is_spreadsheet_formula(text)) text.insert(0, "'");
  // Also quote semicolons and tabs, which spreadsheets use as field separators in some locales.
  return text.find_first_of(",;\t\"\r\n") == std::string::npos ? text : add_double_quotes(text);
}

void write_csv_row(std::ostream& out, const Row& row) {
  for (std::size_t i = 0; i < row.size(); ++i) out << (i == 0 ? "" : ",") << format_csv_field(row[i]);
  out << '\n';
}

void write_json_table(std::ostream& out, const Table& table) {
  const char* separator = "\n";
  out << '[';
  for (const auto& row : table.rows) {
    auto object = Json::object();
    for (std::size_t i = 0; i < row.size(); ++i) {
      auto name = table.columns[i];
      while (object.contains(name)) name += '_';  // An SQL join can produce duplicate column names.
      object[name] = cell_to_json(row[i]);
    }
    out << separator << object.dump(-1, ' ', false, Json::error_handler_t::replace);
    separator = ",\n";
  }
  out << "\n]\n";
}

void write_aligned_table(std::ostream& out, const Table& table) {
  std::vector<std::vector<std::string>> lines{table.columns};
  std::vector<bool> is_text_column(table.columns.size());
  for (const auto& row : table.rows) {
    auto& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      line.push_back(format_cell(row[i], true));
      if (std::holds_alternative<std::string>(row[i])) is_text_column[i] = true;
    }
  }
  std::vector<std::size_t> widths(table.columns.size());
  for (const auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  for (auto& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      line[i] =
          is_text_column[i] ? fmt::format("{:<{}}", line[i], widths[i]) : fmt::format("{:>{}}", line[i], widths[i]);
    }
    const auto text = fmt::format("{}", fmt::join(line, "  "));
    out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
  }
}

}  // namespace

std::string format_cell(const Cell& cell, bool should_round) {
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return fmt::to_string(*integer);
  const auto* real = std::get_if<double>(&cell);
  if (real == nullptr || std::isnan(*real)) return "";
  if (!should_round) return fmt::to_string(*real);
  return std::abs(*real) >= 1e4 ? fmt::format("{:.0f}", *real) : fmt::format("{:.4g}", *real);
}

void write_table(std::ostream& out, const Table& table, TableFormat format) {
  switch (format) {
    case TableFormat::csv:
      write_csv_row(out, Row(table.columns.begin(), table.columns.end()));
      for (const auto& row : table.rows) write_csv_row(out, row);
      break;
    case TableFormat::json:
      write_json_table(out, table);
      break;
    case TableFormat::table:
      write_aligned_table(out, table);
      break;
  }
}

}  // namespace spikestudy
