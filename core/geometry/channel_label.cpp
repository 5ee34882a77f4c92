#include "spikestudy/geometry/channel_label.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "spikestudy/common/text.hpp"
#include "spikestudy/geometry/electrodes.hpp"

namespace spikestudy {
namespace {

/// Returns `label` in lower case, without the type prefix "EEG".
std::string remove_type_prefix(std::string_view label) {
  const auto text = to_lowercase(trim_whitespace(label));
  const auto start = text.starts_with("eeg") ? text.find_first_not_of(" _-:.", 3) : 0;
  return start == std::string::npos ? text : text.substr(start);
}

std::string remove_number_suffix(const std::string& name) {
  return name.substr(0, name.find_last_not_of("0123456789 _#") + 1);
}

bool is_in_list(std::string_view text, std::initializer_list<std::string_view> options) {
  return std::ranges::find(options, text) != options.end();
}

/// `use_counts` maps each scalp electrode to the number of channel labels that have it as their reference.
bool is_common_reference(const std::string& reference, const std::map<std::string, std::size_t>& use_counts) {
  // In a bipolar montage, up to three chains end at one electrode: from the front, the side and the midline.
  constexpr std::size_t max_bipolar_use_count = 3;
  const auto use_count = use_counts.at(reference);
  if (use_counts.size() == 1) return use_count > 1 || reference.ends_with('z');
  return use_count > max_bipolar_use_count || (use_count == max_bipolar_use_count && use_counts.size() == 2);
}

}  // namespace

ChannelLabel parse_channel_label(std::string_view label) {
  const auto text = remove_type_prefix(label);
  const auto separator = text.find_first_of("-:");
  return {normalize_channel_name(label),
          separator == std::string::npos ? "" : normalize_channel_name(text.substr(separator + 1))};
}

bool matches_channel(const ChannelLabel& name, const ChannelLabel& label, bool is_bipolar) {
  if (name.electrode != label.electrode) return false;
  if (name.reference == label.reference) return true;
  return !is_bipolar && (name.reference.empty() || (label.reference.empty() && !find_electrode(name.reference)));
}

std::vector<bool> find_bipolar_channels(std::span<const ChannelLabel> labels,
                                        const std::function<bool(const std::string&)>& is_scalp_electrode) {
  std::vector<bool> is_bipolar;
  std::map<std::string, std::size_t> use_counts;
  for (const auto& [electrode, reference] : labels) {
    const bool has_mastoid_reference = is_in_list(reference, {"tp9", "tp10"});
    is_bipolar.push_back(!reference.empty() && !has_mastoid_reference && electrode != reference &&
                         is_scalp_electrode(electrode) && is_scalp_electrode(reference));
    if (is_bipolar.back()) ++use_counts[reference];
  }
  for (std::size_t index = 0; index < labels.size(); ++index) {
    if (is_bipolar[index]) is_bipolar[index] = !is_common_reference(labels[index].reference, use_counts);
  }
  return is_bipolar;
}

bool is_auxiliary_label(std::string_view label) {
  const auto name = normalize_channel_name(label);
  const auto has_substring = [&](std::string_view type) { return name.find(type) != std::string::npos; };
  if (std::ranges::any_of(std::array{"eog", "ecg", "ekg", "emg", "resp", "photic", "mast", "trig"}, has_substring))
    return true;
  return is_in_list(name, {"a1", "a2", "m1", "m2", "lm", "rm", "nas", "nasion", "nz", "lpa", "rpa"}) ||
         is_in_list(remove_number_suffix(name),
                    {"exg",  "ex",     "loc", "roc", "lo", "io", "so", "heo", "veo", "gsr", "erg",    "aux",
                     "misc", "status", "ref", "gnd", "dc", "di", "sp", "pg",  "bp",  "ibi", "bursts", "suppr"});
}

bool is_eeg_label(std::string_view label) {
  constexpr std::size_t max_prefix_length = 2;
  if (is_auxiliary_label(label)) return false;
  if (to_lowercase(trim_whitespace(label)).starts_with("eeg")) return true;
  const auto name = normalize_channel_name(label);
  const auto prefix = remove_number_suffix(name);
  return prefix != name && prefix != "x" &&
         (prefix.size() <= max_prefix_length ||
          is_in_list(prefix, {"chan", "channel", "elec", "electrode", "exg channel"}));
}

}  // namespace spikestudy
