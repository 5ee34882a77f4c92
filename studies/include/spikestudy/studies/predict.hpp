#pragma once

#include "spikestudy/store/reader.hpp"

namespace spikestudy {

/// Selects one of a store's classifiers. A field may be empty if the selection is unambiguous without it.
struct ClassifierSelector {
  std::string study;
  std::string analysis;
  std::string band;
  OrderedMap<std::string> subset_levels;
  std::optional<std::size_t> fold_number;

  Fields fields() {
    return {{"study", study, "The study to use if the store contains several. Default: the most recently run study."},
            {"analysis", analysis, "The classification or regression analysis to use if the study has several."},
            {"band", band, "The frequency band to use if the analysis has one classifier per band."},
            {"part", subset_levels, "The level of each split_by factor of the analysis, as in group=control."},
            {"fold", fold_number,
             "Use the classifier that was tested in this fold instead of the one trained on all samples. It is "
             "retrained from the study's recordings.",
             at_least(1)}};
  }
};

enum class PredictionUnit { sample, recording, subject };
inline Choices choices(PredictionUnit) { return {"sample", "recording", "subject"}; }

struct PredictionRequest {
  std::string manifest;
  std::vector<std::string> events;
  std::string encoding;
  std::string training_manifest;
  PredictionUnit unit = PredictionUnit::sample;

  Fields fields() {
    return {{"manifest", manifest, "The manifest of the new recordings: a table with the columns file and subject."},
            {"events", events, "Additional events at which to extract epochs, such as trials of unknown class."},
            {"encoding", encoding, "The encoding of the new text files. Default: the study's."},
            {"learn", training_manifest,
             "A manifest of labelled recordings to add to the readout's training set before predicting. The cube is "
             "not retrained."},
            {"per", unit,
             "Whether to write one row per sample, or one majority vote or mean per recording or subject. Samples are "
             "aggregated separately for each true class."}};
  }
};

struct Predictions {
  Table table;
  std::vector<std::string> notes;
};

/// Applies the classifier that `selector` identifies in `store` to the recordings of `request.manifest`. Throws
/// InputError if `selector` does not match exactly one classifier, or if a recording is incompatible with it.
Predictions predict_recordings(const StoreReader& store, const ClassifierSelector& selector,
                               const PredictionRequest& request);

}  // namespace spikestudy
