// The keys of `data` that define epochs, from the recordings' events.

#include <fmt/format.h>

#include <algorithm>

#include "dataset_summary.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy::init {
namespace {

constexpr double haemodynamic_delay_s = 5;

/// Blocks are shifted by the haemodynamic delay. A short event's epoch covers the response that follows it.
void choose_fmri_epoch(StudyTemplate& study, const DatasetSummary& dataset, const Strings& names) {
  constexpr double min_block_s = 8;
  constexpr double response_begin_s = 2;
  constexpr double response_length_s = 8;
  double min_duration_s = std::numeric_limits<double>::infinity();
  std::size_t event_count = 0;
  std::size_t shiftable_count = 0;
  for (const auto& [name, summary] : dataset.events) {
    if (std::ranges::count(names, name) == 0) continue;
    min_duration_s = std::min(min_duration_s, summary.min_duration_s);
    event_count += summary.margins_s.size();
    shiftable_count +=
        std::ranges::count_if(summary.margins_s, [](double margin_s) { return margin_s >= haemodynamic_delay_s; });
  }
  const double min_rate_hz = *dataset.rates_hz.begin();
  const double two_volumes_s = min_rate_hz > 0 ? 2 / min_rate_hz : 0;
  const auto delay_text = fmt::format("{:g}", haemodynamic_delay_s);
  if (min_duration_s < std::max(min_block_s, two_volumes_s)) {
    study.set_data_key(
        "epoch_s",
        fmt::format("[{:g}, {:g}]", response_begin_s, response_begin_s + std::max(response_length_s, two_volumes_s)),
        fmt::format("The shortest event lasts {:g} s, so each epoch covers the haemodynamic response, which peaks "
                    "about {} s after the onset.",
                    min_duration_s, delay_text));
  } else if (2 * shiftable_count >= event_count) {
    study.set_data_key("delay_s", delay_text,
                       "Each epoch lasts as long as its event, and is shifted by the haemodynamic delay.");
  } else {
    study.data_keys.push_back({"delay_s", delay_text, "Shift the events by the haemodynamic delay.", true});
    study.report.decisions.emplace_back(
        "No data.delay_s, because most events end with their continuous segment and cannot be shifted.");
  }
}

void choose_epoch(StudyTemplate& study, const DatasetSummary& dataset, const Strings& names) {
  if (const auto& epochs = dataset.first_layout.epochs) {
    const double length_s = static_cast<double>(epochs->time_point_count) / dataset.first_rate_hz;
    study.set_data_key("epoch_s", fmt::format("[{:.9g}, {:.9g}]", epochs->from_s, epochs->from_s + length_s),
                       "The epoch limits that the files were saved with.");
  } else if (dataset.first_layout.is_fmri) {
    choose_fmri_epoch(study, dataset, names);
  } else {
    study.set_data_key("epoch_s", "[-0.2, 0.8]", "A typical epoch for ERPs.");
  }
}

/// Removes response events if at least two other events remain. A response lies within its stimulus's epoch.
void remove_response_events(Strings& names) {
  const auto is_response = [](const std::string& name) {
    return to_lowercase(name) == "response" || to_lowercase(name).starts_with("response/");
  };
  if (std::ranges::count_if(names, std::not_fn(is_response)) >= 2) std::erase_if(names, is_response);
}

/// Returns the default name of the event factor, or another one if the manifest has such a column.
std::string choose_event_factor(StudyTemplate& study, const TextTable& manifest) {
  std::string name = "event";
  const auto is_column_name = [&] { return std::ranges::count(manifest.get_column_names(), name, to_lowercase) > 0; };
  if (!is_column_name()) return name;
  while (is_column_name()) name += "_type";
  study.set_data_key("event_factor", format_json(name), "The manifest already has a column \"event\".");
  return name;
}

}  // namespace

void choose_event_keys(StudyTemplate& study, const DatasetSummary& dataset, const TextTable& manifest,
                       SampleSummary& samples) {
  constexpr std::size_t min_trial_count = 10;
  constexpr std::size_t max_level_count = 12;
  if (dataset.events.empty()) return;
  const auto& epochs = dataset.first_layout.epochs;
  auto names = dataset.list_common_events(epochs || dataset.first_layout.is_fmri ? 1 : min_trial_count);
  remove_response_events(names);
  if (dataset.first_layout.format == "starplus") names = {"picture", "sentence"};
  if (names.size() < (epochs ? 1 : 2) || names.size() > max_level_count) {
    study.data_keys.push_back(
        {"events", format_json(Strings{dataset.events.begin()->first}), "Extract epochs at these events.", true});
    study.report.decisions.emplace_back(
        "The events are not used; set data.events and data.epoch_s to extract epochs at them.");
    return;
  }
  study.set_data_key("events", format_json(names), "Every subject has these; keep those that are your conditions.");
  samples.event_factor = choose_event_factor(study, manifest);
  choose_epoch(study, dataset, names);
  samples.rows_without_events = dataset.rows;
  for (const auto& [name, summary] : dataset.events) {
    if (std::ranges::count(names, name) == 0) continue;
    for (const auto row : summary.rows) samples.rows_without_events.erase(row);
  }
  if (!samples.rows_without_events.empty()) {
    study.report.decisions.push_back(fmt::format("The analyses exclude {} without any of these events.",
                                                 format_count(samples.rows_without_events.size(), "recording")));
  }
  samples.events = std::move(names);
}

}  // namespace spikestudy::init
