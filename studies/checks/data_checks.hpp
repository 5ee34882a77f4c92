#pragma once

#include "planning/analysis_context.hpp"

namespace spikestudy {

/// Adds a diagnostic for each key of `data` that is invalid or contradicts another. Returns true if there is none.
bool check_data_keys(const AnalysisContext& context, const DataParameters& data, DiagnosticList& diagnostics);

// The next three functions apply the defaults for the data kind. They throw InputError for a setting that is
// incompatible with the sampling rates or the sample length.

/// `file_rate_hz` is the lowest rate of any recording.
Preprocessing make_preprocessing(const AnalysisContext& context, const DataParameters& data, double rate_hz,
                                 double file_rate_hz);
SegmentOptions make_segment_options(const AnalysisContext& context, const DataParameters& data, double rate_hz,
                                    std::size_t min_sample_length);
OrderedMap<Band> make_bands(const AnalysisContext& context, const Sections& sections, double min_rate_hz);

/// Reports each band that the FFT filter would reduce to 0 in one of the dataset's continuous blocks.
void check_band_resolution(const AnalysisContext& context, const OrderedMap<Band>& bands, const Dataset& dataset,
                           DiagnosticList& diagnostics);

/// Reports a data.reference that reduces the only channel of `source` to 0.
void check_reference(const AnalysisContext& context, const DataParameters& data, const Source& source,
                     DiagnosticList& diagnostics);

/// Returns the neuron positions that `cube` specifies. Throws InputError if its keys are invalid or give too many
/// neurons.
NeuronLayout make_neuron_layout(const AnalysisContext& context, const CubeSection& cube);

/// Reports the encoder settings that do not suit data.kind or the type of the analysis.
void check_encoder(const AnalysisContext& context, const Sections& sections, DiagnosticList& diagnostics);

}  // namespace spikestudy
