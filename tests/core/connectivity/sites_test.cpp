#include "spikestudy/connectivity/sites.hpp"

#include <gtest/gtest.h>

#include <sstream>

#include "spikestudy/geometry/electrodes.hpp"

#include "spikestudy/geometry/montage.hpp"

namespace spikestudy {
namespace {

void expect_site(Site site, const std::string& left_names, const std::string& right_names) {
  for (const Hemisphere hemisphere : {Hemisphere::left, Hemisphere::right}) {
    std::istringstream names(hemisphere == Hemisphere::left ? left_names : right_names);
    for (std::string name; names >> name;) EXPECT_EQ(find_site_by_name(name), (ScalpSite{hemisphere, site})) << name;
  }
}

TEST(Sites, MatchPublishedFigure) {
  expect_site(Site::frontal, "Fp1 AF3 F5 F3 F1", "Fp2 AF4 F6 F4 F2");
  expect_site(Site::frontocentral, "FC5 FC3 FC1 C5 C3 C1", "FC6 FC4 FC2 C6 C4 C2");
  expect_site(Site::temporal, "F7 FT7 T7 TP7", "F8 FT8 T8 TP8");
  expect_site(Site::centroparietal, "CP5 CP3 CP1 P7 P5 P3 P1", "CP6 CP4 CP2 P8 P6 P4 P2");
  expect_site(Site::occipitoparietal, "PO7 PO5 PO3 O1 CB1", "PO8 PO6 PO4 O2 CB2");
}

TEST(Sites, OtherNamesAreAssignedByPrefix) {
  expect_site(Site::frontal, "AF7 AFp1 AFF5h F5h Fp1h", "AF10 AFp2");
  expect_site(Site::frontocentral, "FFC3 FCC5h", "FCC2h");
  expect_site(Site::temporal, "F9 F7h FFT7h FTT9 T9 TTP7 TP9 TPP7", "F10 TP10");
  expect_site(Site::centroparietal, "CCP3h CPP5 P9", "P10");
  expect_site(Site::occipitoparietal, "PPO1 PO9 POO3h OI1h I1", "I2");
}

TEST(Sites, LateralElectrodesAreAssignedToTheirHemisphere) {
  for (const auto& [name, position, is_standard_site] : get_scalp_electrodes()) {
    const auto site = find_site_by_name(name);
    ASSERT_EQ(site.has_value(), position.x != 0) << name;
    EXPECT_TRUE(!site || (site->hemisphere == Hemisphere::left) == (position.x < 0)) << name;
  }
  for (const char* name : {"A1", "12_30_4", "ch1", ""}) EXPECT_FALSE(find_site_by_name(name)) << name;
}

TEST(Sites, OtherElectrodesAreAssignedByPosition) {
  for (const auto& [name, position, is_standard_site] : get_scalp_electrodes()) {
    EXPECT_EQ(find_scalp_site({"wire", position}), find_site_by_name(name)) << name;
  }
  const auto wire = get_cap_layout(Montage::biosemi128).find_wire("c3").value();
  EXPECT_EQ(find_scalp_site(wire).value().hemisphere, Hemisphere::right);
  EXPECT_FALSE(find_scalp_site({"near the midline", {3, 18, 85}}));
  EXPECT_FALSE(find_scalp_site(get_cap_layout(Montage::hydrocel128).find_wire("e126").value())) << "below the eye";
}

}  // namespace
}  // namespace spikestudy
