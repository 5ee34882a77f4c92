#include "spikestudy/readers/text_table.hpp"

#include "recording_fixture.hpp"

namespace spikestudy {
namespace {

TextTable parse_table(std::string_view text) {
  return TextTable(test::TemporaryDirectory().create_file("t.csv", text));
}

std::string get_table_error(std::string_view text) {
  return capture_input_error([&] { parse_table(text); });
}

std::string get_number_error(std::string_view text) {
  return capture_input_error([&] { parse_table(text).get_number(0, 1); });
}

TEST(TextTable, ParsesCommonDialectsIdentically) {
  for (const std::string_view text : {
           "subject,group,score\n007,D+,1.5\n008,ND,-20\n",
           "\xEF\xBB\xBFsubject,group,score\r\n007,D+,1.5\r\n008,ND,-20",
           "subject,group,score\r007,D+,1.5\r008,ND,-20\r",
           "subject;group;score\n007;D+;1,5\n008;ND;-20,0\n",
           "subject\tgroup\tscore\n007\tD+\t1,5\n008\tND\t-2e1\n",
           "subject,group,score\n007,D+,\"1,5\"\n008,ND,-20\n",
           "\"subject\", \"group\", \"score\"\n\"007\", \"D+\", \"+1.5\"\n\"008\", \"ND\", \"-20\"\n",
           " Subject ,GROUP , Score\n007 , D+\xC2\xA0, 1.5\n  \n\n008,ND,-20\n,,\n,,\n",
           "Our study,,\n,,\nsubject,group,score\n007,D+,1.5\n008,ND,-20\n",
           "Study, wave 2\nsubject;group;score\n007;D+;1,5\n008;ND;-20\n",
           "sep=;\nsubject;group;score;\n007;D+;1.5;\n008;ND;-20;\n",
           ",subject,group,score\n0,007,D+,1.5\n1,008,ND,-20\n",
           "score,notes,group,subject\n1.5,a;b,D+,007\n-20,c;d,ND,008\n",
           "subject,group,score,notes\n007,D+,1.5,\n008,ND,-20,\n",
       }) {
    SCOPED_TRACE(text);
    const auto table = parse_table(text);
    EXPECT_THAT(table.list_levels(table.get_column_index("subject")), ElementsAre("007", "008"));
    EXPECT_THAT(table.list_levels(table.get_column_index("group")), ElementsAre("D+", "ND"));
    EXPECT_EQ(table.get_number(0, table.get_column_index("score")), 1.5);
    EXPECT_EQ(table.get_number(1, table.get_column_index("score")), -20);
  }
}

TEST(TextTable, PreservesQuotedCellsAndLineNumbers) {
  const auto table = parse_table("title\n\na,b\n\"x, \"\"y\"\"\nz\",dir\\f.edf\n5\" disk,2\n");
  EXPECT_EQ(table.get_text(0, 0), "x, \"y\"\nz");
  EXPECT_EQ(table.get_text(0, 1), "dir\\f.edf");
  EXPECT_EQ(table.get_text(1, 0), "5\" disk");
  EXPECT_THAT(table.format_location(1, 1), testing::EndsWith("t.csv, line 6, column \"b\""));
}

TEST(TextTable, ReadsSingleColumn) {
  EXPECT_THAT(parse_table("name\nCz\nPz\n").list_levels(0), ElementsAre("Cz", "Pz"));
}

TEST(TextTable, MissingCellsAreNeitherNumbersNorLevels) {
  const auto table = parse_table("id,x\na,n/a\nb,\nc,NA\nd,NaN\ne,3\n");
  EXPECT_TRUE(table.is_numeric(1));
  EXPECT_FALSE(table.is_numeric(0));
  EXPECT_THAT(table.list_levels(1), ElementsAre("3"));
  EXPECT_EQ(table.get_optional_number(0, 1), std::nullopt);
  EXPECT_EQ(table.get_optional_number(4, 1), 3);
  EXPECT_THAT(capture_input_error([&] { table.get_number(0, 1); }), HasSubstr("line 2, column \"x\": is missing"));
}

TEST(TextTable, RejectsUnsupportedNumberFormats) {
  for (const std::string cell : {"1.234,5", "1,234.5", "1 234", "12 ms", "inf", "1e999", "0x10", "(3)", "3-", "+-3"}) {
    EXPECT_THAT(get_number_error("a;b\nx;" + cell + "\n"),
                HasSubstr("line 2, column \"b\": \"" + cell + "\" is not a"));
  }
}

TEST(TextTable, ResolvesAmbiguousDecimalMarkFromContext) {
  EXPECT_EQ(parse_table("a,b\nx,1.234\n").get_number(0, 1), 1.234);
  EXPECT_EQ(parse_table("a;b\nx;1,234\n").get_number(0, 1), 1.234);
  EXPECT_EQ(parse_table("a;b\nx;1.234\ny;0.5\n").get_number(0, 1), 1.234);
  EXPECT_EQ(parse_table("a\tb\n0,5\t1,234\n").get_number(0, 1), 1.234);
  for (const auto* text : {"a,b\nx,\"1,234\"\n", "a;b\nx;1.234\n", "a\tb\nx\t1,234\n", "a\tb\nx\t1.234\ny\t0,5\n"}) {
    EXPECT_THAT(get_number_error(text), HasSubstr("could be a decimal mark or a thousands separator")) << text;
  }
}

TEST(TextTable, RejectsLevelsThatDifferOnlyInCaseOrSpacing) {
  for (const std::string variant : {"Ärzte a", "ärztea", "ärzte  a", "a\xCC\x88rzte a", "ärzte a."}) {
    const auto table = parse_table("id,group\n1,ärzte a\n2," + variant + "\n");
    EXPECT_THAT(capture_input_error([&] { table.list_levels(1); }), HasSubstr("differs from \"ärzte a\" on line 2"));
  }
}

TEST(TextTable, SuggestsNearestColumnName) {
  const auto table = parse_table("subject,Trial Type\na,b\n");
  EXPECT_EQ(table.get_column_index("trial_type"), 1);
  EXPECT_THAT(capture_input_error([&] { table.get_column_index("subjet"); }), HasSubstr("did you mean \"subject\"?"));
}

TEST(TextTable, RejectsMalformedOrAmbiguousTables) {
  EXPECT_THAT(get_table_error("\n \n"), HasSubstr("is empty"));
  EXPECT_THAT(get_table_error("a,b\nx,M\xFCller\n"), HasSubstr("line 2: is not UTF-8"));
  EXPECT_THAT(get_table_error({"a\0,\0b\0", 6}), HasSubstr("line 1: is not UTF-8"));
  EXPECT_THAT(get_table_error("a,b\n1,2\n3\n4,5\n"), HasSubstr("line 3: has 1 cell where line 1 has 2"));
  EXPECT_THAT(get_table_error("a,b\n1,2\n3,4,5\n4,5\n"), HasSubstr("line 3: has 3 cells"));
  EXPECT_THAT(get_table_error("a,b,c\nx,1,\ny,2,5,\nz,3,\n"), HasSubstr("line 3: has 4 cells"));
  EXPECT_THAT(get_table_error("a,b\nx,1,5\ny,2,5\n"), HasSubstr("line 2: contains values"));
  EXPECT_THAT(get_table_error("a,b\n\"x,1\ny,2\n"), HasSubstr("line 2: a cell that starts with a quote"));
  EXPECT_THAT(capture_input_error([] { parse_table("a,A\n1,2\n").get_column_index("a"); }),
              HasSubstr("line 1: the header has two columns named \"A\""));
  EXPECT_EQ(parse_table("a,A,,c\n1,2,3,4\n").get_number(0, 2),
            4);  // Duplicate and unnamed columns are harmless if unused.
  EXPECT_THAT(get_table_error("1,2\n3,4\n"), HasSubstr("add or complete a header"));
  EXPECT_THAT(get_table_error("a,b\nx,1\na,b\ny,2\n"), HasSubstr("line 3: repeats the header"));
  EXPECT_THAT(get_table_error("a,b\nx,1\ny,2\nTotal,3\n"), HasSubstr("line 4: \"total\" looks like a summary"));
  EXPECT_EQ(parse_table("scale,b\ntotal,1\npart,2\ntotal,3\n").get_row_count(), 3);
}

TEST(Events, ReadsABidsTableInOrderOfOnset) {
  const test::TemporaryDirectory directory;
  const auto file = directory.create_file(
      "e.tsv", "onset\tduration\ttrial_type\ttrial\n9\tn/a\thouse\t2\n5\t1\tn/a\t1\n1.5\t22.5\tface\tn/a\n");
  EXPECT_THAT(read_events(file), ElementsAre(Annotation{1.5, 22.5, "face"}, Annotation{9, 0, "house", 2}));
}

TEST(TextTable, ReportsFormatOfBinaryFile) {
  EXPECT_THAT(get_table_error("PK\x03\x04\x14 xl/workbook.xml"),
              HasSubstr("t.csv: is an Excel workbook, not a text table"));
  EXPECT_THAT(get_table_error("\xD0\xCF\x11\xE0\xA1"), HasSubstr("is an Excel workbook or another Office document"));
  EXPECT_THAT(get_table_error("$FL2@(#) IBM SPSS"), HasSubstr("is an SPSS data file"));
  EXPECT_THAT(get_table_error({"\x01\x02\0\x9F", 4}), HasSubstr("is a binary file"));
  EXPECT_EQ(parse_table({"\xFF\xFEx\0\n\0\xE4\0", 8}).get_text(0, 0), "ä");  // UTF-16 with its byte-order mark.
}

}  // namespace
}  // namespace spikestudy
