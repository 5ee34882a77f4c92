#include "spikestudy/geometry/geometry.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace spikestudy {
namespace {

TEST(Geometry, TemplateIsCompleteAndMirrorSymmetric) {
  const auto& neurons = get_template_neurons();
  ASSERT_EQ(neurons.size(), 1471);
  EXPECT_EQ(neurons.front(), (Position{-60, -60, 0}));
  EXPECT_EQ(std::ranges::count(neurons, 0, &Position::x), 139);
  for (const auto& [x, y, z] : neurons) EXPECT_EQ(std::ranges::count(neurons, Position{-x, y, z}), 1);
}

TEST(Geometry, BoxIsCentred) {
  const std::vector<Position> expected{{-5, 0, -10}, {-5, 0, 0}, {-5, 0, 10}, {5, 0, -10}, {5, 0, 0}, {5, 0, 10}};
  EXPECT_EQ(make_box_neurons(2, 1, 3), expected);
}

TEST(Geometry, ScalesEachAxisToBoundsAndCentresDegenerateAxis) {
  const std::vector<Position> target_points{{-60, -100, 0}, {60, 60, 70}};
  const std::vector<Position> voxels{{1, 10, 4}, {2, 50, 4}, {5, 20, 4}};
  const std::vector<Position> expected{{-60, -100, 35}, {-30, 60, 35}, {60, -60, 35}};
  EXPECT_EQ(scale_to_bounds(voxels, target_points), expected);
  EXPECT_EQ(scale_to_bounds(std::span(voxels).first(1), target_points), (std::vector<Position>{{0, -20, 35}}));
  EXPECT_TRUE(scale_to_bounds({}, target_points).empty());
}

}  // namespace
}  // namespace spikestudy
