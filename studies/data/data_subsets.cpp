#include "data_subsets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "checks/manifest_checks.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

std::vector<std::string> list_distinct_values(const TextTable& table, std::size_t column) {
  std::vector<std::string> values;
  std::set<std::string_view> unique_values;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    table.check_encoding(row, column);
    const auto& value = table.get_text(row, column);
    if (!table.is_missing(row, column) && unique_values.insert(value).second) values.push_back(value);
  }
  return values;
}

/// Applies `where` (with `keeps_matches`) or `exclude`, except for any filter on `ignored_column`.
void apply_filters(std::vector<RecordingCondition>& recording_conditions, const AnalysisContext& context,
                   bool keeps_matches, std::optional<std::size_t> ignored_column, DiagnosticList& diagnostics) {
  for (const auto& filter : keeps_matches ? context.analysis.where : context.analysis.exclude) {
    const auto path = fmt::format("{}.{}", keeps_matches ? "where" : "exclude", filter.first);
    diagnostics.catch_errors("", [&] {
      const Factor factor(context, filter.first, path);
      if (ignored_column && context.get_manifest_table().find_column(filter.first) == ignored_column) return;
      for (const auto& level : filter.second) {
        if (std::ranges::find(factor.get_levels(), level) != factor.get_levels().end()) continue;
        diagnostics.add(context.format_location(path), fmt::format("there is no level \"{}\"; {}", level,
                                                                   format_suggestion(level, factor.get_levels())));
      }
      std::erase_if(recording_conditions, [&](RecordingCondition recording_condition) {
        return factor.has_level(recording_condition, filter.second) != keeps_matches;
      });
    });
  }
}

}  // namespace

Factor::Factor(const AnalysisContext& context, const std::string& name, const std::string& key)
    : name_(name), table_(&context.get_manifest_table()), column_(table_->find_column(name)) {
  const auto& data = context.analysis.sections.data;
  if (data.is_event_factor(name)) {
    if (column_) {
      throw InputError(context.format_location("data.event_factor"),
                       fmt::format("the manifest also has a column \"{}\"; choose another name", name));
    }
    for (const auto& event : data.events) levels_.push_back(event.first);
  } else if (column_) {
    levels_ = list_distinct_values(*table_, *column_);
  } else {
    auto known_names = table_->get_column_names();
    if (!data.events.empty()) known_names.push_back(data.event_factor);
    throw InputError(context.format_location(key),
                     fmt::format("{} has no column \"{}\"; {}", table_->get_path().string(), name,
                                 format_suggestion(name, known_names)));
  }
  for (const auto& level : levels_) level_indices_.emplace(level, level_indices_.size());
}

bool Factor::has_level(RecordingCondition recording_condition, std::span<const std::string> levels) const {
  return std::ranges::find(levels, column_ ? table_->get_text(recording_condition.row, *column_)
                                           : levels_[recording_condition.event_index]) != levels.end();
}

std::size_t Factor::get_level_index(RecordingCondition recording_condition) const {
  if (!column_) return recording_condition.event_index;
  const auto match = level_indices_.find(table_->get_text(recording_condition.row, *column_));
  if (match != level_indices_.end()) return match->second;
  throw InputError(table_->format_location(recording_condition.row, *column_),
                   "has no value; enter one, or exclude the row with \"exclude\"");
}

std::vector<Factor> make_factors(const AnalysisContext& context, std::span<const std::string> names,
                                 const std::string& key, bool (*is_reserved)(std::string_view)) {
  DiagnosticList diagnostics;
  std::vector<Factor> factors;
  for (const auto& name : names) {
    const auto is_swept = [&](const auto& axis) { return key == "split_by" && axis.first == to_lowercase(name); };
    if (is_reserved(name) || std::ranges::any_of(context.analysis.sweep, is_swept)) {
      diagnostics.add(
          context.format_location(key),
          fmt::format("the result tables have a column \"{}\", so that name is reserved; rename the manifest column",
                      name));
    } else if (std::ranges::count(names, to_lowercase(name), to_lowercase) > 1) {
      diagnostics.add(context.format_location(key), fmt::format("names \"{}\" twice", name));
    } else {
      diagnostics.catch_errors("", [&] { factors.emplace_back(context, name, key); });
    }
  }
  diagnostics.throw_if_any();
  return factors;
}

std::string DataSubset::format_prefix() const {
  std::string text;
  for (const auto& [factor, level] : split_levels) text += fmt::format("{} {}, ", factor, level);
  return text;
}

std::vector<RecordingCondition> select_recording_conditions(const AnalysisContext& context, DiagnosticList& diagnostics,
                                                            std::optional<std::size_t> ignored_column) {
  const auto event_count = std::max<std::size_t>(context.analysis.sections.data.events.size(), 1);
  std::vector<RecordingCondition> recording_conditions;
  for (std::size_t row = 0; row < context.get_manifest_table().get_row_count(); ++row) {
    for (std::size_t event_index = 0; event_index < event_count; ++event_index)
      recording_conditions.push_back({row, event_index});
  }
  for (const bool keeps_matches : {true, false})
    apply_filters(recording_conditions, context, keeps_matches, ignored_column, diagnostics);
  return recording_conditions;
}

std::vector<std::size_t> list_rows(std::span<const RecordingCondition> recording_conditions) {
  std::set<std::size_t> rows;
  for (const auto recording_condition : recording_conditions) rows.insert(recording_condition.row);
  return {rows.begin(), rows.end()};
}

std::vector<DataSubset> split_dataset(const AnalysisContext& context) {
  const auto& analysis = context.analysis;
  DiagnosticList diagnostics;
  const auto recording_conditions = select_recording_conditions(context, diagnostics);
  diagnostics.throw_if_any();
  if (recording_conditions.empty()) {
    throw InputError(context.format_location(analysis.exclude.empty() ? "where" : "exclude"),
                     analysis.where.empty() || analysis.exclude.empty()
                         ? "leaves no recordings"
                         : "leaves no recordings that \"where\" selects");
  }
  check_required_cells(context, list_rows(recording_conditions));

  const auto factors = make_factors(context, analysis.split_by, "split_by", is_reserved_for_subsets);
  std::map<std::vector<std::size_t>, DataSubset> subsets_by_levels;
  for (const auto recording_condition : recording_conditions) {
    std::vector<std::size_t> level_indices;
    OrderedMap<std::string> split_levels;
    for (const auto& factor : factors) {
      level_indices.push_back(factor.get_level_index(recording_condition));
      split_levels.emplace_back(factor.get_name(), factor.get_level(recording_condition));
    }
    subsets_by_levels.try_emplace(level_indices, DataSubset{split_levels})
        .first->second.recording_conditions.push_back(recording_condition);
  }
  std::vector<DataSubset> subsets;
  subsets.reserve(subsets_by_levels.size());
  for (auto& entry : subsets_by_levels) subsets.push_back(std::move(entry.second));
  return subsets;
}

}  // namespace spikestudy
