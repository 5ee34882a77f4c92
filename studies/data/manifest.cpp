#include "manifest.hpp"

#include <algorithm>
#include <utility>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/geometry/electrodes.hpp"
#include "spikestudy/readers/file_format.hpp"

namespace spikestudy {
namespace {

/// A channels table uses the labels in the file, so its annotations must be renamed together with the channels.
void rename_annotated_channels(ChannelAnnotations& annotations, const RecordingLayout& layout) {
  const auto get_new_name = [&](const std::string& name) {
    const auto channel = std::ranges::find_if(layout.channels, [&](const RecordingChannel& candidate) {
      return !candidate.stored_label.empty() &&
             matches_channel(parse_channel_label(name), parse_channel_label(candidate.stored_label), false);
    });
    return channel == layout.channels.end() ? name : channel->label;
  };
  ChannelAnnotations renamed_annotations;
  for (const auto& [name, location] : annotations.bad_channels)
    renamed_annotations.bad_channels.emplace(get_new_name(name), location);
  for (const auto& name : annotations.non_eeg_channels) renamed_annotations.non_eeg_channels.insert(get_new_name(name));
  for (const auto& [name, location] : annotations.invalid_statuses)
    renamed_annotations.invalid_statuses.emplace(normalize_channel_name(get_new_name(name)), location);
  annotations = std::move(renamed_annotations);
}

}  // namespace

std::filesystem::path resolve_user_path(const std::filesystem::path& directory, std::string text) {
  std::ranges::replace(text, '\\', '/');
  return directory / text;
}

std::filesystem::path get_cell_path(const TextTable& table, std::size_t row, std::string_view column) {
  const auto column_index = table.find_column(column);
  if (!column_index || table.is_missing(row, *column_index)) return {};
  return resolve_user_path(table.get_path().parent_path(), table.get_text(row, *column_index));
}

bool is_nifti_path(const std::filesystem::path& file) { return find_file_format(file) == &nifti_format; }

std::filesystem::path get_mask_path(const TextTable& manifest, std::size_t row) {
  return is_nifti_path(get_cell_path(manifest, row, "file")) ? get_cell_path(manifest, row, "mask") : "";
}

TextTable read_manifest_table(const std::filesystem::path& file, const std::string& encoding) {
  try {
    return TextTable(file, encoding);
  } catch (const InputError&) {
    TextTable table(file, encoding, {}, RowCheck::deferred);
    DiagnosticList encoding_errors;
    for (std::size_t row = 0; row < table.get_row_count(); ++row) {
      for (std::size_t column = 0; encoding_errors.get_all().empty() && column < table.get_column_names().size();
           ++column) {
        encoding_errors.catch_errors("", [&] { table.check_encoding(row, column); });
      }
    }
    if (encoding_errors.get_all().empty()) throw;
    for (std::size_t row = 0; row < table.get_row_count(); ++row) table.check_width(row);
    return table;
  }
}

Manifest::Manifest(TextTable table) : table_(std::move(table)), subject_column_(table_.get_column_index("subject")) {
  if (table_.get_row_count() == 0) throw InputError(table_.get_path().string(), "lists no recordings");
  table_.get_column_index("file");
}

ChannelAnnotations read_channel_annotations(const TextTable& table) {
  const auto get_lowercase_cell = [&](std::size_t row, std::string_view name) {
    const auto column = table.find_column(name);
    return column && !table.is_missing(row, *column) ? to_lowercase(table.get_text(row, *column)) : "";
  };
  ChannelAnnotations annotations;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    const auto& name = table.get_text(row, table.get_column_index("name"));
    if (const auto type = get_lowercase_cell(row, "type"); !type.empty() && type != "eeg")
      annotations.non_eeg_channels.insert(name);
    const auto status = get_lowercase_cell(row, "status");
    if (status == "bad") {
      annotations.bad_channels.emplace(name, table.format_location(row));
    } else if (!status.empty() && status != "good") {
      annotations.invalid_statuses.emplace(normalize_channel_name(name),
                                           table.format_location(row, table.get_column_index("status")));
    }
  }
  return annotations;
}

bool Recording::has_same_values(const Recording& other) const {
  return leading_values_hash == other.leading_values_hash &&
         ((source.sha256 == other.source.sha256 && source.continuation_sha256s == other.source.continuation_sha256s) ||
          RecordingReader(file, options).hash_values() == RecordingReader(other.file, other.options).hash_values());
}

std::string InputCache::register_file(const std::filesystem::path& file) {
  const auto path = std::filesystem::absolute(file);
  if (!hashes_.contains(path)) hashes_.emplace(path, hash_file(file));
  return to_hex(hashes_.at(path));
}

void InputCache::register_metadata(const std::filesystem::path& file) {
  register_file(file);
  metadata_files_.insert(std::filesystem::absolute(file));
}

const Manifest& InputCache::load_manifest(const std::filesystem::path& file, const std::string& encoding) {
  register_metadata(file);
  return manifests_.try_emplace({file, encoding}, file, encoding).first->second;
}

TextTable InputCache::load_table(const std::filesystem::path& file, const std::string& encoding) {
  register_metadata(file);
  return TextTable(file, encoding);
}

const Atlas& InputCache::load_atlas(const std::filesystem::path& volume_file, const std::filesystem::path& label_file,
                                    const std::string& encoding) {
  register_file(volume_file);
  register_metadata(label_file);
  return atlases_.try_emplace({volume_file, label_file, encoding}, volume_file, label_file, encoding).first->second;
}

const ScalarVolume& InputCache::load_volume(const std::filesystem::path& file) {
  register_file(file);
  return volumes_.try_emplace(file, file).first->second;
}

const Recording& InputCache::load_recording(const Manifest& manifest, std::size_t row, ReadOptions options,
                                            double from_s, std::optional<double> to_s, EventOptions event_options) {
  constexpr std::size_t leading_time_point_count = 16;
  if (const auto mask = get_mask_path(manifest.get_table(), row); !mask.empty()) options.mask = mask;
  event_options.table = get_cell_path(manifest.get_table(), row, "events");
  const std::tuple key(&manifest, row, serialize_json(options) + (options.is_series ? "series" : ""), from_s, to_s,
                       event_options);
  if (const auto match = recordings_.find(key); match != recordings_.end()) return match->second;

  const auto file = get_cell_path(manifest.get_table(), row, "file");
  RecordingReader reader(file, options);
  // Not in the initializer: GCC 12 destroys a nested aggregate twice if a later member's initializer throws.
  Recording recording{file, options, {options.epoch_array == nullptr ? register_file(file) : "", options}};
  recording.layout = reader.read_layout(event_options);
  recording.faults = reader.find_faults(from_s, to_s);
  recording.leading_values_hash = reader.hash_values(leading_time_point_count);
  auto& source = recording.source;
  auto& layout = recording.layout;
  if (!layout.data_file.empty()) source.header_sha256 = std::exchange(source.sha256, register_file(layout.data_file));
  if (!layout.marker_file.empty()) register_file(layout.marker_file);
  for (const auto& part : layout.continuation_files) source.continuation_sha256s.push_back(register_file(part));
  if (!options.mask.empty()) source.options.mask = register_file(options.mask);
  if (!event_options.table.empty()) register_metadata(event_options.table);
  for (const auto& sidecar : layout.sidecar_files) register_metadata(sidecar);
  if (const auto channel_table_path = get_cell_path(manifest.get_table(), row, "channel_table");
      !channel_table_path.empty()) {
    recording.channel_annotations = read_channel_annotations(load_table(channel_table_path, options.encoding));
    rename_annotated_channels(recording.channel_annotations, layout);
  }
  return recordings_.emplace(key, std::move(recording)).first->second;
}

std::vector<InputFile> InputCache::list_files() const {
  std::vector<InputFile> files;
  files.reserve(hashes_.size());
  for (const auto& [path, hash] : hashes_) files.push_back({path, hash, metadata_files_.contains(path)});
  return files;
}

}  // namespace spikestudy
