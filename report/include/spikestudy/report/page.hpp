#pragma once

#include "spikestudy/common/fields_json.hpp"

namespace spikestudy::report {

/// Returns the whole HTML file, for a list of collect_study_contents() results.
std::string render_page_html(const Json& studies);

}  // namespace spikestudy::report
