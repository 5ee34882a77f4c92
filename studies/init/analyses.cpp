// Proposes the initial analyses from the columns of the manifest.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "spikestudy/common/text.hpp"
#include "spikestudy/workers/cohort.hpp"
#include "spikestudy/workers/coupling_jobs.hpp"
#include "study_template.hpp"

namespace spikestudy::init {
namespace {

constexpr std::size_t min_fold_count = 3;

/// The distribution of a manifest column's levels over the subjects.
struct ColumnSummary {
  std::string name;
  std::map<std::string, std::map<std::string, std::size_t>> row_counts;  ///< By level and subject.
  std::size_t subject_count = 0;

  ColumnSummary(const TextTable& manifest, std::size_t column, const std::set<std::size_t>& excluded_rows)
      : name(manifest.get_column_names()[column]) {
    std::set<std::string> subject_ids;
    for (std::size_t row = 0; row < manifest.get_row_count(); ++row) {
      if (excluded_rows.contains(row)) continue;
      const auto& subject = manifest.get_text(row, manifest.get_column_index("subject"));
      subject_ids.insert(subject);
      ++row_counts[manifest.is_missing(row, column) ? "" : manifest.get_text(row, column)][subject];
    }
    subject_count = subject_ids.size();
  }

  bool is_factor() const { return row_counts.size() >= 2 && row_counts.size() <= 12 && !row_counts.contains(""); }
  std::size_t get_min_subject_count() const {
    std::size_t min_count = subject_count;
    for (const auto& level : row_counts) min_count = std::min(min_count, level.second.size());
    return min_count;
  }
  /// Returns the minimum number of rows that a subject has in a level.
  std::size_t get_min_row_count() const {
    auto min_count = std::numeric_limits<std::size_t>::max();
    for (const auto& level : row_counts) {
      for (const auto& subject : level.second) min_count = std::min(min_count, subject.second);
    }
    return min_count;
  }
  bool is_within_factor() const { return is_factor() && get_min_subject_count() == subject_count; }
  bool is_between_factor() const {
    std::size_t membership_count = 0;
    for (const auto& level : row_counts) membership_count += level.second.size();
    return is_factor() && membership_count == subject_count && get_min_subject_count() >= 2;
  }
  std::string describe_levels() const {
    Strings levels;
    for (const auto& level : row_counts) levels.push_back(level.first);
    return fmt::format("{} ({})", format_json(name), format_short_list(levels));
  }
};

/// Returns std::nullopt if no column or several columns have that name.
std::optional<std::size_t> find_unique_column(const TextTable& manifest, const std::string& name) {
  std::optional<std::size_t> column;
  DiagnosticList().catch_errors("", [&] { column = manifest.find_column(name); });
  return column;
}

/// Returns the first column in `names` that satisfies `predicate`.
std::optional<ColumnSummary> find_first_factor(const TextTable& manifest, const SampleSummary& samples,
                                               const Strings& names, bool (ColumnSummary::*predicate)() const) {
  for (const auto& name : names) {
    const auto column = find_unique_column(manifest, name);
    if (!column) continue;
    if (ColumnSummary summary(manifest, *column, samples.rows_without_events); (summary.*predicate)()) return summary;
  }
  return std::nullopt;
}

void describe_columns(StudyTemplate& study, const TextTable& manifest) {
  for (std::size_t column = 0; column < manifest.get_column_names().size(); ++column) {
    const ColumnSummary summary(manifest, column, {});
    if (column == manifest.get_column_index("subject") && !summary.row_counts.contains("")) {
      study.report.observations.push_back(format_count(summary.subject_count, "subject") + ".");
    } else if ((summary.is_within_factor() && summary.row_counts.size() < manifest.get_row_count()) ||
               summary.is_between_factor()) {
      study.report.observations.push_back(fmt::format(
          "A factor {} subjects: {}.", summary.is_within_factor() ? "within" : "between", summary.describe_levels()));
    }
  }
}

/// Whether there are enough units to cross-validate the events or, without events, the levels of `column`.
bool can_cross_validate(std::size_t subject_count, std::size_t recording_count, const SampleSummary& samples,
                        const std::optional<ColumnSummary>& column) {
  if (subject_count > 1) return subject_count >= min_fold_count;
  // With one recording, folds are blocks of its trials.
  if (samples.events.size() > 1) return !samples.is_fmri || recording_count == 1 || recording_count >= min_fold_count;
  return column && column->get_min_row_count() >= min_fold_count;
}

/// Returns the `exclude` key for the recordings that lack the events, by task or condition if that separates them.
std::string make_exclude_key(const TextTable& manifest, const std::set<std::size_t>& rows) {
  if (rows.empty()) return "";
  for (const std::string name : {"task", "condition", "file"}) {
    const auto column = find_unique_column(manifest, name);
    if (!column) continue;
    std::set<std::string> levels;
    for (const auto row : rows) levels.insert(manifest.get_text(row, *column));
    bool is_separating = true;
    for (std::size_t row = 0; row < manifest.get_row_count(); ++row) {
      const bool is_excluded = !manifest.is_missing(row, *column) && levels.contains(manifest.get_text(row, *column));
      is_separating = is_separating && is_excluded == rows.contains(row);
    }
    if (is_separating)
      return fmt::format(R"(, "exclude": {{ "{}": {} }})", name, format_json(Strings(levels.begin(), levels.end())));
  }
  return "";
}

void add_analysis(StudyTemplate& study, const std::string& name, const std::string& keys, const std::string& comment) {
  study.analyses.push_back({name, fmt::format("{{ {}{} }}", keys, study.common_analysis_keys), comment});
  study.report.decisions.push_back(fmt::format("Analysis {}: {}", format_json(name), comment));
}

/// `limits_folds` is true if the default, one fold per recording, would give too many folds.
void add_prediction(StudyTemplate& study, const std::string& type, const std::string& target, bool limits_folds,
                    const SampleSummary& samples) {
  auto keys = fmt::format(R"("type": "{}", "target": {})", type, format_json(target));
  if (limits_folds) keys += R"(, "validation": { "folds": 6 })";
  if (type == "classification" && samples.channel_count > 1000) keys += R"(, "selection": { "count": 100 })";
  add_analysis(study, to_lowercase(target), keys, fmt::format("Predicts {} in held-out data.", format_json(target)));
}

}  // namespace

void choose_analyses(StudyTemplate& study, const TextTable& manifest, const SampleSummary& samples) {
  describe_columns(study, manifest);
  study.common_analysis_keys = make_exclude_key(manifest, samples.rows_without_events);
  const auto recording_count = manifest.get_row_count() - samples.rows_without_events.size();
  const ColumnSummary subjects(manifest, manifest.get_column_index("subject"), samples.rows_without_events);
  const bool has_subject_ids = !subjects.row_counts.contains("");
  Strings between_names{"group", "folder"};
  Strings within_names{"condition", "task", "class", "label", "time", "session", "folder"};
  if (study.options.is_series) {
    // The factors of a series have no conventional names.
    between_names.insert(between_names.end(), within_names.begin(), within_names.end());
    for (std::size_t index = 0; index < manifest.get_column_names().size(); ++index) {
      const auto& name = manifest.get_column_names()[index];
      if (manifest.is_numeric(index) || name == "file" || name == "subject" || name == "events" ||
          is_reserved_for_factors(name))
        continue;
      between_names.push_back(name);
      within_names.push_back(name);
    }
  }
  const auto between_factor = find_first_factor(manifest, samples, between_names, &ColumnSummary::is_between_factor);
  const auto column = find_first_factor(manifest, samples, within_names, &ColumnSummary::is_within_factor);
  Strings within_factors;
  if (samples.events.size() > 1) {
    within_factors = {samples.event_factor};
  } else if (column && has_subject_ids) {
    within_factors = {column->name};
  }

  const std::size_t unit_count = subjects.subject_count > 1 ? subjects.subject_count : recording_count;
  const bool limits_folds = subjects.subject_count == 1 && recording_count > 12;
  if (has_subject_ids && !within_factors.empty() &&
      can_cross_validate(subjects.subject_count, recording_count, samples, column))
    add_prediction(study, "classification", within_factors.front(), limits_folds, samples);
  if (between_factor && between_factor->get_min_subject_count() >= min_fold_count)
    add_prediction(study, "classification", between_factor->name, limits_folds, samples);
  if (const auto target = find_unique_column(manifest, "target");
      has_subject_ids && target && manifest.is_numeric(*target) && unit_count >= min_fold_count) {
    add_prediction(study, "regression", manifest.get_column_names()[*target], limits_folds, samples);
  }
  if (samples.is_fmri && !study.analyses.empty()) return;  // Voxels belong to no scalp site.

  auto keys = fmt::format(R"("type": "connectivity", "within": {}, "between": {})", format_json(within_factors),
                          format_json(between_factor ? Strings{between_factor->name} : Strings{}));
  const bool has_anova = !has_subject_ids || subjects.subject_count >= min_fold_count;
  if (!has_anova) keys += R"(, "anova": false)";
  if (samples.is_fmri) keys += R"(, "encoder": { "method": "rate" })";  // A few volumes have too few changes for tbr.
  const auto max_model_count = recording_count * std::max<std::size_t>(samples.events.size(), 1);
  if (!samples.is_fmri && samples.channel_count > 1 &&
      is_within_coupling_limits(samples.channel_count, max_model_count))
    keys += R"(, "coupling": true)";
  add_analysis(study, "weights", keys,
               fmt::format("Trains a cube for each subject{}{}{}",
                           within_factors.empty() ? "" : " and " + format_json(within_factors.front()),
                           between_factor ? ", and compares by " + format_json(between_factor->name) : "",
                           has_anova ? "." : "; too few subjects for an ANOVA."));
}

}  // namespace spikestudy::init
