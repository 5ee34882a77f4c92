#pragma once

#include "spikestudy/cube/cube.hpp"
#include "spikestudy/encoding/standardization.hpp"
#include "spikestudy/store/records.hpp"
#include "spikestudy/workers/documents.hpp"
#include "spikestudy/workers/input_range.hpp"
#include "spikestudy/workers/prediction_jobs.hpp"

namespace spikestudy {

/// The value of a make_classifier_job(). The job's blobs are each band's cube and that cube's activity on the training
/// samples. The readout is refitted from the activity, which is fast: the activity consists of integers and is
/// identical on every CPU, whereas stored readout weights would not be.
struct ClassifierValue {
  std::string degeneracy_reason;       ///< Empty unless a cube is degenerate.
  std::vector<std::string> model_ids;  ///< One per band.
  /// Indexed by band and selected channel. A band's list is empty unless the encoder pools subjects.
  std::vector<std::vector<double>> scales;
  std::vector<std::size_t> selected_channels;  ///< Indices into Dataset::channel_names.
  std::size_t trial_count = 0;                 ///< Trials per average, or 0 if trial counts were not equalized.
  std::vector<double> targets;                 ///< One per training sample, like `groups`.
  std::vector<std::size_t> groups;
  std::optional<InputRange> input_range;  ///< Absent from classifiers stored by version 0.2.0.
  /// One per band, or none unless the encoder whitens and pools subjects.
  std::vector<std::vector<double>> whitening_matrices;
  /// One per training sample if the readout subtracts each subject's mean features, and otherwise none.
  std::vector<std::size_t> subject_ids;
  /// One per band, or none unless the data are a series and the encoder pools subjects.
  std::vector<Standardization> standardizations;

  static std::string get_activity_blob_name(std::size_t band_index) {
    return "activity " + std::to_string(band_index + 1);
  }

  Fields fields() {
    return {{"fault", degeneracy_reason},
            {"models", model_ids},
            {"scales", scales},
            {"channels", selected_channels},
            {"trials", trial_count},
            {"targets", targets},
            {"groups", groups},
            {"input_range", input_range, {}, {}, true},
            {"whitening", whitening_matrices, {}, {}, true},
            {"subjects", subject_ids, {}, {}, true},
            {"standardizations", standardizations, {}, {}, true}};
  }
};

/// Samples that were not in a classifier's training set. They must have the channels, preprocessing and length of the
/// training samples.
struct InferenceSamples {
  Dataset dataset;
  std::vector<InputFile> files;
  const EpochArray* epoch_array = nullptr;  ///< If set, it is read instead of `files`.
};

struct SamplePrediction {
  double value = 0;                  ///< A class index or a regression value.
  std::vector<double> class_scores;  ///< Classification only: the decision value of each class.
};

/// Returns the result of a make_classifier_job() whose dataset is read from `epochs`, without an input range.
Result train_classifier(const FoldDocuments& documents, const Fold& fold, const EpochArray& epochs);

/// A trained classification or regression model: one cube per band, with the encoder and the readout.
class Classifier {
 public:
  /// Loads the classifier from the documents and the result of a make_classifier_job(). Throws InputError if a blob is
  /// missing from `result`.
  Classifier(std::span<const SharedDocument> documents, const Result& result);

  /// Retrains the classifier that `job`, a make_final_fold_job(), evaluated. Throws InputError if the recordings are
  /// missing or the retrained cubes differ from the stored ones.
  static Classifier from_fold_job(const JobRecord& job, const std::vector<InputFile>& files);

  const Dataset& get_training_dataset() const { return dataset_; }
  /// Returns whether the classifier depends only on how the samples of a subject differ from each other.
  bool normalizes_subjects() const {
    return network_config_.centers_subjects() ||
           (network_config_.encoder.whiten && network_config_.encoder.scope == EncoderScope::subject);
  }
  const std::string& get_degeneracy_reason() const { return value_.degeneracy_reason; }
  const std::vector<Position>& get_neurons() const { return cubes_.front().neurons; }

  bool has_input_range() const { return value_.input_range.has_value(); }
  void set_input_range(InputRange range) { value_.input_range = std::move(range); }
  /// Recomputes the input range from the training recordings, which must all be in `files`.
  InputRange measure_input_range(const std::vector<InputFile>& files) const;

  // If has_input_range() is true, the functions that take InferenceSamples throw an InputError that lists every
  // recording for which InputRange::find_violation() returns a message.

  /// Adds `samples` to the readout's training set without retraining the cubes. `targets` has one entry per sample, and
  /// may contain class indices that were not in the training set.
  void add_training_samples(const InferenceSamples& samples, std::span<const double> targets);

  /// Returns a prediction for each sample, or std::nullopt for a sample whose amplitude exceeds
  /// data.reject_uv or satisfies InputRange::is_outlier_amplitude().
  std::vector<std::optional<SamplePrediction>> predict(const InferenceSamples& samples) const;

  /// Returns the readout's features, with a row for each sample that predict() would not reject.
  FeatureMatrix compute_features(const InferenceSamples& samples) const;
  FeatureMatrix compute_training_features() const {
    return compute_activity_features(activities_, readout_parameters_).values;
  }
  const std::vector<std::size_t>& get_selected_channels() const { return value_.selected_channels; }

 private:
  /// Appends each band's activity on the retained samples to `activities`, and returns those samples' indices.
  std::vector<std::size_t> append_activities(std::vector<std::vector<Activity>>& activities,
                                             const InferenceSamples& samples) const;
  /// If the readout centers subjects, appends an ID for the subject of each of `sample_indices` to `subject_ids`, which
  /// does not contain these IDs yet.
  void append_subject_ids(std::vector<std::size_t>& subject_ids, const InferenceSamples& samples,
                          std::span<const std::size_t> sample_indices) const;

  Dataset dataset_;
  NetworkConfig network_config_;
  ReadoutParameters readout_parameters_;
  std::size_t class_count_;
  ClassifierValue value_;
  std::vector<Cube> cubes_;
  std::vector<std::vector<Activity>> activities_;
};

}  // namespace spikestudy
