#include <cstring>

#include "spikestudy/common/files.hpp"
#include "study_directory_fixture.hpp"

namespace spikestudy::test {
namespace {

using BadInputTest = StudyDirectoryTest;

TEST_F(BadInputTest, ReportsAllErrorsWithoutModifyingStore) {
  generate_cohort();
  const auto write_study = [&](const std::string& settings) {
    directory.create_file("study.json", R"({"data": {"manifest": "data/manifest.csv"},
      "analyses": {"weights": {"type": "connectivity", "within": ["time"]}})" +
                                            settings + "}");
  };
  write_study("");
  run_study();
  const auto original_bytes = read_file(store_path);

  write_study(",\n\"cube\": {\"treshold\": 0.4},\n\"bands\": {\"high\": [100, 200]}");
  std::filesystem::remove(directory / "data/sub-01_T1.edf");
  std::filesystem::resize_file(directory / "data/sub-02_T2.edf", 9000);
  const auto manifest = read_file(directory / "data/manifest.csv");
  const auto row_offset = manifest.find("sub-03_T2.edf");
  directory.create_file("data/manifest.csv",
                        manifest.substr(0, row_offset) + manifest.substr(manifest.find('\n', row_offset) + 1));

  for (const auto* command : {"plan", "run"}) {
    const auto result = run_program({command, directory / "study.json"});
    EXPECT_EQ(result.exit_code, 2);
    for (const auto* message : {R"(study.json:3: cube.treshold: unknown key "treshold"; did you mean "threshold")",
                                "study.json:4: bands.high: [^\n]*Nyquist", "sub-01_T1.edf[^\n]*No such file",
                                "sub-02_T2.edf[^\n]*(truncated|cut)", "sub-03[^\n]*T2"}) {
      EXPECT_THAT(result.stderr_text, testing::ContainsRegex(message));
    }
    EXPECT_EQ(read_file(store_path), original_bytes);
  }
}

TEST_F(BadInputTest, ReportsMisspelledCommandAnalysisOrLevel) {
  EXPECT_THAT(run_program({"rnu", "study.json"}).stderr_text, testing::HasSubstr(R"(did you mean "run"?)"));
  generate_cohort();
  directory.create_file("study.json", R"({"data": {"manifest": "data/manifest.csv"},
                                 "analyses": {"weights": {"type": "connectivity", "within": ["time"]}}})");
  EXPECT_THAT(run_program({"plan", directory / "study.json", "--set", "analyses.wieghts.jackknife=true"}).stderr_text,
              testing::HasSubstr(R"(did you mean "weights"?)"));
  auto manifest = read_file(directory / "data/manifest.csv");
  directory.create_file("data/manifest.csv", manifest.replace(manifest.find(",T2"), 3, ",T22"));
  EXPECT_THAT(run_program({"plan", directory / "study.json"}).stderr_text,
              testing::ContainsRegex(R"(only subject "sub-01" has a value[^;]*T22[^;]*; check for a mistyped level)"));
}

TEST_F(BadInputTest, RejectsFmriRunsOnDifferentGrids) {
  generate_cohort({"--design", "fmri", "--files", "nifti", "--voxels", "160", "--trials", "24"});
  directory.create_file("study.json", R"({"data": {"manifest": "data/manifest.csv"},
                                 "analyses": {"weights": {"type": "connectivity", "anova": false}}})");
  EXPECT_EQ(run_program({"plan", directory / "study.json"}).exit_code, 0);
  constexpr std::size_t qform_x_offset = 268;
  const float translation_mm = 500;
  auto image = read_file(directory / "data/sub-01_run-02_bold.nii");
  std::memcpy(&image[qform_x_offset], &translation_mm, sizeof translation_mm);
  directory.create_file("data/sub-01_run-02_bold.nii", image);
  EXPECT_THAT(run_program({"plan", directory / "study.json"}).stderr_text,
              testing::ContainsRegex("run-02_bold.nii: has no voxel position in common with [^ ]*run-01_bold.nii"));
}

}  // namespace
}  // namespace spikestudy::test
