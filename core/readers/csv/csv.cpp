// Text recordings: a row per time point and a column per channel.

#include <fmt/format.h>

#include <algorithm>

#include "csv_data.hpp"
#include "events/triggers.hpp"
#include "io/limits.hpp"
#include "spikestudy/common/progress.hpp"
#include "text/cell.hpp"
#include "text/unicode.hpp"

namespace spikestudy {
namespace {

class CsvFile : public RecordingFile {
 public:
  CsvFile(const std::filesystem::path& file, const ReadOptions& options) : data_(file, options) {
    const auto& schema = data_.schema;
    layout.format = "csv";
    applied_options = {"encoding"};
    if (!schema.rate_hz) applied_options.emplace_back("rate_hz");
    if (schema.uses_channel_names) applied_options.emplace_back("channel_names");
    const auto is_trigger_column = [&](std::size_t column) {
      return is_trigger_channel(schema.columns[column].name, options.trigger_channel);
    };
    if (std::ranges::any_of(schema.find_columns(ColumnRole::marker), is_trigger_column)) {
      applied_options.emplace_back("trigger_channel");
    }
    const double rate_hz = schema.rate_hz.value_or(options.rate_hz.value_or(options.is_series ? 1 : 0));
    if (rate_hz <= 0) validation_error = missing_rate_message;
    for (const auto column : data_.channel_columns) {
      layout.channels.push_back(
          {schema.columns[column].name, options.is_series ? "" : "uV", rate_hz, data_.rows.size()});
    }
    for (std::size_t column = 0; column < schema.columns.size() && options.is_series; ++column) {
      if (const auto& [name, role, gain] = schema.columns[column]; role != ColumnRole::channel && !name.empty())
        layout.non_variable_names.push_back(name);
    }
  }

  void find_annotations(const EventOptions& /*events*/) override {
    if (validation_error.empty()) add_csv_annotations(*this, data_);
  }

  void read(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal) override {
    for (std::size_t time_point = 0; time_point < signal.get_time_point_count(); ++time_point) {
      for (std::size_t i = 0; i < channel_indices.size(); ++i) {
        const auto column = data_.channel_columns[channel_indices[i]];
        signal.get_channel(i)[time_point] =
            data_.get_number(first_time_point + time_point, column) * data_.schema.columns[column].gain;
      }
      report_progress();
    }
  }

  Diagnostic diagnose_value(std::size_t channel_index, std::size_t time_point, double /*value*/) const override {
    return {fmt::format("{}, channel \"{}\"", data_.text.format_location(data_.rows[time_point]),
                        layout.channels[channel_index].label),
            format_number_error(escape_invalid_text(data_.get_cell(time_point, data_.channel_columns[channel_index])))};
  }

 private:
  CsvData data_;
};

}  // namespace

CsvData::CsvData(const std::filesystem::path& file, const ReadOptions& options)
    : text(file, options.encoding, DelimitedText::Kind::recording) {
  check_channel_count(text.get_column_count());
  schema = infer_csv_schema(text, options);
  channel_columns = schema.find_columns(ColumnRole::channel);
  if (channel_columns.empty()) {
    throw InputError("", "has no numeric column other than time; separate channels by commas, semicolons or tabs");
  }
  const auto marker_columns = schema.find_columns(ColumnRole::marker);
  const bool has_time_column = !schema.find_columns(ColumnRole::time).empty();
  for (std::size_t row = schema.first_row; row < text.get_row_count(); ++row) {
    if (row > schema.first_row && text.is_after_empty_cells(row)) {
      throw InputError(text.format_location(row),
                       "follows a row of empty cells, which may be a missing time point; fill or remove that row");
    }
    if (schema.first_row > 0 && std::ranges::equal(text.get_cells(row), text.get_cells(0)) &&
        !parse_number(text.get_cells(0).back())) {
      file_starts.push_back(rows.size());
      continue;
    }
    // The last line may be incomplete if the headset's software was stopped while writing.
    if (schema.is_headset_export && row + 1 == text.get_row_count() && text.is_truncated(row)) break;
    if (!text.omits_trailing_cells(row)) text.check_width(row);
    const auto is_missing = [&](std::size_t column) { return is_missing_cell(text.get_cell(row, column)); };
    const auto is_empty = [&](std::size_t column) { return text.get_cell(row, column).empty(); };
    if (has_time_column && std::ranges::all_of(channel_columns, is_empty) &&
        !std::ranges::all_of(marker_columns, is_empty)) {
      event_rows.push_back(row);
      continue;
    }
    if (std::ranges::all_of(channel_columns, is_missing)) missing_time_points.push_back(rows.size());
    rows.push_back(row);
  }
  if (rows.size() == missing_time_points.size()) throw InputError("", "has a header but no values");
}

const FileFormat csv_format{
    .info = {"csv", "delimited text", "text with a row per time point and a column per channel"},
    .extensions = {".csv", ".tsv", ".txt"},
    .open = open_recording_file<CsvFile>};

}  // namespace spikestudy
