#include "epoch_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "config/defaults.hpp"
#include "config/unused_keys.hpp"
#include "planning/planning.hpp"
#include "prediction/nested_search.hpp"
#include "spikestudy/cube/training_subset.hpp"

namespace spikestudy {
namespace {

/// The other keys of `data` concern files, or would change the number of samples.
constexpr std::array<std::string_view, 12> epoch_data_keys{
    "kind",      "channels",    "exclude_channels", "bad_channels", "montage",    "positions",
    "reference", "resample_hz", "filter_hz",        "band_filter",  "baseline_s", "hold_steps"};

void check_epoch_ids(std::span<const std::size_t> ids, std::size_t epoch_count, const std::string& name) {
  if (ids.size() != epoch_count)
    throw InputError(name, fmt::format("has {} values, but X has {} epochs", ids.size(), epoch_count));
  if (std::ranges::any_of(ids, [&](std::size_t id) { return id >= epoch_count; }))
    throw InputError(name, "has an index that is not less than the number of epochs");
}

void check_epoch_array(const EpochArray& epochs, const EpochLabels& labels) {
  if (epochs.epoch_count == 0 || epochs.channel_count == 0 || epochs.time_point_count < 2) {
    throw InputError("X", fmt::format("has {} epochs of {} channels and {} time points, but needs at least one epoch, "
                                      "one channel and two time points",
                                      epochs.epoch_count, epochs.channel_count, epochs.time_point_count));
  }
  if (!epochs.channel_names.empty() && epochs.channel_names.size() != epochs.channel_count) {
    throw InputError("ch_names", fmt::format("has {} names, but X has {} channels", epochs.channel_names.size(),
                                             epochs.channel_count));
  }
  if (epochs.rate_hz && (std::isnan(*epochs.rate_hz) || *epochs.rate_hz < 1e-3 || *epochs.rate_hz > 1e6))
    throw InputError("sfreq", fmt::format("must be between 0.001 and 1e6 Hz, not {}", *epochs.rate_hz));
  if (!(std::abs(epochs.start_s) <= 1e6))
    throw InputError("tmin", fmt::format("must be between -1e6 and 1e6 s, not {}", epochs.start_s));
  check_epoch_values(epochs);
  if (!labels.class_indices.empty()) check_epoch_ids(labels.class_indices, epochs.epoch_count, "y");
  check_epoch_ids(labels.groups, epochs.epoch_count, "groups");
}

AnalysisContext make_epoch_context(const std::string& name, const std::string& settings_json) {
  auto json = Json::parse(settings_json);
  json["analyses"] = {{name, {{"type", "classification"}, {"target", "y"}}}};
  const auto study_file = std::make_shared<const StudyFile>(StudyFile::from_arguments(name, std::move(json)));
  DiagnosticList diagnostics;
  auto study = read_settings(*study_file, diagnostics);
  diagnostics.throw_if_any();
  for (const auto& item : study_file->get_json().at("data").items()) {
    if (std::ranges::count(epoch_data_keys, item.key()) > 0) continue;
    diagnostics.add(study_file->format_location("data." + item.key()),
                    fmt::format("does not apply to epochs in memory; use one of {}", fmt::join(epoch_data_keys, ", ")));
  }
  auto& analysis = study.analyses.front();
  auto& data = analysis.sections.data;
  if (!data.kind || data.kind == DataKind::fmri)
    diagnostics.add(study_file->format_location("kind"), "must be eeg, erp or series");
  diagnostics.throw_if_any();
  data.average = false;
  analysis.sections.validation.includes_controls = false;
  apply_model_defaults(*study_file, analysis);
  return {study_file, std::make_shared<InputCache>(), nullptr, std::move(analysis)};
}

bool needs_sampling_rate(const Sections& sections) {
  const auto& data = sections.data;
  return data.kind == DataKind::erp || data.resample_hz || data.filter_hz || data.baseline_s ||
         std::ranges::any_of(sections.bands, [](const auto& band) { return !band.second.empty(); });
}

bool can_locate_channels(const EpochArray& epochs, const DataParameters& data) {
  std::vector<ChannelLabel> labels(epochs.channel_names.size());
  std::ranges::transform(epochs.channel_names, labels.begin(), parse_channel_label);
  return !epochs.head_positions_mm.empty() || data.montage || !data.positions.empty() ||
         detect_cap(labels).scheme != WireScheme::none || std::ranges::any_of(labels, [](const ChannelLabel& label) {
           return find_electrode(label.electrode).has_value();
         });
}

/// The cube needs a position for each channel, so channels without one are distributed over the scalp.
void assign_electrode_names(EpochArray& epochs) {
  const auto& electrodes = get_scalp_electrodes();
  if (epochs.channel_count > electrodes.size()) {
    throw InputError("X", fmt::format("has {} channels, and more than {} need ch_names and data.positions; its axes "
                                      "must be epochs, channels and times",
                                      epochs.channel_count, electrodes.size()));
  }
  epochs.channel_names.clear();
  for (const auto index : select_evenly(electrodes.size(), epochs.channel_count))
    epochs.channel_names.push_back(electrodes[index].name);
}

/// Labels the samples of `dataset`, and returns a design in which they are all training samples.
CrossValidationDesign apply_epoch_labels(Dataset& dataset, const EpochLabels& labels) {
  const GroupIds zeros(labels.subjects.size());
  const auto& class_indices = labels.class_indices.empty() ? zeros : labels.class_indices;
  if (dataset.samples.size() != zeros.size()) throw std::logic_error("an epoch did not become exactly one sample");
  for (std::size_t i = 0; i < zeros.size(); ++i) {
    dataset.samples[i].subject_index = labels.subjects[i];
    dataset.samples[i].cell_index = class_indices[i];
  }
  return {.class_count = std::ranges::max(class_indices) + 1,
          .targets = {class_indices.begin(), class_indices.end()},
          .folds = zeros,
          .units = labels.groups};
}

}  // namespace

void check_epoch_values(const EpochArray& epochs) {
  constexpr double max_magnitude_v = 1e30;
  const std::size_t values_per_epoch = epochs.channel_count * epochs.time_point_count;
  for (std::size_t i = 0; i < epochs.epoch_count * values_per_epoch; ++i) {
    if (std::abs(epochs.values_v[i]) <= max_magnitude_v) continue;
    throw InputError(fmt::format("X[{}]", i / values_per_epoch),
                     fmt::format("has the value {:g}, and the limit is {:g}", epochs.values_v[i], max_magnitude_v));
  }
}

std::vector<std::size_t> resolve_epoch_subjects(std::vector<std::size_t> subjects, std::size_t epoch_count,
                                                bool is_required) {
  if (subjects.empty() && is_required) {
    throw InputError("subjects",
                     "is required, because the encoder scope \"subject\" normalizes each subject's epochs; "
                     "call fit with groups, and predict or transform with subjects");
  }
  if (subjects.empty()) subjects.resize(epoch_count);
  check_epoch_ids(subjects, epoch_count, "subjects");
  std::vector<std::size_t> epoch_counts(epoch_count);
  for (const auto subject : subjects) ++epoch_counts[subject];
  if (is_required && std::ranges::count(epoch_counts, 1) > 0)
    throw InputError("subjects",
                     "has a subject with only one epoch, which the encoder scope \"subject\" cannot normalize");
  return subjects;
}

EpochPlan plan_epochs(const std::string& name, const std::string& settings_json, EpochArray& epochs,
                      EpochLabels labels) {
  check_epoch_array(epochs, labels);
  auto context = make_epoch_context(name, settings_json);
  auto& sections = context.analysis.sections;
  const Manifest manifest(TextTable::from_table("X", {"", {"file", "subject"}, {{"X", "1"}}}));
  context.manifest = &manifest;
  if (!epochs.rate_hz && needs_sampling_rate(sections))
    throw InputError("sfreq", "is required for an array with bands, filters or ERPs");
  if (sections.selection.count && labels.class_indices.empty())
    throw InputError(context.format_location("selection.count"), "requires the classes y");
  const auto scope = normalize_parameters(sections.encoder).scope;
  if (scope == EncoderScope::recording)
    throw InputError(context.format_location("encoder.scope"), "cannot be recording for epochs in memory; use subject");
  labels.subjects =
      resolve_epoch_subjects(std::move(labels.subjects), epochs.epoch_count, scope == EncoderScope::subject);
  PlanningReport report;
  if (sections.data.kind != DataKind::series && !can_locate_channels(epochs, sections.data)) {
    assign_electrode_names(epochs);
    report.notes.emplace_back("The channels have no electrode names, so they were distributed evenly over the scalp.");
  }
  sections.data.read_options.epoch_array = &epochs;
  sections.data.onset_s = -epochs.start_s;

  const auto data = std::make_shared<PreparedData>(
      PreparedData{plan_samples(context, sections, split_dataset(context).front(), {}, report.diagnostics)});
  auto& sample_plan = data->sample_plan;
  auto bands = check_cube_and_bands(context, sections, sample_plan, report.diagnostics);
  report.diagnostics.throw_if_any();
  check_unused_keys(*context.study_file, {&context, 1}, report);
  report.diagnostics.throw_if_any();
  for (const auto& note : sample_plan.notes) report.notes.push_back(note.text);
  data->nested_designs.push_back({TypedDocument(apply_epoch_labels(sample_plan.dataset, labels))});
  data->dataset = TypedDocument(sample_plan.dataset);
  data->neuron_layout = TypedDocument(sample_plan.neuron_layout);

  ValidationRun validation_run{.seed = sections.seed, .band_indices = std::vector<std::size_t>(bands.size())};
  std::iota(validation_run.band_indices.begin(), validation_run.band_indices.end(), 0);
  const auto trial_config = make_trial_config(context, sections, data, std::move(bands));
  EpochPlan plan{validation_run.make_documents(trial_config), trial_config.make_fold({}), std::move(report.notes)};
  plan.documents.readouts = TypedDocument(std::vector{trial_config.readout});
  return plan;
}

}  // namespace spikestudy
