#include "sweep.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <unordered_set>

#include "defaults.hpp"
#include "spikestudy/common/text.hpp"
#include "study_file.hpp"

namespace spikestudy {
namespace {

constexpr double max_grid_point_count = 1e6;
constexpr double max_connectivity_point_count = 1e4;  // Each is planned before the run, and keeps all its models.
constexpr double max_search_point_count = 1e18;
constexpr std::size_t default_range_value_count = 101;

/// These determine what is predicted and how it is evaluated, so scores under different values are not comparable.
constexpr std::array unsweepable_paths{
    "seed",        "validation",        "search",    "data.manifest",         "data.kind",
    "data.events", "data.event_factor", "data.mask", "readout.combine_bands", "atlas"};
constexpr std::array prediction_paths{"readout",        "selection",   "validation",  "search",
                                      "encoder.whiten", "cube.inputs", "cube.fan_in", "cube.mixing_mm"};
/// The planner replaces an unset value of these before it applies the sweep.
constexpr std::array paths_with_resolved_default{"data.average", "encoder.scope"};

bool is_under_any_path(std::span<const char* const> paths, const std::string& path) {
  return std::ranges::any_of(paths, [&](const std::string& parent_path) {
    return path == parent_path || path.starts_with(parent_path + ".");
  });
}

bool is_exhaustive_sweep(const AnalysisSettings& analysis) {
  return analysis.sections.search.method->is_exhaustive || !analysis.type->is_prediction;
}

/// Throws InputError, without a location, if `path` does not identify a single parameter.
Field find_sweep_field(Sections& sections, const std::string& path) {
  Field field{"", sections};
  for (const auto& key : split_path(path)) {
    std::vector<std::string> names;
    std::optional<Field> child_field;
    if (const auto* object = std::get_if<ValueRef::Object>(&field.value_ref.target)) {
      for (const auto& member : object->fields()) {
        names.emplace_back(member.name);
        if (member.name == key) child_field = member;
      }
    } else if (const auto* map = std::get_if<ValueRef::Map>(&field.value_ref.target)) {
      names = map->keys;
      if (std::ranges::find(names, key) != names.end()) child_field = Field{"", map->at(key), "", field.range};
    }
    if (!child_field) throw InputError("", fmt::format("unknown key \"{}\"; {}", key, format_suggestion(key, names)));
    field = *child_field;
  }
  if (std::holds_alternative<ValueRef::Object>(field.value_ref.target) ||
      std::holds_alternative<ValueRef::Map>(field.value_ref.target)) {
    throw InputError("", "is a section; sweep one of its keys, as in \"cube.threshold\"");
  }
  return field;
}

/// The values are rounded to six significant digits, so that they are identical on every machine and easy to type.
Json generate_range_values(const SweepRange& range, bool is_integer, bool is_grid) {
  if (!range.from || !range.to) throw InputError("", R"(a range needs "from" and "to")");
  if (is_grid && !range.value_count) throw InputError("", "a range in a grid search needs \"steps\"");
  const bool is_log = range.scale == RangeScale::log;
  if (is_log && (*range.from <= 0 || *range.to <= 0))
    throw InputError("", "the bounds of a log range must be greater than 0");
  const auto value_count = range.value_count.value_or(default_range_value_count);
  auto values = Json::array();
  for (std::size_t i = 0; i < value_count; ++i) {
    const double fraction = static_cast<double>(i) / static_cast<double>(value_count - 1);
    const double value = is_log ? *range.from * std::pow(*range.to / *range.from, fraction)
                                : std::lerp(*range.from, *range.to, fraction);
    values.push_back(is_integer ? Json(std::llround(value)) : Json(std::stod(fmt::format("{:.6g}", value))));
  }
  return values;
}

std::vector<std::string> read_axis(const StudyFile& study_file, const std::string& name, Json values,
                                   const std::string& path, const AnalysisSettings& analysis) {
  if (!analysis.type->is_prediction && is_under_any_path(prediction_paths, name)) {
    throw InputError("", "has no effect, because it applies to classification and regression, not to connectivity");
  }
  if (is_under_any_path(unsweepable_paths, name)) {
    throw InputError("",
                     "cannot be swept, because results for different values are not comparable; define a separate "
                     "analysis for each value");
  }
  auto scratch_sections = analysis.sections;
  const auto field = find_sweep_field(scratch_sections, name);
  const auto type = field.value_ref.get_underlying_type().target;
  const bool is_integer = std::holds_alternative<ValueRef::Integer>(type);
  const bool is_number = is_integer || std::holds_alternative<double*>(type);
  if (values.is_object()) {
    SweepRange range;
    DiagnosticList diagnostics;
    study_file.read_value(values, range, path, diagnostics);
    diagnostics.throw_if_any();
    values = generate_range_values(range, is_integer, is_exhaustive_sweep(analysis));
  }
  if (!values.is_array() || values.empty()) {
    throw InputError("", R"(must be a list of values, or a range: {"from": 0.1, "to": 1, "steps": 10})");
  }

  std::vector<std::string> axis;
  std::unordered_set<std::string> unique_values;
  DiagnosticList range_errors;
  bool has_valid_value = false;
  for (const auto& value : values) {
    if (value.is_null() && is_under_any_path(paths_with_resolved_default, name)) {
      throw InputError("", "cannot be null in a sweep; list the values themselves");
    }
    DiagnosticList diagnostics;
    read_json(value, field.value_ref, "", diagnostics, field.range);
    const bool is_valid = diagnostics.get_all().empty();
    if (!value.is_number() || !is_number) diagnostics.throw_if_any();
    if (!is_valid && range_errors.get_all().empty()) range_errors = diagnostics;
    has_valid_value = has_valid_value || is_valid;
    // The field is looked up again, because the first ValueRef still reports an optional value as absent.
    auto text =
        (is_valid && value.is_number() ? to_json(find_sweep_field(scratch_sections, name).value_ref) : value).dump();
    if (unique_values.insert(text).second) axis.push_back(std::move(text));
  }
  if (!has_valid_value) range_errors.throw_if_any();
  return axis;
}

/// Throws InputError, without a location, if `axes` have too many points.
void check_point_count(const SweepAxes& axes, const AnalysisSettings& analysis) {
  double point_count = 1;
  for (const auto& axis : axes) point_count *= static_cast<double>(axis.second.size());
  const bool is_prediction = analysis.type->is_prediction;
  const bool is_grid = is_prediction && is_exhaustive_sweep(analysis);
  const double max_point_count = is_grid         ? max_grid_point_count
                                 : is_prediction ? max_search_point_count
                                                 : max_connectivity_point_count;
  if (point_count <= max_point_count) return;
  throw InputError("", fmt::format("has {:.3g} points, and the limit is {:.0e}; use fewer values{}", point_count,
                                   max_point_count, is_grid ? ", or search.method random, evolution or tpe" : ""));
}

}  // namespace

SweepAxes read_sweep(const StudyFile& study_file, const Json& sweep, const std::string& path,
                     const AnalysisSettings& analysis, DiagnosticList& diagnostics) {
  if (!sweep.is_object()) {
    diagnostics.add(study_file.format_location(path), R"(must be an object: {"cube.threshold": [0.4, 0.5]})");
    return {};
  }
  SweepAxes axes;
  for (const auto& item : sweep.items()) {
    const auto axis_path = fmt::format("{}.{}", path, item.key());
    diagnostics.catch_errors(study_file.format_location(axis_path), [&] {
      axes.emplace_back(item.key(), read_axis(study_file, item.key(), item.value(), axis_path, analysis));
    });
  }
  if (!diagnostics.catch_errors(study_file.format_location(path), [&] { check_point_count(axes, analysis); }))
    return {};
  return axes;
}

std::vector<SweepExtension> read_extensions(const StudyFile& study_file, const Json& extensions,
                                            const std::string& path, const AnalysisSettings& analysis,
                                            DiagnosticList& diagnostics) {
  const auto* const error_message =
      !analysis.type->is_prediction ? R"(applies only to classification and regression; add the values to "sweep")"
      : !extensions.is_array() || !std::ranges::all_of(extensions, &Json::is_object)
          ? R"(must be a list of objects: [{"sweep": {"readout.k": [7, 9]}, "trials": 20}])"
      : analysis.sweep.empty() ? R"(needs a "sweep" to extend)"
                               : nullptr;
  if (error_message != nullptr) {
    diagnostics.add(study_file.format_location(path), error_message);
    return {};
  }
  std::vector<SweepExtension> parsed_extensions;
  for (auto json : extensions) {
    const auto extension_path = fmt::format("{}[{}]", path, parsed_extensions.size());
    auto& extension = parsed_extensions.emplace_back();
    extension.added_values =
        read_sweep(study_file, json.value("sweep", Json::object()), extension_path + ".sweep", analysis, diagnostics);
    json.erase("sweep");
    study_file.read_value(json, extension, extension_path, diagnostics);
    if (json.value("trials", Json()).is_null() && !is_exhaustive_sweep(analysis))
      diagnostics.add(study_file.format_location(extension_path), R"(needs "trials", the number of further points)");
  }
  return parsed_extensions;
}

void merge_extensions(const StudyFile& study_file, AnalysisSettings& analysis) {
  auto& sweep = analysis.sweep;
  analysis.stage_axis_sizes = {get_axis_sizes(sweep)};
  const auto location = study_file.format_location(analysis.name, "extensions");
  for (const auto& extension : analysis.extensions) {
    for (const auto& [path, added_values] : extension.added_values) {
      auto& values = get_or_insert(sweep, path);
      if (values.empty()) {
        auto& dependent_keys = analysis.sections.wiring_dependent_keys;
        if (std::erase(dependent_keys, path) > 0 &&
            std::ranges::count(sweep, "cube.inputs", &SweepAxes::value_type::first) > 0) {
          throw InputError(location, fmt::format("cannot add {}, because its default depends on the swept cube.inputs; "
                                                 "sweep it in another analysis",
                                                 path));
        }
        values.push_back(to_json(find_sweep_field(analysis.sections, path).value_ref).dump());
      }
      const std::unordered_set known_values(values.begin(), values.end());
      std::ranges::copy_if(added_values, std::back_inserter(values),
                           [&](const auto& value) { return !known_values.contains(value); });
    }
    DiagnosticList diagnostics;
    diagnostics.catch_errors(location, [&] { check_point_count(sweep, analysis); });
    diagnostics.throw_if_any();
    analysis.stage_axis_sizes.push_back(get_axis_sizes(sweep));
  }
}

Sections apply_sweep_point(Sections sections, const SweepAxes& axes, SweepPoint point) {
  DiagnosticList diagnostics;
  for (const auto& [path, value] : get_point_values(axes, point)) {
    const auto field = find_sweep_field(sections, path);
    read_json(Json::parse(value), field.value_ref, path, diagnostics, field.range);
    if (path == "cube.inputs") apply_wiring_defaults(sections);
  }
  diagnostics.throw_if_any();
  return sections;
}

}  // namespace spikestudy
