#pragma once

#include "planning/analysis_context.hpp"

namespace spikestudy {

/// The samples of one recording at one level of the event factor or, without events, all samples of the recording.
struct RecordingCondition {
  std::size_t row = 0;
  std::size_t event_index = 0;  ///< Index into DataParameters::events.
};

/// A manifest column, or the event factor, read as categories.
class Factor {
 public:
  /// `key` is the study file key that specifies `name`, for error messages. Throws InputError if there is no such
  /// factor.
  Factor(const AnalysisContext& context, const std::string& name, const std::string& key);

  const std::string& get_name() const { return name_; }
  /// Returns the levels in order of first appearance in the manifest, including rows that the analysis does not select.
  const std::vector<std::string>& get_levels() const { return levels_; }
  bool has_level(RecordingCondition recording_condition, std::span<const std::string> levels) const;
  /// Throws InputError if the manifest's cell is empty.
  std::size_t get_level_index(RecordingCondition recording_condition) const;
  const std::string& get_level(RecordingCondition recording_condition) const {
    return levels_[get_level_index(recording_condition)];
  }

 private:
  std::string name_;
  const TextTable* table_;
  std::optional<std::size_t> column_;
  std::vector<std::string> levels_;
  std::map<std::string, std::size_t> level_indices_;
};

/// Returns the factors called `names`. Throws an InputError that lists every name that is unknown, repeated or reserved
/// for a column of the result tables.
std::vector<Factor> make_factors(const AnalysisContext& context, std::span<const std::string> names,
                                 const std::string& key, bool (*is_reserved)(std::string_view));

/// The data for one run of an analysis, after `where`, `exclude` and `split_by` are applied.
struct DataSubset {
  OrderedMap<std::string> split_levels;
  std::vector<RecordingCondition> recording_conditions;  ///< In the manifest's order.

  /// Returns a prefix for job labels and messages, such as "group D+, ". It is empty if the analysis is not split.
  std::string format_prefix() const;
};

/// Returns the recording conditions that pass `where` and `exclude`, ignoring any filter on `ignored_column`. A filter
/// that names an unknown factor or level adds to `diagnostics`.
std::vector<RecordingCondition> select_recording_conditions(const AnalysisContext& context, DiagnosticList& diagnostics,
                                                            std::optional<std::size_t> ignored_column = {});

/// Returns the distinct manifest rows of `recording_conditions` in ascending order.
std::vector<std::size_t> list_rows(std::span<const RecordingCondition> recording_conditions);

/// Returns one subset per combination of `split_by` levels. Throws InputError if a filter or factor is invalid, or if
/// no recording is selected.
std::vector<DataSubset> split_dataset(const AnalysisContext& context);

}  // namespace spikestudy
