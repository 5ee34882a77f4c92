#include "spikestudy/readers/bids.hpp"

#include <algorithm>

#include "spikestudy/common/text.hpp"
#include "text/tokenize.hpp"

namespace spikestudy {
namespace {

std::vector<std::string> split_bids_name(std::string_view name) {
  std::vector<std::string> components;
  while (!name.empty()) components.emplace_back(consume_token(name, '_'));
  return components;
}

}  // namespace

std::string get_file_stem(const std::filesystem::path& file) {
  return (to_lowercase(file.extension().string()) == ".gz" ? file.stem() : file).stem();
}

std::vector<std::filesystem::path> select_sidecars(std::span<const std::filesystem::path> files,
                                                   const std::filesystem::path& recording_file,
                                                   std::string_view suffix) {
  const auto recording_components = split_bids_name(get_file_stem(recording_file));
  const auto is_recording_component = [&](const std::string& component) {
    return std::ranges::count(recording_components, component) > 0;
  };
  const auto split_file_name = [](const std::filesystem::path& file) {
    return split_bids_name(file.filename().string());
  };
  std::vector<std::filesystem::path> sidecars;
  for (const auto& file : files) {
    if (!file.native().ends_with(suffix)) continue;
    const auto components = split_file_name(file);
    if (components.back() == suffix && std::all_of(components.begin(), components.end() - 1, is_recording_component))
      sidecars.push_back(file);
  }
  std::ranges::stable_sort(sidecars, std::greater{}, [&](const auto& file) { return split_file_name(file).size(); });
  return sidecars;
}

}  // namespace spikestudy
