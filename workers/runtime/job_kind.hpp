#pragma once

#include <string_view>

#include "worker_cache.hpp"

namespace spikestudy {

struct NoDocuments {
  static auto tie_members() { return std::tie(); }
};

/// A kind of job. Each is defined next to its make_*_job() function, and registered in runner.cpp.
struct JobKind {
  std::string_view name;
  /// Increment this with any change, here or in core/, that alters the kind's results. Stored results are then
  /// recomputed.
  int version;
  Result (*run)(const Task&, WorkerCache&);

  /// `documents` is a TypedDocument or a struct of them, which `run` gets back from read_documents().
  template <class Documents>
  Job make_job(std::string parameters, Documents documents, std::vector<Hash> input_keys = {}) const {
    return {std::string(name), version, std::move(parameters), flatten_documents(std::move(documents)),
            std::move(input_keys)};
  }
};

extern const JobKind sample_count_kind;
extern const JobKind trial_count_kind;
extern const JobKind sample_count_tables_kind;
extern const JobKind description_kind;
extern const JobKind decisions_kind;
extern const JobKind region_tables_kind;
extern const JobKind subject_scores_kind;
extern const JobKind subject_scales_kind;
extern const JobKind mean_scales_kind;
extern const JobKind placement_kind;
extern const JobKind series_scales_kind;
extern const JobKind subject_models_kind;
extern const JobKind weight_tables_kind;
extern const JobKind channel_tests_kind;
extern const JobKind group_models_kind;
extern const JobKind waveforms_kind;
extern const JobKind jackknife_models_kind;
extern const JobKind jackknife_table_kind;
extern const JobKind coupling_models_kind;
extern const JobKind coupling_tables_kind;
extern const JobKind coupling_tests_kind;
extern const JobKind fold_kind;
extern const JobKind final_fold_kind;
extern const JobKind classifier_kind;
extern const JobKind baseline_kind;
extern const JobKind max_statistic_kind;
extern const JobKind baseline_max_statistic_kind;
extern const JobKind score_tables_kind;

template <class T>
std::vector<T> parse_inputs(const Task& task) {
  std::vector<T> values;
  values.reserve(task.inputs.size());
  for (const auto& input : task.inputs) values.push_back(parse_json<T>(input));
  return values;
}

inline std::vector<Hash> make_input_list(const std::optional<Hash>& key) {
  return key ? std::vector{*key} : std::vector<Hash>{};
}

}  // namespace spikestudy
