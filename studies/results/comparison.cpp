#include "comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "spikestudy/common/table.hpp"
#include "spikestudy/store/packing.hpp"
#include "spikestudy/workers/checksum.hpp"

namespace spikestudy {
namespace {

bool are_close(double a, double b) {
  return a == b || std::abs(a - b) <= std::max(1e-12, 1e-9 * std::min(std::abs(a), std::abs(b)));
}

std::string format_mismatch(std::string_view location, std::string_view stored, std::string_view recomputed) {
  constexpr int max_length = 60;
  return fmt::format("{} is {:.{}} in the store, and {:.{}} when recomputed", location,
                     stored.empty() ? "empty" : stored, max_length, recomputed.empty() ? "empty" : recomputed,
                     max_length);
}

std::string find_value_difference(const std::string& stored_text, const std::string& recomputed_text) {
  if (stored_text == recomputed_text) return "";
  const auto stored = nlohmann::json::parse(stored_text, nullptr, false);
  if (stored.is_discarded()) return "its stored value is not JSON";
  const auto recomputed = nlohmann::json::parse(recomputed_text);
  for (const auto& change : nlohmann::json::diff(stored, recomputed)) {
    const nlohmann::json::json_pointer pointer(change["path"].get<std::string>());
    if (change["op"] != "replace") return fmt::format("its value differs in shape at {}", pointer.to_string());
    const auto& a = stored[pointer];
    const auto& b = recomputed[pointer];
    if (a.is_number_float() && b.is_number_float() && are_close(a.get<double>(), b.get<double>())) continue;
    return format_mismatch(fmt::format("its value at {}", pointer.to_string()), a.dump(), b.dump());
  }
  return "";
}

bool are_cells_equal(const Cell& stored, const Cell& recomputed) {
  const auto* recomputed_number = std::get_if<double>(&recomputed);
  if (recomputed_number == nullptr) return stored == recomputed;
  if (std::isnan(*recomputed_number)) return stored == Cell{};
  return std::holds_alternative<double>(stored) && are_close(std::get<double>(stored), *recomputed_number);
}

std::string find_table_difference(const Table& stored, const Table& recomputed) {
  if (stored.columns != recomputed.columns) return fmt::format("its table {} has other columns", stored.name);
  if (stored.rows.size() != recomputed.rows.size()) {
    return format_mismatch("the number of its rows in " + stored.name, std::to_string(stored.rows.size()),
                           std::to_string(recomputed.rows.size()));
  }
  for (std::size_t row = 0; row < stored.rows.size(); ++row) {
    for (std::size_t column = 0; column < stored.columns.size(); ++column) {
      const auto& a = stored.rows[row][column];
      const auto& b = recomputed.rows[row][column];
      if (are_cells_equal(a, b)) continue;
      return format_mismatch(fmt::format("{}.{} in its row {}", stored.name, stored.columns[column], row + 1),
                             format_cell(a), format_cell(b));
    }
  }
  return "";
}

}  // namespace

std::string find_first_difference(const StoreReader& reader, std::int64_t job_id, const JobRecord& job,
                                  Result recomputed) {
  auto stored_value = job.result.value;
  const bool has_message = mask_value_messages(stored_value);
  mask_value_messages(recomputed.value);
  if (auto difference = find_value_difference(stored_value, recomputed.value); !difference.empty()) return difference;
  auto tables = reader.read_job_tables(job_id);
  std::ranges::for_each(tables, mask_table_messages);
  std::ranges::for_each(recomputed.tables, mask_table_messages);
  for (const auto& table : recomputed.tables) {
    const auto stored = std::ranges::find(tables, table.name, &Table::name);
    if (stored == tables.end()) return fmt::format("its rows in {} are missing", table.name);
    if (auto difference = find_table_difference(*stored, table); !difference.empty()) return difference;
  }
  if (tables.size() != recomputed.tables.size()) return "it has rows in a table that it does not write";
  for (const auto& [name, packed_blob] : recomputed.blobs) {
    if (reader.read_blob(job_id, name) != unpack_blob(packed_blob)) return fmt::format("its blob \"{}\" differs", name);
  }
  // Up to version 0.3.0, a checksum covered the text of the messages in a value.
  return job.result.checksum == recomputed.checksum || has_message ? "" : "its checksum differs";
}

}  // namespace spikestudy
