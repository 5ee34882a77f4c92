#include "forecast_tables.hpp"

#include <algorithm>
#include <cmath>

#include "method_scores.hpp"
#include "spikestudy/validation/forecast_skill.hpp"

namespace spikestudy {
namespace {

double compute_mean_absolute_error(std::vector<double> squared_errors) {
  for (double& error : squared_errors) error = std::sqrt(error);
  return compute_mean(squared_errors);
}

}  // namespace

Record ForecastTableWriter::make_key_columns(const std::string& method) const {
  auto record = key_columns_;
  record.insert(record.begin() + 1, {"method", method});
  return record;
}

void ForecastTableWriter::add_forecasts(const std::string& method, std::size_t fold_index, const Dataset& dataset,
                                        const CrossValidationDesign& design,
                                        std::span<const std::size_t> sample_indices,
                                        std::span<const double> predicted_changes) {
  const auto& timeline = *design.timeline;
  const auto key_columns = make_key_columns(method) + Record{{"fold", fold_index + 1}};
  auto& squared_errors = get_or_insert(squared_errors_, method);
  for (std::size_t i = 0; i < sample_indices.size(); ++i) {
    const auto& sample = dataset.samples[sample_indices[i]];
    const auto& segment = sample.segments.front();
    const double last_value = timeline.last_values[sample_indices[i]];
    const double change = design.targets[sample_indices[i]];
    squared_errors.push_back(std::pow(predicted_changes[i] - change, 2));
    tables_.add_row("forecasts",
                    key_columns + Record{{"subject", cohort_.subjects[sample.subject_index].name},
                                         {"recording", dataset.sources[segment.source_index].sha256.substr(0, 16)},
                                         {"origin_s", dataset.get_origin_time_s(segment)},
                                         {"target_s", dataset.get_target_time_s(segment)},
                                         {"truth", last_value + change},
                                         {"predicted", last_value + predicted_changes[i]}});
  }
  if (std::exchange(last_fold_index_, fold_index) == fold_index) return;
  horizon_ = timeline.horizon;
  has_dates_ = timeline.has_dates;
  max_window_length_ = std::max(max_window_length_, dataset.samples.front().segments.front().time_points.size());
  for (const auto sample_index : sample_indices) {
    origins_.push_back(timeline.origins[sample_index]);
    subject_indices_.push_back(dataset.samples[sample_index].subject_index);
  }
  add_forecasts(persistence_method, fold_index, dataset, design, sample_indices,
                std::vector<double>(sample_indices.size()));
}

OrderedMap<double> ForecastTableWriter::write_scores(const std::string& cube_name, bool is_degenerate) {
  if (origins_.empty()) return {};
  const auto units = choose_forecast_units(origins_, subject_indices_, max_window_length_, horizon_, has_dates_);
  const std::string unit_name = units.are_subjects ? "subject" : "block";
  const std::span<const double> persistence_errors = get_or_insert(squared_errors_, persistence_method);
  const auto compare_errors = [&](std::span<const double> errors, std::span<const double> control_errors) {
    return compare_forecast_skill({errors, control_errors, persistence_errors}, units);
  };
  auto withheld_reason = units.withheld_reason;
  if (withheld_reason.empty() && std::isnan(compare_errors(persistence_errors, persistence_errors).test.p))
    withheld_reason = "the target changes in fewer than two " + unit_name + "s";
  if (!withheld_reason.empty()) {
    tables_.add_note(make_note("forecast_test_withheld", "The forecast's tests and intervals are withheld, because {}.",
                               MessageText{withheld_reason}));
  }

  OrderedMap<double> rmse_by_method;
  OrderedMap<double> skill_by_method;
  for (const auto& [method, errors] : squared_errors_) {
    auto [skill, test, unit_count] = compare_errors(errors, persistence_errors);
    const bool is_degenerate_cube = is_degenerate && method == cube_name;
    if (is_degenerate_cube || method == persistence_method) test = {};
    const double rmse = rmse_by_method.emplace_back(method, std::sqrt(compute_mean(errors))).second;
    skill_by_method.emplace_back(method, skill);
    tables_.add_row(
        "forecast_scores",
        make_key_columns(method) +
            Record{{"skill", skill},
                   {"ci_low", test.ci95.low},
                   {"ci_high", std::min(test.ci95.high, 1.0)},
                   {"p", test.p},
                   {"rmse", rmse},
                   {"mae", compute_mean_absolute_error(errors)},
                   {"samples", errors.size()},
                   {"paired_by", unit_name},
                   {"units", unit_count},
                   {"health", is_degenerate_cube ? Cell("degenerate") : Cell()},
                   {"withheld", make_optional_cell(is_degenerate_cube ? "the cube is degenerate" : withheld_reason)}});
  }

  if (is_degenerate || squared_errors_.front().first != cube_name) return rmse_by_method;
  std::vector<PairedComparison> comparisons;
  for (const auto& control : std::span(squared_errors_).subspan(1))
    comparisons.push_back(compare_errors(squared_errors_.front().second, control.second));
  write_comparison_rows(tables_, make_key_columns(cube_name), "skill", skill_by_method, comparisons, unit_name);
  return rmse_by_method;
}

}  // namespace spikestudy
