#include "method_notes.hpp"

#include <algorithm>

#include "config/sweep.hpp"
#include "spikestudy/common/containers.hpp"

namespace spikestudy {
namespace {

/// Returns the settings for each combination of the swept values that determine the effect of the encoder's scope.
std::vector<Sections> list_scope_settings(const AnalysisSettings& analysis) {
  auto axes = analysis.sweep;
  std::erase_if(axes, [](const auto& axis) {
    return axis.first != "encoder.scope" && axis.first != "encoder.whiten" && axis.first != "cube.inputs";
  });
  std::vector<Sections> settings(count_points(get_axis_sizes(axes)));
  for (SweepPoint point = 0; point < settings.size(); ++point)
    settings[point] = apply_sweep_point(analysis.sections, axes, point);
  return settings;
}

}  // namespace

void add_method_notes(const AnalysisSettings& analysis, const CrossValidationDesign& design,
                      const SampleHierarchy& hierarchy, std::vector<Note>& notes) {
  for (const auto& sections : list_scope_settings(analysis)) {
    const NetworkConfig network{.encoder = normalize_parameters(sections.encoder), .cube = sections.cube.parameters};
    const auto scope = network.encoder.scope;
    if (scope != EncoderScope::subject && scope != EncoderScope::recording) continue;
    append_unique(notes, make_note("held_out_encoder_scope",
                                   "encoder.scope is \"{}\", so the encoder is fitted on the signal of the held-out "
                                   "samples, but not on their labels.",
                                   get_enum_name(*scope)));
    if ((network.encoder.whiten || network.centers_subjects()) &&
        is_constant_within(scope == EncoderScope::subject ? hierarchy.subjects : hierarchy.recordings,
                           design.targets)) {
      append_unique(notes,
                    make_note("scope_removes_target",
                              "Each {0} has one target, and encoder.scope \"{0}\" normalises each {0} separately, "
                              "which removes the differences between them. Use the scope \"training\".",
                              get_enum_name(*scope)));
    }
  }
  if (analysis.sections.validation.protocol == Protocol::paper) {
    notes.push_back(make_note("paper_protocol",
                              "The protocol \"paper\" holds out single samples and reports the best setting, so it "
                              "overestimates the performance on new data. Report the nested score."));
  }
}

}  // namespace spikestudy
