#include "unused_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "key_rules.hpp"
#include "spikestudy/common/containers.hpp"
#include "sweep.hpp"

namespace spikestudy {
namespace {

/// A key that the study file or an override sets explicitly.
struct ExplicitKey {
  std::string key;  ///< Relative to the analysis or the top level, such as "readout.k".
  Json value;
  bool is_default = false;
};

/// Lists the keys of `fields` that `json` sets, including those of its sections.
void collect_explicit_keys(const Json& json, const Fields& fields, const std::string& prefix,
                           std::vector<ExplicitKey>& keys) {
  for (const auto& field : fields) {
    const std::string name(field.name);
    if (!json.contains(name)) continue;
    const auto& value = json.at(name);
    if (const auto* section = std::get_if<ValueRef::Object>(&field.value_ref.target)) {
      collect_explicit_keys(value, section->fields(), prefix + name + ".", keys);
    } else {
      keys.push_back({prefix + name, value, value == to_json(field.value_ref)});
    }
  }
}

std::vector<ExplicitKey> list_explicit_keys(const Json& json, const Fields& default_fields) {
  std::vector<ExplicitKey> keys;
  collect_explicit_keys(json, default_fields, "", keys);
  return keys;
}

std::string get_analysis_path(const AnalysisContext& context, const std::string& key) {
  return fmt::format("analyses.{}.{}", context.analysis.name, key);
}

/// Returns whether the analysis lists every key, as a store's resolved study does. Its unused keys are inherited
/// values, and are not reported.
bool is_resolved_analysis(const Json& json) {
  AnalysisSettings analysis;
  return std::ranges::all_of(analysis.list_common_fields() + analysis.sections.fields(),
                             [&](const Field& field) { return field.omit_if_default || json.contains(field.name); });
}

/// Returns why the key has no effect at any point of the analysis's sweep, or std::nullopt if it has one.
std::optional<UnusedKeyCause> find_unused_key_cause_in_sweep(const AnalysisContext& context,
                                                             const ExplicitKey& explicit_key) {
  auto axes = context.analysis.sweep;
  std::erase_if(axes, [&](const auto& axis) { return !can_disable_key(axis.first, explicit_key.key); });
  if (is_rule_value_dependent(explicit_key.key)) axes.push_back({explicit_key.key, {explicit_key.value.dump()}});
  std::optional<UnusedKeyCause> cause;
  for (SweepPoint point = 0; point < count_points(get_axis_sizes(axes)); ++point) {
    Sections sections;
    if (!DiagnosticList().catch_errors("",
                                       [&] { sections = apply_sweep_point(context.analysis.sections, axes, point); }))
      continue;
    cause = find_unused_key_cause(context, sections, explicit_key.key);
    if (!cause) break;
  }
  return cause;
}

/// Returns whether --set disabled a key that the file itself uses, as `readout.method=linear` does with `readout.k`.
bool is_disabled_by_override(const AnalysisContext& context, const UnusedKeyCause& cause) {
  return std::ranges::any_of(cause.controlling_keys, [&](const std::string& key) {
    return context.study_file->is_overridden(key) ||
           context.study_file->is_overridden(get_analysis_path(context, key)) ||
           context.study_file->is_overridden(get_analysis_path(context, "sweep." + key));
  });
}

/// Returns why the key written at `path` has no effect in the analysis, or an empty string.
std::string describe_unused_key(const AnalysisContext& context, const ExplicitKey& explicit_key,
                                const std::string& path) {
  const auto cause = find_unused_key_cause_in_sweep(context, explicit_key);
  if (!cause || (!context.study_file->is_overridden(path) && is_disabled_by_override(context, *cause))) return "";
  return cause->description;
}

/// Describes the key or sweep that replaces the --set value at `path`, or returns an empty string. Values from the
/// study file are not reported, because an analysis may override them.
std::string describe_replacement(const AnalysisContext& context, const ExplicitKey& explicit_key,
                                 const std::string& path) {
  if (!context.study_file->is_overridden(path)) return "";
  if (std::ranges::count(context.analysis.sweep, explicit_key.key, &SweepAxes::value_type::first) > 0) {
    return get_analysis_path(context, "sweep") + " replaces it";
  }
  const Json* analysis_value = &context.study_file->get_json().at("analyses").at(context.analysis.name);
  for (const auto& name : split_path(explicit_key.key)) {
    if (!analysis_value->contains(name)) return "";
    analysis_value = &analysis_value->at(name);
  }
  return *analysis_value == explicit_key.value ? "" : get_analysis_path(context, explicit_key.key) + " replaces it";
}

void report_unused_key(const std::string& location, const std::string& cause, bool is_error, PlanningReport& report) {
  const Diagnostic diagnostic{location, "has no effect, because " + cause};
  if (is_error) {
    report.diagnostics.add(diagnostic.location, diagnostic.message);
  } else {
    append_unique(report.notes, diagnostic.to_string());
  }
}

/// Reports the key at `path` unless one of `contexts` uses it.
void report_key_if_unused(const StudyFile& study_file, std::span<const AnalysisContext> contexts,
                          const ExplicitKey& explicit_key, const std::string& path, PlanningReport& report) {
  OrderedMap<std::vector<std::string>> analyses_by_cause;
  bool is_replaced = false;
  for (const auto& context : contexts) {
    auto cause = describe_replacement(context, explicit_key, path);
    is_replaced = is_replaced || !cause.empty();
    if (cause.empty()) cause = describe_unused_key(context, explicit_key, path);
    if (cause.empty()) return;
    get_or_insert(analyses_by_cause, cause).push_back(context.analysis.name);
  }
  if (explicit_key.is_default && !is_replaced) return;
  std::vector<std::string> causes;
  for (const auto& [cause, names] : analyses_by_cause) {
    causes.push_back(analyses_by_cause.size() == 1 ? cause : fmt::format("{} (in {})", cause, fmt::join(names, ", ")));
  }
  report_unused_key(study_file.format_location(path), fmt::format("{}", fmt::join(causes, ", and ")),
                    is_replaced || explicit_key.key.starts_with("data."), report);
}

void check_swept_keys(const AnalysisContext& context, PlanningReport& report) {
  for (const auto& [key, values] : context.analysis.sweep) {
    const auto path = get_analysis_path(context, "sweep." + key);
    // The values are distinct, so at least one of the first two is not the default.
    for (const auto& value : std::span(values).first(std::min<std::size_t>(values.size(), 2))) {
      const auto cause = describe_unused_key(context, {key, Json::parse(value)}, path);
      if (!cause.empty())
        report_unused_key(context.study_file->format_location(path), cause, key.starts_with("data."), report);
    }
  }
}

}  // namespace

void check_unused_keys(const StudyFile& study_file, std::span<const AnalysisContext> contexts, PlanningReport& report) {
  if (contexts.empty()) return;
  const auto& analyses = study_file.get_json().at("analyses");
  for (const auto& context : contexts) {
    const auto& json = analyses.at(context.analysis.name);
    if (is_resolved_analysis(json)) continue;
    AnalysisSettings defaults{.type = context.analysis.type};
    for (const auto& explicit_key : list_explicit_keys(json, defaults.fields())) {
      report_key_if_unused(study_file, {&context, 1}, explicit_key, get_analysis_path(context, explicit_key.key),
                           report);
    }
    check_swept_keys(context, report);
  }
  if (contexts.size() < analyses.size()) return;
  Sections defaults;
  for (const auto& explicit_key : list_explicit_keys(study_file.get_json(), defaults.fields())) {
    report_key_if_unused(study_file, contexts, explicit_key, explicit_key.key, report);
  }
}

}  // namespace spikestudy
