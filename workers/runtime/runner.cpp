#include "spikestudy/workers/runner.hpp"

#include <array>

#include "job_kind.hpp"
#include "spikestudy/workers/checksum.hpp"

namespace spikestudy {
namespace {

constexpr std::array job_kinds{&sample_count_kind,
                               &trial_count_kind,
                               &sample_count_tables_kind,
                               &subject_scales_kind,
                               &mean_scales_kind,
                               &placement_kind,
                               &series_scales_kind,
                               &subject_models_kind,
                               &weight_tables_kind,
                               &channel_tests_kind,
                               &group_models_kind,
                               &waveforms_kind,
                               &jackknife_models_kind,
                               &jackknife_table_kind,
                               &coupling_models_kind,
                               &coupling_tables_kind,
                               &coupling_tests_kind,
                               &fold_kind,
                               &final_fold_kind,
                               &classifier_kind,
                               &baseline_kind,
                               &score_tables_kind,
                               &description_kind,
                               &subject_scores_kind,
                               &max_statistic_kind,
                               &baseline_max_statistic_kind,
                               &decisions_kind,
                               &region_tables_kind};

/// Returns nullptr if no kind has this name.
const JobKind* find_job_kind(std::string_view name) {
  const auto* const match = std::ranges::find(job_kinds, name, &JobKind::name);
  return match == job_kinds.end() ? nullptr : *match;
}

}  // namespace

int get_job_kind_version(std::string_view kind_name) {
  const auto* const kind = find_job_kind(kind_name);
  return kind == nullptr ? 0 : kind->version;
}

Runner make_runner(const std::vector<InputFile>& files) {
  return [cache = std::make_shared<WorkerCache>(files, worker_cache_bytes)](const Task& task) {
    const auto* const kind = find_job_kind(task.kind);
    if (kind == nullptr) throw std::logic_error("unknown job kind: " + task.kind);
    auto result = kind->run(task, *cache);
    if (result.value.empty()) result.value = "{}";
    result.checksum = compute_checksum(result);
    return result;
  };
}

}  // namespace spikestudy
