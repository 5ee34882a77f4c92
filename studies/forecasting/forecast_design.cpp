#include "forecast_design.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "forecast_axis.hpp"
#include "forecast_windows.hpp"

namespace spikestudy {
namespace {

/// Returns a timeline with the origins and the horizon.
ForecastTimeline make_forecast_timeline(const ForecastAxis& axis, const Dataset& dataset) {
  ForecastTimeline timeline{.has_dates = axis.has_dates};
  for (const auto& sample : dataset.samples) {
    const auto& segment = sample.segments.front();
    const auto block = dataset.sources[segment.source_index].continuous_blocks[segment.block_index];
    const auto indices =
        std::span(axis.indices[segment.source_index]).subspan(block.begin + segment.time_points.end - 1);
    timeline.origins.push_back(indices[0]);
    timeline.horizon = std::max(timeline.horizon, indices[dataset.segment_options.forecast_horizon] - indices[0]);
  }
  return timeline;
}

void describe_forecast_design(const CrossValidationDesign& design, const AnalysisContext& context, SamplePlan& plan) {
  const Decisions decisions{{"fold_unit", {"time"}},
                            {"fold_scheme", {"forward_chaining"}},
                            {"fold_count", {std::to_string(count_folds(design))}}};
  std::ranges::copy(decisions, std::back_inserter(plan.decisions));
  plan.notes.push_back(make_note("forecast_folds",
                                 "Each fold forecasts {} {:g} s ahead from earlier data of the same subjects, so the "
                                 "scores apply to later values of these series, and not to new subjects.",
                                 context.analysis.target, *context.analysis.horizon_s));
  if (!design.timeline->has_dates && plan.source_rows.size() > plan.cohort.subjects.size()) {
    plan.notes.push_back(make_note("forecast_recording_order",
                                   "Each subject's recordings are assumed to follow each other in the order of the "
                                   "column run, if it is numeric, and otherwise of the manifest."));
  }
}

}  // namespace

ForecastDesignBuilder::ForecastDesignBuilder(const AnalysisContext& context, std::string prefix)
    : context_(context), prefix_(std::move(prefix)) {
  make_factors(context, context.analysis.split_by, "split_by", is_reserved_for_forecasts);
}

CrossValidationDesign ForecastDesignBuilder::make_design(const DataParameters& data, SamplePlan& plan) {
  constexpr std::size_t default_fold_count = 5;
  select_forecast_windows(context_, data, plan);
  CrossValidationDesign design;
  auto& timeline =
      design.timeline.emplace(make_forecast_timeline(make_forecast_axis(context_, data, plan), plan.dataset));
  for (const auto& [last_value, future_value] : read_target_values(context_, data, plan)) {
    timeline.last_values.push_back(last_value);
    design.targets.push_back(*future_value - last_value);
  }
  if (std::ranges::count(design.targets, 0) == std::ssize(design.targets)) {
    throw InputError(context_.format_location("target"),
                     fmt::format("{}\"{}\" never changes over horizon_s, so persistence has no error", prefix_,
                                 context_.analysis.target));
  }
  if (period_starts_.empty()) {
    period_starts_ = compute_period_starts(
        timeline.origins, context_.analysis.sections.validation.fold_count.value_or(default_fold_count));
  }
  timeline.period_starts = period_starts_;
  check_folds(timeline);

  const auto later_starts = std::span(period_starts_).subspan(2);
  for (const auto origin : timeline.origins)
    design.folds.push_back(std::ranges::upper_bound(later_starts, origin) - later_starts.begin());
  design.units = design.folds;
  design.blocks.resize(design.targets.size());
  std::iota(design.blocks.begin(), design.blocks.end(), 0);
  design.strata.resize(design.targets.size());
  describe_forecast_design(design, context_, plan);
  return design;
}

void ForecastDesignBuilder::check_folds(const ForecastTimeline& timeline) const {
  constexpr std::size_t min_training_count = 5;
  std::vector<std::size_t> sample_indices(timeline.origins.size());
  std::iota(sample_indices.begin(), sample_indices.end(), 0);
  for (const bool is_inner : std::set{false, !context_.analysis.sweep.empty()}) {
    for (std::size_t fold_index = 0; fold_index + 1 < period_starts_.size(); ++fold_index) {
      const auto split = split_forecast_samples(timeline, sample_indices, fold_index, is_inner);
      if (split.training_indices.size() >= min_training_count && !split.test_indices.empty()) continue;
      throw InputError(
          context_.format_location("validation.folds"),
          fmt::format("{}{}fold {} has {} training and {} test windows, and needs at least {} and 1; use fewer folds, "
                      "or a shorter data.step_s, data.window_s or horizon_s",
                      prefix_, is_inner ? "inner " : "", fold_index + 1, split.training_indices.size(),
                      split.test_indices.size(), min_training_count));
    }
  }
}

}  // namespace spikestudy
