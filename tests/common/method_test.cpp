#include "spikestudy/common/method.hpp"

#include <gtest/gtest.h>

#include <array>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/common/note.hpp"

namespace spikestudy {
namespace {

struct Smoother {
  MethodInfo info;

  static std::span<const Smoother* const> get_registry();
};
const Smoother mean_smoother{{"mean", "mean", "a moving mean"}};
const Smoother gaussian_smoother{{"gaussian", "Gaussian", "a Gaussian kernel", {{"sigma", 2, "The kernel's SD."}}}};

std::span<const Smoother* const> Smoother::get_registry() {
  static constexpr std::array registry{&mean_smoother, &gaussian_smoother};
  return registry;
}

struct SmoothingParameters {
  Method<Smoother> method;
  MethodParameterValues<Smoother> method_parameters;
  bool pads_edges = true;

  Fields fields() { return Fields{{"method", method}, {"pad", pads_edges, {}, {}, true}} + method_parameters.fields(); }
};

TEST(OmitIfDefault, FieldsAtTheirDefaultAreNotSerialized) {
  EXPECT_EQ(serialize_json(SmoothingParameters{}), R"({"method":"mean"})");
}

TEST(OmitIfDefault, ZeroAndFalseRoundTripIfTheyAreNotTheDefault) {
  const std::string json = R"({"method":"gaussian","pad":false,"sigma":0.0})";
  const auto parameters = parse_json<SmoothingParameters>(serialize_json(parse_json<SmoothingParameters>(json)));
  EXPECT_EQ(parameters.method, gaussian_smoother);
  EXPECT_FALSE(parameters.pads_edges);
  EXPECT_EQ(parameters.method_parameters.get_value("sigma"), 0);
}

TEST(MethodParameterValues, SelectingAMethodResetsTheParametersOfOtherMethods) {
  const auto values = parse_json<SmoothingParameters>(R"({"sigma": 5})").method_parameters;
  EXPECT_EQ(values.select_method(gaussian_smoother).get_value("sigma"), 5);
  EXPECT_EQ(values.select_method(mean_smoother).get_value("sigma"), 2);
}

TEST(Note, RecordsRoundedValuesButNotMessageText) {
  const auto note = make_note("dropped", "{} of {}: {}", 0.12345678, "sub-01", MessageText{"it is flat"});
  EXPECT_EQ(note.text, "0.12345678 of sub-01: it is flat");
  EXPECT_EQ(note.values, (std::vector<std::string>{"0.123457", "sub-01"}));
}

}  // namespace
}  // namespace spikestudy
