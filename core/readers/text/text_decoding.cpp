#include "text_decoding.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cell.hpp"
#include "io/limits.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/text.hpp"
#include "tokenize.hpp"
#include "unicode.hpp"

namespace spikestudy {
namespace {

/// Returns a description of the binary format of `bytes`, or an empty string.
std::string_view identify_binary_format(std::string_view bytes) {
  const auto contains = [&](std::string_view substring) { return bytes.find(substring) != std::string_view::npos; };
  if (bytes.starts_with("PK\x03\x04")) {
    if (contains("xl/workbook")) return "an Excel workbook";
    return contains("opendocument.spreadsheet") ? "an OpenDocument spreadsheet" : "a ZIP archive or an office document";
  }
  constexpr std::pair<std::string_view, std::string_view> signatures[] = {
      {"\xD0\xCF\x11\xE0", "an Excel workbook or another Office document"},
      {"\x1F\x8B", "a gzip archive"},
      {"%PDF-", "a PDF document"},
      {"{\\rtf", "an RTF document"},
      {"$FL2", "an SPSS data file"},
      {"<stata_dta>", "a Stata data file"},
      {"MATLAB 5.0 MAT", "a MATLAB file"},
      {"MATLAB 7.3 MAT", "a MATLAB file"},
      {"\x89HDF", "an HDF5 file"},
      {"\x93NUMPY", "a NumPy array"},
      {"SQLite format 3", "an SQLite database"}};
  for (const auto& [signature, description] : signatures) {
    if (bytes.starts_with(signature)) return description;
  }
  return "";
}

/// Whether `bytes` has control characters other than white space and the NUL bytes of UTF-16.
bool has_control_bytes(std::string_view bytes) {
  return std::ranges::any_of(bytes.substr(0, 4096), [](char byte) { return byte > 0 && byte < '\t'; });
}

[[noreturn]] void throw_binary_file_error(const std::filesystem::path& file, std::string_view description) {
  throw InputError(file.string(), fmt::format("is {}, not a text table; save the table as \"CSV UTF-8\"", description));
}

}  // namespace

std::string read_text_lines(const std::filesystem::path& file, const std::string& encoding) {
  std::string text = read_text_file(file);
  if (const auto format = identify_binary_format(text); !format.empty()) throw_binary_file_error(file, format);
  const bool has_utf16_mark = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  const bool is_utf16 = has_utf16_mark && !to_lowercase(encoding).ends_with("32");
  if (is_utf16 || (!encoding.empty() && !text.starts_with(byte_order_mark))) {
    const auto name = is_utf16 ? "UTF-16" : encoding;
    auto utf8_text = to_utf8(text, name);
    if (!utf8_text) throw InputError(file.string(), fmt::format("is not {} text; correct the encoding", name));
    text = std::move(*utf8_text);
  }
  if (text.find('\0') != std::string::npos && has_control_bytes(text)) throw_binary_file_error(file, "a binary file");
  std::size_t output_size = 0;
  for (std::size_t offset = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0; offset < text.size();
       ++offset) {
    if (text[offset] == '\r' && text[offset + 1] == '\n') continue;
    text[output_size++] = text[offset] == '\r' ? '\n' : text[offset];
  }
  text.resize(output_size);
  return text += '\n';
}

std::string extract_preamble(std::string& text) {
  const bool is_openbci = text.starts_with("%OpenBCI");
  std::string_view remainder = text;
  std::size_t line_count = 0;
  for (auto lookahead = remainder; !lookahead.empty(); remainder = lookahead, ++line_count) {
    const auto line = consume_token(lookahead, '\n');
    // In other files, a line such as "%time,Cz" is the header.
    const bool is_comment =
        line.starts_with('%') && (is_openbci || line.find_first_of(",;\t") == std::string_view::npos);
    if (!is_comment && !line.starts_with("title:")) break;
  }
  auto preamble = text.substr(0, text.size() - remainder.size());
  text.replace(0, preamble.size(), line_count, '\n');
  return preamble;
}

bool has_unquoted_decimal_commas(std::string_view text) {
  constexpr std::size_t max_line_count = 200;
  std::ptrdiff_t header_comma_count = -1;
  std::size_t line_count = 0;
  std::size_t match_count = 0;
  while (!text.empty() && line_count < max_line_count) {
    auto line = trim_whitespace(consume_token(text, '\n'));
    if (line.empty()) continue;
    const auto comma_count = std::ranges::count(line, ',');
    if (!parse_number(line.substr(0, line.find(',')))) {
      header_comma_count = comma_count;
      continue;
    }
    if (line.find(", ") == std::string_view::npos) return false;
    ++line_count;
    bool has_decimal_comma = false;
    while (!line.empty()) {
      const auto cell = line.substr(0, line.find(", "));
      line = trim_whitespace(line.substr(std::min(cell.size() + 1, line.size())));
      const bool has_comma = cell.find(',') != std::string_view::npos;
      if (has_comma ? !parse_number(cell) : detect_decimal_mark(cell) == '.') return false;
      has_decimal_comma = has_decimal_comma || has_comma;
    }
    match_count += has_decimal_comma && comma_count != header_comma_count ? 1 : 0;
  }
  return 2 * match_count > line_count;
}

}  // namespace spikestudy
