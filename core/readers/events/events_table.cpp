// BIDS events tables. Only the rows and columns that the study uses have to be valid.

#include "events_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "marks.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/readers/bids.hpp"
#include "spikestudy/readers/text_table.hpp"
#include "text/cell.hpp"
#include "text/unicode.hpp"

namespace spikestudy {
namespace {

/// Returns the index of the first of the columns `trial_type` and `value` that has a non-missing cell. If neither has
/// one, returns that of `trial_type` if it contains the name "NA", and otherwise nullopt.
std::optional<std::size_t> find_type_column(const TextTable& table) {
  for (const auto* name : {"trial_type", "value"}) {
    const auto column = table.find_column(name);
    for (std::size_t row = 0; column && row < table.get_row_count(); ++row) {
      if (!table.is_missing(row, *column)) return column;
    }
  }
  const auto column = table.find_column("trial_type");
  for (std::size_t row = 0; column && row < table.get_row_count(); ++row) {
    if (table.get_text(row, *column) == "NA") return column;
  }
  return std::nullopt;
}

/// Whether a trial type only gives the category of an event, so that its `value` is the condition.
bool is_generic_type(std::string_view type) {
  const auto lowercase_type = to_lowercase(type);
  return lowercase_type == "stimulus" || lowercase_type == "response" || lowercase_type == "trigger" ||
         lowercase_type == "status" || lowercase_type == "marker";
}

class EventsTable {
 public:
  EventsTable(const EventOptions& options, const std::string& encoding)
      : options_(options),
        table_(options.table, encoding, {}, RowCheck::deferred),
        onset_column_(table_.get_column_index("onset")),
        type_column_(find_type_column(table_)),
        value_column_(table_.find_column("value")),
        duration_column_(table_.find_column("duration")),
        trial_column_(table_.find_column("trial")) {
    if (!type_column_ && !options.names.empty()) {
      table_.get_column_index("trial_type");
      throw InputError(options.table.string(), "has no row with a trial_type");
    }
    for (const auto& name : options.names) {
      has_non_ascii_names_ |= std::ranges::any_of(name, [](unsigned char byte) { return byte >= 0x80; });
    }
    if (value_column_ == type_column_) value_column_.reset();
    for (std::size_t row = 0; type_column_ && row < table_.get_row_count(); ++row)
      types_.insert(get_name(row, type_column_));
    for (std::size_t row = 0; type_column_ && row < table_.get_row_count(); ++row) add_row(row);
    std::ranges::stable_sort(events, {}, &Annotation::onset_s);
    add_similar_type_notes();
  }

  std::vector<Annotation> events;
  std::vector<std::string> notes;

 private:
  /// Returns an empty string for a missing cell. `NA` is a valid name, because BIDS writes a missing value as `n/a`.
  std::string get_name(std::size_t row, std::optional<std::size_t> column) const {
    if (!column) return "";
    const auto& text = table_.get_text(row, *column);
    return !table_.is_missing(row, *column) || text == "NA" || options_.contains(text) ? escape_invalid_text(text) : "";
  }

  bool is_mark(std::string_view name) const { return classify_mark(name, options_) != MarkType::none; }
  bool is_used(std::string_view name) const { return options_.contains(name) || is_mark(name); }

  /// A row can be selected by its trial type, by `type/value`, or by its value if no trial type has that name.
  std::vector<std::string> get_names(std::size_t row) {
    const auto type = get_name(row, type_column_);
    const auto value = get_name(row, value_column_);
    const auto combined_name = type.empty() || value.empty() ? "" : type + "/" + value;
    std::vector<std::string> names;
    if (is_used(type)) names.push_back(type);
    if (options_.contains(combined_name)) names.push_back(combined_name);
    if (names.empty() && options_.contains(value) && !types_.contains(value)) {
      check_value_is_unambiguous(row, type, value);
      names.push_back(value);
    }
    // EEGLAB exports its event types, such as `boundary`, in the column `value`.
    if (!options_.contains(type) && (type.empty() || is_generic_type(type)) && !options_.contains(combined_name) &&
        is_mark(value)) {
      names.push_back(value);
    }
    if (names.empty() && !type.empty())
      names.push_back(is_generic_type(type) && !combined_name.empty() ? combined_name : type);
    return names;
  }

  void check_value_is_unambiguous(std::size_t row, const std::string& type, const std::string& value) {
    const auto& first_type = types_by_value_.try_emplace(value, type).first->second;
    if (first_type == type) return;
    throw InputError(table_.format_location(row),
                     fmt::format(R"(the value "{0}" occurs under the trial types "{1}" and "{2}"; name the event )"
                                 R"("{1}/{0}" or "{2}/{0}" in data.events)",
                                 value, first_type, type));
  }

  /// Throws if `row` has the wrong width and any cell is a selected name or a mark. A short row is accepted if
  /// `is_row_used` and the onset column precedes the type column, because both cells then match the header.
  void check_row_width(std::size_t row, bool is_row_used) const {
    const auto cells = table_.get_cells(row);
    const bool is_aligned =
        is_row_used && cells.size() == table_.get_column_names().size() && onset_column_ < *type_column_;
    if (is_aligned || std::ranges::none_of(cells, [&](const auto& cell) { return is_used(cell); })) return;
    table_.check_width(row);
  }

  void add_row(std::size_t row) {
    if (has_non_ascii_names_) table_.check_encoding(row, *type_column_);
    const auto names = get_names(row);
    const bool is_row_used = std::ranges::any_of(names, [&](const auto& name) { return is_used(name); });
    check_row_width(row, is_row_used);
    if (names.empty()) return;
    const auto onset_s =
        is_row_used ? table_.get_optional_number(row, onset_column_) : table_.find_number(row, onset_column_);
    if (!onset_s) {
      notes.push_back(
          fmt::format("{}: the event \"{}\" has no onset and is skipped.", table_.format_location(row), names.front()));
      return;
    }
    for (const auto& name : names) {
      const bool uses_duration =
          options_.contains(name) ? options_.uses_durations : classify_mark(name, options_) == MarkType::bad_span;
      events.push_back({*onset_s, read_duration(row, uses_duration), name, read_trial(row)});
    }
  }

  double read_duration(std::size_t row, bool is_required) const {
    if (!duration_column_) return 0;
    if (!is_required) return std::max(table_.find_number(row, *duration_column_).value_or(0), 0.0);
    const double duration_s = table_.get_optional_number(row, *duration_column_).value_or(0);
    if (duration_s < 0)
      throw InputError(table_.format_location(row, *duration_column_), "a duration cannot be negative");
    return duration_s;
  }

  /// A non-integer trial identifier is assigned a number from `first_generated_trial_id` upwards, above all integer
  /// identifiers.
  std::optional<std::int64_t> read_trial(std::size_t row) {
    constexpr std::int64_t first_generated_trial_id = std::int64_t{1} << 50;
    if (!trial_column_ || table_.is_missing(row, *trial_column_)) return std::nullopt;
    const auto number = table_.find_number(row, *trial_column_);
    if (number && *number == std::round(*number) && std::abs(*number) < first_generated_trial_id)
      return std::llround(*number);
    return trial_ids_by_name_
        .try_emplace(table_.get_text(row, *trial_column_), first_generated_trial_id + std::ssize(trial_ids_by_name_))
        .first->second;
  }

  void add_similar_type_notes() {
    for (const auto& type : types_) {
      const auto similar_name = std::ranges::find(options_.names, casefold_text(type), casefold_text);
      if (similar_name == options_.names.end() || options_.contains(type)) continue;
      notes.push_back(fmt::format(R"({}: the trial type "{}" is distinct from "{}" and is not analysed.)",
                                  options_.table.string(), type, *similar_name));
    }
  }

  const EventOptions& options_;
  TextTable table_;
  std::size_t onset_column_;
  std::optional<std::size_t> type_column_;
  std::optional<std::size_t> value_column_;
  std::optional<std::size_t> duration_column_;
  std::optional<std::size_t> trial_column_;
  bool has_non_ascii_names_ = false;  ///< If false, a name in another encoding cannot match a selected name.
  std::set<std::string> types_;
  std::map<std::string, std::string> types_by_value_;
  std::map<std::string, std::int64_t> trial_ids_by_name_;
};

/// Returns whether the onsets are absolute timestamps, which is assumed if they would all lie after the last time point
/// when interpreted as relative to the first time point.
bool has_absolute_onsets(const RecordingFile& recording, std::span<const Annotation> events) {
  if (events.empty() || recording.clock.origin_s == 0 || recording.layout.channels.empty()) return false;
  const auto& channel = get_primary_channel(recording.layout);
  const auto first_event = recording.clock.convert_annotation({events.front().onset_s}, false);
  return first_event && first_event->onset_s * channel.rate_hz > static_cast<double>(channel.time_point_count);
}

}  // namespace

bool has_event_names(const TextTable& table) { return find_type_column(table).has_value(); }

std::vector<Annotation> read_events(const std::filesystem::path& file, const std::string& encoding) {
  return EventsTable({file}, encoding).events;
}

void apply_events_table(RecordingFile& recording, const EventOptions& events, const std::string& encoding) {
  auto& layout = recording.layout;
  EventsTable table(events, encoding);
  const double origin_s = has_absolute_onsets(recording, table.events) ? recording.clock.origin_s : 0;
  layout.annotations.clear();
  std::size_t skipped_count = 0;
  for (auto& event : table.events) {
    event.onset_s -= origin_s;
    if (auto converted_event = recording.clock.convert_annotation(event, requires_onset(event, events))) {
      layout.annotations.push_back(std::move(*converted_event));
    } else if (events.contains(event.text)) {
      ++skipped_count;
    }
  }
  layout.notes.insert(layout.notes.end(), table.notes.begin(), table.notes.end());
  if (skipped_count == 0) return;
  layout.notes.push_back(fmt::format("{}: {} of the selected events fall into gaps of the recording and are skipped.",
                                     events.table.string(), skipped_count));
}

}  // namespace spikestudy
