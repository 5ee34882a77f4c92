#pragma once

#include "stored_classifier.hpp"

namespace spikestudy {

/// The recordings of a manifest, segmented in the same way as a stored classifier's training data.
struct InferencePlan {
  struct Origin {
    std::string subject;
    std::string file;
    Cell true_target;       ///< A class or a regression value, if the manifest or the events provide it.
    double last_value = 0;  ///< Forecasts only: the target variable at the window's last time point.
  };

  InferenceSamples samples;
  std::vector<Origin> origins;  ///< Per sample.
  std::vector<std::string> notes;
};

enum class SamplePurpose { prediction, learning };

/// Epochs are also extracted at `extra_events`, with the study's settings. Throws an InputError that lists every
/// recording that is incompatible with the classifier.
InferencePlan plan_inference_samples(const StoredClassifier& stored_classifier, const std::filesystem::path& manifest,
                                     std::span<const std::string> extra_events, SamplePurpose purpose);

}  // namespace spikestudy
