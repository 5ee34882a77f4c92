#pragma once

#include <map>
#include <string_view>

namespace spikestudy::report {

/// Returns the text of the files in page/ and of plotly.js, by file name. The build embeds them.
std::map<std::string_view, std::string_view> get_assets();

}  // namespace spikestudy::report
