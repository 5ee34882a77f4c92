#include "series_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "checks/data_checks.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/readers/positions.hpp"

namespace spikestudy {
namespace {

/// Months differ in length by up to 11%.
constexpr double max_interval_ratio = 1.15;

std::vector<std::string> list_variable_names(const RecordingLayout& layout) {
  std::vector<std::string> names;
  for (const auto& channel : layout.channels) {
    if (std::ranges::count(layout.non_variable_names, channel.label) == 0) names.push_back(channel.label);
  }
  return names;
}

std::size_t find_variable_index(const Recording& recording, const std::string& name, std::string_view source) {
  const auto& layout = recording.layout;
  const auto count = std::ranges::count(layout.channels, name, &RecordingChannel::label);
  if (count == 1) return std::ranges::find(layout.channels, name, &RecordingChannel::label) - layout.channels.begin();
  if (count > 1)
    throw InputError(recording.file.string(), fmt::format("has {} variables named \"{}\"; rename them", count, name));
  const auto advice =
      std::ranges::count(layout.non_variable_names, name) > 0
          ? "the column of that name was read as times, events or text, so rename it if it is a variable"
          : format_suggestion(name, list_variable_names(layout));
  throw InputError(recording.file.string(),
                   fmt::format("has no variable \"{}\", which {} needs; {}", name, source, advice));
}

/// Positions in another unit would all reach the same few neurons.
void check_variable_positions(const TextTable& table, std::span<const Position> positions,
                              std::span<const Position> neurons) {
  const auto compute_extent = [](const BoundingBox& box) {
    return std::sqrt(compute_squared_distance(box.min_corner, box.max_corner));
  };
  const auto cube_bounds = compute_bounding_box(neurons);
  std::vector all_positions(positions.begin(), positions.end());
  all_positions.insert(all_positions.end(), {cube_bounds.min_corner, cube_bounds.max_corner});
  const double cube_extent = compute_extent(cube_bounds);
  const bool is_too_small = positions.size() > 1 && compute_extent(compute_bounding_box(positions)) < cube_extent / 20;
  if (!is_too_small && compute_extent(compute_bounding_box(all_positions)) <= 2 * cube_extent) return;
  const auto& [low, high] = cube_bounds;
  throw InputError(table.get_path().string(),
                   fmt::format("has positions that lie {} the cube, which extends from ({:g}, {:g}, {:g}) to ({:g}, "
                               "{:g}, {:g}) mm; scale them to that range",
                               is_too_small ? "within a very small part of" : "far outside", low.x, low.y, low.z,
                               high.x, high.y, high.z));
}

}  // namespace

SelectedChannels select_variables(const AnalysisContext& context, const DataParameters& data,
                                  const Recording& recording) {
  SelectedChannels variables;
  if (context.trained_channels) {
    for (const auto& variable : context.trained_channels->electrodes)
      variables.emplace_back(variable, find_variable_index(recording, variable.name, "the classifier"));
    return variables;
  }
  const bool requires_listed_names =
      !data.channels.empty() && data.differing_channels == DifferingChannelPolicy::reject;
  auto names = requires_listed_names ? data.channels : list_variable_names(recording.layout);
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::count(data.exclude_channels, name) > 0 ||
           (!data.channels.empty() && std::ranges::count(data.channels, name) == 0);
  });
  std::ranges::sort(names, {}, [](const std::string& name) { return std::pair(make_natural_key(name), name); });
  names.erase(std::ranges::unique(names).begin(), names.end());
  for (const auto& name : names)
    variables.emplace_back(Electrode{name}, find_variable_index(recording, name, "data.channels"));
  if (variables.empty())
    throw InputError(recording.file.string(), "has no variable that data.channels and data.exclude_channels select");
  return variables;
}

std::vector<std::size_t> locate_variables(const AnalysisContext& context, const DataParameters& data,
                                          std::span<const RecordingChannels> recordings,
                                          std::span<Electrode> variables) {
  std::map<std::string, Position> positions_by_name;
  if (!data.positions.empty()) {
    const auto table = context.open_table(data.positions);
    const auto positions = read_positions(table);
    check_variable_positions(table, positions,
                             make_neuron_layout(context, context.analysis.sections.cube).get_neurons());
    const auto names = list_variable_names(recordings.front().recording->layout);
    for (std::size_t row = 0; row < positions.size(); ++row) {
      const auto& name = table.get_text(row, table.get_column_index("name"));
      const auto has_variable = [&](const RecordingChannels& entry) {
        return std::ranges::count(entry.recording->layout.channels, name, &RecordingChannel::label) > 0;
      };
      if (std::ranges::none_of(recordings, has_variable)) {
        throw InputError(table.format_location(row),
                         fmt::format("no recording has a variable \"{}\"; {}", name, format_suggestion(name, names)));
      }
      if (positions_by_name.emplace(name, positions[row]).first->second != positions[row]) {
        throw InputError(table.format_location(row),
                         fmt::format("gives the variable \"{}\" a second position; keep one", name));
      }
    }
  }
  std::vector<std::size_t> unplaced_indices;
  for (std::size_t index = 0; index < variables.size(); ++index) {
    if (const auto match = positions_by_name.find(variables[index].name); match != positions_by_name.end()) {
      variables[index].position = match->second;
    } else {
      unplaced_indices.push_back(index);
    }
  }
  return unplaced_indices;
}

void check_row_intervals(const DataParameters& data, std::span<const RecordingChannels> recordings,
                         DiagnosticList& diagnostics) {
  const auto is_mismatch = [](double a, double b) { return std::max(a / b, b / a) > max_interval_ratio; };
  const Recording* first_recording = nullptr;
  for (const auto& entry : recordings) {
    const auto& recording = *entry.recording;
    const auto interval_s = recording.layout.row_interval_s;
    if (!interval_s) continue;
    if (first_recording == nullptr) first_recording = &recording;
    const auto rate_hz = data.read_options.rate_hz;
    // At 1 Hz, times count rows, whatever their real interval.
    if (rate_hz && *rate_hz != 1 && is_mismatch(*interval_s, 1 / *rate_hz)) {
      diagnostics.add(
          recording.file.string(),
          fmt::format(
              "has a row every {:g} s, but data.rate_hz is {:g}; set it to {:.10g}, or remove it to count time in rows",
              *interval_s, *rate_hz, 1 / *interval_s));
      return;
    }
    if (!is_mismatch(*interval_s, *first_recording->layout.row_interval_s)) continue;
    diagnostics.add(recording.file.string(),
                    fmt::format("has a row every {:g} s, but {} has one every {:g} s; resample them to one interval",
                                *interval_s, first_recording->file.string(), *first_recording->layout.row_interval_s));
  }
}

}  // namespace spikestudy
