#pragma once

// Readouts for spiking activity, either of the cube or of its input neurons.

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "spikestudy/common/method.hpp"
#include "spikestudy/cube/spikes.hpp"
#include "spikestudy/readout/readout_cost.hpp"
#include "spikestudy/readout/readout_task.hpp"

namespace spikestudy {

struct ActivityFeatures;
struct ReadoutParameters;

/// Describes one readout method.
struct Readout {
  /// Indexed by band, and then by sample.
  using BandActivities = std::span<const std::vector<Activity>>;

  MethodInfo info;
  /// Fills the matrices of `features` from `bands`, according to `features.parameters`.
  void (*compute_features)(BandActivities bands, ActivityFeatures& features);
  ReadoutPredictions (*predict)(const ActivityFeatures& features, const ReadoutTask& task);
  /// Copies the members of ReadoutParameters that this method uses. Null if it has only MethodInfo::parameters.
  void (*copy_used_parameters)(const ReadoutParameters& source, ReadoutParameters& destination) = nullptr;
  /// Predicts with several settings of this method at once. Null if the settings share no computation.
  std::vector<ReadoutPredictions> (*predict_batch)(BandActivities bands, std::span<const ReadoutParameters> settings,
                                                   const ReadoutTask& task) = nullptr;
  /// Estimates one predict() call, apart from the memory of ActivityFeatures::values. Null if it is negligible compared
  /// with compute_features().
  ResourceCost (*estimate_cost)(const ReadoutSize& size, const ReadoutParameters& parameters) = nullptr;
  bool uses_first_spike_times = false;  ///< If false, a stored classifier omits Activity::first_spike_steps.

  static std::span<const Readout* const> get_registry();
};
extern const Readout desnn_readout, linear_readout;
using ReadoutMethod = Method<Readout>;

enum class DesnnRecall { knn, psp };
inline Choices choices(DesnnRecall) { return {"knn", "psp"}; }

enum class ClassWeight { balanced, none };
inline Choices choices(ClassWeight) { return {"balanced", "none"}; }

struct ReadoutParameters {
  ReadoutMethod method;
  double mod = 0.8;
  double drift_up = 0.25;
  double drift_down = 0;
  double similarity = 0;
  DesnnRecall recall = DesnnRecall::knn;
  std::size_t k = 3;
  double c = 0.5;
  std::size_t bin_count = 1;
  std::optional<double> penalty;
  bool combine_bands = false;
  ClassWeight class_weight = ClassWeight::balanced;
  MethodParameterValues<Readout> method_parameters;

  Fields fields() {
    return Fields{{"method", method,
                   "The readout; see [Readout methods](#readout-methods). A study that sets a deSNN key defaults to "
                   "`desnn`."},
                  {"mod", mod,
                   "deSNN: a neuron's initial weight is mod to the power of its rank in the order of first spikes.",
                   greater_than(0, 1)},
                  {"drift_up", drift_up, "deSNN: the weight increase for each spike after the first.", at_least(0)},
                  {"drift_down", drift_down,
                   "deSNN: the weight decrease for each time step without a spike after the first spike.", at_least(0)},
                  {"similarity", similarity,
                   "deSNN: output neurons of the same class are merged if the distance between their weights is below "
                   "this value. 0 disables merging.",
                   at_least(0)},
                  {"recall", recall,
                   "deSNN: predict by a vote of the nearest output neurons (knn), or by the first one to fire (psp)."},
                  {"k", k, "deSNN with knn recall: the number of output neurons that vote.", at_least(1)},
                  {"c", c, "deSNN with psp recall: an output neuron fires at this fraction of its maximum potential.",
                   greater_than(0, 1)},
                  {"class_weight", class_weight,
                   "deSNN: `balanced` gives every class the same total vote, regardless of its size. `none` weights "
                   "all output neurons equally, which favours large classes."},
                  {"bins", bin_count,
                   "Linear and screened: the number of equal time bins in which spikes are counted. For ERPs, the "
                   "default is 16.",
                   between(1, 1000)},
                  {"penalty", penalty,
                   "Linear and screened: a fixed ridge penalty. By default it is selected by cross-validation within "
                   "each training set.",
                   at_least(1e-6)},
                  {"combine_bands", combine_bands,
                   "Train one readout on all bands together, instead of one readout per band."}} +
           method_parameters.fields();
  }
  bool operator==(const ReadoutParameters&) const = default;
};

/// Returns `parameters` with those that its `method` and `recall` ignore reset to their defaults, so that they do not
/// affect job keys.
ReadoutParameters normalize_parameters(const ReadoutParameters& parameters);

/// Returns the bin counts with which activity must be recorded, each with the indices of the `settings` that it serves.
/// Each is the `bin_count` of one of them, and a multiple of those of the others.
std::map<std::size_t, std::vector<std::size_t>> group_by_recorded_bins(std::span<const ReadoutParameters> settings);

/// Features with one row per sample and the bands concatenated along the columns. Rows are computed independently of
/// each other, so the same features can be used for any number of tasks.
struct ActivityFeatures {
  ReadoutParameters parameters;
  FeatureMatrix values;       ///< deSNN weights, or the square roots of the spike counts in each bin.
  FeatureMatrix first_steps;  ///< For psp recall only: the time step of the first spike, or -1 if there is none.
  FeatureMatrix rank_values;  ///< For psp recall only: mod^order, or 0 if the neuron never fired.
};

/// Computes the features of `bands`, which is indexed [band][sample]. For the linear readout, each Activity's bin count
/// must be a multiple of `parameters.bin_count`; deSNN accepts any bin count. Throws std::invalid_argument if that does
/// not hold, if the bands differ in sample count, or if a band's samples differ in neuron count.
ActivityFeatures compute_activity_features(std::span<const std::vector<Activity>> bands,
                                           const ReadoutParameters& parameters);

/// A Readout::compute_features function: the square root of each neuron's spike count in each of `parameters.bin_count`
/// bins.
void compute_sqrt_spike_counts(Readout::BandActivities bands, ActivityFeatures& features);

/// Fits the readout given by `features.parameters` on the training rows of `task`, and predicts its test rows.
ReadoutPredictions predict_from_activity(const ActivityFeatures& features, const ReadoutTask& task);

/// Returns the predictions for each of `settings`. Linear settings with the same `bin_count` share their features and
/// their matrix decomposition.
std::vector<ReadoutPredictions> predict_for_settings(std::span<const std::vector<Activity>> bands,
                                                     std::span<const ReadoutParameters> settings,
                                                     const ReadoutTask& task);

}  // namespace spikestudy
