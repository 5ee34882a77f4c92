#pragma once

// Decodes a text file before it is split into cells.

#include <filesystem>
#include <string>
#include <string_view>

namespace spikestudy {

/// The error message for text that is not valid UTF-8.
constexpr std::string_view invalid_encoding_message =
    "is not UTF-8 text; save the file as \"CSV UTF-8\", or name its encoding, such as windows-1252, in data.encoding "
    "or --encoding";

/// Returns `file` converted from `encoding` to UTF-8, without a byte-order mark, and with every line ended by \n.
/// Throws InputError for a binary file, such as a workbook. Text without a declared encoding is not validated.
std::string read_text_lines(const std::filesystem::path& file, const std::string& encoding);

/// Removes and returns the metadata lines that precede the table in a headset's export. Line numbers are preserved.
std::string extract_preamble(std::string& text);

/// Whether the cells of `text` are separated by a comma and a space, and contain numbers with decimal commas.
bool has_unquoted_decimal_commas(std::string_view text);

}  // namespace spikestudy
