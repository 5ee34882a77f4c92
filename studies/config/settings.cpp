#include "settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "spikestudy/common/text.hpp"
#include "study_file.hpp"
#include "sweep.hpp"

namespace spikestudy {
namespace {

/// ["alpha", "beta"] becomes {"alpha": [8, 12], "beta": [12, 28]}.
Json expand_bands(const Json& names, const std::string& location, DiagnosticList& diagnostics) {
  auto standard_bands = Json::object();
  for (const auto& [name, band] : get_standard_bands()) standard_bands[name] = {band.low_hz, band.high_hz};
  standard_bands["broadband"] = Json::array();
  auto bands = Json::object();
  for (const auto& entry : names) {
    const auto name = entry.is_string() ? entry.get<std::string>() : entry.dump();
    if (standard_bands.contains(name)) {
      bands[name] = standard_bands[name];
      continue;
    }
    std::vector<std::string> band_names;
    for (const auto& item : standard_bands.items()) band_names.push_back(item.key());
    diagnostics.add(location,
                    fmt::format("\"{}\" is not a standard band; {}", name, format_suggestion(name, band_names)));
  }
  return bands;
}

/// ["a", "b"] becomes {"a": "a", "b": "b"}.
Json expand_events(const Json& event_names) {
  auto events = Json::object();
  for (const auto& event_name : event_names)
    events[event_name.is_string() ? event_name.get<std::string>() : event_name.dump()] = event_name;
  return events;
}

/// Expands the short forms of `bands` and `data.events`. These two keys replace the inherited value instead of merging
/// with it.
void expand_short_forms(Json& json, Sections& sections, const StudyFile& study_file, const std::string& prefix,
                        DiagnosticList& diagnostics) {
  if (json.contains("bands")) {
    sections.bands.clear();
    if (!json["bands"].is_object())
      json["bands"] = expand_bands(json["bands"], study_file.format_location(prefix + "bands"), diagnostics);
  }
  if (json.contains("data") && json["data"].contains("events")) {
    sections.data.events.clear();
    auto& events = json["data"]["events"];
    if (!events.is_object()) events = expand_events(events);
  }
}

/// Returns a reference to an object with `fields` and the further `keys`, which are accepted here but parsed elsewhere.
ValueRef make_ref_with_extra_keys(Fields fields, std::initializer_list<std::string_view> keys,
                                  std::optional<bool>& placeholder) {
  for (const auto key : keys) fields.push_back({key, placeholder});
  ValueRef value_ref(placeholder);
  value_ref.target = ValueRef::Object{[all_fields = std::move(fields)] { return all_fields; }};
  return value_ref;
}

Json extract_json_key(Json& object, const std::string& key) {
  Json value = object.value(key, Json());
  object.erase(key);
  return value;
}

/// An override with a misspelled analysis name creates a new analysis, so the hint suggests the existing names.
std::string format_analysis_name_hint(const StudyFile& study_file, const std::string& name) {
  std::vector<std::string> analysis_names;
  for (const auto& analysis : study_file.get_json()["analyses"].items()) {
    if (analysis.value().contains("type")) analysis_names.push_back(analysis.key());
  }
  if (analysis_names.empty() || !study_file.is_overridden("analyses." + name)) return "";
  return fmt::format(", or else the name of an analysis of the study; {}", format_suggestion(name, analysis_names));
}

/// Reports and removes the keys that belong to another type of analysis, which would otherwise be reported as unknown.
void remove_keys_of_other_type(Json& json, AnalysisSettings& analysis, const StudyFile& study_file,
                               DiagnosticList& diagnostics) {
  OrderedMap<std::vector<std::string_view>> types_by_key;
  for (const auto* type : AnalysisType::get_registry()) {
    for (const auto& field : type->get_fields(analysis))
      get_or_insert(types_by_key, std::string(field.name)).push_back(type->info.name);
  }
  for (const auto& [key, type_names] : types_by_key) {
    if (std::ranges::count(type_names, analysis.type->info.name) > 0 || json.erase(key) == 0) continue;
    diagnostics.add(study_file.format_location(fmt::format("analyses.{}.{}", analysis.name, key)),
                    fmt::format("applies only to {}, and the type of this analysis is {}",
                                fmt::join(type_names, " and "), analysis.type->info.name));
  }
}

std::optional<AnalysisSettings> read_analysis(const StudyFile& study_file, const std::string& name, Json json,
                                              const Sections& inherited_sections, DiagnosticList& diagnostics) {
  const auto path = "analyses." + name;
  if (trim_whitespace(name).empty()) {
    diagnostics.add(study_file.format_location("analyses"), "has an analysis with an empty name; name it");
    return std::nullopt;
  }
  if (!json.contains("type")) {
    diagnostics.add(study_file.format_location(path), fmt::format("needs a \"type\", which is one of {}{}",
                                                                  fmt::join(choices(Method<AnalysisType>()), ", "),
                                                                  format_analysis_name_hint(study_file, name)));
    return std::nullopt;
  }
  AnalysisSettings analysis{.name = name, .sections = inherited_sections};
  const auto initial_error_count = diagnostics.get_all().size();
  study_file.read_value(json["type"], analysis.type, path + ".type", diagnostics);
  if (diagnostics.get_all().size() > initial_error_count) return std::nullopt;

  remove_keys_of_other_type(json, analysis, study_file, diagnostics);
  const auto sweep = extract_json_key(json, "sweep");
  const auto extensions = extract_json_key(json, "extensions");
  expand_short_forms(json, analysis.sections, study_file, path + ".", diagnostics);
  std::optional<bool> placeholder;
  study_file.read_value(json, make_ref_with_extra_keys(analysis.fields(), {"sweep", "extensions"}, placeholder), path,
                        diagnostics);
  if (analysis.sections.bands.empty()) analysis.sections.bands = {{"broadband", {}}};
  if (!sweep.is_null()) analysis.sweep = read_sweep(study_file, sweep, path + ".sweep", analysis, diagnostics);
  if (!extensions.is_null() && diagnostics.get_all().size() == initial_error_count)
    analysis.extensions = read_extensions(study_file, extensions, path + ".extensions", analysis, diagnostics);
  return analysis;
}

/// Sets the keys `sweep` and `extensions` of `json`. Each stage lists the values that it adds.
void add_resolved_sweep(AnalysisSettings& analysis, Json& json) {
  std::vector<std::size_t> value_counts(analysis.sweep.size());
  for (std::size_t stage_index = 0; const auto& axis_sizes : analysis.stage_axis_sizes) {
    auto& stage =
        stage_index == 0 ? json : json["extensions"].emplace_back(to_json(analysis.extensions[stage_index - 1]));
    for (std::size_t axis_index = 0; axis_index < axis_sizes.size(); ++axis_index) {
      const auto& [path, values] = analysis.sweep[axis_index];
      for (auto& count = value_counts[axis_index]; count < axis_sizes[axis_index]; ++count)
        stage["sweep"][path].push_back(Json::parse(values[count]));
    }
    ++stage_index;
  }
}

/// Writes the keys of Izhikevich neurons and of a parameter map to `resolved_cube` if they are in use, even if they
/// have their defaults.
void add_neuron_settings(const AnalysisSettings& analysis, Json& resolved_cube) {
  const auto is_swept = [&](const char* key) {
    return std::ranges::count(analysis.sweep, key, &SweepAxes::value_type::first) > 0;
  };
  const auto& parameters = analysis.sections.cube.parameters;
  if (parameters.model == izhikevich_neuron || is_swept("cube.model")) {
    resolved_cube["model"] = parameters.model.get_name();
    resolved_cube["excitatory_type"] = get_enum_name(parameters.excitatory_type);
    resolved_cube["inhibitory_type"] = get_enum_name(parameters.inhibitory_type);
  }
  if (!analysis.sections.cube.map.empty() || is_swept("cube.map")) {
    resolved_cube["map_threshold"] = parameters.map_threshold;
    resolved_cube["map_leak"] = parameters.map_leak;
  }
}

}  // namespace

StudySettings read_settings(const StudyFile& study_file, DiagnosticList& diagnostics) {
  StudySettings study{study_file.get_path().stem()};
  auto json = study_file.get_json();
  json.erase("$schema");  // For editors.
  const auto analyses = extract_json_key(json, "analyses");
  expand_short_forms(json, study.sections, study_file, "", diagnostics);
  std::optional<bool> placeholder;
  study_file.read_value(json, make_ref_with_extra_keys(study.fields(), {"analyses"}, placeholder), "", diagnostics);
  if (!analyses.is_object() || analyses.empty()) {
    diagnostics.add(study_file.format_location("analyses"),
                    R"(must name at least one analysis: {"weights": {"type": "connectivity"}})");
    return study;
  }
  for (const auto& [name, value] : analyses.items()) {
    auto analysis = read_analysis(study_file, name, value, study.sections, diagnostics);
    if (analysis) study.analyses.push_back(std::move(*analysis));
  }
  return study;
}

std::string serialize_resolved_study(StudySettings study) {
  Json json{{"name", study.name}};
  for (auto& analysis : study.analyses) {
    auto& resolved_analysis = json["analyses"][analysis.name] = to_json(analysis);
    if (analysis.type->is_prediction) {
      // These are written even if they have the declared default, because a prediction can have another.
      resolved_analysis["cube"]["inputs"] = get_enum_name(analysis.sections.cube.parameters.inputs);
      resolved_analysis["encoder"]["whiten"] = analysis.sections.encoder.whiten;
    }
    if (analysis.sections.cube.parameters.inputs == InputWiring::mixed ||
        std::ranges::count(analysis.sweep, "cube.inputs", &SweepAxes::value_type::first) > 0) {
      resolved_analysis["cube"]["fan_in"] = analysis.sections.cube.parameters.fan_in;
      resolved_analysis["cube"]["mixing_mm"] = analysis.sections.cube.parameters.mixing_mm;
    }
    if (std::ranges::count(analysis.sweep, "cube.inputs", &SweepAxes::value_type::first) > 0) {
      // These have no single value.
      for (const auto& key : analysis.sections.wiring_dependent_keys)
        resolved_analysis[split_path(key).front()].erase(split_path(key).back());
    }
    if (analysis.sections.data.kind == DataKind::series)
      resolved_analysis["cube"]["placement"] = get_enum_name(analysis.sections.cube.parameters.placement);
    add_neuron_settings(analysis, resolved_analysis["cube"]);
    add_resolved_sweep(analysis, resolved_analysis);
  }
  return json.dump();
}

}  // namespace spikestudy
