#include "spikestudy/studies/predict.hpp"

#include <fmt/format.h>

#include "condition_check.hpp"
#include "forecast_table.hpp"
#include "inference_samples.hpp"
#include "prediction_table.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

void add_training_recordings(StoredClassifier& stored_classifier, const std::filesystem::path& manifest,
                             std::vector<std::string>& notes) {
  const auto inference_plan = plan_inference_samples(stored_classifier, manifest, {}, SamplePurpose::learning);
  check_subject_conditions(stored_classifier.classifier, inference_plan, manifest);
  std::ranges::copy(inference_plan.notes, std::back_inserter(notes));
  auto& class_names = stored_classifier.class_names;
  std::vector<double> targets;
  for (const auto& origin : inference_plan.origins) {
    if (origin.true_target == Cell()) {
      throw InputError(manifest.string(),
                       fmt::format("must have a value of \"{}\" in every row to be used for training",
                                   stored_classifier.context.analysis.target));
    }
    if (class_names.empty()) {
      targets.push_back(std::get<double>(origin.true_target) - origin.last_value);
      continue;
    }
    const auto& name = std::get<std::string>(origin.true_target);
    const auto class_entry = std::ranges::find(class_names, to_lowercase(name), to_lowercase);
    targets.push_back(static_cast<double>(class_entry - class_names.begin()));
    if (class_entry != class_names.end()) continue;
    notes.push_back(fmt::format("\"{}\" in {} was added as a new class.", name, manifest.string()));
    class_names.push_back(name);
  }
  stored_classifier.classifier.add_training_samples(inference_plan.samples, targets);
}

std::size_t count_training_sources(const Dataset& new_dataset, const Dataset& training_dataset) {
  return std::ranges::count_if(new_dataset.sources, [&](const Source& source) {
    return std::ranges::count(training_dataset.sources, source.sha256, &Source::sha256) > 0;
  });
}

}  // namespace

Predictions predict_recordings(const StoreReader& store, const ClassifierSelector& selector,
                               const PredictionRequest& request) {
  std::optional<StoredClassifier> stored_classifier;
  DiagnosticList diagnostics;
  diagnostics.catch_errors(store.get_path().string(), [&] { stored_classifier = load_classifier(store, selector); });
  diagnostics.throw_if_any();

  const bool is_forecast = stored_classifier->context.analysis.horizon_s.has_value();
  if (is_forecast && request.unit != PredictionUnit::sample)
    throw InputError("--per", "must be sample for a forecast, because each window has its own target");
  if (!request.encoding.empty())
    stored_classifier->context.analysis.sections.data.read_options.encoding = request.encoding;
  Predictions result;
  if (!request.training_manifest.empty())
    add_training_recordings(*stored_classifier, request.training_manifest, result.notes);
  const auto inference_plan =
      plan_inference_samples(*stored_classifier, request.manifest, request.events, SamplePurpose::prediction);
  check_subject_conditions(stored_classifier->classifier, inference_plan, request.manifest);
  std::ranges::copy(inference_plan.notes, std::back_inserter(result.notes));
  const auto predictions = stored_classifier->classifier.predict(inference_plan.samples);
  auto& validation = stored_classifier->validation;
  if (!request.training_manifest.empty()) {
    validation = {};
    result.notes.emplace_back("--learn changes the classifier, so it has no validated score and no probabilities.");
  }
  // The calibration was fitted on the fold's held-out labels too.
  if (selector.fold_number) validation.calibrations.clear();
  result.table = is_forecast ? make_forecast_table(inference_plan, predictions, validation)
                             : make_prediction_table(*stored_classifier, inference_plan, predictions, request.unit);
  if (!validation.score_cells.empty()) {
    result.notes.push_back(is_forecast ? describe_validated_skill(validation)
                                       : describe_validated_score(validation, request.unit));
  }

  if (const auto rejected_count = std::ranges::count_if(predictions, std::logical_not()); rejected_count > 0) {
    result.notes.push_back(
        fmt::format("{} samples have no prediction, as their amplitude exceeds data.reject_uv or is far outside the "
                    "training range.",
                    rejected_count));
  }
  if (const auto training_source_count = count_training_sources(inference_plan.samples.dataset,
                                                                stored_classifier->classifier.get_training_dataset())) {
    result.notes.push_back(fmt::format(
        "{} of these recordings are part of the study. Predictions for training samples do not measure generalisation.",
        training_source_count));
  }
  if (stored_classifier->context.analysis.sections.encoder.scope == EncoderScope::subject) {
    result.notes.emplace_back(
        "The encoder's scope is subject, so list the same kinds of recording for each subject as in the study.");
  }
  return result;
}

}  // namespace spikestudy
