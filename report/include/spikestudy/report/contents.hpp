#pragma once

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/store/reader.hpp"

namespace spikestudy::report {

/// Returns everything that the page shows of a study's current revision; page/data/analysis.js describes the members.
Json collect_study_contents(const StoreReader& reader, const std::string& study);

}  // namespace spikestudy::report
