// Proposes the `data` section from the contents of the recordings.

#include <fmt/format.h>

#include <algorithm>

#include "data/manifest.hpp"
#include "dataset_summary.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/readers/inspect.hpp"
#include "study_template.hpp"

namespace spikestudy::init {
namespace {

/// Returns the images that have "mask" in their file name and the same voxel grid as `image`.
Strings find_matching_masks(const StudyTemplate& study, const Path& image) {
  Strings matching_masks;
  for (const auto& file : study.files) {
    if (to_lowercase(file.filename().string()).find("mask") == std::string::npos) continue;
    if (DiagnosticList().catch_errors("", [&] { inspect_metadata(image, {.mask = file}); }))
      matching_masks.push_back(file);
  }
  return matching_masks;
}

void choose_mask(StudyTemplate& study, const TextTable& manifest) {
  const auto first_file = get_cell_path(manifest, 0, "file");
  if (!is_nifti_path(first_file) || manifest.find_column("mask")) return;
  const auto set_mask = [&](const std::string& mask, const std::string& reason) {
    study.set_data_key("mask", format_json(study.make_relative_path(mask)), reason);
    study.options.mask = mask;
    study.used_files.insert(mask);
  };
  if (!study.options.mask.empty()) return set_mask(study.options.mask, "Specified on the command line.");
  auto matching_masks = find_matching_masks(study, first_file);
  if (matching_masks.size() == 1)
    return set_mask(matching_masks.front(), "The only mask that matches the voxel grid of the images.");
  for (auto& mask : matching_masks) mask = study.make_relative_path(mask);
  study.data_keys.push_back({"mask", format_json(matching_masks.empty() ? "brain_mask.nii.gz" : matching_masks.front()),
                             "Read only the voxels of a mask.", true});
  study.report.decisions.push_back(fmt::format(
      "No data.mask, so all voxels are read, also outside the brain.{}{}",
      matching_masks.empty() ? "" : " These masks match the voxel grid: ", format_short_list(matching_masks)));
}

void add_read_option_keys(StudyTemplate& study, const DatasetSummary& dataset) {
  const auto& options = study.options;
  if (options.rate_hz) {
    study.data_keys.push_back({"rate_hz", fmt::to_string(*options.rate_hz)});
  } else if (dataset.rates_hz.contains(0)) {
    study.data_keys.push_back({"rate_hz", "null", "FILL IN: the sampling rate in Hz, which the files do not specify."});
    study.report.required_inputs.emplace_back(
        "data.rate_hz in study.json: the files do not state their sampling rate. To get epochs or windows proposed, "
        "run init again with --rate-hz.");
  }
  if (dataset.formats.contains("csv") && !options.is_series)
    study.report.decisions.emplace_back(
        "The values of CSV files are assumed to be in microvolts, unless a header specifies their unit.");
  if (!options.channel_names.empty()) study.data_keys.push_back({"channel_names", format_json(options.channel_names)});
  if (!options.rename_channels.empty()) {
    Strings entries;
    entries.reserve(options.rename_channels.size());
    for (const auto& [from, to] : options.rename_channels)
      entries.push_back(format_json(from) + ": " + format_json(to));
    study.data_keys.push_back({"rename_channels", "{" + format_truncated_list(entries, entries.size()) + "}"});
  }
  if (!options.trigger_channel.empty())
    study.data_keys.push_back({"trigger_channel", format_json(options.trigger_channel)});
  if (!options.encoding.empty()) study.data_keys.push_back({"encoding", format_json(options.encoding)});
  if (options.sample_bits) study.data_keys.push_back({"sample_bits", fmt::to_string(*options.sample_bits)});
  if (!dataset.bad_channels.empty()) {
    study.set_data_key("bad_channels", format_json("drop"),
                       fmt::format("Drops from all recordings the channels that are marked bad in any: {}.",
                                   format_short_list({dataset.bad_channels.begin(), dataset.bad_channels.end()})));
  } else {
    study.data_keys.push_back(
        {"bad_channels", format_json("drop"), "Drop channels that are flat or contain NaN in any recording.", true});
  }
  if (dataset.first_layout.is_fmri || options.is_series) return;
  if (dataset.rates_hz.size() > 1 && !dataset.rates_hz.contains(0)) {
    study.set_data_key("resample_hz", fmt::to_string(*dataset.rates_hz.begin()),
                       "The sampling rates differ, and this is the lowest.");
  } else if (*dataset.rates_hz.begin() > 256) {
    study.data_keys.push_back(
        {"resample_hz", "250", "Each signal value is one time step of the cube, so a lower rate is faster.", true});
  }
  study.data_keys.push_back(
      {"reject_uv", "150", "Reject windows or epochs with artefacts, by their peak-to-peak range.", true});
}

}  // namespace

SampleSummary choose_data_keys(StudyTemplate& study, const TextTable& manifest) {
  constexpr double window_s = 4;
  choose_mask(study, manifest);
  const bool has_positions = std::ranges::count(study.data_keys, "positions", &StudyKey::name) > 0;
  study.options.is_series =
      study.options.is_series || (!has_positions && is_series_file(get_cell_path(manifest, 0, "file"), study.options));
  DatasetSummary dataset;
  DiagnosticList read_errors;
  for (std::size_t row = 0; row < manifest.get_row_count(); ++row)
    read_errors.catch_errors("", [&] { dataset.add_recording(manifest, row, study.options); });
  study.add_required_inputs(read_errors);
  for (const auto& file : dataset.companion_files) study.used_files.insert(file.lexically_normal());
  if (dataset.formats.empty()) return {};
  (study.options.is_series ? describe_series : describe_dataset)(study, dataset, manifest.get_row_count());
  add_read_option_keys(study, dataset);
  SampleSummary samples{dataset.first_layout.is_fmri, dataset.first_layout.channels.size()};
  if (study.options.is_series) {
    choose_series_keys(study, dataset, samples);
    return samples;
  }
  choose_event_keys(study, dataset, manifest, samples);
  if (!samples.events.empty() || samples.is_fmri) return samples;
  if (!dataset.first_layout.epochs && !dataset.longest_segments_s.empty() &&
      *dataset.longest_segments_s.begin() >= 2 * window_s) {
    study.set_data_key("window_s", fmt::to_string(window_s),
                       "Each recording is segmented into samples of this length.");
    study.sections.push_back(
        {"bands", R"(["delta", "theta", "alpha", "beta"])", "Analyse each band separately.", true});
    return samples;
  }
  study.data_keys.push_back(
      {"window_s", fmt::to_string(window_s), "Segment long recordings into samples of this length.", true});
  study.data_keys.push_back({"kind", format_json("erp"), "Set this if the files contain evoked responses.", true});
  study.report.decisions.push_back(
      fmt::format("Each {} is one sample of ongoing EEG; see data.window_s and data.kind in study.json.",
                  dataset.has_breaks ? "continuous segment" : "recording"));
  return samples;
}

}  // namespace spikestudy::init
