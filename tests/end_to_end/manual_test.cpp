#include "spikestudy/common/files.hpp"
#include "study_directory_fixture.hpp"

namespace spikestudy::test {
namespace {

class ManualTest : public StudyDirectoryTest {
 protected:
  /// Runs `script` in the test directory, with `bin_directory` prepended to PATH, and returns its stdout.
  std::string run_shell_script(
      const std::string& script,
      const std::filesystem::path& bin_directory = std::filesystem::path(get_program_path()).parent_path()) const {
    const auto result =
        Process({"bash", "-ec", R"(cd "$1"; PATH=$2:$PATH; )" + script, "bash", directory.get_path(), bin_directory})
            .wait();
    EXPECT_EQ(result.exit_code, 0) << result.stdout_text << result.stderr_text;
    return result.stdout_text;
  }
};

TEST_F(ManualTest, TutorialCommandsProduceDocumentedResults) {
  const auto page = read_file(get_source_directory() / "docs/tutorial.md");
  const std::string opening_fence = "```sh\n";
  std::string script;
  for (auto offset = page.find(opening_fence); offset != std::string::npos; offset = page.find(opening_fence, offset)) {
    offset += opening_fence.size();
    script += page.substr(offset, page.find("```", offset) - offset);
  }
  EXPECT_THAT(run_shell_script(script), testing::HasSubstr("at_level,a,b,difference,p_holm\n"));

  store_path = directory / "study/study.sqlite";
  EXPECT_LT(
      run_query("SELECT gg_p FROM anova WHERE measure = 'adjusted_weight' AND effect = 'group:time:site'")[0]["gg_p"],
      0.001);
  EXPECT_EQ(run_query("SELECT units FROM scores WHERE method = 'linear'")[0]["units"], 6);
  EXPECT_THAT(read_file(directory / "report.html"), testing::HasSubstr("</html>"));
}

TEST_F(ManualTest, InstallationIsRelocatable) {
  ASSERT_EQ(Process({CMAKE, "--install", BUILD_DIR, "--prefix", directory / "first"}).wait().exit_code, 0);
  std::filesystem::rename(directory / "first", directory / "moved");
  const auto bin_directory = directory / "moved/bin";
  EXPECT_THAT(run_shell_script(R"(cp moved/share/spikestudy/examples/demo.json .
                       spikestudy synth data/demo --people 2 --seconds 4
                       spikestudy run demo.json)",
                               bin_directory),
              testing::HasSubstr("group:time:site"));

  const auto get_completions = [&](const std::string& command_line) {
    return run_shell_script("source moved/share/bash-completion/completions/spikestudy; COMP_WORDS=(spikestudy " +
                            command_line +
                            R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _spikestudy; echo "${COMPREPLY[@]}")");
  };
  EXPECT_EQ(get_completions("ru"), "run\n");
  EXPECT_EQ(get_completions("stats an"), "anova\n");
  EXPECT_EQ(get_completions("stats anova table.csv --wit"), "--within\n");
  EXPECT_EQ(get_completions("synth directory --design o"), "oddball\n");

  directory.create_file("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
    project(mine CXX)
    find_package(spikestudy REQUIRED)
    add_executable(mine mine.cpp)
    target_link_libraries(mine PRIVATE spikestudy::core))");
  directory.create_file("mine.cpp", R"(#include <cstdio>
    #include <spikestudy/readers/recording.hpp>
    int main() { std::printf("%zu", spikestudy::describe_recording("data/demo/sub-01_T1.edf", {}).channels.size()); })");
  EXPECT_EQ(
      run_shell_script("'" CMAKE "' " CONSUMER_OPTIONS R"( -B built -DCMAKE_PREFIX_PATH="$PWD/moved;$CONDA_PREFIX" >&2
                  ')" CMAKE "' --build built >&2; built/mine"),
      "19");
}

}  // namespace
}  // namespace spikestudy::test
