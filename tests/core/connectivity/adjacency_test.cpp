#include "spikestudy/connectivity/adjacency.hpp"

#include <gmock/gmock.h>

namespace spikestudy {
namespace {

using Neighbors = std::vector<std::vector<std::size_t>>;

Neighbors find_adjacency_by_names(const std::vector<std::string>& names) {
  std::vector<Electrode> electrodes;
  electrodes.reserve(names.size());
  for (const auto& name : names) electrodes.push_back(find_electrode(name).value());
  return find_scalp_adjacency(electrodes);
}

TEST(Adjacency, CentralElectrodeSeparatesOppositeOnes) {
  EXPECT_EQ(find_adjacency_by_names({"Cz", "Fz", "C3", "Pz", "C4"}),
            (Neighbors{{1, 2, 3, 4}, {0, 2, 4}, {0, 1, 3}, {0, 2, 4}, {0, 1, 3}}));
}

TEST(Adjacency, HandlesFewAndCoincidentElectrodes) {
  EXPECT_EQ(find_adjacency_by_names({"Cz"}), Neighbors(1));
  EXPECT_EQ(find_adjacency_by_names({"O1", "O2", "O1"}), (Neighbors{{1, 2}, {0, 2}, {0, 1}}));
}

TEST(Adjacency, VoxelsShareAFace) {
  const std::vector<std::string> labels{"9_5_5", "10_5_5", "10_6_6", "10_5_6", "12_5_5"};
  EXPECT_EQ(find_voxel_adjacency(labels), (Neighbors{{1}, {0, 3}, {3}, {1, 2}, {}}));
  EXPECT_THAT(find_voxel_adjacency(std::vector<std::string>{"1_1_1", "amygdala"}), testing::IsEmpty());
}

}  // namespace
}  // namespace spikestudy
