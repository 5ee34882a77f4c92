#include "defaults.hpp"

#include <algorithm>
#include <array>

#include "spikestudy/readout/screened_readout.hpp"
#include "study_file.hpp"

namespace spikestudy {
namespace {

struct WiringDefault {
  const char* key;
  /// Assigns the key's value in `source` to `destination`.
  void (*copy_value)(const Sections& source, Sections& destination);
};

template <auto member>
void copy_encoder_value(const Sections& source, Sections& destination) {
  destination.encoder.*member = source.encoder.*member;
}

template <auto member>
void copy_cube_value(const Sections& source, Sections& destination) {
  destination.cube.parameters.*member = source.cube.parameters.*member;
}

constexpr std::array wiring_defaults{
    WiringDefault{"encoder.whiten", copy_encoder_value<&EncoderParameters::whiten>},
    WiringDefault{"encoder.alpha", copy_encoder_value<&EncoderParameters::alpha>},
    WiringDefault{"cube.input_weight", copy_cube_value<&CubeParameters::input_weight>},
    WiringDefault{"cube.inhibitory_fraction", copy_cube_value<&CubeParameters::inhibitory_fraction>},
    WiringDefault{"cube.leak", copy_cube_value<&CubeParameters::leak>},
    WiringDefault{"cube.refractory", copy_cube_value<&CubeParameters::refractory>}};

constexpr std::array desnn_keys{"readout.mod",    "readout.drift_up", "readout.drift_down", "readout.similarity",
                                "readout.recall", "readout.k",        "readout.c",          "readout.class_weight"};
constexpr std::size_t default_erp_bin_count = 16;
constexpr std::size_t default_pass_count = 24;
// A prediction hardly depends on the precision of the weights, whereas a connectivity analysis measures them.
constexpr std::size_t default_prediction_max_steps = 16384;
constexpr std::size_t default_connectivity_max_steps = 262144;

Sections make_default_sections(InputWiring inputs, DataKind kind, EncoderMethod method) {
  Sections sections;
  if (inputs == InputWiring::local) return sections;
  sections.encoder.whiten = kind == DataKind::eeg;
  sections.encoder.alpha = 0;
  auto& cube = sections.cube.parameters;
  cube.input_weight = 0.3;
  cube.inhibitory_fraction = 0.5;
  cube.leak = kind == DataKind::eeg ? 0.1 : 0.01;
  cube.refractory = 2;
  if (method == EncoderMethod::multiplex) {
    // A neuron then fires mainly when the spikes of several channels coincide.
    cube.input_weight = 0.5;
    cube.leak = 0.12;
  }
  return sections;
}

/// Returns whether `selection.count` and each of its swept values are small enough for mixed inputs.
bool has_small_selection(const AnalysisSettings& analysis) {
  const auto is_small = [](const std::string& text) {
    const auto count = Json::parse(text);
    return count.is_number() && count.get<double>() <= max_mixed_channel_count;
  };
  const auto axis = std::ranges::find(analysis.sweep, "selection.count", &SweepAxes::value_type::first);
  return is_small(serialize_json(analysis.sections.selection.count)) &&
         (axis == analysis.sweep.end() || std::ranges::all_of(axis->second, is_small));
}

/// The variables of a series have no anatomical positions, so the default neurons form a box.
template <class Predicate>
void apply_series_defaults(Sections& sections, bool is_prediction, const Predicate& is_omitted) {
  if (is_omitted("cube.box") && is_omitted("cube.neurons")) sections.cube.box = {10, 10, 10};
  if (is_prediction && is_omitted("encoder.method")) sections.encoder.method = EncoderMethod::multiplex;
  const auto method = sections.encoder.method;
  // The other encoders respond to changes, which a repeated time point lacks.
  const bool encodes_levels =
      method == EncoderMethod::multiplex || method == EncoderMethod::rate || method == EncoderMethod::bsa;
  if (is_omitted("data.hold_steps") && !encodes_levels) sections.data.hold_steps = 1;
  if (is_prediction && method == EncoderMethod::rate && is_omitted("readout.bins"))
    sections.readout.bin_count = default_erp_bin_count;
  if (method != EncoderMethod::multiplex) return;
  if (is_omitted("data.hold_steps")) sections.data.hold_steps = default_pass_count;
  if (is_omitted("readout.bins")) sections.readout.bin_count = sections.data.hold_steps;
  if (is_omitted("readout.method")) sections.readout.method = screened_readout;
  if (is_omitted("encoder.full_scale_sd")) sections.encoder.full_scale_sd = 1.5;
  if (is_omitted("cube.input_cap")) sections.cube.parameters.input_cap = 1;
  if (is_omitted("cube.fan_in")) sections.cube.parameters.fan_in = 3;
  if (is_omitted("cube.mixing_mm")) sections.cube.parameters.mixing_mm = 20;
}

/// A forecast depends on the latest values, so its readout needs bins of time, which `multiplex` does not give.
/// Call this before apply_series_defaults(), whose defaults depend on the encoder.
template <class Predicate>
void apply_forecast_model_defaults(Sections& sections, const Predicate& is_omitted) {
  if (is_omitted("encoder.method")) sections.encoder.method = EncoderMethod::rate;
  if (is_omitted("readout.bins")) sections.readout.bin_count = 8;
}

}  // namespace

void apply_model_defaults(const StudyFile& study_file, AnalysisSettings& analysis) {
  const auto is_omitted = [&](const std::string& key) {
    return !study_file.has_key(key) && !study_file.has_key("analyses." + analysis.name + "." + key);
  };
  const auto is_omitted_and_not_swept = [&](const std::string& key) {
    return is_omitted(key) && std::ranges::count(analysis.sweep, key, &SweepAxes::value_type::first) == 0;
  };
  auto& sections = analysis.sections;
  const bool is_prediction = analysis.type->is_prediction;
  if (!sections.encoder.scope) sections.encoder.scope = is_prediction ? EncoderScope::training : EncoderScope::study;
  if (is_omitted("cube.max_steps"))
    sections.cube.parameters.max_steps = is_prediction ? default_prediction_max_steps : default_connectivity_max_steps;
  if (analysis.horizon_s) apply_forecast_model_defaults(sections, is_omitted);
  if (sections.data.kind == DataKind::series)
    apply_series_defaults(sections, is_prediction && !analysis.horizon_s, is_omitted);
  if (!is_prediction) {
    // These may be inherited from the top level, where they are intended for a prediction.
    sections.cube.parameters.inputs = InputWiring::local;
    sections.encoder.whiten = false;
    return;
  }
  const auto kind = *sections.data.kind;
  if ((kind == DataKind::erp || kind == DataKind::fmri) && is_omitted("encoder.method"))
    sections.encoder.method = EncoderMethod::rate;
  if ((kind != DataKind::fmri || has_small_selection(analysis)) && is_omitted("cube.inputs"))
    sections.cube.parameters.inputs = InputWiring::mixed;
  if (kind == DataKind::erp && is_omitted("readout.bins")) sections.readout.bin_count = default_erp_bin_count;
  if (is_omitted("readout.method") && !std::ranges::all_of(desnn_keys, is_omitted_and_not_swept))
    sections.readout.method = desnn_readout;
  for (const auto& [key, copy_value] : wiring_defaults) {
    if (is_omitted_and_not_swept(key)) sections.wiring_dependent_keys.emplace_back(key);
  }
  apply_wiring_defaults(sections);
  // The resolved study records one value of each key, so a sweep of encoder.method must not change it.
  if (kind == DataKind::series && std::ranges::count(analysis.sweep, "cube.inputs", &SweepAxes::value_type::first) == 0)
    sections.wiring_dependent_keys.clear();
}

void apply_wiring_defaults(Sections& sections) {
  const auto defaults =
      make_default_sections(sections.cube.parameters.inputs, *sections.data.kind, sections.encoder.method);
  for (const auto& [key, copy_value] : wiring_defaults) {
    if (std::ranges::count(sections.wiring_dependent_keys, key) > 0) copy_value(defaults, sections);
  }
}

}  // namespace spikestudy
