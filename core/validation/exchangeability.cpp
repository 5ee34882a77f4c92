#include "spikestudy/validation/exchangeability.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "spikestudy/statistics/estimates.hpp"
#include "spikestudy/statistics/permutation.hpp"

namespace spikestudy {
namespace {

GroupIds combine_ids(const GroupIds& first, const GroupIds& second) {
  return assign_group_ids(first.size(), [&](std::size_t i) { return std::pair(first[i], second[i]); });
}

GroupIds assign_label_ids(const std::vector<double>& targets) {
  return assign_group_ids(targets.size(), [&](std::size_t i) { return targets[i]; });
}

/// Each element has one label and belongs to one sequence, and elements are numbered chronologically. Adjacent elements
/// share slow drift, so elements whose labels occur in runs are not individually exchangeable.
std::optional<GroupIds> find_label_runs(const GroupIds& elements, const GroupIds& sequences, const GroupIds& labels) {
  GroupIds sample_by_element(count_groups(elements));
  for (std::size_t i = 0; i < elements.size(); ++i) sample_by_element[elements[i]] = i;
  std::vector<std::vector<std::size_t>> label_sequences(count_groups(sequences));
  GroupIds run_by_element;
  for (std::size_t run_count = 0; const auto sample_index : sample_by_element) {
    auto& sequence = label_sequences[sequences[sample_index]];
    if (sequence.empty() || sequence.back() != labels[sample_index]) ++run_count;
    sequence.push_back(labels[sample_index]);
    run_by_element.push_back(run_count - 1);
  }
  if (!has_label_runs(label_sequences)) return std::nullopt;
  return assign_group_ids(elements.size(), [&](std::size_t i) { return run_by_element[elements[i]]; });
}

/// Returns the logarithm of the number of distinct assignments of labels to blocks within the strata.
double compute_log_arrangement_count(const GroupIds& blocks, const GroupIds& strata, const GroupIds& labels) {
  std::map<std::size_t, double> block_counts;
  std::map<std::pair<std::size_t, std::size_t>, double> label_counts;
  std::set<std::size_t> counted_blocks;
  double log_count = 0;
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (!counted_blocks.insert(blocks[i]).second) continue;
    log_count += std::log(++block_counts[strata[i]] / ++label_counts[{strata[i], labels[i]}]);
  }
  return log_count;
}

}  // namespace

std::string find_time_confound(const CrossValidationDesign& design, const SampleHierarchy& hierarchy) {
  const auto& targets = design.targets;
  if (count_groups(hierarchy.recordings) == 1) {
    std::size_t run_count = 1;
    for (std::size_t i = 1; i < targets.size(); ++i) run_count += targets[i] != targets[i - 1] ? 1 : 0;
    if (run_count > design.class_count) return "";
    return "each class fills one part of the recording, so the classes are confounded with time and slow drift";
  }
  if (!hierarchy.recording_ranks || !is_constant_within(hierarchy.recordings, targets)) return "";
  // Regression targets cannot be exchanged in runs, so any run of high or low values is a confound.
  const double mean = compute_mean(targets);
  const auto labels = design.class_count > 0
                          ? assign_label_ids(targets)
                          : assign_group_ids(targets.size(), [&](std::size_t i) { return targets[i] > mean; });
  const auto runs = find_label_runs(*hierarchy.recording_ranks, hierarchy.subjects, labels);
  if (!runs || (design.class_count > 0 && count_groups(*runs) > design.class_count)) return "";
  return "the target follows the order of the column run, so it is confounded with time and slow drift";
}

std::optional<GroupIds> find_trial_label_runs(const SampleHierarchy& hierarchy, const std::vector<double>& targets) {
  if (is_constant_within(hierarchy.recordings, targets) || !is_constant_within(hierarchy.trials, targets))
    return std::nullopt;
  return find_label_runs(hierarchy.trials, hierarchy.recordings, assign_label_ids(targets));
}

std::string assign_exchangeability_blocks(CrossValidationDesign& design, const SampleHierarchy& hierarchy) {
  const auto labels = assign_label_ids(design.targets);
  std::string block_name;
  std::optional<GroupIds> runs;
  if (is_constant_within(hierarchy.subjects, labels)) {
    block_name = "subject";
    design.blocks = hierarchy.subjects;
    design.strata.assign(labels.size(), 0);
  } else if (!is_constant_within(hierarchy.recordings, labels)) {
    block_name = "trial";
    design.blocks = combine_ids(hierarchy.trials, labels);
    design.strata = is_constant_within(hierarchy.trials, labels) ? hierarchy.recordings : hierarchy.trials;
    runs = find_trial_label_runs(hierarchy, design.targets);
  } else if (count_groups(hierarchy.subjects) > 1) {
    block_name = "condition";
    design.blocks = combine_ids(hierarchy.subjects, labels);
    design.strata = hierarchy.subjects;
  } else {
    block_name = "recording";
    design.blocks = hierarchy.recordings;
    design.strata = hierarchy.subjects;
    if (design.class_count > 0)
      runs = find_label_runs(hierarchy.recording_ranks.value_or(hierarchy.recordings), hierarchy.subjects, labels);
    // A single run per class indicates either a manifest that is sorted by label or a confound that
    // find_time_confound() reports.
    if (runs && count_groups(*runs) == count_groups(labels)) runs.reset();
  }
  if (runs) {
    block_name = "label_run";
    design.blocks = *runs;
  }

  // Stratifying by fold preserves each fold's label distribution under permutation, so it is done unless it prevents
  // all exchanges. With label runs, which are few, it must also leave enough arrangements for a small p value.
  constexpr double min_run_arrangement_count = 199.5;
  const auto fold_strata = combine_ids(design.strata, design.folds);
  if (is_constant_within(design.blocks, fold_strata) && count_groups(fold_strata) * 2 <= count_groups(design.blocks) &&
      !is_constant_within(fold_strata, labels) &&
      (!runs ||
       compute_log_arrangement_count(design.blocks, fold_strata, labels) > std::log(min_run_arrangement_count))) {
    design.strata = fold_strata;
  }
  return block_name;
}

}  // namespace spikestudy
