#pragma once

// Approximate run times and sizes, used to order jobs and by the commands `plan` and `slurm`. docs/performance.md
// describes their calibration.

#include "planning/analysis_context.hpp"
#include "spikestudy/workers/dataset.hpp"

namespace spikestudy {

/// The fixed cost per job of reading its documents and exchanging messages.
constexpr double job_overhead_s = 1e-4;

/// The costs of reading and preprocessing one band of a dataset.
struct DataCosts {
  explicit DataCosts(const Dataset& dataset);

  double sample_count;
  double channel_count;
  double step_count = 0;         ///< Of all samples.
  double value_count = 0;        ///< Channels times time points, in all segments of all samples.
  double max_sample_length = 0;  ///< In time points.
  double read_s = 0;             ///< Reading, resampling and the broadband filter.
  double filter_s = 0;           ///< The filter of one band.
  double index_s = 0;            ///< Finding and rejecting the samples, which every job repeats.
  double parse_s = 0;            ///< Parsing the dataset's document.
  double signal_bytes = 0;
  double document_bytes = 0;            ///< The text of the dataset's document.
  double preprocess_bytes = 0;          ///< The temporary memory for preprocessing the largest recording.
  double preprocess_scratch_bytes = 0;  ///< The scratch file size for preprocessing the largest recording.

  /// Increases the estimates in `report` to cover a job that uses `band_count` bands of this dataset at once, and
  /// `other_bytes` of other data.
  void add_job_memory(PlanningReport& report, double band_count, double other_bytes) const;
};

/// The costs of one cube.
struct CubeCosts {
  CubeCosts(const NeuronLayout& neuron_layout, const CubeParameters& cube, double input_channel_count);

  double neuron_count;
  double channel_count;
  double synapse_count;
  double wiring_s;      ///< build_network().
  double setup_s;       ///< The fixed cost of one training or recall.
  double store_s;       ///< Serializing, hashing and compressing a model.
  double sample_s;      ///< The fixed cost of simulating one sample.
  double train_step_s;  ///< Over all rounds.
  double recall_step_s;
  double cube_bytes;        ///< One copy of the cube in memory.
  double simulation_bytes;  ///< The kernel's layout and the serialized model.
  double model_bytes;       ///< One model in the store.

  double estimate_training_s(double step_count) const { return setup_s + train_step_s * step_count; }
};

// Per channel and time step of a sample.
constexpr double statistics_s_per_value = 2e-9;  // Copying the sample and measuring it.
constexpr double encode_s_per_value = 2.5e-9;
constexpr double quality_s_per_value = 6e-9;
constexpr double spike_bytes_per_value = 2;  // Up to one value in two produces a spike.

/// The size of a job's tables, or of the JSON values that it reads or writes.
struct MessageSize {
  double cell_count = 0;
  double number_count = 0;

  /// Returns the duration of writing or reading them once.
  double estimate_s() const;

  /// Increases the estimates in `report` to cover a job with such messages and `other_bytes` of other data.
  void add_job_memory(PlanningReport& report, double other_bytes = 0) const;
};

/// Records that a worker may cache each of `bands` of the recordings of `dataset`, and their broadband signals.
void add_cached_signals(PlanningReport& report, const Dataset& dataset, const OrderedMap<Band>& bands);

/// Records that a worker may cache `size_bytes` that no other analysis shares.
inline void add_cached_bytes(PlanningReport& report, double size_bytes) { report.cached_bytes[Hash{}] += size_bytes; }

double estimate_worker_bytes(const PlanningReport& report);

/// Returns the time to place the unplaced channels of `dataset` once.
double estimate_placement_s(const Dataset& dataset, const CubeParameters& cube);

}  // namespace spikestudy
