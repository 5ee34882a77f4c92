// Recognises tables of sensors, prices or other variables, and proposes their `data` section.

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "dataset_summary.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/geometry/montage.hpp"
#include "spikestudy/readers/file_format.hpp"
#include "spikestudy/readers/inspect.hpp"

namespace spikestudy::init {
namespace {

constexpr double min_eeg_rate_hz = 20;

/// Returns whether the label is a number, "ch1" or the like, which EEG amplifiers also use.
bool is_generic_channel_label(const std::string& label) {
  auto stem = to_lowercase(label);
  stem.erase(stem.find_last_not_of("0123456789 _-") + 1);
  return stem.empty() || stem == "ch" || stem == "chan" || stem == "channel" || stem == "electrode" ||
         stem.find("eeg") != std::string::npos || stem.find("exg") != std::string::npos;
}

/// Unlike P1 or O2, names such as Cz and Fp1 are rarely those of other sensors.
bool is_distinctive_electrode(const std::string& label) {
  const auto electrode = find_electrode(label);
  return electrode && std::isalpha(static_cast<unsigned char>(electrode->name[1])) != 0;
}

bool has_eeg_labels(const RecordingLayout& layout) {
  std::vector<ChannelLabel> labels;
  std::size_t eeg_count = 0;
  std::size_t other_count = 0;
  std::size_t distinctive_count = 0;
  std::size_t generic_count = 0;
  for (const auto& channel : layout.channels) {
    const auto& label = labels.emplace_back(parse_channel_label(channel.label));
    const bool is_generic = is_generic_channel_label(channel.label);
    if (is_generic) ++generic_count;
    if (find_electrode(label.electrode) || is_generic) {
      ++eeg_count;
    } else if (!is_auxiliary_label(channel.label)) {
      ++other_count;
    }
    if (is_distinctive_electrode(label.electrode) || to_lowercase(channel.label).starts_with("eeg"))
      ++distinctive_count;
  }
  return eeg_count > other_count || distinctive_count >= 2 || generic_count >= 4 ||
         detect_cap(labels).scheme != WireScheme::none;
}

}  // namespace

bool is_series_file(const Path& file, ReadOptions options) {
  if (find_file_format(file) != &csv_format) return false;
  if (options.rate_hz && *options.rate_hz < min_eeg_rate_hz) return true;
  options.rate_hz.reset();
  bool is_series = false;
  DiagnosticList().catch_errors("", [&] {
    is_series = !has_eeg_labels(inspect_metadata(file, options).layout);
    options.is_series = true;
    is_series = is_series || inspect_metadata(file, options).layout.row_interval_s > 1 / min_eeg_rate_hz;
  });
  return is_series;
}

void choose_series_keys(StudyTemplate& study, const DatasetSummary& dataset, SampleSummary& samples) {
  constexpr std::size_t min_event_count = 2;
  constexpr double max_window_length = 100;
  constexpr double min_window_length = 8;
  constexpr double forecast_window_length = 12;
  const double rate_hz = dataset.first_rate_hz;
  const auto set_window_key = [&](double length, const std::string& comment, bool is_suggestion) {
    const auto value = fmt::format("{:.10g}", std::floor(length) / rate_hz);
    if (!is_suggestion) return study.set_data_key("window_s", value, comment);
    study.data_keys.push_back({"window_s", value, comment, true});
  };
  auto events = dataset.list_common_events(dataset.subjects.size() > 1 ? 1 : min_event_count);
  double min_length = std::numeric_limits<double>::infinity();
  for (const auto& name : events)
    min_length = std::min(min_length, std::round(dataset.events.at(name).min_duration_s * rate_hz));
  if (events.size() > 1 && events.size() <= 12 && min_length >= min_window_length) {
    study.set_data_key("events", format_json(events), "Each span of rows with one of these labels is a sample.");
    if (min_length > 2 * max_window_length)
      set_window_key(max_window_length, "Each span is segmented into samples of this length.", false);
    samples.events = std::move(events);
    return;
  }
  study.analyses.push_back(
      {"forecast",
       fmt::format(
           R"({{ "type": "regression", "target": {}, "horizon_s": {:.10g}, "data": {{ "window_s": {:.10g} }} }})",
           format_json(dataset.first_layout.channels.front().label), 1 / rate_hz, forecast_window_length / rate_hz),
       "Forecasts the next value of a variable.", true});
  const bool has_unequal_segments = dataset.has_breaks && !dataset.first_layout.epochs;
  const double length = std::round(*dataset.longest_segments_s.begin() * rate_hz);
  if (length >= 20 * max_window_length || (has_unequal_segments && length >= 4 * min_window_length))
    return set_window_key(std::min(length / 4, max_window_length),
                          "Each recording is segmented into samples of this length.", false);
  set_window_key(std::clamp(length / 4, 2.0, max_window_length), "Segment long recordings into samples of this length.",
                 true);
  study.report.decisions.push_back(fmt::format("Each {} is one sample; see data.window_s in study.json.",
                                               dataset.has_breaks ? "continuous segment" : "recording"));
}

void describe_series(StudyTemplate& study, const DatasetSummary& dataset, std::size_t recording_count) {
  const auto& layout = dataset.first_layout;
  auto& observations = study.report.observations;
  const auto to_row_count = [&](double duration_s) { return std::llround(duration_s * dataset.first_rate_hz); };
  const auto min_count = to_row_count(*dataset.durations_s.begin());
  const auto max_count = to_row_count(*dataset.durations_s.rbegin());
  observations.push_back(
      fmt::format("{} of {}{} time points{}.", format_count(recording_count, "recording"), min_count,
                  max_count > min_count ? fmt::format(" to {}", max_count) : "",
                  layout.row_interval_s ? fmt::format(", {:g} s apart", *layout.row_interval_s) : ""));
  Strings names;
  for (const auto& channel : layout.channels) names.push_back(channel.label);
  observations.push_back(fmt::format("Variables: {}.", format_short_list(names)));
  if (!layout.non_variable_names.empty())
    observations.push_back(fmt::format("Columns of times, row numbers, events or text: {}.",
                                       format_short_list(layout.non_variable_names)));
  study.set_data_key("kind", format_json("series"), "The columns are variables in their own units, not electrodes.");
  if (study.options.rate_hz || layout.format != "csv") return;
  study.data_keys.push_back({"rate_hz", fmt::format("{:.10g}", 1 / layout.row_interval_s.value_or(1)),
                             "Rows per second. Without this key, window_s and other times count rows.", true});
}

}  // namespace spikestudy::init
