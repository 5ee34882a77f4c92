#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <nlohmann/json.hpp>

#include "spikestudy/common/table.hpp"
#include "store/store_fixture.hpp"
#include "support/process.hpp"

namespace spikestudy::test {

using ::testing::AllOf;
using ::testing::Not;
using StringList = std::vector<std::string>;

/// Runs commands on a store of the study tests/data/store/study.json.
class StoreCommandTest : public ::testing::Test {
 protected:
  ProcessResult run_command(const std::string& name, StringList arguments = {}) const {
    arguments.insert(arguments.begin(), {name, store_path});
    return run_program(arguments);
  }
  nlohmann::json run_json_command(const std::string& name, StringList arguments = {}) const {
    arguments.insert(arguments.end(), {"--format", "json"});
    const auto result = run_command(name, arguments);
    EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
    return nlohmann::json::parse(result.stdout_text);
  }
  /// Returns the first cell of the query's result as text.
  std::string query_cell(const std::string& sql) const {
    return format_cell(StoreReader(store_path).execute_query(sql).rows.at(0).at(0));
  }
  void execute_sql(const std::string& sql) const { SQLite::Database(store_path, SQLite::OPEN_READWRITE).exec(sql); }

  static void expect_exit(const ProcessResult& result, int expected_exit_code, const std::string& expected_output) {
    EXPECT_EQ(result.exit_code, expected_exit_code);
    EXPECT_THAT(expected_exit_code == 2 ? result.stderr_text : result.stdout_text, HasSubstr(expected_output));
  }

  TemporaryDirectory directory;
  std::string store_path = directory / "study.sqlite";
};

/// Creates the store by running the study with the current build.
class SmallStudyTest : public StoreCommandTest {
 protected:
  void SetUp() override {
    std::filesystem::copy(get_source_directory() / "tests/data/store/study.json", directory.get_path());
    run_program({"synth", directory / "data", "--people", "2", "--seconds", "2", "--rate-hz", "125"});
    ASSERT_EQ(run_study().exit_code, 0);
  }
  ProcessResult run_study(StringList arguments = {}) const {
    arguments.insert(arguments.begin(), {"run", directory / "study.json", "--workers", "1"});
    return run_program(arguments);
  }
};

}  // namespace spikestudy::test
