#pragma once

#include "data/sample_set.hpp"
#include "spikestudy/encoding/standardization.hpp"

namespace spikestudy {

/// The parameters that are fitted across all subjects of a connectivity analysis.
struct Calibration {
  std::optional<std::size_t> trial_count;  ///< The number of trials in every average.
  /// Per channel, the mean over `recording_count` recordings. Empty if unused.
  std::vector<double> scales;
  std::size_t recording_count = 0;
  std::optional<std::size_t> cell_length;  ///< The number of time points that every subject contributes to a cell.
  std::vector<Position> positions;         ///< For a series, these replace Dataset::positions.
  std::optional<Standardization> standardization;  ///< For a series, over all subjects.

  Fields fields() {
    return {{"trials", trial_count},
            {"scales", scales},
            {"recordings", recording_count},
            {"cell_length", cell_length},
            {"positions", positions, {}, {}, true},
            {"standardization", standardization, {}, {}, true}};
  }
};

/// Indexed by sample of the dataset and by channel of the SampleSet. A rejected sample's list is empty.
using SampleStatistics = std::vector<std::vector<ChannelStatistics>>;

/// Returns an empty list if the encoder has a fixed threshold, which needs no statistics, or if it whitens, because the
/// statistics then depend on the fitted matrix. A series always has statistics, for its standardization.
SampleStatistics measure_samples(const SampleSet& sample_set, const EncoderParameters& parameters);

/// The fitted parameters of an encoder for one pool of samples.
struct EncoderFit {
  std::vector<double> scales;            ///< Per channel.
  std::vector<double> whitening_matrix;  ///< Empty unless the encoder whitens.
  Standardization standardization;       ///< Applied first. Empty unless the data are a series.
};

/// Encodes the samples of a SampleSet as spikes, with an EncoderFit for each pool of the encoder's scope. The SampleSet
/// must outlive this object.
class SampleEncoder {
 public:
  /// The scopes `study` and `training` fit only the samples in `training_indices`.
  SampleEncoder(const SampleSet& sample_set, const EncoderParameters& parameters,
                std::span<const std::size_t> training_indices, const SampleStatistics& statistics);
  /// The scopes `study` and `training` use `pooled_fit`.
  SampleEncoder(const SampleSet& sample_set, const EncoderParameters& parameters, EncoderFit pooled_fit);

  /// `fits` is the get_fits() of an encoder of the same samples.
  static SampleEncoder from_fits(const SampleSet& sample_set, const EncoderParameters& parameters,
                                 std::map<std::size_t, EncoderFit> fits) {
    SampleEncoder encoder(sample_set, parameters);
    encoder.fits_ = std::move(fits);
    return encoder;
  }

  /// Returns the fit of each subject or recording, depending on the scope. Other scopes use the key 0.
  const std::map<std::size_t, EncoderFit>& get_fits() const { return fits_; }

  std::vector<Spikes> encode(std::span<const std::size_t> sample_indices) const;
  /// Returns the dense spike trains of the sample's channels in `channel_range`. The encoder must not whiten.
  std::vector<std::int8_t> encode_channels(std::size_t sample_index, IndexRange channel_range) const;
  EncodingQuality compute_quality(std::span<const std::size_t> sample_indices) const;

 private:
  SampleEncoder(const SampleSet& sample_set, const EncoderParameters& parameters)
      : sample_set_(sample_set), parameters_(parameters) {}

  std::size_t get_pool_index(std::size_t sample_index) const;
  std::span<const double> get_sample_scales(std::size_t sample_index, IndexRange channel_range) const;
  /// Returns the signal that is encoded. If the encoder whitens, `channel_range` must cover all channels.
  Signal get_input_signal(std::size_t sample_index, IndexRange channel_range) const;
  IndexRange get_all_channels() const { return {0, sample_set_.get_channel_indices().size()}; }
  void fit_pools(std::span<const std::size_t> sample_indices, const SampleStatistics& statistics);
  void average_channel_scales();

  const SampleSet& sample_set_;
  EncoderParameters parameters_;
  std::map<std::size_t, EncoderFit> fits_;
};

/// Reduces `sample_set` to the trial count and cell length of the task's calibration input, and returns that
/// calibration. Returns an empty calibration if the task has no input.
Calibration apply_calibration(SampleSet& sample_set, const Task& task);

}  // namespace spikestudy
