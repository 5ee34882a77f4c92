#include "spikestudy/common/table.hpp"

#include <gtest/gtest.h>

#include <sstream>

namespace spikestudy::test {
namespace {

std::string format_table(const Table& table, TableFormat format) {
  std::ostringstream out;
  write_table(out, table, format);
  return out.str();
}

TEST(Table, CsvEscapesTextAndKeepsFullPrecision) {
  const Table table{"", {"a", "b"}, {{"=1+1", 1.0 / 3}, {"say \"x\", y", Cell()}, {"-1", std::int64_t{-2}}}};
  EXPECT_EQ(format_table(table, TableFormat::csv), "a,b\n'=1+1,0.3333333333333333\n\"say \"\"x\"\", y\",\n-1,-2\n");
}

TEST(Table, JsonRenamesDuplicateColumns) {
  EXPECT_EQ(format_table({"", {"a", "a"}, {{"007", Cell()}}}, TableFormat::json),
            "[\n{\"a\":\"007\",\"a_\":null}\n]\n");
}

TEST(Table, AlignsTextLeftAndRoundedNumbersRight) {
  EXPECT_EQ(format_table({"", {"name", "p"}, {{"x", 1.0 / 3}, {"y", 2.0}}}, TableFormat::table),
            "name       p\nx     0.3333\ny          2\n");
}

}  // namespace
}  // namespace spikestudy::test
