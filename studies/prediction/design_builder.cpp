#include "design_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "spikestudy/common/text.hpp"
#include "spikestudy/validation/exchangeability.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t default_block_count = 5;
/// The cost of one fold per subject is quadratic in the number of subjects.
constexpr std::size_t max_default_subject_fold_count = 10;

/// Returns contiguous blocks of whole label runs, so that drift within a run cannot leak from training to test samples.
/// Returns std::nullopt if there are too few runs for `block_count` blocks, or if a class would be in only one block.
std::optional<GroupIds> split_runs_into_blocks(const CrossValidationDesign& design, const SampleHierarchy& hierarchy,
                                               std::optional<std::size_t> block_count) {
  constexpr std::size_t min_block_count = 3;  // The minimum for a nested sweep.
  const auto runs = find_trial_label_runs(hierarchy, design.targets);
  if (!runs) return std::nullopt;
  const auto runs_per_class = count_groups(*runs) / count_groups(hierarchy.recordings) / design.class_count;
  if (!block_count) block_count = std::clamp(runs_per_class, min_block_count, default_block_count);
  auto blocks = split_into_blocks(*runs, hierarchy.recordings, *block_count);
  std::vector<std::set<std::size_t>> blocks_by_class(design.class_count);
  for (std::size_t i = 0; i < blocks.size(); ++i)
    blocks_by_class[static_cast<std::size_t>(design.targets[i])].insert(blocks[i]);
  const bool is_testable =
      std::ranges::all_of(blocks_by_class, [](const auto& class_blocks) { return class_blocks.size() > 1; });
  return is_testable && count_groups(blocks) == block_count ? std::optional(std::move(blocks)) : std::nullopt;
}

/// Returns whether a training sample remains when both folds, which may be the same, are held out.
bool has_training_samples(const Dataset& dataset, const CrossValidationDesign& design, std::size_t first_test_fold,
                          std::size_t second_test_fold) {
  GroupIds training_samples;
  GroupIds test_samples;
  for (std::size_t i = 0; i < design.folds.size(); ++i) {
    (design.folds[i] == first_test_fold || design.folds[i] == second_test_fold ? test_samples : training_samples)
        .push_back(i);
  }
  dataset.remove_overlapping_samples(training_samples, test_samples);
  return !training_samples.empty();
}

/// A nested sweep holds out two folds at a time. With many folds, a pair is too small a fraction of the data to need
/// this check.
bool has_training_samples_in_every_fold(const Dataset& dataset, const CrossValidationDesign& design, bool has_sweep) {
  constexpr std::size_t max_paired_fold_count = 20;
  const auto fold_count = count_groups(design.folds);
  const bool checks_pairs = has_sweep && fold_count > 2 && fold_count <= max_paired_fold_count;
  for (std::size_t first = 0; first < fold_count; ++first) {
    for (std::size_t second = first; second < (checks_pairs ? fold_count : first + 1); ++second) {
      if (!has_training_samples(dataset, design, first, second)) return false;
    }
  }
  return true;
}

std::string choose_default_unit(const AnalysisContext& context, const DataSubset& subset) {
  const auto has_varying_values = [&](const std::string& name) {
    const auto column = context.get_manifest_table().find_column(name);
    const auto get_cell_text = [&](RecordingCondition recording_condition) {
      return context.get_manifest_table().get_text(recording_condition.row, *column);
    };
    return column && std::ranges::adjacent_find(subset.recording_conditions, std::not_equal_to(), get_cell_text) !=
                         subset.recording_conditions.end();
  };
  for (const auto* name : {"subject", "run", "file"}) {
    if (has_varying_values(name)) return name;
  }
  return "block";
}

}  // namespace

SampleHierarchy make_sample_hierarchy(const SamplePlan& plan) {
  const auto sample_count = plan.origins.size();
  SampleHierarchy hierarchy;
  auto& [subjects, recordings, trials, recording_ranks] = hierarchy;
  subjects = assign_group_ids(sample_count, [&](std::size_t i) { return plan.dataset.samples[i].subject_index; });
  recordings = assign_group_ids(sample_count, [&](std::size_t i) { return plan.origins[i].recording_condition.row; });
  trials = assign_group_ids(
      sample_count, [&](std::size_t i) { return std::pair(hierarchy.recordings[i], plan.origins[i].trial_id); });

  std::map<double, std::size_t> recording_by_number;
  for (std::size_t i = 0; i < sample_count; ++i) {
    const auto run_number = plan.origins[i].run_number;
    if (!run_number || recording_by_number.try_emplace(*run_number, recordings[i]).first->second != recordings[i])
      return hierarchy;
  }
  GroupIds rank_by_recording(recording_by_number.size());
  for (std::size_t rank = 0; const auto& entry : recording_by_number) rank_by_recording[entry.second] = rank++;
  recording_ranks.emplace(sample_count);
  std::ranges::transform(recordings, recording_ranks->begin(),
                         [&](std::size_t recording) { return rank_by_recording[recording]; });
  return hierarchy;
}

DesignBuilder::DesignBuilder(const AnalysisContext& context, const DataSubset& subset)
    : context_(context), prefix_(subset.format_prefix()), unit_name_(context.analysis.sections.validation.unit_name) {
  const auto& target = context.analysis.target;
  if (target.empty())
    throw InputError(context.format_location("target"), "is required; set it to the column to predict");
  if (context.analysis.horizon_s) return;
  if (unit_name_ == "sample") {
    throw InputError(context.format_location("validation.by"),
                     "holding out single samples leaks data between training and test sets; set validation.protocol to "
                     "\"paper\" to report that score in addition to the nested one");
  }
  const bool is_manifest_column = !unit_name_.empty() && context.get_manifest_table().find_column(unit_name_);
  if (unit_name_.empty()) unit_name_ = choose_default_unit(context, subset);
  grouping_.crops_to_shortest = true;
  if (unit_name_ != "block" || is_manifest_column)
    grouping_.separating_factors.emplace_back(context, unit_name_, "validation.by");
  if (context.analysis.type->has_classes) {
    grouping_.within_factors = make_factors(context, {&target, 1}, "target", is_reserved_for_factors);
    return;
  }
  const Factor target_factor(context, target, "target");
  if (!uses_block_units()) grouping_.separating_factors.push_back(target_factor);
  regression_column_ = context.get_manifest_table().get_column_index(target);
  DiagnosticList diagnostics;
  for (const auto recording_condition : subset.recording_conditions)
    diagnostics.catch_errors(
        "", [&] { context.get_manifest_table().get_number(recording_condition.row, *regression_column_); });
  diagnostics.throw_if_any();
}

std::vector<double> DesignBuilder::list_targets(const SamplePlan& sample_plan) const {
  std::vector<double> values;
  values.reserve(sample_plan.origins.size());
  for (std::size_t i = 0; i < sample_plan.origins.size(); ++i) {
    values.push_back(regression_column_ ? context_.get_manifest_table().get_number(
                                              sample_plan.origins[i].recording_condition.row, *regression_column_)
                                        : static_cast<double>(sample_plan.dataset.samples[i].cell_index));
  }
  return values;
}

std::vector<std::size_t> DesignBuilder::assign_units(const SamplePlan& sample_plan,
                                                     const CrossValidationDesign& design) const {
  if (!uses_block_units()) {
    return assign_group_ids(sample_plan.origins.size(), [&](std::size_t i) {
      return grouping_.separating_factors.front().get_level_index(sample_plan.origins[i].recording_condition);
    });
  }
  const auto hierarchy = make_sample_hierarchy(sample_plan);
  const auto block_count = context_.analysis.sections.validation.fold_count;
  if (auto blocks = split_runs_into_blocks(design, hierarchy, block_count)) return std::move(*blocks);
  return split_into_blocks(hierarchy.trials, hierarchy.recordings, block_count.value_or(default_block_count));
}

CrossValidationDesign DesignBuilder::make_design(const SamplePlan& sample_plan, std::uint64_t seed) const {
  CrossValidationDesign design{regression_column_ ? 0 : sample_plan.cohort.cells.size(), list_targets(sample_plan)};
  design.units = assign_units(sample_plan, design);
  const auto unit_count = count_groups(design.units);
  const auto& validation = context_.analysis.sections.validation;
  const bool limits_folds = to_lowercase(unit_name_) == "subject" && !validation.leaves_one_out;
  const auto fold_count = validation.fold_count.value_or(
      std::max<std::size_t>(limits_folds ? std::min(unit_count, max_default_subject_fold_count) : unit_count, 2));
  if (fold_count > unit_count) {
    throw InputError(context_.format_location("validation.folds"),
                     fmt::format("{}{} folds require at least as many distinct values of \"{}\", but the data have {}",
                                 prefix_, fold_count, unit_name_, unit_count));
  }
  design.folds =
      fold_count == unit_count ? design.units : assign_stratified_folds(design, fold_count, Random(seed).fork("folds"));
  check_design(sample_plan, design);
  assign_exchangeability_blocks(design, make_sample_hierarchy(sample_plan));
  return design;
}

CrossValidationDesign DesignBuilder::merge_folds(CrossValidationDesign design, const SamplePlan& sample_plan,
                                                 std::uint64_t seed) const {
  constexpr std::size_t max_fold_count = 4;
  const auto fold_count = count_folds(design);
  if (fold_count <= max_fold_count) return design;
  if (uses_block_units()) {  // Adjacent blocks are merged, because their windows may overlap.
    for (auto& fold : design.folds) fold = fold * max_fold_count / fold_count;
  } else {
    design.folds = assign_stratified_folds(design, max_fold_count, Random(seed).fork("probes"));
  }
  assign_exchangeability_blocks(design, make_sample_hierarchy(sample_plan));
  return design;
}

void DesignBuilder::check_design(const SamplePlan& sample_plan, const CrossValidationDesign& design) const {
  const auto& target = context_.analysis.target;
  if (std::ranges::adjacent_find(design.targets, std::not_equal_to()) == design.targets.end()) {
    throw InputError(context_.format_location("target"),
                     fmt::format("{}\"{}\" has only one value, so there is nothing to predict", prefix_, target));
  }
  const auto hierarchy = make_sample_hierarchy(sample_plan);
  if (is_constant_within(hierarchy.subjects, design.targets) && !is_constant_within(hierarchy.subjects, design.folds)) {
    throw InputError(context_.format_location("validation.by"),
                     fmt::format("{}each subject has one \"{}\", so with folds by \"{}\" the model could predict it "
                                 "from subject identity; use \"subject\"",
                                 prefix_, target, unit_name_));
  }
  std::vector<std::set<std::size_t>> folds_by_class(design.class_count);
  for (std::size_t i = 0; i < design.folds.size() && design.class_count > 0; ++i) {
    folds_by_class[sample_plan.dataset.samples[i].cell_index].insert(design.folds[i]);
  }
  DiagnosticList diagnostics;
  if (uses_block_units() &&
      !has_training_samples_in_every_fold(sample_plan.dataset, design, !context_.analysis.sweep.empty())) {
    diagnostics.add(
        context_.format_location("validation.by"),
        prefix_ + "in one fold every training window overlaps a test window; shorten data.window_s, or use more folds");
  }
  for (std::size_t class_index = 0; class_index < design.class_count; ++class_index) {
    if (folds_by_class[class_index].size() > 1) continue;
    diagnostics.add(
        context_.format_location("target"),
        fmt::format("{}the class \"{}\" occurs in {} fold by \"{}\", so it cannot be both trained and tested{}",
                    prefix_, sample_plan.cohort.cells[class_index].front(),
                    folds_by_class[class_index].empty() ? "no" : "only one", unit_name_,
                    unit_name_ == "file" ? "; validation.by \"block\" divides each recording instead" : ""));
  }
  diagnostics.throw_if_any();
}

std::vector<Note> DesignBuilder::list_notes(const SamplePlan& sample_plan, const CrossValidationDesign& design) const {
  const auto hierarchy = make_sample_hierarchy(sample_plan);
  std::vector<Note> notes;
  if (count_groups(hierarchy.subjects) == 1) {
    notes.push_back(make_note("single_subject",
                              "There is one subject, so folds and confidence intervals are based on the unit {}, and "
                              "do not generalise to other subjects.",
                              unit_name_));
  } else if (!is_constant_within(hierarchy.subjects, design.folds)) {
    notes.push_back(make_note(
        "folds_share_subjects",
        "Folds are split by {} and share subjects, so the scores do not generalise to new subjects.", unit_name_));
  }
  if (uses_block_units() && is_constant_within(hierarchy.recordings, design.targets)) {
    notes.push_back(make_note("one_target_per_recording",
                              "Each recording has one target, so the scores may only show that recordings differ."));
  }
  return notes;
}

Decisions DesignBuilder::list_decisions(const SamplePlan& sample_plan, CrossValidationDesign design) const {
  const auto hierarchy = make_sample_hierarchy(sample_plan);
  const bool is_leave_one_out = !uses_block_units() && count_folds(design) == count_groups(design.units);
  const auto permutation_unit = assign_exchangeability_blocks(design, hierarchy);
  return {{"fold_unit", {unit_name_}},
          {"fold_scheme", {is_leave_one_out ? "leave_one_out" : "k_fold"}},
          {"fold_count", {std::to_string(count_folds(design))}},
          {"interval_unit", {count_groups(hierarchy.subjects) > 1 ? "subject" : unit_name_}},
          {"permutation_unit", {permutation_unit}}};
}

}  // namespace spikestudy
