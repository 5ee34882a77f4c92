#include "edf_annotations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/text.hpp"
#include "text/cell.hpp"
#include "text/tokenize.hpp"
#include "text/unicode.hpp"

namespace spikestudy {
namespace {

constexpr char edf_text_terminator = 20;
constexpr char edf_duration_prefix = 21;

}  // namespace

std::optional<double> parse_edf_annotations(std::string_view bytes, std::size_t record_index,
                                            std::vector<Annotation>& annotations) {
  std::optional<double> record_start_s;
  for (bool is_first_list = true; !bytes.empty(); is_first_list = false) {
    auto annotation_list = consume_token(bytes, '\0');
    if (trim_whitespace(annotation_list).empty()) continue;
    const auto timestamp = consume_token(annotation_list, edf_text_terminator);
    auto duration_text = timestamp;
    const auto onset_s = parse_number(trim_whitespace(consume_token(duration_text, edf_duration_prefix)));
    const auto duration_s = duration_text.empty() ? 0 : parse_number(trim_whitespace(duration_text));
    if (!onset_s || !duration_s) {
      throw InputError(
          "", fmt::format("data record {} has an annotation with the invalid time \"{}\"; export the file again",
                          record_index + 1, escape_invalid_text(timestamp.substr(0, 24))));
    }
    if (is_first_list && (annotation_list.empty() || annotation_list.front() == edf_text_terminator))
      record_start_s = onset_s;
    while (!annotation_list.empty()) {
      const auto text = trim_whitespace(consume_token(annotation_list, edf_text_terminator));
      if (!text.empty()) annotations.push_back({*onset_s, std::max(*duration_s, 0.0), escape_invalid_text(text)});
    }
  }
  return record_start_s;
}

}  // namespace spikestudy
