#pragma once

#include <vector>

#include "subject_means.hpp"

namespace spikestudy {

/// Returns the effects of `design` in the order of R's afex package. `means` must come from compute_subject_means()
/// with AnalysisPurpose::hypothesis_test.
std::vector<AnovaEffect> fit_mixed_model(const SubjectMeans& means, const AnovaDesign& design);

}  // namespace spikestudy
