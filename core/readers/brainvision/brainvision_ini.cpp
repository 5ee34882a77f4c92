#include "brainvision_ini.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/limits.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/text.hpp"
#include "text/cell.hpp"
#include "text/line_location.hpp"
#include "text/tokenize.hpp"
#include "text/unicode.hpp"

namespace spikestudy {

std::vector<std::string> BrainVisionIni::Entry::split_fields(std::size_t min_count) const {
  std::vector<std::string> tokens(1);
  for (std::size_t offset = 0; offset < value.size(); ++offset) {
    if (value[offset] == ',') {
      tokens.emplace_back();
    } else if (value[offset] == '\\' && value[offset + 1] == '1') {
      tokens.back() += ',';
      ++offset;
    } else {
      tokens.back() += value[offset];
    }
  }
  tokens.resize(std::max(tokens.size(), min_count));
  for (auto& token : tokens) token = std::string(trim_whitespace(token));
  return tokens;
}

BrainVisionIni::BrainVisionIni(const std::filesystem::path& file) : path_(file.string()) {
  const auto content = read_text_file(file);
  std::string_view text = content;
  is_utf8_ = text.starts_with(byte_order_mark);
  if (is_utf8_) text.remove_prefix(byte_order_mark.size());
  std::string section;
  for (std::size_t line_number = 1; !text.empty(); ++line_number) {
    const auto line = trim_whitespace(consume_token(text, '\n'));
    if (line.starts_with('[') && line.ends_with(']'))
      section = to_lowercase(trim_whitespace(line.substr(1, line.size() - 2)));
    const auto equals_offset = line.find('=');
    // Other sections, such as [Comment], contain free text.
    if (!section.ends_with(" infos") || line.starts_with(';') || equals_offset == std::string_view::npos) continue;
    const auto key = trim_whitespace(line.substr(0, equals_offset));
    const Entry entry{std::string(trim_whitespace(line.substr(equals_offset + 1))), line_number};
    const auto& existing_entry = entries_.try_emplace({section, to_lowercase(key)}, entry).first->second;
    if (existing_entry.value != entry.value && !section.ends_with("user infos")) {
      throw_entry_error(entry, fmt::format("{} is already defined on line {}; remove one definition",
                                           escape_invalid_text(key), existing_entry.line_number));
    }
  }
  if (section.empty()) throw InputError(path_, "is not a BrainVision header or marker file: it has no [section]");
  is_utf8_ = parse_choice("Common Infos", "Codepage", {"ANSI", "UTF-8"}) == 1 || is_utf8_;
}

const BrainVisionIni::Entry* BrainVisionIni::find_entry(std::string_view section, std::string_view key) const {
  const auto match = entries_.find({to_lowercase(section), to_lowercase(key)});
  return match == entries_.end() || match->second.value.empty() ? nullptr : &match->second;
}

const BrainVisionIni::Entry& BrainVisionIni::get_entry(std::string_view section, std::string_view key) const {
  if (const auto* entry = find_entry(section, key)) return *entry;
  throw InputError(path_, fmt::format("has no {} in [{}]; export the recording again", key, section));
}

std::vector<const BrainVisionIni::Entry*> BrainVisionIni::list_entries(std::string_view section) const {
  const auto section_key = to_lowercase(section);
  std::vector<const Entry*> section_entries;
  for (const auto& [key, entry] : entries_) {
    if (key.first == section_key) section_entries.push_back(&entry);
  }
  std::ranges::sort(section_entries, {}, &Entry::line_number);
  return section_entries;
}

std::size_t BrainVisionIni::parse_choice(std::string_view section, std::string_view key,
                                         const std::vector<std::string>& allowed_values) const {
  const auto* entry = find_entry(section, key);
  if (entry == nullptr) return 0;
  const auto match = std::ranges::find(allowed_values, to_lowercase(entry->value), to_lowercase);
  if (match != allowed_values.end()) return match - allowed_values.begin();
  throw_entry_error(*entry, fmt::format("{} is \"{}\", but only {} can be read; export the recording again", key,
                                        decode_text(entry->value), fmt::join(allowed_values, " or ")));
}

std::size_t BrainVisionIni::parse_count(const Entry& entry, std::string_view text) const {
  const auto number = parse_number(text);
  if (number && *number >= 0 && *number <= 1e12 && *number == std::floor(*number))
    return static_cast<std::size_t>(*number);
  throw_entry_error(entry, fmt::format("\"{}\" is not a count; export the recording again", decode_text(text)));
}

std::size_t BrainVisionIni::parse_count(std::string_view section, std::string_view key) const {
  const auto* entry = find_entry(section, key);
  return entry == nullptr ? 0 : parse_count(*entry, entry->value);
}

std::string BrainVisionIni::decode_text(std::string_view text) const {
  return escape_invalid_text(is_utf8_ ? text : to_utf8(text, "WINDOWS-1252").value_or(std::string(text)));
}

void BrainVisionIni::throw_entry_error(const Entry& entry, const std::string& message) const {
  throw InputError(format_line_location(path_, entry.line_number), message);
}

}  // namespace spikestudy
