#include "forecast_axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "data/source_plan.hpp"
#include "spikestudy/validation/forecast_folds.hpp"

namespace spikestudy {
namespace {

using AxisIndices = std::vector<std::vector<std::size_t>>;

struct ForecastSource {
  std::string file;
  const RowTimes* times = nullptr;
  std::size_t subject_id = 0;
  std::size_t time_point_count = 0;
};

/// Returns the indices of the sources in the order of the manifest's column `run` if each has a number there, and
/// otherwise in the manifest's order.
std::vector<std::size_t> sort_sources_by_run(const TextTable& manifest, std::span<const std::size_t> source_rows) {
  std::vector<std::size_t> source_indices(source_rows.size());
  std::iota(source_indices.begin(), source_indices.end(), 0);
  std::vector<double> run_numbers;
  DiagnosticList().catch_errors("", [&] {
    for (const auto row : source_rows)
      run_numbers.push_back(manifest.get_number(row, manifest.get_column_index("run")));
  });
  if (run_numbers.size() == source_rows.size())
    std::ranges::stable_sort(source_indices, {}, [&](std::size_t i) { return run_numbers[i]; });
  return source_indices;
}

/// Each subject's recordings follow each other from index 0, in the order of `source_indices`.
AxisIndices concatenate_sources(std::span<const ForecastSource> sources, std::span<const std::size_t> source_indices) {
  AxisIndices indices(sources.size());
  std::map<std::size_t, std::size_t> ends_by_subject;
  for (const auto source_index : source_indices) {
    const auto& source = sources[source_index];
    auto& end = ends_by_subject[source.subject_id];
    indices[source_index].resize(source.time_point_count);
    std::iota(indices[source_index].begin(), indices[source_index].end(), end);
    end += source.time_point_count;
  }
  return indices;
}

/// `date_order` is an index into RowTimes::date_order_offsets_s.
AxisIndices align_sources(std::span<const ForecastSource> sources, std::size_t date_order) {
  std::vector<double> times;
  std::vector<std::size_t> subject_ids;
  for (const auto& source : sources) {
    const double offset_s = source.times->date_order_offsets_s[date_order].value_or(0);
    for (const double time : source.times->values) times.push_back(time + offset_s);
    subject_ids.resize(times.size(), source.subject_id);
  }
  const auto all_indices = assign_time_indices(times, subject_ids);
  AxisIndices indices;
  for (auto begin = all_indices.begin(); const auto& source : sources) {
    indices.emplace_back(begin, begin + std::ssize(source.times->values));
    begin += std::ssize(source.times->values);
  }
  return indices;
}

/// A date such as 01/02/2020 that its own file leaves ambiguous is read like those of the other files.
AxisIndices align_sources_by_date(std::span<const ForecastSource> sources) {
  const auto is_possible = [&](std::size_t order) {
    return std::ranges::all_of(
        sources, [&](const ForecastSource& source) { return source.times->date_order_offsets_s[order].has_value(); });
  };
  const std::size_t date_order = is_possible(0) ? 0 : 1;
  auto indices = align_sources(sources, date_order);
  const auto ambiguous_source = std::ranges::find_if(
      sources, [](const ForecastSource& source) { return source.times->date_order_offsets_s[1].value_or(0) != 0; });
  if (ambiguous_source != sources.end() && is_possible(0) == is_possible(1) &&
      indices != align_sources(sources, 1 - date_order)) {
    throw InputError(ambiguous_source->file,
                     "its dates may have the day or the month first, which changes the order of the forecast's "
                     "recordings; write the dates as 2024-01-31");
  }
  return indices;
}

/// Times without dates may count from each recording's start, or be row numbers of a table that was split into the
/// files. They are a common clock only if each subject has one ascending sequence, and two sequences overlap.
bool has_common_clock(std::span<const ForecastSource> sources) {
  std::set<std::size_t> subject_ids;
  std::vector<std::pair<double, double>> ranges;
  for (const auto& source : sources) {
    const auto& times = source.times->values;
    if (times.empty() || !std::ranges::is_sorted(times) || !subject_ids.insert(source.subject_id).second) return false;
    ranges.emplace_back(times.front(), times.back());
  }
  std::ranges::sort(ranges);
  return std::ranges::adjacent_find(ranges, [](auto a, auto b) { return b.first < a.second; }) != ranges.end();
}

}  // namespace

ForecastAxis make_forecast_axis(const AnalysisContext& context, const DataParameters& data, const SamplePlan& plan) {
  const auto& rows = plan.source_rows;
  const auto subject_ids =
      assign_group_ids(rows.size(), [&](std::size_t i) { return context.manifest->get_subject(rows[i]); });
  std::vector<ForecastSource> sources;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& recording = open_recording(context, data, rows[i]);
    const auto& channel = recording.layout.channels[plan.dataset.sources[i].channel_indices.front()];
    sources.push_back({recording.file.string(), &recording.layout.row_times, subject_ids[i], channel.time_point_count});
  }
  const auto has_dates = [](const ForecastSource& source) { return source.times->has_dates; };
  const auto dated_source = std::ranges::find_if(sources, has_dates);
  if (dated_source == sources.end()) {
    return {has_common_clock(sources)
                ? align_sources(sources, 0)
                : concatenate_sources(sources, sort_sources_by_run(context.get_manifest_table(), rows))};
  }
  if (const auto undated_source = std::ranges::find_if_not(sources, has_dates); undated_source != sources.end()) {
    throw InputError(undated_source->file,
                     fmt::format("has no dates, whereas {} has, so the forecast cannot order them in time; give dates "
                                 "to all recordings or to none",
                                 dated_source->file));
  }
  return {align_sources_by_date(sources), true};
}

}  // namespace spikestudy
