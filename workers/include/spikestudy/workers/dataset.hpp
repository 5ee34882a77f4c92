#pragma once

// The description of the data that the planner passes to workers. Files are identified by hash and subjects by index,
// so a Dataset contributes neither paths nor subject names to job keys.

#include <optional>
#include <string>
#include <vector>

#include "spikestudy/common/fields.hpp"
#include "spikestudy/cube/parameters.hpp"
#include "spikestudy/encoding/encoder.hpp"
#include "spikestudy/geometry/geometry.hpp"
#include "spikestudy/preprocessing/preprocessing.hpp"
#include "spikestudy/readers/recording.hpp"

namespace spikestudy {

/// The processing that is applied to each window or epoch.
struct SegmentOptions {
  std::optional<double> reject_uv;
  IndexRange baseline_period;     ///< Empty if there is no baseline correction.
  std::int64_t onset_index = 0;   ///< The time point of the stimulus; negative if it precedes the sample.
  bool equalizes_trials = false;  ///< Whether all averages use the same number of trials.
  std::size_t hold_steps = 1;
  std::size_t forecast_horizon = 0;  ///< In time points. It is 0 unless the windows are the inputs of a forecast.

  Fields fields() {
    return {{"reject_uv", reject_uv},    {"baseline", baseline_period},
            {"onset_step", onset_index}, {"equal_trials", equalizes_trials},
            {"hold_steps", hold_steps},  {"forecast_horizon", forecast_horizon, {}, {}, true}};
  }
};

/// One recording file, and the channels and time ranges to read from it.
struct Source {
  std::string sha256;   ///< The hash of the data file.
  ReadOptions options;  ///< `options.mask` holds a hash instead of a path.
  double rate_hz = 0;
  std::vector<std::size_t> channel_indices;    ///< The index in the file of each channel of the dataset.
  std::vector<std::size_t> reference_indices;  ///< The file's channels whose mean is subtracted.
  /// Ranges without discontinuities, at the file's sampling rate. Each is filtered separately.
  std::vector<IndexRange> continuous_blocks;
  std::string header_sha256;                      ///< The hash of the header file, if that is a separate file.
  std::vector<std::string> continuation_sha256s;  ///< The hashes of the later parts of a split file.

  /// Returns the hashes of all files that are read.
  std::vector<std::string> list_file_hashes() const;

  Fields fields() {
    return {{"sha256", sha256},
            {"options", options},
            {"rate_hz", rate_hz},
            {"channels", channel_indices},
            {"reference", reference_indices},
            {"stretches", continuous_blocks},
            {"header_sha256", header_sha256},
            {"continuation_sha256s", continuation_sha256s, {}, {}, true},
            {"series", options.is_series, {}, {}, true}};
  }
};

/// One window or epoch.
struct Segment {
  std::size_t source_index = 0;
  std::size_t block_index = 0;
  IndexRange time_points;  ///< Relative to the block's start, at the preprocessed rate.

  Fields fields() { return Fields{{"source", source_index}, {"stretch", block_index}} + time_points.fields(); }
};

/// One input to the cube: a single segment, or the average of several.
struct Sample {
  std::size_t subject_index = 0;
  std::size_t cell_index = 0;  ///< Identifies its combination of factor levels.
  std::vector<Segment> segments;

  Fields fields() { return {{"subject", subject_index}, {"cell", cell_index}, {"cuts", segments}}; }
};

struct Dataset {
  Preprocessing preprocessing;
  SegmentOptions segment_options;
  std::vector<std::string> channel_names;
  std::vector<Position> positions;  ///< The channel positions, in the cube's coordinates.
  std::vector<Source> sources;
  std::vector<Sample> samples;            ///< In training order.
  std::vector<Position> voxel_positions;  ///< fMRI only: the channel positions in the images' native space.
  /// The ascending indices of a series' variables whose `positions` are permuted by CubeParameters::placement.
  std::vector<std::size_t> unplaced_channels;

  /// Returns the start time of `segment` relative to the start of its recording.
  double get_start_time_s(const Segment& segment) const;
  /// Like get_start_time_s(), for the last time point of `segment` and for the time point that it forecasts.
  double get_origin_time_s(const Segment& segment) const;
  double get_target_time_s(Segment segment) const;
  /// Returns whether the samples at two indices share time points of a recording. Averages never count as overlapping.
  bool has_overlap(std::size_t first_index, std::size_t second_index) const;
  /// Removes from `sample_indices` the samples that overlap one of `other_indices`.
  void remove_overlapping_samples(std::vector<std::size_t>& sample_indices,
                                  std::span<const std::size_t> other_indices) const;

  /// Returns the time relative to the stimulus of `time_index`, a possibly fractional time point of a sample.
  double get_time_ms(double time_index) const;
  Fields fields() {
    return {{"preparation", preprocessing},
            {"sampling", segment_options},
            {"channels", channel_names},
            {"positions", positions},
            {"sources", sources},
            {"samples", samples},
            {"voxel_positions", voxel_positions, {}, {}, true},
            {"unplaced_channels", unplaced_channels, {}, {}, true}};
  }
};

/// The positions of the cube's neurons, and their scores in the parameter map.
struct NeuronLayout {
  std::vector<Position> custom_positions;  ///< Empty to use the brain template.
  std::vector<double> map_scores;          ///< The result of compute_map_scores(), or empty without a map.

  const std::vector<Position>& get_neurons() const {
    return custom_positions.empty() ? get_template_neurons() : custom_positions;
  }
  Fields fields() { return {{"custom", custom_positions}, {"map_scores", map_scores, {}, {}, true}}; }
};

/// Returns whether the encoder's scales are fitted across subjects.
inline bool pools_subjects(const EncoderParameters& encoder) {
  return encoder.scope == EncoderScope::study || encoder.scope == EncoderScope::training;
}

/// The parameters that map samples to the cube's spikes. Each band has a separate cube, with identical wiring.
struct NetworkConfig {
  std::uint64_t seed = 0;
  std::vector<Band> bands;
  EncoderParameters encoder;
  CubeParameters cube;

  /// Returns whether the readout subtracts each subject's mean features.
  bool centers_subjects() const { return cube.inputs == InputWiring::mixed && encoder.scope == EncoderScope::subject; }
  Fields fields() { return {{"seed", seed}, {"bands", bands}, {"encoder", encoder}, {"cube", cube}}; }
};

}  // namespace spikestudy
