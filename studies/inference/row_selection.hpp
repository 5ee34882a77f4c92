#pragma once

#include "stored_classifier.hpp"

namespace spikestudy {

struct RowSelection {
  std::set<std::size_t> rows;
  std::vector<std::string> notes;
};

/// Returns the rows of `manifest` that match the classifier's `where`, `exclude` and `split_by` levels. A filter
/// applies only to rows that have a value in its column. If `allows_new_classes` is true, filters on the target are
/// ignored. Throws InputError if no row matches.
RowSelection select_inference_rows(const StoredClassifier& stored_classifier, const TextTable& manifest,
                                   bool allows_new_classes);

}  // namespace spikestudy
