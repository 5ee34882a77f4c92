#include "spikestudy/results/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "comparison.hpp"
#include "recomputation.hpp"
#include "spikestudy/store/lineage.hpp"
#include "spikestudy/store/moved_files.hpp"
#include "spikestudy/workers/runner.hpp"

namespace spikestudy {
namespace {

/// Runs the checks of verify_store() and records their results in `report`.
class Verifier {
 public:
  Verifier(const StoreReader& reader, const VerificationRequest& request, VerificationReport& report)
      : reader_(reader), request_(request), report_(report) {}

  void check_database() {
    for (const auto& row : reader_.execute_query("PRAGMA integrity_check").rows) {
      if (row[0] != Cell("ok"))
        record_failure(fmt::format("{}: is corrupt: {}", reader_.get_path().string(), format_cell(row[0])));
    }
    for (const auto& row : reader_.execute_query("SELECT DISTINCT job, name FROM blobs").rows) {
      const auto job = std::get<std::int64_t>(row[0]);
      ++report_.blob_count;
      if (!run_check([&] { reader_.read_blob(job, format_cell(row[1])); })) corrupt_job_ids_.insert(job);
    }
  }

  void check_files(std::span<const InputFile> files, std::span<const std::string> directories) {
    for (auto& [file, cause] : locate_files(files, directories)) {
      if (!cause.empty()) {
        missing_paths_.push_back(file.path.string());
        record_failure(fmt::format("{}: {}", file.path.string(), cause));
      }
      // A worker uses the first file with a given hash, and two files may have the same hash.
      files_.insert(cause.empty() ? files_.begin() : files_.end(), std::move(file));
    }
  }

  void check_jobs(std::span<const std::int64_t> ids, int worker_count) {
    progress_ = {.job_counts = {.total = std::ssize(ids)}, .worker_count = worker_count};
    std::size_t next_index = 0;
    const auto get_next_rerun = [&] {
      std::optional<Rerun> rerun;
      while (!rerun && next_index < ids.size()) {
        const auto id = ids[next_index++];
        run_check([&] { rerun = prepare_rerun(id); });
      }
      return rerun;
    };
    recompute_jobs(get_next_rerun, files_, request_.job_program, worker_count,
                   [&](const Rerun& rerun, const JobOutcome& outcome) {
                     run_check([&] { check_outcome(rerun, outcome); });
                     ++progress_.job_counts.done;
                     request_.on_progress(progress_);
                   });
  }

 private:
  void record_failure(const std::string& message) {
    if (++report_.failure_count > VerificationReport::max_listed_failures) return;
    request_.on_failure(report_.failures.emplace_back(message));
  }
  void record_failure(const Rerun& rerun, std::string_view cause) {
    record_failure(fmt::format("job {}, {} ({}): {}", rerun.id, rerun.job.kind, rerun.job.label, cause));
  }

  /// Calls `action`. If it throws InputError, records a failure and returns false, so that the remaining checks run.
  bool run_check(const std::function<void()>& action) {
    try {
      action();
      return true;
    } catch (const InputError& error) {
      record_failure(error.what());
      return false;
    }
  }

  bool is_document_intact(const Document& document) {
    const auto [entry, is_new] = is_intact_by_document_key_.try_emplace(document.key);
    if (is_new) entry->second = make_document(document.text)->key == document.key;
    return entry->second;
  }

  std::optional<Rerun> prepare_rerun(std::int64_t id) {
    if (corrupt_job_ids_.contains(id)) return std::nullopt;
    Rerun rerun{id, reader_.read_job(id)};
    const auto& job = rerun.job;
    Job planned_job{job.kind, job.version, job.parameters, job.documents};
    for (const auto input_id : job.inputs) {
      auto input_job = reader_.read_job(input_id);
      planned_job.inputs.push_back(input_job.key);
      rerun.inputs.push_back(std::move(input_job.result.value));
    }
    if (!std::ranges::all_of(job.documents, [&](const auto& document) { return is_document_intact(*document); })) {
      record_failure(rerun, "the hash of one of its documents does not match the stored key");
    } else if (Plan().add_job(std::move(planned_job)) != job.key) {
      record_failure(rerun, "its parameters or inputs do not match its key");
    } else if (get_job_kind_version(job.kind) != job.version) {
      ++report_.unsupported_job_counts[{job.kind, job.version}];
      report_.has_unknown_jobs = report_.has_unknown_jobs || job.version > get_job_kind_version(job.kind);
    } else {
      return rerun;
    }
    return std::nullopt;
  }

  void check_outcome(const Rerun& rerun, const JobOutcome& outcome) {
    if (outcome.status == JobOutcome::Status::done) {
      const auto difference = find_first_difference(reader_, rerun.id, rerun.job, outcome.result);
      if (!difference.empty()) return record_failure(rerun, difference);
      ++report_.reproduced_job_count;
    } else if (std::ranges::any_of(missing_paths_,
                                   [&](const auto& path) { return outcome.message.starts_with(path); })) {
      ++report_.missing_input_job_count;
    } else {
      record_failure(rerun, "recomputation failed: " + outcome.message);
    }
  }

  const StoreReader& reader_;
  const VerificationRequest& request_;
  VerificationReport& report_;
  Progress progress_;
  std::vector<InputFile> files_;
  std::vector<std::string> missing_paths_;
  std::set<std::int64_t> corrupt_job_ids_;
  std::map<Hash, bool> is_intact_by_document_key_;
};

std::vector<InputFile> list_input_files(const StoreReader& reader, const std::string& study,
                                        const std::vector<std::int64_t>& job_ids) {
  std::set<std::pair<std::filesystem::path, Hash>> distinct_files;
  if (job_ids.empty()) {
    for (const auto& name : study.empty() ? reader.list_studies() : std::vector{study}) {
      for (const auto& file : reader.read_status(name).files) distinct_files.emplace(file.path, file.sha256);
    }
  } else {
    const auto paths = trace_lineage(reader, "", job_ids).paths;
    for (const auto& file : reader.list_input_files()) {
      const auto match = paths.find(to_hex(file.sha256));
      if (match != paths.end()) distinct_files.emplace(match->second, file.sha256);
    }
  }
  std::vector<InputFile> result;
  result.reserve(distinct_files.size());
  for (const auto& [path, sha256] : distinct_files) result.push_back({path, sha256});
  return result;
}

}  // namespace

VerificationReport verify_store(const StoreReader& reader, const VerificationRequest& request) {
  const auto input_files = list_input_files(reader, request.study, request.job_ids);
  const auto job_ids = request.job_ids.empty() ? reader.list_current_jobs(request.study) : request.job_ids;
  if (job_ids.empty()) throw InputError(reader.get_path().string(), "has no results to verify");
  std::vector<std::int64_t> sampled_ids;
  std::ranges::sample(job_ids, std::back_inserter(sampled_ids),
                      std::llround(std::ceil(request.job_fraction * static_cast<double>(job_ids.size()))),
                      std::mt19937(request.seed));

  VerificationReport report{.file_count = input_files.size(), .job_count = job_ids.size()};
  Verifier verifier(reader, request, report);
  verifier.check_files(input_files, request.data_directories);
  verifier.check_database();
  verifier.check_jobs(sampled_ids, request.worker_count);
  return report;
}

}  // namespace spikestudy
