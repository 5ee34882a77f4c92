#pragma once

// Code shared by the jobs that train one model per cell.

#include "encoding/encoded_samples.hpp"
#include "encoding/sample_encoder.hpp"
#include "runtime/job_kind.hpp"
#include "runtime/table_writer.hpp"
#include "spikestudy/connectivity/weights.hpp"
#include "spikestudy/cube/health.hpp"
#include "spikestudy/cube/training_subset.hpp"
#include "spikestudy/workers/connectivity_jobs.hpp"

namespace spikestudy {

/// The loaded ModelInputs of a job: calibrated samples, their encoder and an untrained cube.
struct TrainingContext {
  /// `subject_name` seeds the wiring, so equal names give identical cubes. It is unset for group models.
  TrainingContext(const ModelInputs& documents, const Task& task, WorkerCache& cache,
                  const std::optional<std::string>& subject_name);
  TrainingContext(const TrainingContext&) = delete;
  TrainingContext& operator=(const TrainingContext&) = delete;

  NetworkConfig network_config;
  SampleSet sample_set;
  Calibration calibration;
  SampleEncoder encoder;
  Random random;
  Cube untrained_cube;
};

/// The samples on which one cell's model is trained, and their spikes.
class CellTrainingSet {
 public:
  /// Selects at most `max_subject_steps` time steps from each subject's samples in `cell_sample_indices`.
  CellTrainingSet(const TrainingContext& context, std::span<const std::size_t> cell_sample_indices,
                  std::optional<std::size_t> max_subject_steps);

  /// Returns the indices in the dataset of the samples that are used, in whole or in part.
  const std::vector<std::size_t>& get_sample_indices() const { return selection_.sample_indices; }
  const EncodedSamples& get_spikes() const { return spikes_; }
  SpikeStream make_stream() const { return make_slice_stream(spikes_.make_stream(), selection_.slices); }

 private:
  struct Selection {
    std::vector<std::size_t> sample_indices;
    std::vector<SampleSlice> slices;  ///< Their `sample_index` refers to `sample_indices`.
  };

  static Selection select_samples(const SampleSet& sample_set, std::span<const std::size_t> cell_sample_indices,
                                  std::optional<std::size_t> max_subject_steps);

  Selection selection_;
  EncodedSamples spikes_;
};

struct ModelSummary {
  std::size_t sample_count = 0;  ///< 0 if the cell has no model.
  ModelWeights weights;
  CubeHealth health;
  EncodingQuality encoding;
  std::string id;  ///< The name of the stored model's blob.

  Fields fields() {
    return {{"samples", sample_count},
            {"activation_level", weights.activation_level},
            {"input_mean", weights.input_mean},
            {"cube_mean", weights.cube_mean},
            {"health", health},
            {"encoding", encoding},
            {"id", id}};
  }
};

ModelSummary summarize_model(const TrainingContext& context, std::span<const std::size_t> sample_indices,
                             const Cube& trained_cube, const TrainingRecord& training_record);

/// Adds a row for `model` to the table `model_weights`, with `key_columns` as its leading columns.
void add_model_row(TableWriter& tables, const Record& key_columns, const ModelSummary& model);

/// Adds a note if any of `models` is degenerate. `description` names them, as in "group models of band alpha".
void add_degeneracy_note(TableWriter& tables, const std::string& description, std::span<const ModelSummary> models);

/// One element of the value of make_subject_models_job() and make_jackknife_models_job(). Each list has one entry per
/// channel or region.
struct CellModel {
  ModelSummary summary;
  std::vector<double> weights;
  std::vector<double> adjusted_weights;
  std::vector<double> baseline_measures;  ///< Log band power, or mean amplitude.
  std::vector<double> region_weights;
  std::vector<double> adjusted_region_weights;
  std::vector<double> region_weight_changes;  ///< `region_weights` minus those of the untrained cube.

  Fields fields() {
    return summary.fields() + Fields{{"weights", weights},
                                     {"adjusted_weights", adjusted_weights},
                                     {"conventional", baseline_measures},
                                     {"region_weights", region_weights, {}, {}, true},
                                     {"adjusted_region_weights", adjusted_region_weights, {}, {}, true},
                                     {"region_weight_changes", region_weight_changes, {}, {}, true}};
  }
};

/// Returns the mean of `values` at `channel_indices`.
double compute_channel_mean(std::span<const double> values, std::span<const std::size_t> channel_indices);

}  // namespace spikestudy
