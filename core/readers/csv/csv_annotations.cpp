// The columns of a text recording that describe its time axis and its events.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "csv_data.hpp"
#include "csv_series.hpp"
#include "events/marks.hpp"
#include "events/timestamps.hpp"
#include "events/trial_boundaries.hpp"
#include "events/triggers.hpp"
#include "text/cell.hpp"
#include "text/unicode.hpp"

namespace spikestudy {
namespace {

class CsvAnnotator {
 public:
  CsvAnnotator(RecordingFile& recording, const CsvData& data)
      : recording_(recording),
        layout_(recording.layout),
        data_(data),
        schema_(data.schema),
        time_point_count_(data.rows.size()),
        rate_hz_(layout_.channels.front().rate_hz) {}

  void annotate() {
    if (schema_.is_series) {
      series_axis_ = read_series_time_axis(data_);
      layout_.row_interval_s = series_axis_.interval_s;
      layout_.row_times = std::move(series_axis_.row_times);
      epoch_starts_.insert(series_axis_.restarts.begin(), series_axis_.restarts.end());
    } else {
      times_ = read_times();
    }
    find_epoch_starts();
    add_gaps();
    for (std::size_t column = 0; column < schema_.columns.size(); ++column) {
      const auto role = schema_.columns[column].role;
      if (role == ColumnRole::marker || role == ColumnRole::label) add_events(column);
      if (role == ColumnRole::invalid_flag || role == ColumnRole::valid_flag) add_flagged_time_points(column);
    }
    for (const auto time_point : data_.missing_time_points) add_bad_time_point(time_point);
    add_epochs();
  }

 private:
  double to_seconds(std::size_t time_point) const { return static_cast<double>(time_point) / rate_hz_; }

  std::vector<double> read_column(std::size_t column) const {
    std::vector<double> values(time_point_count_);
    for (std::size_t i = 0; i < time_point_count_; ++i) values[i] = data_.get_number(i, column);
    return values;
  }

  /// Returns an empty vector if most cells of `column` contain no time. A missing time is set to the previous time.
  std::vector<double> read_timestamps(std::size_t column) const {
    constexpr double day_s = 86400;
    std::vector<double> times = read_column(column);
    double day_offset_s = 0;
    std::size_t missing_count = 0;
    for (std::size_t i = 0; i < time_point_count_; ++i) {
      if (!std::isnan(times[i])) continue;
      const double previous_time = i == 0 ? missing_value : times[i - 1];
      const auto time_s = parse_timestamp(data_.get_cell(i, column));
      if (time_s && *time_s + day_offset_s < previous_time - day_s / 2) day_offset_s += day_s;  // Midnight rollover.
      times[i] = time_s ? *time_s + day_offset_s : previous_time;
      missing_count += time_s ? 0 : 1;
    }
    if (2 * missing_count > time_point_count_) return {};
    const auto first_valid = std::ranges::find_if(times, [](double time) { return !std::isnan(time); });
    std::fill(times.begin(), first_valid, double{*first_valid});
    return times;
  }

  /// Returns the first time column that agrees with the sampling rate.
  std::optional<Timestamps> read_times() const {
    std::string error;
    for (const auto role : {ColumnRole::time, ColumnRole::unnamed_time}) {
      for (const auto column : schema_.find_columns(role)) {
        auto values = read_timestamps(column);
        if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) continue;
        Timestamps times(std::move(values), rate_hz_);
        if (times.matches_rate()) return times;
        if (role != ColumnRole::time || !error.empty() || !(times.get_period() > 0)) continue;
        error = fmt::format("its times (column {}) advance by {:g} per row, which does not fit a rate of {:g} Hz; {}",
                            column + 1, times.get_period(), rate_hz_,
                            schema_.rate_hz ? "correct the rate that the file states" : "correct rate_hz");
      }
    }
    if (!error.empty()) throw InputError("", error);
    return std::nullopt;
  }

  void find_epoch_starts() {
    if (times_) epoch_starts_.insert(times_->get_restarts().begin(), times_->get_restarts().end());
    has_restarts_ = times_ && epoch_starts_.size() > 1;
    for (const auto column : schema_.find_columns(ColumnRole::epoch)) {
      std::vector<std::size_t> change_indices;
      for (std::size_t i = 1; i < time_point_count_; ++i) {
        if (data_.get_cell(i, column) != data_.get_cell(i - 1, column)) change_indices.push_back(i);
      }
      if (2 * change_indices.size() >= time_point_count_) continue;  // Not epoch numbers, e.g. a Unix time.
      // If the time continues, the column may only number the trials or buffers of a continuous recording.
      if (!times_ || has_signal_jumps(recording_, change_indices))
        epoch_starts_.insert(change_indices.begin(), change_indices.end());
    }
  }

  /// Adds a break at every discontinuity, and sets the clock.
  void add_gaps() {
    std::set<std::size_t> boundaries(data_.file_starts.begin(), data_.file_starts.end());
    if (times_) boundaries.insert(times_->get_gaps().begin(), times_->get_gaps().end());
    auto counter_gaps = series_axis_.gaps;
    for (const auto& gap : counter_gaps) boundaries.insert(gap.index);
    for (const auto role : {ColumnRole::counter, ColumnRole::wrapping_counter}) {
      for (const auto column : schema_.find_columns(role)) {
        auto gaps = find_counter_gaps(read_column(column), role == ColumnRole::wrapping_counter);
        for (const auto& gap : gaps) boundaries.insert(gap.index);
        if (counter_gaps.empty()) counter_gaps = std::move(gaps);
      }
    }
    boundaries.insert(epoch_starts_.begin(), epoch_starts_.end());
    boundaries.insert(time_point_count_);
    for (const auto time_point : boundaries) layout_.breaks_s.push_back(to_seconds(time_point));

    if (has_restarts_) return;  // The timestamps are not monotonic, so onsets refer to the stored time points.
    if (times_) {
      recording_.clock = times_->build_clock(std::vector(boundaries.begin(), boundaries.end()));
      return;
    }
    double dropped_count = 0;
    for (const auto& gap : counter_gaps) {
      dropped_count += epoch_starts_.contains(gap.index) ? 0 : gap.dropped_count;
      recording_.clock.add_block({to_seconds(gap.index) + dropped_count / rate_hz_, to_seconds(gap.index)});
    }
  }

  /// Returns the time of an epoch's first time point relative to its event.
  double get_epoch_offset_s(std::size_t start) const {
    return has_restarts_ ? std::min(times_->get_time_s(start), 0.0) : 0;
  }

  /// Returns the idle bits of `column`, or 0 unless every row contains a 16-bit trigger code.
  std::int64_t find_column_idle_bits(std::size_t column) const {
    if (schema_.columns[column].role != ColumnRole::marker) return 0;
    std::vector<CodeRun> runs;
    for (const double value : read_column(column)) {
      if (std::isnan(value) || value <= 0 || value > 0xFFFF) return 0;
      append_code(runs, std::llround(value));
    }
    return runs.size() > 1 ? find_idle_bits(runs) : 0;
  }

  /// Returns an empty string for a cell that names no event. Numbers are normalized, so 1 and 1.0 give the same name.
  std::string get_event_name(std::size_t row, std::size_t column, std::int64_t idle_bits = 0) const {
    const auto cell = data_.text.get_cell(row, column);
    double number = data_.text.get_number(row, column);
    if (std::isnan(number)) return is_missing_cell(cell) && cell != "NA" ? "" : escape_invalid_text(cell);
    if (idle_bits != 0) number = static_cast<double>(std::llround(number) ^ idle_bits);
    return number == 0 && schema_.columns[column].role == ColumnRole::marker ? "" : fmt::to_string(number);
  }

  /// Adds one event for each run of equal cells. A run that fills an epoch has its onset at the epoch's time 0.
  void add_events(std::size_t column) {
    const auto first_event_index = std::ssize(layout_.annotations);
    const auto idle_bits = find_column_idle_bits(column);
    std::size_t begin = 0;
    auto name = get_event_name(data_.rows[0], column, idle_bits);
    std::int64_t trial = 1;
    for (std::size_t end = 1; end <= time_point_count_; ++end) {
      const bool ends_epoch = end == time_point_count_ || epoch_starts_.contains(end);
      if (!ends_epoch && data_.get_cell(end, column) == data_.get_cell(end - 1, column)) continue;
      auto next_name = end < time_point_count_ ? get_event_name(data_.rows[end], column, idle_bits) : "";
      if (!ends_epoch && next_name == name) continue;
      if (!name.empty()) {
        Annotation event{to_seconds(begin), end - begin > 1 ? to_seconds(end - begin) : 0, name};
        if (ends_epoch && epoch_starts_.contains(begin) && !is_artefact_or_boundary(name)) {
          event.onset_s -= get_epoch_offset_s(begin);
          event.duration_s = std::max(event.duration_s + get_epoch_offset_s(begin), 0.0);
        }
        if (epoch_starts_.size() > 1) event.trial = trial;
        event.is_trigger = schema_.columns[column].role == ColumnRole::marker && parse_number(name);
        layout_.annotations.push_back(std::move(event));
      }
      trial += ends_epoch ? 1 : 0;
      begin = end;
      name = std::move(next_name);
    }
    for (const auto row : data_.event_rows) {
      const auto next_time_point = std::ranges::lower_bound(data_.rows, row) - data_.rows.begin();
      name = get_event_name(row, column);
      if (!name.empty()) layout_.annotations.push_back({to_seconds(next_time_point), 0, name});
    }
    // A second column may repeat the events of the first.
    std::set<std::pair<double, std::string>> existing_events;
    for (const auto& event : std::span(layout_.annotations).first(first_event_index))
      existing_events.emplace(event.onset_s, event.text);
    const auto is_repeated = [&](const Annotation& event) {
      return existing_events.contains({event.onset_s, event.text});
    };
    auto& events = layout_.annotations;
    events.erase(std::remove_if(events.begin() + first_event_index, events.end(), is_repeated), events.end());
  }

  void add_bad_time_point(std::size_t time_point) {
    layout_.bad_spans.push_back({to_seconds(time_point), to_seconds(time_point + 1)});
  }

  void add_flagged_time_points(std::size_t column) {
    const bool is_validity_flag = schema_.columns[column].role == ColumnRole::valid_flag;
    for (std::size_t time_point = 0; time_point < time_point_count_; ++time_point) {
      const double flag = data_.get_number(time_point, column);
      if (!std::isnan(flag) && (flag == 0) == is_validity_flag) add_bad_time_point(time_point);
    }
  }

  void add_epochs() {
    const std::size_t epoch_count = epoch_starts_.size();
    const std::size_t epoch_length = time_point_count_ / epoch_count;
    const auto is_aligned = [&](std::size_t start) { return start % epoch_length == 0; };
    if (epoch_count > 1 && time_point_count_ % epoch_count == 0 && std::ranges::all_of(epoch_starts_, is_aligned)) {
      set_epochs(layout_, {epoch_count, epoch_length, get_epoch_offset_s(0)});
    }
  }

  RecordingFile& recording_;
  RecordingLayout& layout_;
  const CsvData& data_;
  const CsvSchema& schema_;
  std::size_t time_point_count_;
  double rate_hz_;
  std::optional<Timestamps> times_;  ///< Unset for a series, which has `series_axis_` instead.
  SeriesTimeAxis series_axis_;
  std::set<std::size_t> epoch_starts_{0};
  bool has_restarts_ = false;
};

}  // namespace

void add_csv_annotations(RecordingFile& recording, const CsvData& data) { CsvAnnotator(recording, data).annotate(); }

}  // namespace spikestudy
