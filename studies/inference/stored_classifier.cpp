#include "stored_classifier.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "channels/channel_matching.hpp"
#include "config/sweep.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/workers/cohort.hpp"

namespace spikestudy {
namespace {

std::string select_prediction_analysis(const StudyStatus& status, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& analysis : status.progress.analyses) {
    if (parse_json<Method<AnalysisType>>(Json(analysis.type).dump())->is_prediction) names.push_back(analysis.name);
  }
  if (names.empty()) throw InputError("", fmt::format("\"{}\" has no classification or regression", status.study));
  if (name.empty() && names.size() == 1) return names.front();
  if (name.empty()) throw InputError("--analysis", fmt::format("is needed; choose from {}", fmt::join(names, ", ")));
  if (std::ranges::find(names, name) != names.end()) return name;
  throw InputError("--analysis", fmt::format("\"{}\" is not a classification or regression analysis; {}", name,
                                             format_suggestion(name, names)));
}

/// A job that wrote the scores of one subset and band. Its inputs are that band's fold jobs and its classifier job.
struct ScoreTablesJob {
  std::vector<std::int64_t> input_ids;
  OrderedMap<std::string> subset_levels;
  ScoreTableConfig config;

  bool matches_selector(const ClassifierSelector& selector) const {
    return (selector.band.empty() || selector.band == config.band) &&
           std::ranges::all_of(selector.subset_levels,
                               [&](const auto& level) { return std::ranges::count(subset_levels, level) > 0; });
  }

  std::string format_options() const {
    auto text = "--band " + config.band;
    for (const auto& [factor, level] : subset_levels) text += fmt::format(" --part {}={}", factor, level);
    return text;
  }
};

ScoreTablesJob select_score_tables_job(const StoreReader& store, const std::string& study, const std::string& analysis,
                                       const ClassifierSelector& selector) {
  std::vector<ScoreTablesJob> matching_jobs;
  std::vector<std::string> option_lists;
  for (const auto job_id : store.list_jobs(study, analysis, "score_tables")) {
    const auto job = store.read_job(job_id);
    const auto documents = read_documents<ScoreDocuments>(job.documents);
    const ScoreTablesJob score_job{job.inputs, documents.cohort.parse_text().subset_levels,
                                   documents.config.parse_text()};
    option_lists.push_back(score_job.format_options());
    if (score_job.matches_selector(selector)) matching_jobs.push_back(score_job);
  }
  if (matching_jobs.size() == 1) return matching_jobs.front();
  throw InputError(
      "", fmt::format("{} classifier of \"{}\" matches; choose from {}", matching_jobs.empty() ? "no" : "more than one",
                      analysis, fmt::join(option_lists, ", ")));
}

ValidationRecord::FoldRecord select_fold_record(const ScoreTableConfig& config,
                                                std::optional<std::size_t> fold_number) {
  const auto& folds = config.validations.front().folds;
  if (fold_number > folds.size()) throw InputError("--fold", fmt::format("the analysis has {} folds", folds.size()));
  const auto fold_record =
      fold_number ? folds[*fold_number - 1] : config.classifier.value_or(ValidationRecord::FoldRecord{});
  if (!fold_record.cube_input_index)
    throw InputError("", "there is no classifier, as every setting was degenerate or invalid");
  return fold_record;
}

AnalysisContext make_stored_context(const StoreReader& store, const std::string& resolved_json,
                                    const std::string& analysis, SweepPoint point) {
  const Json study{{"analyses", {{analysis, Json::parse(resolved_json).at("analyses").at(analysis)}}}};
  AnalysisContext context{std::make_shared<const StudyFile>(store.get_path(), study), std::make_shared<InputCache>()};
  DiagnosticList diagnostics;
  auto analyses = read_settings(*context.study_file, diagnostics).analyses;
  diagnostics.throw_if_any();
  context.analysis = std::move(analyses.front());
  merge_extensions(*context.study_file, context.analysis);
  context.analysis.sections = apply_sweep_point(context.analysis.sections, context.analysis.sweep, point);
  context.analysis.sections.atlas = {};  // A classifier does not use it, so its files need not exist.
  return context;
}

Classifier restore_classifier(const StoreReader& store, std::int64_t job_id, std::optional<std::size_t> fold_number,
                              const std::vector<InputFile>& files) {
  auto job = store.read_job(job_id);
  if (fold_number) return Classifier::from_fold_job(job, files);
  for (const auto& name : store.list_blob_names(job_id))
    job.result.blobs.push_back({name, store.read_blob(job_id, name)});
  return {job.documents, job.result};
}

/// Returns the `files` that contain the recordings of `sources`, or std::nullopt if one is missing or has changed.
std::optional<std::vector<InputFile>> find_source_files(std::span<const Source> sources,
                                                        std::span<const InputFile> files) {
  std::set<std::string> required_hashes;
  for (const auto& source : sources) {
    for (const auto& sha256 : source.list_file_hashes()) required_hashes.insert(sha256);
  }
  std::vector<InputFile> source_files;
  for (const auto& file : files) {
    if (!required_hashes.contains(to_hex(file.sha256))) continue;
    bool is_unchanged = false;
    DiagnosticList().catch_errors("", [&] { is_unchanged = hash_file(file.path) == file.sha256; });
    if (!is_unchanged) continue;
    required_hashes.erase(to_hex(file.sha256));
    source_files.push_back(file);
  }
  return required_hashes.empty() ? std::optional(source_files) : std::nullopt;
}

/// Returns the values of one column of a result table, or an empty list if the analysis does not have that table.
std::vector<Cell> read_column(const StoreReader& store, const std::string& study, const std::string& analysis,
                              const std::string& table_name, const std::string& column_name) {
  if (std::ranges::count(store.list_tables(study, analysis), table_name) == 0) return {};
  const auto table = store.read_table(table_name, study, analysis);
  const auto column = std::ranges::find(table.columns, column_name) - table.columns.begin();
  std::vector<Cell> cells;
  cells.reserve(table.rows.size());
  for (const auto& row : table.rows) cells.push_back(row.at(column));
  return cells;
}

/// Version 0.2.0 stored no input range, so it is measured on the recordings or estimated from `sample_counts`.
InputRange recover_input_range(const StoreReader& store, const StudyStatus& status, const std::string& analysis,
                               const Classifier& classifier) {
  if (const auto files = find_source_files(classifier.get_training_dataset().sources, status.files)) {
    InputRange range;
    if (DiagnosticList().catch_errors("", [&] { range = classifier.measure_input_range(*files); })) return range;
  }
  std::vector<double> rms_amplitudes;
  for (const auto& cell : read_column(store, status.study, analysis, "sample_counts", "rms")) {
    if (const auto* rms = std::get_if<double>(&cell)) rms_amplitudes.push_back(*rms);
  }
  return estimate_input_range(rms_amplitudes, classifier.get_training_dataset());
}

/// Version 0.2.0 stored only the positions in the cube. They equal the image's positions unless they were rescaled, in
/// which case those are read from the first training image. Returns an empty list if that image is missing.
std::vector<Position> recover_voxel_positions(const Classifier& classifier, std::span<const InputFile> study_files) {
  const auto& dataset = classifier.get_training_dataset();
  if (!std::ranges::equal(dataset.positions, scale_to_bounds(dataset.positions, classifier.get_neurons()),
                          [](const Position& a, const Position& b) { return compute_squared_distance(a, b) < 1e-6; })) {
    return dataset.positions;
  }
  const auto& source = dataset.sources.front();
  const auto files = find_source_files({&source, 1}, study_files);
  if (!files) return {};
  const auto get_path = [&](const std::string& sha256) {
    return std::ranges::find(*files, sha256, [](const InputFile& file) { return to_hex(file.sha256); })->path;
  };
  auto options = source.options;
  if (!options.mask.empty()) options.mask = get_path(options.mask);
  const auto layout =
      describe_recording(get_path(source.header_sha256.empty() ? source.sha256 : source.header_sha256), options);
  if (!layout.is_fmri) return {};
  const auto all_positions = list_voxel_positions(layout);
  std::vector<Position> positions;
  positions.reserve(source.channel_indices.size());
  for (const auto index : source.channel_indices) positions.push_back(all_positions.at(index));
  return positions;
}

TrainedChannels describe_trained_channels(const StoredClassifier& stored_classifier) {
  const auto& dataset = stored_classifier.classifier.get_training_dataset();
  const auto& sections = stored_classifier.context.analysis.sections;
  TrainedChannels trained_channels{.voxel_positions = dataset.voxel_positions,
                                   .is_rescaled = !sections.cube.box.empty(),
                                   .has_custom_positions = !sections.data.positions.empty(),
                                   .excluded_names = sections.data.exclude_channels};
  for (std::size_t channel_index = 0; channel_index < dataset.channel_names.size(); ++channel_index) {
    trained_channels.electrodes.push_back({dataset.channel_names[channel_index], dataset.positions[channel_index]});
  }
  if (dataset.preprocessing.kind == DataKind::fmri && trained_channels.voxel_positions.empty()) {
    trained_channels.voxel_positions = recover_voxel_positions(stored_classifier.classifier, stored_classifier.files);
  }
  return trained_channels;
}

/// A fold's classifier is retrained by the current version, so the version is read from the classifier trained on all
/// samples.
bool is_from_version_0_2(const StoreReader& store, const ScoreTablesJob& score_job) {
  const auto& fold_record = score_job.config.classifier;
  return fold_record && fold_record->cube_input_index &&
         !parse_json<ClassifierValue>(
              store.read_job(score_job.input_ids.at(*fold_record->cube_input_index)).result.value)
              .input_range;
}

/// Returns the channels that the analysis treated as the amplifier's reference, according to its notes.
std::vector<std::string> read_flat_references(const StoreReader& store, const std::string& study,
                                              const std::string& analysis) {
  // Before version 3 of the job kind, the notes were stored as text only.
  constexpr std::string_view uncoded_suffix =
      " is flat in every recording, so it was taken for the amplifier's reference.";
  std::vector<std::string> names;
  for (const auto job_id : store.list_jobs(study, analysis, "census_tables")) {
    for (const auto& note : Json::parse(store.read_job(job_id).parameters)) {
      if (note.is_object()) {
        if (note.at("code") == "flat_reference") names.push_back(note.at("values").at(0));
      } else if (const std::string text = note; text.ends_with(uncoded_suffix)) {
        names.push_back(text.substr(0, text.size() - uncoded_suffix.size()));
      }
    }
  }
  return names;
}

}  // namespace

StoredClassifier load_classifier(const StoreReader& store, const ClassifierSelector& selector) {
  const auto status = store.read_status(selector.study);
  const auto analysis = select_prediction_analysis(status, selector.analysis);
  const auto score_job = select_score_tables_job(store, status.study, analysis, selector);
  const auto fold_record = select_fold_record(score_job.config, selector.fold_number);
  auto classifier = restore_classifier(store, score_job.input_ids.at(*fold_record.cube_input_index),
                                       selector.fold_number, status.files);
  if (!classifier.get_degeneracy_reason().empty())
    throw InputError("", "the classifier's cube is degenerate. " + classifier.get_degeneracy_reason());
  if (!classifier.has_input_range())
    classifier.set_input_range(recover_input_range(store, status, analysis, classifier));
  StoredClassifier stored_classifier{std::move(classifier), score_job.config.class_names, score_job.subset_levels,
                                     make_stored_context(store, status.resolved_json, analysis, fold_record.point),
                                     status.files};
  auto channels = describe_trained_channels(stored_classifier);
  channels.has_legacy_names = is_from_version_0_2(store, score_job);
  channels.flat_references = read_flat_references(store, status.study, analysis);
  stored_classifier.channels = std::make_shared<const TrainedChannels>(std::move(channels));
  stored_classifier.validation =
      read_validation_results(store, status.study, analysis, score_job.config, score_job.subset_levels);
  return stored_classifier;
}

}  // namespace spikestudy
