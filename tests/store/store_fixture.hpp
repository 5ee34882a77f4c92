#pragma once

#include <gmock/gmock.h>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/store/packing.hpp"
#include "spikestudy/store/reader.hpp"
#include "spikestudy/store/writer.hpp"
#include "support/files.hpp"

namespace spikestudy::test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;
using Rows = std::vector<Row>;

inline auto throws_input_error(const std::string& expected_message) {
  return ThrowsMessage<InputError>(HasSubstr(expected_message));
}

inline JobRecord make_job_record(const std::string& value, std::vector<Table> tables = {},
                                 std::vector<Blob> blobs = {}) {
  JobRecord job{
      .key = Hasher().add(value).finish(), .kind = "test", .result = {value, std::move(blobs), std::move(tables)}};
  pack_result(job.result);
  return job;
}

/// Returns the progress of the analyses "a" and "b", which every test study has.
inline Progress make_progress(bool is_a_complete, bool is_b_complete) {
  return {.analyses = {{.is_complete = is_a_complete}, {.is_complete = is_b_complete}}};
}

class StoreTest : public ::testing::Test {
 protected:
  std::unique_ptr<StoreWriter> open_writer(const std::string& study = "s", const std::string& settings = "{}") const {
    const Revision revision{study, Hasher().add(study).add(settings).finish(), settings, {}, {{"a", "t"}, {"b", "t"}}};
    return std::make_unique<StoreWriter>(store_path, revision, RunMetadata{"run", "1"}, 1.0,
                                         [] { throw std::logic_error("blocked"); });
  }

  /// Commits a study whose analysis "a" consists of one job that produces `table`.
  void store_table(const Table& table, const std::string& study = "s", const std::string& settings = "{}") const {
    const auto writer = open_writer(study, settings);
    auto job = make_job_record(study + settings, {table});
    const auto stored_job = writer->get_job_index().find(job.key);
    writer->complete_analysis(0, {stored_job ? stored_job->id : writer->add_job(job).id});
    writer->commit(make_progress(true, false));
  }

  Rows run_query(const std::string& sql) const { return StoreReader(store_path).execute_query(sql).rows; }

  TemporaryDirectory directory;
  std::filesystem::path store_path = directory / "study.sqlite";
};

}  // namespace spikestudy::test
