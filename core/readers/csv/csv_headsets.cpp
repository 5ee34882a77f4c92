#include "csv_headsets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "spikestudy/common/text.hpp"
#include "text/cell.hpp"
#include "text/tokenize.hpp"

namespace spikestudy {
namespace {

/// Returns the number that follows `key` on the same line of `text`.
std::optional<double> find_number_after(std::string_view text, std::string_view key) {
  const auto lowercase_text = to_lowercase(text);
  const auto key_offset = lowercase_text.find(key);
  if (key_offset == std::string::npos) return std::nullopt;
  auto remainder = std::string_view(lowercase_text).substr(key_offset + key.size());
  remainder.remove_prefix(std::min(remainder.find_first_not_of(" =:"), remainder.size()));
  return parse_number(remainder.substr(0, remainder.find_first_not_of("0123456789.")));
}

bool is_timestamp_cell(std::string_view cell) {
  constexpr double min_unix_time_s = 1e9;
  return cell.find(':') != std::string_view::npos || parse_number(cell).value_or(0) > min_unix_time_s;
}

std::vector<std::string> make_openbci_column_names(std::span<const std::string_view> cells, std::size_t channel_count) {
  std::vector<std::string> names{"Sample Index"};
  for (std::size_t c = 1; c < cells.size(); ++c) {
    if (c <= channel_count) {
      names.push_back(fmt::format("EXG Channel {}", c - 1));
    } else {
      names.emplace_back(is_timestamp_cell(cells[c]) ? "Timestamp" : "Other");
    }
  }
  return names;
}

/// Emotiv's TestBench lists the names in its metadata line, separated by spaces.
std::vector<std::string> parse_emotiv_labels(std::string_view preamble) {
  constexpr std::string_view key = "labels:";
  std::vector<std::string> names;
  const auto key_offset = preamble.find(key);
  if (key_offset == std::string_view::npos) return names;
  auto label_list = preamble.substr(key_offset + key.size());
  for (label_list = trim_whitespace(label_list.substr(0, label_list.find_first_of(",\n"))); !label_list.empty();
       label_list = trim_whitespace(label_list)) {
    names.emplace_back(consume_token(label_list, ' '));
  }
  return names;
}

bool is_emotiv_auxiliary_column(std::string_view name) {
  constexpr std::string_view prefixes[] = {"cq.",
                                           "eq.",
                                           "pow.",
                                           "pm.",
                                           "mot.",
                                           "fe.",
                                           "mc.",
                                           "cq_",
                                           "raw_cq",
                                           "gyro",
                                           "sync",
                                           "markerindex",
                                           "markertype",
                                           "rawcq",
                                           "battery",
                                           "time_stamp",
                                           "originaltimestamp"};
  const auto lowercase_name = to_lowercase(name);
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return lowercase_name.starts_with(prefix); });
}

}  // namespace

std::optional<double> find_declared_rate(std::string_view preamble) {
  for (const auto* key : {"sample rate", "sampling rate:eeg_", "sampling rate", "sampling:"}) {
    if (const auto rate_hz = find_number_after(preamble, key); rate_hz > 0) return rate_hz;
  }
  return std::nullopt;
}

std::vector<std::string> get_headset_column_names(const DelimitedText& text) {
  const auto cells = text.get_cells(0);
  if (text.get_preamble().starts_with("%OpenBCI")) {
    // The boards have 4, 8 or 16 channels, which are followed by up to three accelerometer axes or more aux values.
    const auto value_count = static_cast<double>(std::ranges::find_if(cells, is_timestamp_cell) - cells.begin()) - 1;
    const double inferred_count = value_count >= 16 ? 16 : value_count >= 8 ? 8 : 4;
    const double count = find_number_after(text.get_preamble(), "number of channels").value_or(inferred_count);
    return make_openbci_column_names(cells,
                                     static_cast<std::size_t>(std::min(count, static_cast<double>(cells.size()))));
  }
  if (auto names = parse_emotiv_labels(text.get_preamble()); names.size() == cells.size()) return names;
  // BrainFlow's layouts for the Ganglion, Cyton and Cyton Daisy end with a Unix timestamp and a marker.
  for (const auto& [width, channel_count] : {std::pair<std::size_t, std::size_t>{15, 4}, {24, 8}, {32, 16}}) {
    if (cells.size() != width || !is_timestamp_cell(cells[width - 2])) continue;
    auto names = make_openbci_column_names(cells, channel_count);
    names.back() = "Marker";
    return names;
  }
  return {};
}

void apply_headset_conventions(CsvSchema& schema) {
  const auto has_prefix = [&](std::string_view prefix) {
    return std::ranges::any_of(schema.columns,
                               [&](const CsvColumn& column) { return column.name.starts_with(prefix); });
  };
  const bool is_openbci = has_prefix("EXG Channel");
  const bool is_mind_monitor = has_prefix("RAW_TP") || has_prefix("RAW_AF");
  const bool is_emotiv = has_prefix("EEG.") || has_prefix("INTERPOLATED");
  schema.is_headset_export = is_openbci || is_mind_monitor || is_emotiv;
  for (auto& column : schema.columns) {
    auto& name = column.name;
    if (is_emotiv && name.starts_with("EEG.")) name.erase(0, 4);
    if (is_emotiv && is_emotiv_auxiliary_column(name)) column.role = ColumnRole::ignored;
    if (is_openbci && !name.starts_with("EXG Channel")) column.role = ColumnRole::ignored;
    if (is_mind_monitor && name.starts_with("RAW_")) {
      name.erase(0, 4);
    } else if (is_mind_monitor) {
      column.role = ColumnRole::ignored;
    }
    if (is_emotiv && name.starts_with("TIME_STAMP")) name.clear();  // One timestamp is split over two columns.
  }
}

}  // namespace spikestudy
