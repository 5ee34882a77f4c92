#include "csv_schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "channels/labels.hpp"
#include "channels/units.hpp"
#include "csv_headsets.hpp"
#include "csv_series.hpp"
#include "events/timestamps.hpp"
#include "events/triggers.hpp"
#include "spikestudy/common/text.hpp"
#include "text/cell.hpp"
#include "text/text_decoding.hpp"
#include "text/unicode.hpp"

namespace spikestudy {
namespace {

/// Returns whether `cells` has more words than numbers, begins with the name of a time, or is a sequence of column
/// indices like pandas' default names.
bool is_header(std::span<const std::string_view> cells) {
  std::vector<double> numbers;
  std::size_t word_count = 0;
  for (const auto cell : cells) {
    if (const auto number = parse_number(cell)) {
      numbers.push_back(*number);
    } else if (!is_missing_cell(cell) && !parse_timestamp(cell)) {
      ++word_count;
    }
  }
  const auto is_nonconsecutive = [](double a, double b) { return b != a + 1; };
  const bool is_index_sequence = numbers.size() >= 3 && (numbers[0] == 0 || numbers[0] == 1) &&
                                 std::ranges::adjacent_find(numbers, is_nonconsecutive) == numbers.end() &&
                                 cells.back().find_first_of(".,") == std::string_view::npos;
  const auto first_name = cells.empty() ? "" : normalize_label(cells.front());
  return word_count > numbers.size() || is_index_sequence || first_name == "date" || first_name == "time";
}

bool is_name_in(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// Returns the role that the name of a column implies.
std::optional<ColumnRole> find_named_role(std::string_view label, const std::string& trigger_channel) {
  const auto first_word = to_lowercase(label.substr(0, label.find_first_of(" _([:/.")));
  const auto name = normalize_label(label);
  if (is_trigger_channel(label, trigger_channel) || name == "elements") return ColumnRole::marker;
  if (is_name_in(first_word, {"t", "seconds", "sec", "ms"}) || first_word.starts_with("time") ||
      is_name_in(name, {"datetime", "lsltimestamp", "unixtimestamp"})) {
    return ColumnRole::time;
  }
  if (is_name_in(name, {"sampleindex", "counter", "samplecounter", "packagenum", "packetnumber"})) {
    return ColumnRole::wrapping_counter;
  }
  if (is_name_in(first_word, {"index", "sample", "samples", "step", "unnamed", "#"})) return ColumnRole::counter;
  if (is_name_in(name, {"condition", "label", "class", "trialtype", "eventtype"})) return ColumnRole::label;
  for (const std::string_view unit : {"epoch", "trial", "segment", "run"}) {
    if (name.starts_with(unit) &&
        is_name_in(name.substr(unit.size()), {"", "s", "id", "index", "no", "nr", "num", "number"})) {
      return ColumnRole::epoch;
    }
  }
  if (name == "interpolated") return ColumnRole::invalid_flag;
  if (name == "headbandon") return ColumnRole::valid_flag;
  return std::nullopt;
}

/// Moves a voltage unit, as in "Cz (mV)" or "Cz_uV", from the name of `column` to its gain.
void extract_unit(CsvColumn& column) {
  const bool has_brackets = column.name.ends_with(')') || column.name.ends_with(']');
  const auto delimiter_offset = column.name.find_last_of(has_brackets ? "([" : " _/");
  if (delimiter_offset == std::string::npos || delimiter_offset == 0) return;
  const auto unit = column.name.substr(delimiter_offset + 1);
  const auto gain = get_microvolts_per_unit(unit);
  if (!gain || unit.size() < 2) return;  // In "EOG_V", V means vertical, not volts.
  column.gain = *gain;
  column.name = std::string(trim_whitespace(column.name.substr(0, delimiter_offset)));
}

class SchemaBuilder {
 public:
  SchemaBuilder(const DelimitedText& text, const ReadOptions& options) : text_(text), options_(options) {
    schema.is_series = options.is_series;
    schema.first_row = is_header(text.get_cells(0)) ? 1 : 0;
    schema.rate_hz = find_declared_rate(text.get_preamble());
    if (schema.first_row == text.get_row_count()) throw InputError("", "has a header but no values");
    if (schema.first_row == 0 && text.get_title_line_number() != 0) {
      throw InputError(text.format_location(0),
                       fmt::format("has more cells than line {}; name every column on that line, quote numbers that "
                                   "have decimal commas, or remove the lines above the values",
                                   text.get_title_line_number()));
    }
    assign_column_names();
    read_unit_row();
    if (!schema.is_series) apply_headset_conventions(schema);
    for (std::size_t column = 0; column < schema.columns.size(); ++column) assign_role(column);
  }

  CsvSchema schema;

 private:
  void assign_column_names() {
    const auto first_cells = text_.get_cells(0);
    auto names =
        schema.first_row == 0 && !schema.is_series ? get_headset_column_names(text_) : std::vector<std::string>();
    if (schema.first_row == 1 && (options_.channel_names.empty() || !parse_number(first_cells.back()))) {
      names.assign(first_cells.begin(), first_cells.end());
    } else if (names.empty()) {
      check_decimal_commas();
      names = make_column_names();
    }
    for (auto& name : names) {
      auto& column = schema.columns.emplace_back(CsvColumn{std::move(name)});
      if (!schema.is_series) extract_unit(column);
      if (find_invalid_text(column.name) != std::string::npos) {
        throw InputError(text_.format_location(0), std::string(invalid_encoding_message));
      }
    }
  }

  /// Returns `options_.channel_names`, or the channel numbers if it is empty. A leading time or counter column
  /// gets an empty name.
  std::vector<std::string> make_column_names() {
    auto names = options_.channel_names;
    schema.uses_channel_names = !names.empty();
    if (names.size() == text_.get_column_count()) return names;
    const bool has_time_column =
        text_.get_column_count() > 1 && (parse_timestamp(text_.get_cell(schema.first_row, 0)) ||
                                         (schema.is_series && is_date_time_cell(text_.get_cell(schema.first_row, 0))) ||
                                         is_uniformly_increasing(text_.read_numbers(0, schema.first_row)));
    const std::size_t channel_count = text_.get_column_count() - (has_time_column ? 1 : 0);
    for (std::size_t c = 1; !schema.uses_channel_names && c <= channel_count; ++c) names.push_back(std::to_string(c));
    if (names.size() != channel_count) {
      throw InputError("", fmt::format("has {} columns of values and no header, but channel_names has {} names; give "
                                       "one per column",
                                       channel_count, names.size()));
    }
    if (has_time_column) names.emplace(names.begin());
    return names;
  }

  /// Throws if commas are both cell separators and decimal marks. Without a header, only the digit patterns reveal
  /// this.
  void check_decimal_commas() const {
    constexpr std::size_t max_row_count = 1000;
    if (!text_.has_comma_separator()) return;
    const auto is_digits = [](std::string_view cell) {
      return !cell.empty() && cell.find_first_not_of("0123456789") == std::string_view::npos;
    };
    for (std::size_t column = 1; column < text_.get_column_count(); ++column) {
      std::optional<std::size_t> evidence_row;
      bool is_fraction = true;
      for (std::size_t row = schema.first_row; row < std::min(text_.get_row_count(), max_row_count) && is_fraction;
           ++row) {
        const auto integer_part = text_.get_cell(row, column - 1);
        const auto fraction = text_.get_cell(row, column);
        is_fraction = is_digits(fraction) && is_digits(integer_part.substr(integer_part.starts_with('-') ? 1 : 0));
        if (!evidence_row && (integer_part == "-0" || (fraction.size() > 1 && fraction.starts_with('0'))))
          evidence_row = row;
      }
      if (!is_fraction || !evidence_row) continue;
      throw InputError(text_.format_location(*evidence_row),
                       fmt::format("\"{},{}\" looks like one number with a decimal comma, but commas also separate the "
                                   "cells; save the file with decimal points, or with semicolons between cells",
                                   text_.get_cell(*evidence_row, column - 1), text_.get_cell(*evidence_row, column)));
    }
  }

  /// If the second row contains units, sets the column gains from it and advances `schema.first_row`.
  void read_unit_row() {
    if (schema.first_row != 1 || text_.get_row_count() < 3) return;
    const auto cells = text_.get_cells(1);
    if (schema.is_series) {
      const auto is_value = [](auto cell) {
        return parse_number(cell) || has_unsupported_number_format(cell) || is_date_time_cell(cell);
      };
      if (std::ranges::none_of(cells, is_value) && !std::ranges::all_of(cells, is_missing_cell)) schema.first_row = 2;
      return;
    }
    if (std::ranges::any_of(cells, [](auto cell) { return parse_number(cell).has_value(); }) ||
        std::ranges::none_of(cells, [](auto cell) { return get_microvolts_per_unit(cell).has_value(); })) {
      return;
    }
    for (std::size_t c = 0; c < cells.size(); ++c) {
      schema.columns[c].gain = get_microvolts_per_unit(cells[c]).value_or(schema.columns[c].gain);
    }
    schema.first_row = 2;
  }

  void assign_role(std::size_t index) {
    auto& column = schema.columns[index];
    auto role = find_named_role(column.name, options_.trigger_channel);
    const bool is_event_column = role == ColumnRole::marker || role == ColumnRole::label;
    if (schema.is_series && !is_event_column) {
      const auto time_role = find_series_time_role(text_, schema, index);
      if (time_role || role != ColumnRole::epoch) role = time_role;
    }
    if (role && !(is_event_column && has_mostly_non_integers(index))) {
      column.role = *role;
      // OpenViBE states the rate in the name of its time column, as in "Time:512Hz".
      const auto lowercase_name = to_lowercase(column.name);
      if (lowercase_name.starts_with("time:") && lowercase_name.ends_with("hz"))
        schema.rate_hz = parse_number(lowercase_name.substr(5, lowercase_name.size() - 7));
      return;
    }
    if (column.role == ColumnRole::ignored) return;
    if (column.name.empty()) {
      column.role = infer_unnamed_role(index);
      column.name = std::to_string(index + 1);
    } else if (is_text_column(index)) {
      column.role = ColumnRole::ignored;
    }
  }

  ColumnRole infer_unnamed_role(std::size_t index) const {
    const auto first_cell = text_.get_cell(schema.first_row, index);
    if (index == 0 && parse_timestamp(first_cell)) return ColumnRole::unnamed_time;
    if (first_cell.empty() || is_text_column(index)) return ColumnRole::ignored;
    if (index > 0) return ColumnRole::channel;
    const auto values = text_.read_numbers(0, schema.first_row);
    if (values.size() < 2 || values[1] - values[0] != 1) return ColumnRole::unnamed_time;
    return schema.first_row == 0 ? ColumnRole::wrapping_counter : ColumnRole::counter;
  }

  /// Returns whether most values of `column` are not integers, as in an analogue signal such as a photodiode's.
  bool has_mostly_non_integers(std::size_t column) const {
    const auto values = text_.read_numbers(column, schema.first_row);
    const auto count =
        std::ranges::count_if(values, [](double value) { return std::abs(value - std::round(value)) > 0; });
    return 2 * count > std::ssize(values);
  }

  /// Returns whether `column` has text and no numbers. A column with only missing values or numbers in an unsupported
  /// format is not a text column, so that it is reported as a faulty channel.
  bool is_text_column(std::size_t column) const {
    bool has_text = false;
    for (std::size_t row = schema.first_row; row < text_.get_row_count(); ++row) {
      const auto cell = text_.get_cell(row, column);
      if (parse_number(cell)) return false;
      has_text = has_text || (!is_missing_cell(cell) && !has_unsupported_number_format(cell));
    }
    return has_text;
  }

  const DelimitedText& text_;
  const ReadOptions& options_;
};

}  // namespace

std::vector<std::size_t> CsvSchema::find_columns(ColumnRole role) const {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].role == role) indices.push_back(index);
  }
  return indices;
}

CsvSchema infer_csv_schema(const DelimitedText& text, const ReadOptions& options) {
  return SchemaBuilder(text, options).schema;
}

}  // namespace spikestudy
