#include "spikestudy/readers/inspect.hpp"

#include <algorithm>
#include <cmath>

#include "events/marks.hpp"
#include "format_registry.hpp"
#include "signal_scan.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t summary_value_count = 5;

void add_to_summary(ChannelSummary& summary, std::span<const double> values, std::size_t time_point_count) {
  if (summary.first_values.empty()) summary.min = summary.max = values.front();
  const auto leading_values = values.first(std::min(values.size(), summary_value_count - summary.first_values.size()));
  summary.first_values.insert(summary.first_values.end(), leading_values.begin(), leading_values.end());
  summary.last_value = values.back();
  double sum = 0;
  double min = summary.min;
  double max = summary.max;
  for (const double value : values) {
    sum += value;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  summary.mean += sum / static_cast<double>(time_point_count);
  summary.min = min;
  summary.max = max;
}

std::vector<ChannelSummary> summarize_channels(RecordingFile& recording) {
  const auto& layout = recording.layout;
  std::vector<ChannelSummary> summaries(layout.channels.size());
  for (const auto& group : group_channels_by_length(layout)) {
    const std::size_t time_point_count = layout.channels[group.front()].time_point_count;
    read_in_chunks(recording, group, 0, time_point_count, [&](const Signal& chunk, std::size_t /*first_time_point*/) {
      for (std::size_t i = 0; i < group.size(); ++i)
        add_to_summary(summaries[group[i]], chunk.get_channel(i), time_point_count);
    });
    if (!layout.epochs || time_point_count != get_primary_channel(layout).time_point_count) continue;
    for (std::size_t epoch = 0; epoch < layout.epochs->count; ++epoch) {
      Signal epoch_leading_values(group.size(), std::min(summary_value_count, layout.epochs->time_point_count));
      recording.read(group, epoch * layout.epochs->time_point_count, epoch_leading_values);
      for (std::size_t i = 0; i < group.size(); ++i) {
        summaries[group[i]].first_values_per_epoch.emplace_back(epoch_leading_values.get_channel(i).begin(),
                                                                epoch_leading_values.get_channel(i).end());
      }
    }
  }
  return summaries;
}

Inspection inspect_file(const std::filesystem::path& file, const ReadOptions& options, const EventOptions& events,
                        bool should_read_values) {
  Inspection inspection;
  run_with_file_location(file, [&] {
    const auto recording = open_by_extension(file, options);
    complete_layout(*recording, file, options, events);
    if (should_read_values) {
      inspection.summaries = summarize_channels(*recording);
      inspection.faults = find_channel_faults(*recording, file.string(), 0, {});
    }
    inspection.layout = std::move(recording->layout);
    inspection.grid = recording->grid;
    inspection.validation_error = recording->validation_error;
  });
  return inspection;
}

}  // namespace

Inspection inspect_metadata(const std::filesystem::path& file, const ReadOptions& options, const EventOptions& events) {
  return inspect_file(file, options, events, false);
}

Inspection inspect_recording(const std::filesystem::path& file, const ReadOptions& options) {
  return inspect_file(file, options, {}, true);
}

}  // namespace spikestudy
