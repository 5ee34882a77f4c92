#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/process.hpp"

namespace spikestudy::test {

/// A temporary directory with a study file and its store, accessed through the command line.
class StudyDirectoryTest : public testing::Test {
 protected:
  /// Writes a synthetic cohort into data/.
  void generate_cohort(std::vector<std::string> options = {"--people", "2", "--seconds", "4"}) const {
    options.insert(options.begin(), {"synth", directory / "data"});
    ASSERT_EQ(run_program(options).exit_code, 0);
  }

  std::vector<std::string> make_run_arguments(const std::vector<std::string>& options) const {
    std::vector<std::string> arguments{"run", directory / "study.json", "--store", store_path};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return arguments;
  }

  ProcessResult run_study(const std::vector<std::string>& options = {}) const {
    auto result = run_program(make_run_arguments(options));
    EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
    return result;
  }

  nlohmann::json get_status() const { return run_json_command({"status", store_path}); }
  nlohmann::json run_query(const std::string& sql) const { return run_json_command({"query", store_path, sql}); }

  static nlohmann::json run_json_command(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--format", "json"});
    const auto result = run_program(arguments);
    if (result.exit_code != 0) throw std::runtime_error(result.stderr_text);
    return nlohmann::json::parse(result.stdout_text);
  }

  TemporaryDirectory directory;
  std::string store_path = directory / "study.sqlite";
};

}  // namespace spikestudy::test
