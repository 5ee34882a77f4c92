#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/fields.hpp"
#include "spikestudy/common/table.hpp"

namespace spikestudy {

using Json = nlohmann::ordered_json;

/// Reads user-written `json` into `value_ref`. Fields that are absent from `json` keep their values. Unknown keys,
/// wrong types and numbers outside `range` are added to `diagnostics`, with their dotted path below `path` as the
/// location.
void read_json(const Json& json, const ValueRef& value_ref, const std::string& path, DiagnosticList& diagnostics,
               Range range = {});

/// Converts the referenced value to JSON, with fields in declaration order and enums as their names.
Json to_json(const ValueRef& value_ref);
Json cell_to_json(const Cell& cell);

/// Returns the value of `field`, which must not have been set yet. Returns null if the value is empty, or if the help
/// text ends with "Required."
Json get_default_value(const Field& field);

/// Describes the accepted values for messages and help, for example "a number above 0" or "one of fft, butterworth".
std::string describe_type(const ValueRef& value_ref, Range range = {});

namespace detail {
std::string serialize_value(const ValueRef& value_ref);
void parse_value(std::string_view text, const ValueRef& value_ref);
}  // namespace detail

/// Returns compact JSON with the fields in declaration order, so equal values give equal text. NaN is written as null.
template <class T>
std::string serialize_json(T value) {
  return detail::serialize_value(value);
}

/// The inverse of serialize_json(). Throws std::runtime_error if `text` does not match the fields of `T`, and
/// Json::parse_error if it is not valid JSON.
template <class T>
T parse_json(std::string_view text) {
  T value{};
  detail::parse_value(text, value);
  return value;
}

}  // namespace spikestudy
