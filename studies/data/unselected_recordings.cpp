#include "unselected_recordings.hpp"

#include <algorithm>

#include "source_plan.hpp"

namespace spikestudy {

const ManifestInventory& get_manifest_inventory(const AnalysisContext& context, const DataParameters& data) {
  const auto [entry, is_new] =
      context.input_cache->inventory_cache.try_emplace({context.manifest, serialize_json(data.read_options)});
  auto& inventory = entry->second;
  for (std::size_t row = 0; is_new && row < context.get_manifest_table().get_row_count(); ++row) {
    DiagnosticList().catch_errors("", [&] {
      auto isolated_context = context;
      isolated_context.input_cache = std::make_shared<InputCache>();
      const auto& layout = open_recording(isolated_context, data, row).layout;
      for (const auto& channel : layout.channels) inventory.channel_names.insert(normalize_channel_name(channel.label));
      for (const auto& annotation : layout.annotations) inventory.event_names.insert(annotation.text);
    });
  }
  return inventory;
}

void remove_unrecorded_event_levels(const AnalysisContext& context, std::vector<DataSubset>& subsets) {
  const auto& data = context.analysis.sections.data;
  const auto is_event_filter = [&](const auto& filter) { return data.is_event_factor(filter.first); };
  if (data.events.size() < 2 || std::ranges::any_of(context.analysis.where, is_event_filter)) return;
  std::set<std::string> recorded_events;
  DiagnosticList ignored_diagnostics;
  for (const auto row : list_rows(select_recording_conditions(context, ignored_diagnostics))) {
    ignored_diagnostics.catch_errors("", [&] {
      for (const auto& annotation : open_recording(context, data, row).layout.annotations)
        recorded_events.insert(annotation.text);
    });
  }
  const auto is_only_in_unselected = [&](const std::string& name) {
    return !recorded_events.contains(name) && get_manifest_inventory(context, data).event_names.contains(name);
  };
  std::set<std::size_t> unrecorded_levels;
  for (std::size_t event_index = 0; event_index < data.events.size(); ++event_index) {
    const auto& names = data.events[event_index].second;
    if (!names.empty() && std::ranges::all_of(names, is_only_in_unselected)) unrecorded_levels.insert(event_index);
  }
  auto remaining_subsets = subsets;
  for (auto& subset : remaining_subsets)
    std::erase_if(subset.recording_conditions, [&](RecordingCondition recording_condition) {
      return unrecorded_levels.contains(recording_condition.event_index);
    });
  std::erase_if(remaining_subsets, [](const DataSubset& subset) { return subset.recording_conditions.empty(); });
  if (!remaining_subsets.empty()) subsets = std::move(remaining_subsets);
}

}  // namespace spikestudy
