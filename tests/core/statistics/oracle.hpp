#pragma once

// Helpers for comparing results with the reference values from R and scikit-learn in tests/data/statistics.

#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/common/table.hpp"
#include "spikestudy/readers/text_table.hpp"
#include "spikestudy/statistics/anova.hpp"
#include "support/files.hpp"

namespace spikestudy::test {

using Names = std::vector<std::string>;

inline std::filesystem::path get_oracle_path(const std::string& name) {
  return get_source_directory() / "tests/data/statistics" / name;
}

inline Json load_json(const std::filesystem::path& file) { return Json::parse(read_file(file)); }

inline std::vector<std::filesystem::path> list_json_files(const std::filesystem::path& directory) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    if (entry.path().extension() == ".json") files.push_back(entry.path());
  }
  return files;
}

/// Loads the rows that match every column value in `row_filter`. Every column except `subject` and `value` is a factor.
inline LongTable load_long_table(const std::filesystem::path& path, const Json& row_filter = Json::object()) {
  const TextTable file(path);
  LongTable table{file.get_column_names()};
  std::erase(table.factors, "subject");
  std::erase(table.factors, "value");
  for (std::size_t row = 0; row < file.get_row_count(); ++row) {
    Observation observation{file.get_text(row, file.get_column_index("subject")),
                            {},
                            file.get_optional_number(row, file.get_column_index("value")).value_or(undefined_value)};
    for (const auto& factor : table.factors)
      observation.levels.push_back(file.get_text(row, file.get_column_index(factor)));
    bool is_selected = true;
    for (const auto& entry : row_filter.items())
      is_selected &= entry.value() == file.get_text(row, file.get_column_index(entry.key()));
    if (is_selected) table.rows.push_back(observation);
  }
  return table;
}

inline AnovaDesign parse_anova_design(const Json& oracle) { return {oracle["within"], oracle["between"]}; }

inline Json to_json_rows(const Table& table) {
  std::ostringstream text;
  write_table(text, table, TableFormat::json);
  return Json::parse(text.str());
}

inline void expect_close(double actual, double expected, double tolerance = 1e-8) {
  EXPECT_NEAR(actual, expected, expected == 0 ? 1e-12 : tolerance * std::abs(expected));
}

/// Expects `actual` to match every field of `expected` that is not in `skipped_keys`.
inline void expect_fields(const Json& actual, const Json& expected, const Names& skipped_keys = {},
                          double tolerance = 1e-8) {
  for (const auto& field : expected.items()) {
    if (std::ranges::count(skipped_keys, field.key()) > 0) continue;
    SCOPED_TRACE(field.key());
    const auto& value = actual.at(field.key());
    if (value.is_number() && field.value().is_number()) {
      expect_close(value, field.value(), tolerance);
    } else {
      EXPECT_EQ(value, field.value());
    }
  }
}

/// Expects the same effects, with the same names and in the same order.
inline void expect_effects(const Json& actual, const Json& expected, const Names& skipped_keys = {},
                           double tolerance = 1e-8) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    SCOPED_TRACE(expected[i]["effect"].get<std::string>());
    expect_fields(actual[i], expected[i], skipped_keys, tolerance);
  }
}

}  // namespace spikestudy::test
