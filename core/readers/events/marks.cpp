#include "marks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

/// Removes the BrainVision marker type under which other programs export their annotations.
std::string_view strip_marker_type(std::string_view text) {
  for (const std::string_view type : {"comment/", "stimulus/", "event/", "annotation/"}) {
    if (text.starts_with(type)) return trim_whitespace(text.substr(type.size()));
  }
  return text;
}

bool starts_with_word(std::string_view text, std::string_view word) {
  return text.starts_with(word) && (text.size() == word.size() || text[word.size()] < 'a' || text[word.size()] > 'z');
}

}  // namespace

MarkType classify_mark(std::string_view text, const EventOptions& events) {
  const auto lowercase_text = to_lowercase(text);
  const auto name = strip_marker_type(lowercase_text);
  if (name == "boundary" || name.ends_with("/boundary") || name.starts_with("new segment")) return MarkType::boundary;
  if (name.starts_with("dc correction") || name.ends_with("bad boundary") || name.ends_with("bad_boundary")) {
    return MarkType::interruption;
  }
  if (name.ends_with("edge boundary")) return MarkType::boundary;
  if (events.contains(text)) return MarkType::none;
  if (starts_with_word(name, "edge")) return MarkType::boundary;
  return name.starts_with("bad") || name.find("/bad_") != std::string_view::npos ? MarkType::bad_span : MarkType::none;
}

bool is_artefact_or_boundary(std::string_view text) { return classify_mark(text, {}) != MarkType::none; }

bool requires_onset(const Annotation& annotation, const EventOptions& events) {
  return !events.uses_durations && events.contains(annotation.text);
}

const RecordingChannel& get_primary_channel(const RecordingLayout& layout) {
  std::map<std::size_t, std::size_t> channel_counts;
  for (const auto& channel : layout.channels) ++channel_counts[channel.time_point_count];
  return *std::ranges::max_element(
      layout.channels, {}, [&](const RecordingChannel& channel) { return channel_counts[channel.time_point_count]; });
}

void add_annotated_marks(RecordingLayout& layout, const EventOptions& events) {
  if (layout.channels.empty()) return;
  const double rate_hz = get_primary_channel(layout).rate_hz;
  for (const auto& event : layout.annotations) {
    const auto type = classify_mark(event.text, events);
    if (type == MarkType::boundary || type == MarkType::interruption) {
      // EEGLAB stores a boundary halfway between two time points; its exports store it at the later one.
      layout.breaks_s.push_back(std::floor(event.onset_s * rate_hz + 0.75) / rate_hz);
    }
    // BrainVision gives an instantaneous marker the length of one time point.
    if (type == MarkType::bad_span || (type == MarkType::interruption && event.duration_s * rate_hz > 1.5)) {
      layout.bad_spans.push_back({event.onset_s, event.onset_s + event.duration_s});
    }
  }
}

void normalize_marks(RecordingLayout& layout) {
  const auto spans = std::exchange(layout.bad_spans, {});
  if (layout.channels.empty()) return;
  const auto& channel = get_primary_channel(layout);
  const double rate_hz = channel.rate_hz;
  if (rate_hz <= 0) return layout.breaks_s.clear();
  const auto time_point_count = static_cast<double>(channel.time_point_count);

  auto& breaks_s = layout.breaks_s;
  std::erase_if(breaks_s, [&](double time_s) {
    return std::isnan(time_s) || time_s <= 0 || time_s >= time_point_count / rate_hz;
  });
  std::ranges::sort(breaks_s);
  breaks_s.erase(std::unique(breaks_s.begin(), breaks_s.end()), breaks_s.end());

  // An EEG time point is instantaneous, so span limits are rounded. An fMRI volume is acquired over its whole
  // interval, so it is bad if a span overlaps any part of it.
  const double tolerance = layout.is_fmri ? 0.01 : 0.5;
  std::vector<TimeSpan> aligned_spans;
  for (const auto& span : spans) {
    const double begin = std::floor(span.begin_s * rate_hz + tolerance);
    const double end = std::max(std::ceil(span.end_s * rate_hz - tolerance), begin + 1);
    if (end > 0 && begin < time_point_count) {
      aligned_spans.push_back({std::max(begin, 0.0) / rate_hz, std::min(end, time_point_count) / rate_hz});
    }
  }
  std::ranges::sort(aligned_spans, {}, &TimeSpan::begin_s);
  for (const auto& span : aligned_spans) {
    if (layout.bad_spans.empty() || span.begin_s > layout.bad_spans.back().end_s) layout.bad_spans.push_back(span);
    layout.bad_spans.back().end_s = std::max(layout.bad_spans.back().end_s, span.end_s);
  }
}

void set_epochs(RecordingLayout& layout, const EpochLayout& epochs) {
  layout.epochs = epochs;
  const auto& channel = get_primary_channel(layout);
  // The last epoch also gets a break, because any time points after it are padding.
  for (std::size_t epoch = 1; epoch <= epochs.count; ++epoch) {
    layout.breaks_s.push_back(static_cast<double>(epoch * epochs.time_point_count) / channel.rate_hz);
  }
  for (auto& event : layout.annotations) {
    if (!event.trial) event.trial = 1 + channel.to_time_point(event.onset_s) / epochs.time_point_count;
  }
}

}  // namespace spikestudy
