#include "spikestudy/cube/case.hpp"

#include <gmock/gmock.h>

#include <map>

#include "simd_targets.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"
#include "support/files.hpp"

namespace spikestudy {
namespace {

void expect_brian2_results(const std::filesystem::path& directory) {
  const CubeCase cube_case = read_case(directory);
  test::run_on_all_simd_targets([&] {
    CubeCase trained_case = cube_case;
    train_cube(trained_case.cube, cube_case.samples, cube_case.dynamics, 1);
    EXPECT_TRUE(format_weights_csv(trained_case) == read_file(directory / "expected/weights.csv"));
    EXPECT_TRUE(format_activity_csv(recall_activity(trained_case.cube, cube_case.samples, cube_case.dynamics, 1)) ==
                read_file(directory / "expected/activity.csv"));
  });
}

TEST(CubeCase, SmallCaseMatchesBrian2) {
  expect_brian2_results(test::get_source_directory() / "tests/data/cube/small");
}

TEST(CubeCase, CaseWithWeightsAtBoundsMatchesBrian2) {
  expect_brian2_results(test::get_source_directory() / "tests/data/cube/hits_bounds");
}

TEST(CubeCase, CaseWithSignedInputsMatchesBrian2) {
  expect_brian2_results(test::get_source_directory() / "tests/data/cube/mixed");
}

TEST(CubeCase, IzhikevichCaseMatchesBrian2) {
  expect_brian2_results(test::get_source_directory() / "tests/data/cube/izhikevich");
}

TEST(CubeCase, FullSizeMatchesBrian2) {
  REQUIRE_REFERENCE();
  expect_brian2_results(*test::find_reference_directory() / "oracles/cube/full_size");
}

/// Reads a minimal case after replacing `old_text` with `new_text` in `file`.
CubeCase read_edited_case(const std::string& file, const std::string& old_text, const std::string& new_text) {
  std::map<std::string, std::string> files{
      {"case.json",
       R"({"neurons": 2, "inputs": 3, "samples": 2, "steps": 3, "threshold": 10, "leak": 1, "refractory": 2,
                        "cube_cap": 5, "input_cap": 20, "potentiation": [2, 1], "depression": [], "inhibitory": [1]})"},
      {"neurons.csv", "x,y,z\n0,0,0\n0,0,10\n"},
      {"synapses.csv", "pre,post,weight\n4,1,20\n1,0,-9\n0,1,5\n"},
      {"input_spikes.csv", "sample,step,input\n1,2,0\n1,0,2\n"}};
  files.at(file).replace(files.at(file).find(old_text), old_text.size(), new_text);
  const test::TemporaryDirectory directory;
  for (const auto& [name, content] : files) directory.create_file(name, content);
  return read_case(directory.get_path());
}

TEST(CubeCase, AcceptsRowsInAnyOrder) {
  const CubeCase cube_case = read_edited_case("case.json", "", "");
  EXPECT_EQ(cube_case.cube.synapses, (std::vector<Synapse>{{0, 1, 5}, {1, 0, -9}, {4, 1, 20}}));
  EXPECT_EQ(cube_case.samples, (std::vector<Spikes>{{{}, {0, 0, 0}}, {{2, 0}, {1, 1, 2}}}));
  EXPECT_EQ(format_weights_csv(cube_case), "pre,post,weight\n4,1,20\n1,0,-9\n0,1,5\n");
}

TEST(CubeCase, AcceptsEmptySynapseAndSpikeTables) {
  CubeCase cube_case = read_edited_case("synapses.csv", "4,1,20\n1,0,-9\n0,1,5\n", "");
  EXPECT_EQ(train_cube(cube_case.cube, cube_case.samples, cube_case.dynamics, 1),
            (TrainingRecord{6, {0, 0, 1, 0, 1, 0}}));
  EXPECT_TRUE(read_edited_case("input_spikes.csv", "1,2,0\n1,0,2\n", "").samples[1].neurons.empty());
}

TEST(CubeCase, ReportsErrorsWithLocation) {
  const std::vector<std::array<std::string, 4>> invalid_edits{
      {"synapses.csv", "0,1,5", "0,1,6", "line 4.*above its cap of 5"},
      {"synapses.csv", "4,1,20", "4,1,21", "line 2.*input_cap"},
      {"synapses.csv", "4,1,20", "4,1,-21", "line 2.*below the negative of its cap.*input_cap"},
      {"synapses.csv", "0,1,5", "0,1,-1", "line 4.*not an inhibitory neuron"},
      {"synapses.csv", "4,1,20", "5,1,20", "line 2.*pre.*from 0 to 4"},
      {"synapses.csv", "0,1,5", "0,2,5", "line 4.*post.*from 0 to 1"},
      {"synapses.csv", "0,1,5", "0,1,0.5", "line 4.*must be an integer"},
      {"synapses.csv", "-9", "-3000000000", "line 3.*must be an integer"},
      {"synapses.csv", "0,1,5", "4,1,5", "line 4.*duplicates line 2"},
      {"input_spikes.csv", "1,2,0", "2,2,0", "line 2.*sample"},
      {"input_spikes.csv", "1,2,0", "1,3,0", "line 2.*step"},
      {"input_spikes.csv", "1,2,0", "1,2,3", "line 2.*input"},
      {"input_spikes.csv", "1,2,0", "1,0,2", "line 3.*duplicates line 2"},
      {"neurons.csv", "0,0,10\n", "", "has 1 neurons"},
      {"case.json", "\"input_cap\": 20", "\"input_cap\": 2147483640", "overflow"},
      {"case.json", "\"refractory\": 2", "\"refractory\": 0", "refractory.*from 1"},
      {"case.json", "\"leak\": 1,", "", "leak\" is missing"},
      {"case.json", "\"steps\": 3", "\"steps\": 100000000", "split the case"},
      {"case.json", "[1]", "[2]", "neuron 2"},
      {"case.json", "[]", "[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0]", "at most 31"},
      {"case.json", "[]", "[", "not valid JSON.*line 2"}};
  for (const auto& edit : invalid_edits) {
    EXPECT_THAT([&] { read_edited_case(edit[0], edit[1], edit[2]); },
                testing::ThrowsMessage<InputError>(testing::ContainsRegex(edit[0] + ".*" + edit[3])));
  }
}

}  // namespace
}  // namespace spikestudy
