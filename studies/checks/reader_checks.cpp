#include "reader_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "spikestudy/common/text.hpp"
#include "spikestudy/readers/inspect.hpp"

namespace spikestudy {
namespace {

void add_projector_note(const RecordingsByRow& recordings, std::vector<Note>& notes) {
  std::set<std::string> descriptions;
  std::size_t recording_count = 0;
  for (const auto& entry : recordings) {
    const auto& projectors = entry.second->layout.applied_projectors;
    descriptions.insert(projectors.begin(), projectors.end());
    recording_count += projectors.empty() ? 0 : 1;
  }
  if (recording_count == 0) return;
  notes.push_back(make_note("projectors_applied",
                            "{} of {} recordings have inactive EEG projectors, which were applied: {}.",
                            recording_count, recordings.size(),
                            format_truncated_list(std::vector(descriptions.begin(), descriptions.end()), 8)));
}

}  // namespace

void check_read_options(const AnalysisContext& context, DiagnosticList& diagnostics) {
  auto options = context.analysis.sections.data.read_options;
  options.is_series = context.analysis.sections.data.kind == DataKind::series;
  if (!options.mask.empty()) options.mask = context.study_file->resolve_path(options.mask);
  if (!options.rate_hz && !options.sample_bits && options.mask.empty() && options.channel_names.empty() &&
      options.rename_channels.empty() && options.trigger_channel.empty()) {
    return;
  }
  std::filesystem::path first_file;
  std::vector<Diagnostic> unused_options;
  for (std::size_t row = 0; row < context.get_manifest_table().get_row_count(); ++row) {
    const auto file = get_cell_path(context.get_manifest_table(), row, "file");
    if (std::error_code ignored_error; !std::filesystem::exists(file, ignored_error)) continue;
    std::vector<Diagnostic> file_unused_options;
    // A file that cannot be opened may need the options. Its error is reported if an analysis uses it.
    if (!DiagnosticList().catch_errors(
            "", [&] { file_unused_options = inspect_metadata(file, options).layout.unused_options; }))
      return;
    if (first_file.empty()) {
      first_file = file;
      unused_options = file_unused_options;
    }
    std::erase_if(unused_options, [&](const Diagnostic& option) {
      return option.location == "encoding" ||
             std::ranges::count(file_unused_options, option.location, &Diagnostic::location) == 0;
    });
    if (unused_options.empty()) return;
  }
  for (const auto& [key, message] : unused_options) {
    diagnostics.add(context.format_location("data." + key.substr(0, key.find('.'))),
                    fmt::format("applies to no recording: {} {}", first_file.string(), message));
  }
}

void add_reader_notes(const RecordingsByRow& recordings, std::vector<Note>& notes) {
  add_projector_note(recordings, notes);
  constexpr std::size_t max_note_count = 5;
  std::size_t note_count = 0;
  for (const auto& entry : recordings) {
    for (const auto& note : entry.second->layout.notes) {
      if (++note_count <= max_note_count) notes.push_back(make_note("skipped_events", "{}", MessageText{note}));
    }
  }
  if (note_count > max_note_count)
    notes.push_back(
        make_note("more_skipped_events", "There are {} more notes on skipped events.", note_count - max_note_count));
}

}  // namespace spikestudy
