#pragma once

#include <map>
#include <memory>
#include <set>

#include "config/data_parameters.hpp"
#include "spikestudy/readers/atlas.hpp"
#include "spikestudy/readers/reader.hpp"
#include "spikestudy/readers/text_table.hpp"
#include "spikestudy/scheduler/plan.hpp"

namespace spikestudy {

/// Resolves the path `text`, which may use either kind of slash, relative to `directory`.
std::filesystem::path resolve_user_path(const std::filesystem::path& directory, std::string text);

/// Returns the path in a cell of `table`, resolved relative to the table. It is empty if the column or the value is
/// missing.
std::filesystem::path get_cell_path(const TextTable& table, std::size_t row, std::string_view column);

bool is_nifti_path(const std::filesystem::path& file);

/// Returns the row's `mask`, or an empty path unless its recording is a NIfTI image. For EEG, `mask` is an ordinary
/// column.
std::filesystem::path get_mask_path(const TextTable& manifest, std::size_t row);

/// Accepts cells that are not UTF-8, so the caller must check the encoding of those that it uses. Throws InputError.
TextTable read_manifest_table(const std::filesystem::path& file, const std::string& encoding);

/// The table of recordings: `file`, `subject`, optionally `events`, `channel_table`, `electrodes` and `mask`, and any
/// factors or scores.
class Manifest {
 public:
  /// Throws InputError if a required column is missing. Cells are checked only in the rows that an analysis selects.
  Manifest(const std::filesystem::path& file, const std::string& encoding)
      : Manifest(read_manifest_table(file, encoding)) {}
  explicit Manifest(TextTable table);

  const TextTable& get_table() const { return table_; }
  const std::string& get_subject(std::size_t row) const { return table_.get_text(row, subject_column_); }

 private:
  TextTable table_;
  std::size_t subject_column_;
};

/// The channels that a BIDS channels table flags, by their names in that table.
struct ChannelAnnotations {
  std::map<std::string, std::string> bad_channels;  ///< Maps a name to the location of its row.
  std::set<std::string> non_eeg_channels;
  /// Maps a name to the location of its status cell. An invalid status is an error only if the channel is used.
  std::map<std::string, std::string> invalid_statuses;
};

ChannelAnnotations read_channel_annotations(const TextTable& table);

/// One row of a manifest, opened and checked.
struct Recording {
  std::filesystem::path file;
  ReadOptions options;
  Source source;           ///< Only its hashes and options are set.
  RecordingLayout layout;  ///< With the annotations of the row's events table, if it has one.
  std::vector<ChannelFault> faults;
  ChannelAnnotations channel_annotations;
  Hash leading_values_hash{};
  mutable std::map<std::size_t, double> amplitude_cache;  ///< By channel index; see amplitude.cpp.

  bool has_same_values(const Recording& other) const;
};

/// The channel labels and event names that occur in any readable recording of a manifest.
struct ManifestInventory {
  std::set<std::string> channel_names;  ///< Normalized by normalize_channel_name().
  std::set<std::string> event_names;
};

/// Caches a study's manifests, recordings and atlases, and the hash of each input file.
class InputCache {
 public:
  // The next five functions throw InputError if a file is unreadable or invalid.
  const Manifest& load_manifest(const std::filesystem::path& file, const std::string& encoding);
  /// The result's `faults` cover only the interval from `from_s` to `to_s`.
  const Recording& load_recording(const Manifest& manifest, std::size_t row, ReadOptions options, double from_s,
                                  std::optional<double> to_s, EventOptions event_options = {});
  TextTable load_table(const std::filesystem::path& file, const std::string& encoding);
  /// The store keeps the content of `label_file`, and only the hash of `volume_file`.
  const Atlas& load_atlas(const std::filesystem::path& volume_file, const std::filesystem::path& label_file,
                          const std::string& encoding);
  /// The store keeps only the hash of `file`.
  const ScalarVolume& load_volume(const std::filesystem::path& file);

  /// Records a table or a sidecar as an input of the study, whose content the store keeps.
  void register_metadata(const std::filesystem::path& file);
  std::vector<InputFile> list_files() const;

  /// By manifest and serialized ReadOptions; see unselected_recordings.cpp.
  std::map<std::pair<const Manifest*, std::string>, ManifestInventory> inventory_cache;

 private:
  /// Records `file` as an input of the study, and returns its SHA-256 in hexadecimal.
  std::string register_file(const std::filesystem::path& file);

  std::map<std::filesystem::path, Hash> hashes_;
  std::set<std::filesystem::path> metadata_files_;
  std::map<std::pair<std::filesystem::path, std::string>, Manifest> manifests_;
  std::map<std::tuple<const Manifest*, std::size_t, std::string, double, std::optional<double>, EventOptions>,
           Recording>
      recordings_;
  std::map<std::tuple<std::filesystem::path, std::filesystem::path, std::string>, Atlas> atlases_;
  std::map<std::filesystem::path, ScalarVolume> volumes_;
};

}  // namespace spikestudy
