#include "spikestudy/geometry/electrodes.hpp"

#include <gtest/gtest.h>

namespace spikestudy {
namespace {

TEST(Electrodes, ParsesCommonLabelFormats) {
  const OrderedMap<std::string> labels{
      {"EEG Fp1", "Fp1"},     {"Fc5.", "FC5"},    {"FP1", "Fp1"},   {"C5..", "C5"},   {"EEG Fp1-CPz", "Fp1"},
      {"EEG FP1-REF", "Fp1"}, {" cz ", "Cz"},     {"EEG_O2", "O2"}, {"EEG-Pz", "Pz"}, {"C3:A2", "C3"},
      {"C3 - M2", "C3"},      {"FFT9H", "FFT9h"}, {"EEG T3", "T7"}, {"T4", "T8"},     {"t5", "P7"},
      {"T6-Ref", "P8"},       {"CB1", "CB1"},     {"Iz..", "Iz"}};
  for (const auto& [label, name] : labels) EXPECT_EQ(find_electrode(label).value_or(Electrode{}).name, name) << label;
}

TEST(Electrodes, FindsNoElectrodeForNonScalpLabels) {
  for (const char* label : {"A1", "A2", "M1", "EEG M2", "EEG A2-A1", "ECG ECG", "EOG", "EOG Fp1-A2", "X", "Y", "nd", "",
                            "EEG", "EEG 001", "-", "...", "Status", "C33"}) {
    EXPECT_FALSE(find_electrode(label)) << label;
  }
}

TEST(Electrodes, PositionsComeFromTheMontage) {
  EXPECT_EQ(find_electrode("Fp1")->position, (Position{-27.75, 78.43, 3.69}));
  EXPECT_EQ(find_electrode("T3")->position, (Position{-79.18, -15.29, -5.96}));
}

TEST(Electrodes, FindsEachScalpElectrodeByName) {
  EXPECT_EQ(get_scalp_electrodes().size(), 345 - 4 - 4);  // Excludes 4 old names and 4 reference sites.
  for (const Electrode& electrode : get_scalp_electrodes())
    EXPECT_EQ(find_electrode(electrode.name)->name, electrode.name);
}

TEST(Electrodes, NormalizesAlternativeSpellings) {
  EXPECT_EQ(normalize_channel_name("EEG A1-Ref"), "a1");
  EXPECT_EQ(normalize_channel_name("A1"), "a1");
  EXPECT_EQ(normalize_channel_name("EEG T3"), normalize_channel_name("T7.."));
}

}  // namespace
}  // namespace spikestudy
