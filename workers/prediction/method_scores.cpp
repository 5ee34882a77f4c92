#include "method_scores.hpp"

#include <cmath>
#include <map>
#include <set>

#include "spikestudy/statistics/classification.hpp"
#include "spikestudy/statistics/permutation.hpp"
#include "spikestudy/validation/paired_comparison.hpp"

namespace spikestudy {
namespace {

/// Returns the columns that classification and regression scores share. Both p values are 1 unless
/// `outperforms_trivial_model` is true.
Record make_significance_record(const MethodScores& scores, bool outperforms_trivial_model) {
  std::set<std::size_t> unit_ids;
  for (const auto& observation : scores.observations) unit_ids.insert(observation.unit_id);
  const std::span<const double> statistics = scores.permutation_scores;
  const auto get_reported_p = [&](double p) {
    if (statistics.empty() || !scores.withheld_reason.empty()) return undefined_value;
    return outperforms_trivial_model ? p : 1;
  };
  const double p =
      statistics.empty() ? undefined_value : compute_permutation_p(statistics.front(), statistics.subspan(1));
  Record record{{"p_permutation", get_reported_p(scores.exact_p > p ? *scores.exact_p : p)},
                {"samples", scores.sample_count},
                {"units", unit_ids.size()},
                {"health", scores.is_degenerate ? Cell("degenerate") : Cell()}};
  if (scores.exact_p) record.emplace_back("p_exact", get_reported_p(*scores.exact_p));
  record.emplace_back("withheld", scores.withheld_reason.empty() ? Cell() : Cell(scores.withheld_reason));
  return record;
}

/// Returns the number of equally weighted samples that would estimate the balanced accuracy with the same precision
/// (Kish 1965).
double compute_effective_sample_count(std::span<const WeightedPrediction> observations,
                                      const ClassificationMetrics& metrics) {
  double squared_weight_sum = 0;
  for (const auto& observation : observations) {
    const auto class_weight = metrics.class_metrics[static_cast<std::size_t>(observation.true_value)].support;
    squared_weight_sum += std::pow(metrics.chance_level * observation.weight / static_cast<double>(class_weight), 2);
  }
  return 1 / squared_weight_sum;
}

struct ClassScores {
  ConfusionMatrix sample_counts;  ///< Without the weights of the observations.
  ClassificationMetrics metrics;
  ConfidenceInterval interval;  ///< Of the balanced accuracy.
};

ClassScores score_classes(std::span<const WeightedPrediction> observations, std::size_t class_count) {
  ClassScores scores{ConfusionMatrix(class_count)};
  if (observations.empty()) return scores;
  ConfusionMatrix weighted_confusion(class_count);
  std::map<std::size_t, RecallCounts> weights_by_unit;
  for (const auto& observation : observations) {
    const auto true_class = static_cast<std::size_t>(observation.true_value);
    const auto predicted_class = static_cast<std::size_t>(observation.predicted_value);
    scores.sample_counts.add(true_class, predicted_class);
    const auto weight = static_cast<std::size_t>(observation.weight);
    weighted_confusion.add(true_class, predicted_class, weight);
    weights_by_unit.try_emplace(observation.unit_id, class_count)
        .first->second.add(true_class, predicted_class, weight);
  }
  std::vector<RecallCounts> units;
  units.reserve(weights_by_unit.size());
  for (auto& unit : weights_by_unit) units.push_back(std::move(unit.second));
  scores.metrics = compute_classification_metrics(weighted_confusion);
  scores.interval = compute_balanced_accuracy_interval(scores.metrics, units,
                                                       compute_effective_sample_count(observations, scores.metrics));
  return scores;
}

/// Returns an observation for the majority class of each subject. Tied classes share the subject's weight.
std::vector<WeightedPrediction> list_subject_observations(std::span<const GroupVote> votes) {
  constexpr double subject_weight = 720720;  // Divisible by every number of tied classes up to 16.
  std::vector<WeightedPrediction> observations;
  for (const auto& [sample, sample_count, shares] : votes) {
    const double max_share = std::ranges::max(shares);
    const double weight = std::round(subject_weight / static_cast<double>(std::ranges::count(shares, max_share)));
    for (std::size_t c = 0; c < shares.size(); ++c) {
      if (shares[c] != max_share) continue;
      observations.push_back(
          {static_cast<double>(sample.scored_class.true_class), static_cast<double>(c), weight, sample.subject_index});
    }
  }
  return observations;
}

/// `confusion` holds unweighted sample counts, whereas `metrics` are computed with the sample weights.
void add_class_rows(TableWriter& tables, const Record& key_columns, std::span<const std::string> class_names,
                    const ConfusionMatrix& confusion, const ClassificationMetrics& metrics) {
  for (std::size_t true_class = 0; true_class < class_names.size(); ++true_class) {
    const auto& class_metrics = metrics.class_metrics[true_class];
    tables.add_row("class_scores", key_columns + Record{{"class", class_names[true_class]},
                                                        {"support", confusion.compute_support(true_class)},
                                                        {"precision", class_metrics.precision},
                                                        {"recall", class_metrics.recall},
                                                        {"f1", class_metrics.f1}});
    for (std::size_t predicted_class = 0; predicted_class < class_names.size(); ++predicted_class) {
      if (class_names.size() > max_dense_class_count && confusion.at(true_class, predicted_class) == 0) continue;
      tables.add_row("confusion", key_columns + Record{{"truth", class_names[true_class]},
                                                       {"predicted", class_names[predicted_class]},
                                                       {"count", confusion.at(true_class, predicted_class)}});
    }
  }
}

}  // namespace

double MethodScores::write_tables(TableWriter& tables, const Record& key_columns,
                                  std::span<const std::string> class_names) const {
  if (class_names.empty()) {
    const auto metrics = compute_regression_metrics(observations);
    // Models fitted to permuted targets predict worse than the mean does, so outperforming them is not sufficient.
    const bool outperforms_mean = metrics.r2 > 0;
    tables.add_row("regression_scores",
                   key_columns +
                       Record{{"rmse", metrics.rmse}, {"mae", metrics.mae}, {"r", metrics.r}, {"r2", metrics.r2}} +
                       make_significance_record(*this, outperforms_mean) +
                       Record{{"r2_ci_low", metrics.r2_interval.low},
                              {"r2_ci_high", metrics.r2_interval.high},
                              {"r_ci_low", metrics.r_interval.low},
                              {"r_ci_high", metrics.r_interval.high},
                              {"scored_per", observation_unit}});
    return metrics.rmse;
  }

  const auto [confusion, metrics, interval] = score_classes(observations, class_names.size());
  std::vector<ScoredClass> scored_classes;
  scored_classes.reserve(classified_samples.size());
  for (const auto& sample : classified_samples) scored_classes.push_back(sample.scored_class);
  const auto subject_scores = score_classes(list_subject_observations(subject_votes), class_names.size());
  tables.add_row("scores", key_columns +
                               Record{{"accuracy", metrics.accuracy},
                                      {"balanced_accuracy", metrics.balanced_accuracy},
                                      {"ci_low", interval.low},
                                      {"ci_high", interval.high},
                                      {"macro_f1", metrics.macro_f1},
                                      {"kappa", metrics.kappa},
                                      {"chance", metrics.chance_level}} +
                               make_significance_record(*this, true) +
                               Record{{"auc", compute_roc_auc(scored_classes)},
                                      {"subject_accuracy", subject_scores.metrics.balanced_accuracy},
                                      {"subject_ci_low", subject_scores.interval.low},
                                      {"subject_ci_high", subject_scores.interval.high}});
  add_class_rows(tables, key_columns, class_names, confusion, metrics);
  return metrics.balanced_accuracy;
}

void write_comparison_rows(TableWriter& tables, const Record& key_columns, const std::string& measure,
                           const OrderedMap<double>& score_by_method, std::span<const PairedComparison> comparisons,
                           const std::string& unit_name) {
  constexpr double significance_level = 0.05;
  std::vector<double> p_values;
  for (const auto& comparison : comparisons) p_values.push_back(comparison.test.p);
  const auto holm_p_values = adjust_holm(p_values);
  const auto& [cube_name, cube_score] = score_by_method.front();
  for (std::size_t i = 0; i < comparisons.size(); ++i) {
    const auto& [difference, test, unit_count] = comparisons[i];
    const auto& [control_name, control_score] = score_by_method[i + 1];
    Cell winner;
    if (holm_p_values[i] < significance_level) winner = difference > 0 ? cube_name : control_name;
    tables.add_row("method_comparisons", key_columns + Record{{"control_method", control_name},
                                                              {"measure", measure},
                                                              {"score", cube_score},
                                                              {"control_score", control_score},
                                                              {"difference", difference},
                                                              {"ci_low", test.ci95.low},
                                                              {"ci_high", test.ci95.high},
                                                              {"p", test.p},
                                                              {"p_holm", holm_p_values[i]},
                                                              {"winner", winner},
                                                              {"paired_by", unit_name},
                                                              {"units", unit_count}});
  }
}

void write_method_comparisons(TableWriter& tables, const Record& key_columns,
                              const OrderedMap<MethodScores>& scores_by_method, std::size_t class_count,
                              const std::string& unit_name) {
  OrderedMap<double> score_by_method;
  for (const auto& [method, scores] : scores_by_method) {
    score_by_method.emplace_back(
        method, class_count == 0 ? compute_regression_metrics(scores.observations).r2
                                 : score_classes(scores.observations, class_count).metrics.balanced_accuracy);
  }
  std::vector<PairedComparison> comparisons;
  for (const auto& control : std::span(scores_by_method).subspan(1)) {
    comparisons.push_back(
        compare_predictions(scores_by_method.front().second.observations, control.second.observations, class_count));
  }
  write_comparison_rows(tables, key_columns, class_count == 0 ? "r2" : "balanced_accuracy", score_by_method,
                        comparisons, unit_name);
}

}  // namespace spikestudy
