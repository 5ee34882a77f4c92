#pragma once

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "core/readers/file_builders.hpp"
#include "support/process.hpp"

namespace spikestudy {

using testing::HasSubstr;
using testing::Not;
using Labels = std::vector<std::string>;

/// Returns `values` as CSV at 0.5 microvolts per count, as in the file builders. Empty `labels` omit the header.
inline std::string make_csv(const Labels& labels, const RawChannels& values) {
  auto text = labels.empty() ? "" : fmt::format("{}\n", fmt::join(labels, ","));
  for (std::size_t t = 0; t < values.front().size(); ++t) {
    for (const auto& channel : values)
      text += fmt::format("{}{}", channel[t] * 0.5, &channel == &values.back() ? '\n' : ',');
  }
  return text;
}

inline std::string make_edf(const Labels& labels, const RawChannels& values, const std::string& record_duration_s = "1",
                            std::size_t value_bytes = 2) {
  const std::size_t record_count = values.front().size() / 100;
  EdfBuilder builder{.signals = {},
                     .record_count = record_count,
                     .declared_record_count = std::to_string(record_count),
                     .record_duration_s = record_duration_s,
                     .value_bytes = value_bytes};
  for (std::size_t c = 0; c < labels.size(); ++c) builder.signals.push_back({labels[c], values[c]});
  return builder.build_bytes();
}

/// A temporary directory with recordings and a study, which tests run through the command line.
class CommandLineFixture : public testing::Test {
 protected:
  std::filesystem::path write_input(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories((directory / name).parent_path());
    return directory.create_file(name, content);
  }

  /// Writes a study with one connectivity analysis of manifest.csv.
  void write_study(const std::string& data_keys = "", const std::string& analysis_keys = "") const {
    write_input("study.json", fmt::format(R"({{"data": {{{} "manifest": "manifest.csv"}}, "cube": {{"box": [5, 5, 5]}},
                                      "analyses": {{"w": {{{} "type": "connectivity", "anova": false}}}}}})",
                                          data_keys, analysis_keys));
  }

  /// Runs `spikestudy plan`, expects `expected_exit_code`, and returns stdout followed by stderr.
  std::string run_plan(int expected_exit_code, std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"plan", directory / "study.json"});
    const auto result = test::run_program(options);
    EXPECT_EQ(result.exit_code, expected_exit_code) << result.stderr_text;
    return result.stdout_text + result.stderr_text;
  }

  void run_study() const {
    const auto result =
        test::run_program({"run", directory / "study.json", "--store", directory / "s.db", "--workers", "1"});
    EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
  }

  /// Returns the rows as CSV, without the header.
  std::string run_query(const std::string& sql) const {
    const auto result = test::run_program({"query", directory / "s.db", sql});
    EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
    return result.stdout_text.substr(result.stdout_text.find('\n') + 1);
  }

  const test::TemporaryDirectory directory;
  const Labels labels{"F3", "F4", "P7", "P8"};
};

}  // namespace spikestudy
