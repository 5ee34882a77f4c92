#include "row_selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

struct RowFilter {
  std::size_t column;
  std::vector<std::string> levels;
  bool keeps_matches;

  bool matches_row(const TextTable& manifest, std::size_t row) const {
    return std::ranges::count(levels, normalize_level(manifest.get_text(row, column)), normalize_level) > 0;
  }
};

bool matches_any_row(const RowFilter& filter, const TextTable& manifest) {
  for (std::size_t row = 0; row < manifest.get_row_count(); ++row) {
    if (filter.matches_row(manifest, row)) return true;
  }
  return false;
}

std::vector<RowFilter> list_row_filters(const StoredClassifier& stored_classifier, const TextTable& manifest,
                                        bool allows_new_classes) {
  const auto& analysis = stored_classifier.context.analysis;
  std::vector<RowFilter> filters;
  const auto add_filter = [&](const std::string& name, std::vector<std::string> levels, bool keeps_matches,
                              bool is_split) {
    const auto column = manifest.find_column(name);
    if (!column || analysis.sections.data.is_event_factor(name)) return;
    if (column == manifest.find_column(analysis.target)) {
      if (allows_new_classes) return;
      // Classes that --learn has added are predictable too.
      if (keeps_matches) std::ranges::copy(stored_classifier.class_names, std::back_inserter(levels));
      if (!keeps_matches)
        std::erase_if(levels,
                      [&](const auto& level) { return std::ranges::count(stored_classifier.class_names, level) > 0; });
    }
    RowFilter filter{*column, std::move(levels), keeps_matches};
    // Filters on `subject` and `file` selected the training data, and do not apply to new recordings. The exception is
    // a classifier that was split by such a column, if the manifest contains its level.
    const bool is_identifier_column =
        column == manifest.find_column("subject") || column == manifest.find_column("file");
    if (!is_identifier_column || (is_split && matches_any_row(filter, manifest))) filters.push_back(std::move(filter));
  };
  for (const auto& [name, levels] : analysis.where) add_filter(name, levels, true, false);
  for (const auto& [name, levels] : analysis.exclude) add_filter(name, levels, false, false);
  for (const auto& [name, level] : stored_classifier.subset_levels) add_filter(name, {level}, true, true);
  return filters;
}

}  // namespace

RowSelection select_inference_rows(const StoredClassifier& stored_classifier, const TextTable& manifest,
                                   bool allows_new_classes) {
  RowSelection selection;
  for (std::size_t row = 0; row < manifest.get_row_count(); ++row) selection.rows.insert(row);
  for (const auto& filter : list_row_filters(stored_classifier, manifest, allows_new_classes)) {
    const auto removed_count = std::erase_if(selection.rows, [&](std::size_t row) {
      return !manifest.is_missing(row, filter.column) && filter.matches_row(manifest, row) != filter.keeps_matches;
    });
    if (removed_count == 0) continue;
    const std::set levels(filter.levels.begin(), filter.levels.end());
    const auto& column_name = manifest.get_column_names()[filter.column];
    const auto condition = fmt::format("the classifier was trained only where {} is {}{}", column_name,
                                       filter.keeps_matches ? "" : "not ", fmt::join(levels, " or "));
    if (selection.rows.empty()) {
      throw InputError(manifest.get_path().string(),
                       fmt::format("has no row to predict, as {}; to apply it to other recordings anyway, remove the "
                                   "column \"{}\"",
                                   condition, column_name));
    }
    selection.notes.push_back(fmt::format("{} of the {} rows of {} were skipped, as {}.", removed_count,
                                          manifest.get_row_count(), manifest.get_path().string(), condition));
  }
  return selection;
}

}  // namespace spikestudy
