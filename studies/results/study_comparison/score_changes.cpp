#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "analysis_pair.hpp"
#include "spikestudy/validation/paired_comparison.hpp"
#include "spikestudy/workers/prediction_jobs.hpp"

namespace spikestudy {
namespace {

/// The mean of a subject's predictions for one target: of their correctness, or of their values in a regression.
struct MeanPrediction {
  double target = 0;  ///< Regression only.
  double sum = 0;
  double count = 0;

  double get_mean() const { return sum / count; }
};
/// By subject, target and, if regression scores are per recording, recording. Two analyses can have the same keys even
/// if their windows differ.
using MeanPredictions = std::map<RowKey, MeanPrediction>;

/// The nested scores of one analysis. Their keys end with the method, which is `cube_method` for every readout.
struct AnalysisScores {
  std::map<RowKey, NamedRow> rows_by_key;
  std::vector<RowKey> keys;  ///< In the table's order.
  std::map<RowKey, MeanPredictions> predictions;
  std::set<std::string> class_names;
};

AnalysisScores read_analysis_scores(const StoredAnalysis& analysis, bool is_regression, bool is_forecast) {
  const auto key_columns = analysis.list_key_columns({"band", "repeat", "method"});
  const auto make_score_key = [&](const NamedRow& row) {
    auto key = make_row_key(row, key_columns);
    if (std::ranges::count(choices(ReadoutMethod()), key.back()) > 0) key.back() = cube_method;
    return key;
  };
  AnalysisScores scores;
  for (auto& row : analysis.read_rows(is_forecast     ? "forecast_scores"
                                      : is_regression ? "regression_scores"
                                                      : "scores")) {
    if (get_row_text(row, "protocol") != "nested") continue;
    scores.rows_by_key.emplace(scores.keys.emplace_back(make_score_key(row)), row);
  }
  for (const auto& row : analysis.read_rows("predictions")) {
    const auto score = scores.rows_by_key.find(make_score_key(row));
    if (score == scores.rows_by_key.end() || get_row_text(row, "protocol") != "nested") continue;
    const bool is_per_recording = get_row_text(score->second, "scored_per") == "recording";
    auto& mean = scores.predictions[score->first][{get_row_text(row, "subject"), get_row_text(row, "truth"),
                                                   is_per_recording ? get_row_text(row, "recording") : ""}];
    mean.target = get_row_number(row, "truth");
    mean.sum +=
        is_regression ? get_row_number(row, "predicted") : static_cast<double>(row.at("predicted") == row.at("truth"));
    ++mean.count;
    if (!is_regression) scores.class_names.insert(get_row_text(row, "truth"));
  }
  return scores;
}

/// Tests the second score minus the first across subjects. The test is undefined unless both have the same keys.
PairedComparison test_score_change(const MeanPredictions& first, const MeanPredictions& second, bool is_regression) {
  const auto get_key = [](const auto& entry) -> const RowKey& { return entry.first; };
  if (first.empty() || !std::ranges::equal(first, second, {}, get_key, get_key)) return {};
  std::map<std::string, double> observation_counts;
  std::map<std::string, std::size_t> subject_ids;
  std::map<std::string, std::size_t> class_indices;
  for (const auto& entry : first) ++observation_counts[entry.first[0]];
  std::array<std::vector<WeightedPrediction>, 2> observations;
  for (const auto& [key, first_mean] : first) {
    const std::array means{first_mean.get_mean(), second.at(key).get_mean()};
    const auto subject_id = subject_ids.try_emplace(key[0], subject_ids.size()).first->second;
    if (is_regression) {
      for (std::size_t side = 0; side < 2; ++side)
        observations[side].push_back({first_mean.target, means[side], 1 / observation_counts[key[0]], subject_id});
      continue;
    }
    // The two recalls become four paired observations: correct or wrong in each analysis.
    const auto true_class = static_cast<double>(class_indices.try_emplace(key[1], class_indices.size()).first->second);
    for (const bool is_first_correct : {false, true}) {
      for (const bool is_second_correct : {false, true}) {
        const double weight =
            (is_first_correct ? means[0] : 1 - means[0]) * (is_second_correct ? means[1] : 1 - means[1]);
        observations[0].push_back({true_class, is_first_correct ? true_class : -1, weight, subject_id});
        observations[1].push_back({true_class, is_second_correct ? true_class : -1, weight, subject_id});
      }
    }
  }
  return compare_predictions(observations[1], observations[0], class_indices.size());
}

}  // namespace

void compare_scores(const AnalysisPair& analyses, StudyComparison& comparison) {
  const bool is_regression = analyses[0].settings.at("type") == "regression";
  const bool is_forecast = analyses[0].settings.contains("horizon_s");
  const std::string measure = is_forecast ? "skill" : is_regression ? "r2" : "balanced_accuracy";
  auto first = read_analysis_scores(analyses[0], is_regression, is_forecast);
  auto second = read_analysis_scores(analyses[1], is_regression, is_forecast);
  if (first.class_names != second.class_names) {
    comparison.notes.push_back(fmt::format(
        "the scores of the analyses \"{}\" are not compared, because one has the classes {} and the other {}",
        analyses[0].name, fmt::join(first.class_names, ", "), fmt::join(second.class_names, ", ")));
    return;
  }
  auto& table = comparison.scores;
  const auto initial_row_count = table.rows.size();
  for (const auto& key : first.keys) {
    if (!second.rows_by_key.contains(key)) continue;
    const auto& row = first.rows_by_key.at(key);
    const auto& second_row = second.rows_by_key.at(key);
    auto method = get_row_text(row, "method");
    if (const auto second_method = get_row_text(second_row, "method"); second_method != method)
      method += " -> " + second_method;
    const auto change = test_score_change(first.predictions[key], second.predictions[key], is_regression);
    table.rows.push_back({analyses[0].name, format_row_subset(analyses[0], row), row.at("band"), row.at("repeat"),
                          method, measure, row.at(measure), second_row.at(measure),
                          get_row_number(second_row, measure) - get_row_number(row, measure), change.test.ci95.low,
                          change.test.ci95.high, change.test.p,
                          change.unit_count > 0 ? Cell(static_cast<std::int64_t>(change.unit_count)) : Cell()});
  }
  add_unmatched_note(analyses, {first.keys.size(), second.keys.size()}, table.rows.size() - initial_row_count, "scores",
                     comparison);
}

}  // namespace spikestudy
