#include "key_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "channels/series_variables.hpp"
#include "data/source_plan.hpp"

namespace spikestudy {
namespace {

using OptionalCause = std::optional<UnusedKeyCause>;

OptionalCause make_cause(std::string description, std::vector<std::string> controlling_keys) {
  return UnusedKeyCause{std::move(description), std::move(controlling_keys)};
}

OptionalCause make_prediction_only_cause(const std::string& key) {
  return make_cause(fmt::format("\"{}\" applies to classification and regression, not to connectivity", key), {"type"});
}

template <class Enum>
OptionalCause make_choice_cause(const std::string& key, Enum value) {
  return make_cause(fmt::format("{} is \"{}\"", key, to_json(value).template get<std::string>()), {key});
}

/// Returns whether the field `name` is reset to its default when the parameters that the method ignores are removed.
template <class Parameters>
bool is_ignored_parameter(Parameters parameters, const std::string& name) {
  auto effective_parameters = normalize_parameters(parameters);
  return to_json(effective_parameters).value(name, Json()) != to_json(parameters).value(name, Json());
}

/// A recording that cannot be opened counts as a match, so that its error is the only one reported.
template <class Predicate>
bool has_matching_recording(const AnalysisContext& context, const Predicate& predicate) {
  DiagnosticList ignored_diagnostics;
  return std::ranges::any_of(
      list_rows(select_recording_conditions(context, ignored_diagnostics)), [&](std::size_t row) {
        bool is_match = true;
        ignored_diagnostics.catch_errors(
            "", [&] { is_match = predicate(open_recording(context, context.analysis.sections.data, row).layout); });
        return is_match;
      });
}

OptionalCause find_segment_key_cause(const AnalysisContext& context, const DataParameters& data,
                                     const std::string& name) {
  const bool needs_events =
      name == "event_factor" || name == "epoch_s" || name == "delay_s" || name == "filter_each_epoch";
  if (needs_events && data.events.empty()) return make_cause("data.events is not set", {"data.events"});
  if (name == "step_s" && !data.window_s) return make_cause("data.window_s is not set", {"data.window_s"});
  const auto has_discontinuities = [](const RecordingLayout& layout) {
    return !layout.breaks_s.empty() || !layout.bad_spans.empty();
  };
  if (name == "max_samples" && data.events.empty() && !data.window_s &&
      !has_matching_recording(context, has_discontinuities)) {
    return make_cause("each recording is one sample unless data.window_s or data.events is set",
                      {"data.window_s", "data.events"});
  }
  return std::nullopt;
}

OptionalCause find_data_key_cause(const AnalysisContext& context, const Sections& sections, const std::string& name) {
  const auto& data = sections.data;
  if (name == "hold_steps" && data.kind != DataKind::fmri && data.kind != DataKind::series) {
    return make_cause(fmt::format("it applies to fMRI and series, and data.kind is \"{}\"", get_enum_name(*data.kind)),
                      {"data.kind"});
  }
  if (name == "trials_column" && data.kind != DataKind::erp) {
    return make_cause(R"(it applies to files of evoked responses, for which data.kind must be "erp")", {"data.kind"});
  }
  const auto default_filter = data.kind == DataKind::erp ? BandFilter::butterworth : BandFilter::fft;
  if (name == "band_filter" && data.band_filter != default_filter &&
      std::ranges::all_of(sections.bands, [](const auto& band) { return band.second.empty(); })) {
    return make_cause("\"bands\" has no frequency band to filter", {"bands"});
  }
  if ((name == "positions" || name == "montage") &&
      !has_matching_recording(context, std::not_fn(&RecordingLayout::is_fmri))) {
    return make_cause("the positions of voxels come from the images", {});
  }
  return find_segment_key_cause(context, data, name);
}

OptionalCause find_encoder_key_cause(const AnalysisContext& context, const EncoderParameters& encoder,
                                     const std::string& name) {
  const bool is_connectivity = !context.analysis.type->is_prediction;
  const auto default_scope = is_connectivity ? EncoderScope::study : EncoderScope::training;
  if (name == "whiten" && is_connectivity) return make_prediction_only_cause("encoder.whiten");
  if (name == "method" || (name == "scope" && encoder.scope == default_scope)) return std::nullopt;
  if (!is_ignored_parameter(encoder, name)) return std::nullopt;
  auto fitted_encoder = encoder;
  fitted_encoder.threshold.reset();
  if (is_ignored_parameter(fitted_encoder, name)) return make_choice_cause("encoder.method", encoder.method);
  return make_cause("encoder.threshold is fixed, so no scale is fitted", {"encoder.threshold"});
}

OptionalCause find_map_key_cause(const CubeSection& cube, const std::string& name) {
  if (name != "map" && cube.map.empty()) return make_cause("cube.map is not set", {"cube.map"});
  if (name == "map_column" && is_nifti_path(cube.map)) return make_cause("cube.map is a volume", {"cube.map"});
  if (name == "map_leak" && cube.parameters.leak == 0) return make_cause("cube.leak is 0", {"cube.leak"});
  if (name != "map" || cube.map.empty() || cube.parameters.map_threshold != 0) return std::nullopt;
  if (cube.parameters.map_leak != 0 && cube.parameters.leak != 0) return std::nullopt;
  const std::string leak_key = cube.parameters.map_leak == 0 ? "cube.map_leak" : "cube.leak";
  return make_cause("cube.map_threshold and " + leak_key + " are 0", {"cube.map_threshold", leak_key});
}

OptionalCause find_placement_key_cause(const AnalysisContext& context, const DataParameters& data) {
  if (data.kind != DataKind::series) return make_choice_cause("data.kind", *data.kind);
  bool has_all_positions = false;
  DiagnosticList ignored_diagnostics;
  ignored_diagnostics.catch_errors("", [&] {
    const auto rows = list_rows(select_recording_conditions(context, ignored_diagnostics));
    if (rows.empty() || data.positions.empty()) return;
    const RecordingChannels recording_channels{rows.front(), &open_recording(context, data, rows.front())};
    std::vector<Electrode> variables;
    for (const auto& entry : select_variables(context, data, *recording_channels.recording))
      variables.push_back(entry.first);
    has_all_positions = locate_variables(context, data, {&recording_channels, 1}, variables).empty();
  });
  return has_all_positions ? make_cause("data.positions lists every variable", {"data.positions"}) : std::nullopt;
}

OptionalCause find_cube_key_cause(const AnalysisContext& context, const CubeParameters& cube, const std::string& name) {
  if ((name == "excitatory_type" || name == "inhibitory_type") && cube.model != izhikevich_neuron)
    return make_choice_cause("cube.model", cube.model);
  if (name == "refractory" && cube.model == izhikevich_neuron) return make_choice_cause("cube.model", cube.model);
  if (name == "inhibitory_type" && cube.inhibitory_fraction == 0)
    return make_cause("cube.inhibitory_fraction is 0", {"cube.inhibitory_fraction"});
  if (name == "inputs" && !context.analysis.type->is_prediction) return make_prediction_only_cause("cube.inputs");
  const bool is_mixed = cube.inputs == InputWiring::mixed;
  if (is_mixed ? name == "fan_out" : name == "fan_in" || name == "mixing_mm")
    return make_choice_cause("cube.inputs", cube.inputs);
  if (name == "learning" && cube.stdp_rate && !is_mixed)
    return make_cause("cube.stdp_rate replaces it", {"cube.stdp_rate"});
  if (name == "depression_ratio" && cube.stdp_rate.value_or(cube.learning) == 0) {
    return make_cause(cube.stdp_rate ? "cube.stdp_rate is 0" : "cube.learning is 0",
                      {"cube.stdp_rate", "cube.learning"});
  }
  return std::nullopt;
}

OptionalCause find_readout_key_cause(const ReadoutParameters& readout, const std::string& name) {
  if (!is_ignored_parameter(readout, name)) return std::nullopt;
  if (readout.method == desnn_readout && (name == "k" || name == "c")) {
    return make_choice_cause("readout.recall", readout.recall);
  }
  return make_choice_cause("readout.method", readout.method);
}

OptionalCause find_selection_key_cause(const SelectionParameters& selection, const std::string& name) {
  if (name == "count") return std::nullopt;
  if (!selection.count) return make_cause("selection.count is not set", {"selection.count"});
  if (name == "method" || selection.method == SelectionMethod::swarm) return std::nullopt;
  return make_choice_cause("selection.method", selection.method);
}

OptionalCause find_search_key_cause(const AnalysisSettings& analysis, const std::string& name) {
  if (analysis.sweep.empty()) return make_cause("the analysis has no \"sweep\"", {"sweep"});
  const auto& search = analysis.sections.search;
  return is_search_key_used(search, name) ? std::nullopt : make_choice_cause("search.method", search.method);
}

/// Returns whether two subjects have the same level of every factor in `between` and `split_by`.
bool has_group_of_several_subjects(const AnalysisContext& context) {
  auto names = context.analysis.split_by;
  std::ranges::copy(context.analysis.connectivity.between_factors, std::back_inserter(names));
  bool has_shared_group = false;
  DiagnosticList ignored_diagnostics;
  const bool is_valid = ignored_diagnostics.catch_errors("", [&] {
    const auto factors = make_factors(context, names, "between", [](std::string_view) { return false; });
    std::map<std::vector<std::size_t>, std::string> first_subjects;
    for (const auto recording_condition : select_recording_conditions(context, ignored_diagnostics)) {
      std::vector<std::size_t> group(factors.size());
      std::ranges::transform(factors, group.begin(),
                             [&](const Factor& factor) { return factor.get_level_index(recording_condition); });
      const auto& subject = context.manifest->get_subject(recording_condition.row);
      has_shared_group = has_shared_group || first_subjects.emplace(group, subject).first->second != subject;
    }
  });
  return has_shared_group || !is_valid;
}

OptionalCause find_connectivity_key_cause(const AnalysisContext& context, const std::string& name) {
  if ((name == "connections" || name == "latencies_ms") && !context.analysis.connectivity.trains_group_models) {
    return make_cause("\"group_models\" is false", {"group_models"});
  }
  if (name == "jackknife" && !has_group_of_several_subjects(context)) {
    return make_cause("no group has more than one subject",
                      {"where", "exclude", "split_by", "between", "data.manifest"});
  }
  return std::nullopt;
}

}  // namespace

std::optional<UnusedKeyCause> find_unused_key_cause(const AnalysisContext& context, const Sections& sections,
                                                    const std::string& key) {
  const auto path = split_path(key);
  const auto& section = path.front();
  const auto& name = path.back();
  if (path.size() == 1) return find_connectivity_key_cause(context, name);
  if (section == "data") return find_data_key_cause(context, sections, name);
  if (section == "encoder") return find_encoder_key_cause(context, sections.encoder, name);
  if (key.starts_with("cube.map")) return find_map_key_cause(sections.cube, name);
  if (key == "cube.placement") return find_placement_key_cause(context, sections.data);
  if (section == "cube") return find_cube_key_cause(context, sections.cube.parameters, name);
  if (key == "atlas.assume_mni_recordings" && sections.data.kind != DataKind::fmri)
    return make_choice_cause("data.kind", *sections.data.kind);
  if (section == "bands" || section == "atlas" || section == "routes") return std::nullopt;
  if (!context.analysis.type->is_prediction) return make_prediction_only_cause(section);
  if (section == "selection") return find_selection_key_cause(sections.selection, name);
  if (section == "readout") return find_readout_key_cause(sections.readout, name);
  if (context.analysis.horizon_s && (key == "validation.by" || key == "validation.leave_one_out"))
    return make_cause("the folds of a forecast are periods of time", {"horizon_s"});
  if (context.analysis.horizon_s && key == "validation.permutations")
    return make_cause("a forecast is tested against persistence, and not by permutation", {"horizon_s"});
  if (key == "validation.leave_one_out" && sections.validation.fold_count)
    return make_cause("validation.folds is set", {"validation.folds"});
  if (section == "search") return find_search_key_cause(context.analysis, name);
  return std::nullopt;
}

bool can_disable_key(const std::string& swept_key, const std::string& key) {
  constexpr std::array controlling_keys{"data.window_s",  "encoder.method",  "encoder.threshold", "cube.learning",
                                        "cube.stdp_rate", "cube.inputs",     "encoder.whiten",    "readout.method",
                                        "readout.recall", "selection.count", "selection.method"};
  if (key.starts_with("cube.map"))
    return swept_key != key && (swept_key.starts_with("cube.map") || swept_key == "cube.leak");
  if (key == "cube.refractory" || key == "cube.excitatory_type" || key == "cube.inhibitory_type")
    return swept_key == "cube.model" || swept_key == "cube.inhibitory_fraction";
  if (key == "data.band_filter") return swept_key.starts_with("bands.");
  return swept_key != key && split_path(swept_key).front() == split_path(key).front() &&
         std::ranges::count(controlling_keys, swept_key) > 0;
}

bool is_rule_value_dependent(const std::string& key) {
  return key.starts_with("encoder.") || key.starts_with("readout.") || key == "data.band_filter";
}

}  // namespace spikestudy
