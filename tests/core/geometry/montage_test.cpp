#include "spikestudy/geometry/montage.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>

#include "spikestudy/geometry/scalp_fit.hpp"
#include "spikestudy/geometry/voxels.hpp"

namespace spikestudy {
namespace {

using testing::Each;
using testing::ElementsAre;

std::vector<ChannelLabel> parse_labels(std::initializer_list<const char*> labels) {
  std::vector<ChannelLabel> parsed_labels;
  for (const auto* label : labels) parsed_labels.push_back(parse_channel_label(label));
  return parsed_labels;
}

/// Returns `extra_labels`, followed by the labels of `wire_count` wires for each letter in `bundles`.
std::vector<ChannelLabel> make_wire_labels(std::string_view bundles, int wire_count,
                                           std::initializer_list<const char*> extra_labels = {}) {
  auto labels = parse_labels(extra_labels);
  for (const char bundle : bundles) {
    for (int number = 1; number <= wire_count; ++number) labels.push_back({fmt::format("{}{}", bundle, number), ""});
  }
  return labels;
}

double compute_distance(const Position& first, const Position& second) {
  return std::sqrt(compute_squared_distance(first, second));
}

std::vector<bool> classify_derivations(std::initializer_list<const char*> labels) {
  return find_bipolar_channels(parse_labels(labels),
                               [](const std::string& name) { return find_electrode(name).has_value(); });
}

TEST(Montage, DetectsCapFromWireLabels) {
  EXPECT_EQ(detect_cap(make_wire_labels("abcd", 32, {"EXG1", "EXG8", "Status"})).montage, Montage::biosemi128);
  EXPECT_EQ(detect_cap(make_wire_labels("abcd", 29)).montage, Montage::biosemi128);
  EXPECT_EQ(detect_cap(make_wire_labels("abcde", 32)).montage, Montage::biosemi160);
  EXPECT_EQ(detect_cap(make_wire_labels("abcdefgh", 32)).montage, Montage::biosemi256);
  EXPECT_EQ(detect_cap(make_wire_labels("e", 32, {"Cz"})).montage, Montage::hydrocel32);
  EXPECT_EQ(detect_cap(make_wire_labels("e", 65)).montage, Montage::hydrocel64);
  EXPECT_EQ(detect_cap(make_wire_labels("e", 124, {"VREF"})).montage, Montage::hydrocel128);
  EXPECT_EQ(detect_cap(make_wire_labels("e", 129)).montage, Montage::hydrocel128);
  EXPECT_EQ(detect_cap(make_wire_labels("e", 200)).montage, Montage::hydrocel256);
}

TEST(Montage, AmbiguousLabelsGiveCandidates) {
  const auto match = detect_cap(make_wire_labels("ab", 32));
  EXPECT_FALSE(match.montage);
  EXPECT_THAT(match.candidates,
              ElementsAre(Montage::biosemi64, Montage::biosemi128, Montage::biosemi160, Montage::biosemi256));
  EXPECT_FALSE(detect_cap(make_wire_labels("abc", 32)).montage);
  EXPECT_FALSE(detect_cap(make_wire_labels("e", 50)).montage);
  EXPECT_FALSE(detect_cap(make_wire_labels("abcdefgh", 16)).montage);
  EXPECT_EQ(detect_cap(make_wire_labels("abcdefghi", 16)).scheme, WireScheme::other);
  EXPECT_EQ(detect_cap(make_wire_labels("p", 16)).scheme, WireScheme::other);
  EXPECT_EQ(detect_cap(make_wire_labels("c", 32)).scheme, WireScheme::biosemi);
}

TEST(Montage, SiteNamesAreNotWires) {
  const auto sleep_labels = parse_labels({"F3", "F4", "C3", "C4", "A1", "A2", "E1", "E2"});
  EXPECT_EQ(detect_cap(sleep_labels).scheme, WireScheme::none);
  EXPECT_EQ(match_cap(sleep_labels, Montage::biosemi64).scheme, WireScheme::none);
}

// The EGI electrodes here are not among the landmarks of the fit.
TEST(Montage, WiresLieNearTheirEquivalentSites) {
  const std::vector<std::tuple<Montage, std::string, std::string>> equivalents{
      {Montage::biosemi128, "a1", "Cz"},    {Montage::biosemi128, "c17", "Fpz"},  {Montage::biosemi128, "d19", "C3"},
      {Montage::biosemi128, "b26", "T8"},   {Montage::biosemi128, "a23", "Oz"},   {Montage::biosemi256, "a1", "Cz"},
      {Montage::biosemi64, "b16", "Cz"},    {Montage::biosemi32, "a8", "C3"},     {Montage::hydrocel32, "e20", "Oz"},
      {Montage::hydrocel64, "e37", "Oz"},   {Montage::hydrocel64, "e4", "FCz"},   {Montage::hydrocel128, "e75", "Oz"},
      {Montage::hydrocel128, "e6", "FCz"},  {Montage::hydrocel128, "e41", "C5"},  {Montage::hydrocel128, "e129", "Cz"},
      {Montage::hydrocel256, "e126", "Oz"}, {Montage::hydrocel256, "e15", "FCz"}, {Montage::hydrocel256, "vref", "Cz"}};
  for (const auto& [montage, wire, site] : equivalents) {
    const auto position = get_cap_layout(montage).find_wire(wire).value().position;
    EXPECT_LT(compute_distance(position, find_electrode(site)->position), 20) << get_enum_name(montage) << " " << wire;
  }
}

TEST(ChannelLabels, DistinguishesCommonReferenceFromBipolarDerivation) {
  EXPECT_THAT(classify_derivations({"Fp1-CPz", "F3-CPz", "C3-A2", "C4-A1", "O1-REF", "P3-TP10"}), Each(false));
  EXPECT_THAT(classify_derivations({"FP1-F7", "FP1-F3", "T5-O1", "P3-O1", "FZ-CZ"}), Each(true));
  EXPECT_THAT(classify_derivations({"EEG Fpz-Cz", "EEG Pz-Oz"}), Each(true));
  EXPECT_THAT(classify_derivations({"F3-Cz", "F4-Cz", "O1-Cz", "F7-F8"}), ElementsAre(false, false, false, true));
}

TEST(ChannelLabels, AuxiliaryChannelsDoNotCountAsEeg) {
  for (const char* label : {"EEG 017", "EEG001", "ch5", "B12", "17", "Channel 3"})
    EXPECT_TRUE(is_eeg_label(label)) << label;
  for (const char* label : {"EXG3", "Status", "EEG A2-A1", "EOG2", "GSR1", "CQ_AF3", "Delta_TP9", "DC01", "score1"}) {
    EXPECT_FALSE(is_eeg_label(label)) << label;
  }
}

TEST(ScalpFit, RecoversSitesFromAnotherUnitAndOrigin) {
  std::vector<Position> points;
  for (const auto& site : get_scalp_electrodes()) {
    points.push_back({site.position.x / 900, (site.position.y + 20) / 900, (site.position.z + 40) / 900});
  }
  const auto fitted_points = fit_to_scalp_by_sphere(points, HeadFrame::talairach);
  for (std::size_t index = 0; index < fitted_points.size(); ++index) {
    EXPECT_LT(compute_distance(fitted_points[index], get_scalp_electrodes()[index].position), 10)
        << get_scalp_electrodes()[index].name;
  }
}

TEST(Voxels, FindsNearestPositionWithinTolerance) {
  const PositionIndex index({{0, 0, 0}, {2, 0, -0.01}});
  EXPECT_EQ(index.find_nearest({1.99, -0.01, 0.01}), 1);
  EXPECT_EQ(index.find_nearest({1, 0, 0}), std::nullopt);
}

}  // namespace
}  // namespace spikestudy
