#include "prediction_table.hpp"

#include <fmt/format.h>

#include <cmath>

#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {
namespace {

/// A row of the output, and the decision values from which its probabilities follow.
struct PredictionRow {
  Row cells;
  std::vector<double> class_scores;  ///< Empty for regression, and without a prediction.
};

std::vector<PredictionRow> list_sample_rows(const InferencePlan& inference_plan,
                                            std::span<const std::optional<SamplePrediction>> predictions,
                                            std::span<const std::string> class_names) {
  const auto& dataset = inference_plan.samples.dataset;
  std::vector<PredictionRow> rows(predictions.size());
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    const auto& origin = inference_plan.origins[i];
    rows[i].cells = {origin.subject, origin.file, dataset.get_start_time_s(dataset.samples[i].segments.front()),
                     origin.true_target, Cell()};
    if (!predictions[i]) continue;
    const double value = predictions[i]->value;
    if (class_names.empty()) {
      rows[i].cells.back() = value;
    } else {
      rows[i].cells.back() = class_names[static_cast<std::size_t>(value)];
    }
    rows[i].class_scores = predictions[i]->class_scores;
  }
  return rows;
}

/// Appends the sample count, and then the majority class and its share of the votes or, for regression, the mean and
/// the SD.
void append_aggregate(PredictionRow& row, std::span<const double> predictions,
                      std::span<const std::string> class_names) {
  auto& cells = row.cells;
  cells.emplace_back(std::ssize(predictions));
  if (predictions.empty()) {
    cells.resize(cells.size() + 2);
  } else if (class_names.empty()) {
    cells.emplace_back(compute_mean(predictions));
    cells.emplace_back(compute_descriptives(predictions).sd);
  } else {
    row.class_scores = compute_vote_shares(predictions, class_names.size());
    cells.emplace_back(format_majority_class(row.class_scores, class_names));
    cells.emplace_back(std::ranges::max(row.class_scores));
  }
}

std::vector<PredictionRow> list_aggregate_rows(const InferencePlan& inference_plan,
                                               std::span<const std::optional<SamplePrediction>> predictions,
                                               std::span<const std::string> class_names, bool is_per_file) {
  std::vector<PredictionRow> rows;
  std::map<Row, std::vector<double>> predictions_by_group;
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    const auto& origin = inference_plan.origins[i];
    const auto [entry, is_new] = predictions_by_group.try_emplace(
        is_per_file ? Row{origin.subject, origin.file, origin.true_target} : Row{origin.subject, origin.true_target});
    if (is_new) rows.push_back({entry->first});
    if (predictions[i]) entry->second.push_back(predictions[i]->value);
  }
  for (auto& row : rows) append_aggregate(row, predictions_by_group.at(row.cells), class_names);
  return rows;
}

bool uses_subject_accuracy(const ValidationResults& validation, PredictionUnit unit) {
  return unit == PredictionUnit::subject && !std::isnan(validation.get_score("subject_accuracy"));
}

void append_probability_columns(Table& table, std::span<const PredictionRow> rows,
                                const ProbabilityCalibration& calibration, std::span<const std::string> class_names) {
  for (const auto& name : class_names) table.columns.push_back("probability_" + name);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!rows[i].class_scores.empty()) {
      for (const double probability : calibration.compute_probabilities(rows[i].class_scores))
        table.rows[i].emplace_back(probability);
    }
    table.rows[i].resize(table.columns.size());
  }
}

}  // namespace

Table make_prediction_table(const StoredClassifier& stored_classifier, const InferencePlan& inference_plan,
                            std::span<const std::optional<SamplePrediction>> predictions, PredictionUnit unit) {
  const auto& class_names = stored_classifier.class_names;
  const auto& validation = stored_classifier.validation;
  const bool is_per_sample = unit == PredictionUnit::sample;
  Table table;
  table.columns = {"subject", "file", "start_s", "truth", "predicted"};
  if (!is_per_sample)
    table.columns = {"subject", "file", "truth", "samples", "predicted", class_names.empty() ? "sd" : "share"};
  if (unit == PredictionUnit::subject) std::erase(table.columns, "file");
  const auto rows =
      is_per_sample ? list_sample_rows(inference_plan, predictions, class_names)
                    : list_aggregate_rows(inference_plan, predictions, class_names, unit == PredictionUnit::recording);
  for (const auto& row : rows) table.rows.push_back(row.cells);
  if (const auto entry = validation.calibrations.find(get_enum_name(unit)); entry != validation.calibrations.end())
    append_probability_columns(table, rows, entry->second, class_names);
  if (validation.score_cells.empty()) return table;
  table.columns.emplace_back(class_names.empty() ? "validated_r2" : "validated_accuracy");
  const double score = validation.get_score(class_names.empty()                       ? "r2"
                                            : uses_subject_accuracy(validation, unit) ? "subject_accuracy"
                                                                                      : "balanced_accuracy");
  for (auto& row : table.rows) row.emplace_back(score);
  return table;
}

std::string describe_validated_score(const ValidationResults& validation, PredictionUnit unit) {
  const auto get_percentage = [&](const std::string& column) { return 100 * validation.get_score(column); };
  const double p = validation.get_score("p_permutation");
  const auto test_text = std::isnan(p) ? "It was not tested against chance."
                         : p <= 0.05   ? fmt::format("Its permutation test has p = {:.2g}.", p)
                                       : fmt::format("It is not significantly better than chance (p = {:.2g}).", p);
  if (validation.score_cells.contains("r2")) {
    return fmt::format("On the study's held-out data, this model has R² = {:.2f} and an RMSE of {:.3g}. {}",
                       validation.get_score("r2"), validation.get_score("rmse"), test_text);
  }
  const bool is_per_subject = uses_subject_accuracy(validation, unit);
  const std::string prefix = is_per_subject ? "subject_" : "";
  return fmt::format(
      "On the study's held-out data, this classifier has a balanced accuracy of {:.1f}% per {} (95% CI {:.1f}% to "
      "{:.1f}%; chance {:.1f}%). {}",
      get_percentage(is_per_subject ? "subject_accuracy" : "balanced_accuracy"), is_per_subject ? "subject" : "sample",
      get_percentage(prefix + "ci_low"), get_percentage(prefix + "ci_high"), get_percentage("chance"), test_text);
}

}  // namespace spikestudy
