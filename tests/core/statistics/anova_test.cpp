#include "oracle.hpp"

namespace spikestudy::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

Json load_edge_case_oracle(const std::string& name) { return load_json(get_oracle_path("edge/" + name + ".json")); }
LongTable load_edge_case_table(const std::string& name) {
  return load_long_table(get_oracle_path("edge/" + name + ".csv"));
}

AnovaResult compute_edge_case_anova(const std::string& name, const TableCleaningOptions& cleaning_options = {}) {
  return compute_mixed_anova(load_edge_case_table(name), parse_anova_design(load_edge_case_oracle(name)),
                             cleaning_options);
}

Names list_design_errors(const LongTable& table, const AnovaDesign& design,
                         const TableCleaningOptions& cleaning_options = {}) {
  Names messages;
  for (const auto& diagnostic : validate_anova_design(table, design, cleaning_options))
    messages.push_back(diagnostic.message);
  return messages;
}

Names list_edge_case_errors(const std::string& name) {
  return list_design_errors(load_edge_case_table(name), parse_anova_design(load_edge_case_oracle(name)));
}

void expect_anova_matches_oracle(const std::filesystem::path& file, const TableCleaningOptions& cleaning_options = {},
                                 const Names& skipped_keys = {}) {
  SCOPED_TRACE(file.string());
  const auto oracle = load_json(file);
  const auto table = load_long_table(file.parent_path() / oracle["input"].get<std::string>());
  const auto anova = compute_mixed_anova(table, parse_anova_design(oracle), cleaning_options);
  EXPECT_EQ(anova.subject_count, oracle["n_subjects_used"]);
  expect_effects(to_json_rows(make_anova_table(anova)), oracle["effects"], skipped_keys);
}

TEST(Anova, MatchesAfexOnSimulatedDesigns) {
  const auto files = list_json_files(get_oracle_path("anova"));
  ASSERT_EQ(files.size(), 8);
  for (const auto& file : files) expect_anova_matches_oracle(file);
}

TEST(Anova, MatchesAfexOnPublishedData) {
  REQUIRE_REFERENCE();
  const auto files = list_json_files(*find_reference_directory() / "oracles/published");
  ASSERT_FALSE(files.empty());
  for (const auto& file : files) expect_anova_matches_oracle(file);
}

TEST(Anova, MatchesAfexWithFewSubjects) {
  expect_anova_matches_oracle(get_oracle_path("edge/base.json"));
  expect_anova_matches_oracle(get_oracle_path("edge/group_of_one.json"));
  EXPECT_THAT(compute_edge_case_anova("group_of_one").notes, ElementsAre("Only one subject has Group = b."));
  expect_anova_matches_oracle(get_oracle_path("edge/singular_ssp.json"), {}, {"gg_epsilon"});
  EXPECT_THAT(compute_edge_case_anova("singular_ssp").notes, ElementsAre(HasSubstr("singular")));
}

TEST(Anova, MatchesExactArithmeticWhereRIsInaccurate) {
  const auto cases = load_edge_case_oracle("by_definition")["cases"];
  ASSERT_EQ(cases.size(), 5);
  for (const auto& entry : cases.items()) {
    SCOPED_TRACE(entry.key());
    expect_effects(to_json_rows(make_anova_table(compute_edge_case_anova(entry.key()))), entry.value(), {},
                   entry.key() == "large_offset" ? 1e-5 : 1e-8);
  }
}

TEST(Anova, ReturnsUndefinedFForConstantValues) {
  const auto anova = compute_edge_case_anova("constant");
  ASSERT_EQ(anova.effects.size(), 7);
  for (const auto& effect : anova.effects) EXPECT_TRUE(effect.ss == 0 && std::isnan(effect.f) && std::isnan(effect.p));
  EXPECT_THAT(anova.notes, ElementsAre(HasSubstr("error variance is zero")));
}

TEST(Anova, RejectsMissingCellsUnlessDropIncompleteIsSet) {
  for (const std::string name : {"missing_row", "missing_value"}) {
    EXPECT_THAT(list_edge_case_errors(name),
                ElementsAre(HasSubstr("\"s03\" has no value for Time = T2, Site = temporal")));
    EXPECT_THROW(compute_edge_case_anova(name), InputError);
    expect_anova_matches_oracle(get_oracle_path("edge/" + name + ".json"), {.drop_incomplete = true});
    EXPECT_THAT(compute_edge_case_anova(name, {.drop_incomplete = true}).notes, ElementsAre(HasSubstr("s03")));
  }
}

TEST(Anova, RejectsDuplicateRowsUnlessAveragingIsEnabled) {
  EXPECT_THAT(list_edge_case_errors("duplicate_rows"), Contains(HasSubstr("more than one row")));
  expect_anova_matches_oracle(get_oracle_path("edge/duplicate_rows.json"), {.average_duplicates = true});
  EXPECT_THAT(compute_edge_case_anova("duplicate_rows", {.average_duplicates = true}).notes,
              ElementsAre(HasSubstr("averaged in 4")));
}

TEST(Anova, RejectsUntestableDesigns) {
  EXPECT_THAT(list_edge_case_errors("empty_between_cell"), ElementsAre(HasSubstr("no subject has Group = b, Sex = M")));
  EXPECT_THAT(list_edge_case_errors("id_in_two_groups"),
              AllOf(testing::SizeIs(5), Contains(HasSubstr("\"s05\" is in more"))));
  EXPECT_THAT(list_edge_case_errors("no_error_df"), ElementsAre(HasSubstr("no degrees of freedom")));
  EXPECT_THAT(list_edge_case_errors("one_level_between"), ElementsAre(HasSubstr("\"Group\" has only one level")));
}

TEST(Anova, RejectsInvalidFactors) {
  const auto table = load_edge_case_table("base");
  EXPECT_THAT(list_design_errors(table, {}), ElementsAre(HasSubstr("no factor to test")));
  EXPECT_THAT(list_design_errors(table, {{"Tme"}}), ElementsAre(HasSubstr("did you mean \"Time\"")));
  EXPECT_THAT(list_design_errors(table, {{"Time"}, {"Time"}}),
              ElementsAre(HasSubstr("appears more than once in the design")));
  EXPECT_THAT(list_design_errors(table, {{"Group"}}), Contains(HasSubstr("make it a between factor")));
  EXPECT_THAT(list_design_errors({table.factors}, {{"Time"}}), ElementsAre(HasSubstr("no rows")));
}

TEST(Anova, ReportsAllDesignErrorsWithoutValues) {
  const LongTable table{{"group", "time", "scanner"},
                        {{"p1", {"a", "pre", "x"}},
                         {"p2", {"a", "pre", "x"}},
                         {"p2", {"b", "post", "x"}},
                         {"p3", {"b", "pre", "x"}},
                         {"p3", {"b", "post", "x"}}}};
  EXPECT_THAT(list_design_errors(table, {{"time"}, {"group", "scanner"}}),
              ElementsAre(HasSubstr("\"scanner\" has only one level"), HasSubstr("\"p2\" is in more than one group"),
                          HasSubstr("\"p1\" has no value for time = post")));
}

TEST(Anova, RejectsAveragingOverIncompleteFactor) {
  EXPECT_THAT(list_design_errors(load_edge_case_table("missing_row"), {{"Time"}}),
              ElementsAre(HasSubstr("Site = temporal")));
}

TEST(Anova, RejectsGroupThatIsEmptyAfterExclusions) {
  auto table = load_edge_case_table("group_of_one");
  table.rows.pop_back();
  EXPECT_THAT(list_design_errors(table, {{"Time", "Site"}, {"Group"}}, {.drop_incomplete = true}),
              ElementsAre(HasSubstr("no subject has Group = b")));
}

}  // namespace
}  // namespace spikestudy::test
