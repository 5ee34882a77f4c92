#include "forecast_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/source_plan.hpp"

namespace spikestudy {
namespace {

/// Returns the shortest step of whole time points that gives at most about 2,000 windows, or std::nullopt if no
/// recording can be opened.
std::optional<double> choose_default_step_s(const AnalysisContext& context, const DataSubset& subset) {
  constexpr double max_window_count = 2000;
  const auto& data = context.analysis.sections.data;
  double duration_s = 0;
  double rate_hz = 0;
  for (const auto row : list_rows(subset.recording_conditions)) {
    // A file that cannot be opened is reported when the samples are planned.
    DiagnosticList().catch_errors("", [&] {
      const auto& channels = open_recording(context, data, row).layout.channels;
      auto channel = std::ranges::find(channels, context.analysis.target, &RecordingChannel::label);
      if (channel == channels.end()) channel = channels.begin();
      rate_hz = channel->rate_hz;
      const double end_s = static_cast<double>(channel->time_point_count) / rate_hz;
      duration_s += std::max(std::min(end_s, data.to_s.value_or(end_s)) - data.from_s, 0.0);
    });
  }
  if (duration_s == 0) return std::nullopt;
  return std::ceil(duration_s * rate_hz / max_window_count) / rate_hz;
}

}  // namespace

void apply_forecast_defaults(AnalysisContext& context, const DataSubset& subset) {
  auto& sections = context.analysis.sections;
  if (!sections.data.step_s) sections.data.step_s = choose_default_step_s(context, subset);
  sections.validation.permutation_count = 0;  // Overlapping windows of one series are not exchangeable.
}

void check_forecast_settings(const AnalysisContext& context, const Sections& sections) {
  DiagnosticList diagnostics;
  const auto reject_if = [&](bool is_invalid, const std::string& key, const std::string& message) {
    if (is_invalid) diagnostics.add(context.format_location(key), message);
  };
  const auto& data = sections.data;
  const std::string filter_message =
      "cannot be used in a forecast, because its zero-phase filter mixes later values into each window; remove it";
  reject_if(data.kind != DataKind::series, "data.kind",
            R"(must be "series" in a forecast, because the other kinds are centred or filtered with later values)");
  reject_if(!data.window_s, "data.window_s", "is required in a forecast; set it to the length of the model's input");
  reject_if(data.filter_hz && !data.filter_hz->empty(), "data.filter_hz", filter_message);
  reject_if(data.resample_hz.has_value(), "data.resample_hz", filter_message);
  for (const auto& [name, edges] : sections.bands) reject_if(!edges.empty(), "bands." + name, filter_message);
  reject_if(!data.events.empty(), "data.events", "does not apply to a forecast, which uses whole recordings");
  reject_if(!pools_subjects(sections.encoder), "encoder.scope",
            fmt::format(R"("{}" would scale a forecast's windows with later values; use "training")",
                        get_enum_name(*sections.encoder.scope)));
  reject_if(sections.validation.protocol == Protocol::paper, "validation.protocol",
            R"("paper" would train a forecast on later windows; use "nested")");
  diagnostics.throw_if_any();
}

}  // namespace spikestudy
