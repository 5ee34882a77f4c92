#include "spikestudy/workers/checksum.hpp"

#include <nlohmann/json.hpp>

#include "spikestudy/common/fields_json.hpp"

namespace spikestudy {
namespace {

constexpr std::string_view message_placeholder = "(message)";

bool is_message_cell(const Table& table, std::size_t column_index, const std::string& text) {
  const auto& column = table.columns[column_index];
  if (column == "withheld") return !text.empty();
  if (table.name == "notes") return column == "note";
  return table.name == "sweep" && column == "status" && text.starts_with("invalid");
}

/// Masks the members `fault` and `advice`, and returns whether any was non-empty. They describe a degenerate cube,
/// whose weights the other members of `value` already identify.
bool mask_json_messages(Json& value) {
  if (!value.is_structured()) return false;
  bool has_message = false;
  for (auto member = value.begin(); member != value.end(); ++member) {
    if (value.is_object() && (member.key() == "fault" || member.key() == "advice") && *member != Json("")) {
      *member = message_placeholder;
      has_message = true;
    }
    has_message = mask_json_messages(*member) || has_message;
  }
  return has_message;
}

/// Hashes everything but floating-point and null values, as the last bits of the former differ between CPUs.
void hash_exact_values(Hasher& hasher, const Json& value) {
  if (value.is_structured()) {
    hasher.add(static_cast<std::int64_t>(value.size()));
    for (const auto& member : value) hash_exact_values(hasher, member);
  } else if (!value.is_number_float() && !value.is_null()) {
    hasher.add(value.dump());
  }
}

void hash_exact_values(Hasher& hasher, const Table& table) {
  hasher.add(table.name);
  for (const auto& column : table.columns) hasher.add(column);
  for (const auto& row : table.rows) {
    for (std::size_t column_index = 0; column_index < row.size(); ++column_index) {
      const auto& cell = row[column_index];
      if (const auto* integer = std::get_if<std::int64_t>(&cell)) hasher.add(*integer);
      if (const auto* text = std::get_if<std::string>(&cell))
        hasher.add(is_message_cell(table, column_index, *text) ? message_placeholder : *text);
    }
  }
}

}  // namespace

Hash compute_checksum(const Result& result) {
  Hasher hasher;
  auto value = Json::parse(result.value);
  mask_json_messages(value);
  hash_exact_values(hasher, value);
  for (const auto& blob : result.blobs) hasher.add(blob.name).add(blob.bytes);
  for (const auto& table : result.tables) hash_exact_values(hasher, table);
  return hasher.finish();
}

bool mask_value_messages(std::string& value) {
  auto json = Json::parse(value, nullptr, false);
  if (!mask_json_messages(json)) return false;
  value = json.dump();
  return true;
}

void mask_table_messages(Table& table) {
  for (auto& row : table.rows) {
    for (std::size_t column_index = 0; column_index < row.size(); ++column_index) {
      auto* text = std::get_if<std::string>(&row[column_index]);
      if (text != nullptr && is_message_cell(table, column_index, *text)) *text = message_placeholder;
    }
  }
}

}  // namespace spikestudy
