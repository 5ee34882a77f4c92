#pragma once

#include <string>
#include <string_view>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/common/table.hpp"

namespace spikestudy::report {

std::string encode_base64(std::string_view bytes);
std::string decode_base64(std::string_view text);

/// Returns JSON that is safe inside a script element.
std::string serialize_script_json(const Json& json);

/// Returns the base64 of the deflated JSON of {column: [values]}. If `is_rounded`, floating-point values keep six
/// significant digits, which is enough for plots.
std::string pack_table(const Table& table, bool is_rounded);

}  // namespace spikestudy::report
