#include "spikestudy/results/study_export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "config/study_file.hpp"
#include "data/manifest.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/store/moved_files.hpp"

namespace spikestudy {
namespace {

namespace fs = std::filesystem;

constexpr std::array path_keys{"data.manifest", "data.mask",    "data.positions", "cube.neurons",
                               "cube.map",      "atlas.volume", "atlas.labels"};
constexpr std::array path_columns{"file", "events", "channel_table", "electrodes", "mask"};

/// Sets the keys that a resolved study can lack although their absence now selects another value.
void add_omitted_settings(Json& analysis) {
  analysis.at("cube").emplace("max_steps", nullptr);
  if (analysis.at("type") == "connectivity" || analysis.at("cube").contains("inputs")) return;
  // The study was stored before version 0.5.0.
  analysis["cube"]["inputs"] = "local";
  analysis["validation"]["leave_one_out"] = true;
}

/// Returns the non-empty paths in the resolved `study`, including swept ones.
std::vector<Json*> list_path_settings(Json& study) {
  std::vector<Json*> settings;
  const auto add_swept_values = [&](Json& stage, const char* key) {
    if (!stage.contains("sweep") || !stage["sweep"].contains(key)) return;
    for (auto& value : stage["sweep"][key]) settings.push_back(&value);
  };
  for (auto& analysis : study.at("analyses")) {
    for (const char* key : path_keys) {
      if (!analysis.contains(split_path(key).front())) continue;
      auto& section = analysis.at(split_path(key).front());
      if (section.contains(split_path(key).back())) settings.push_back(&section.at(split_path(key).back()));
      add_swept_values(analysis, key);
      if (!analysis.contains("extensions")) continue;
      for (auto& extension : analysis["extensions"]) add_swept_values(extension, key);
    }
  }
  std::erase_if(settings,
                [](const Json* setting) { return !setting->is_string() || setting->get<std::string>().empty(); });
  return settings;
}

/// Returns the directory that the study's relative paths referred to, or std::nullopt if it has none. It is inferred
/// from the stored paths, each of which is that directory followed by the path in the study.
std::optional<fs::path> find_base_directory(std::span<Json* const> path_settings, std::span<const InputFile> files) {
  std::map<std::string, std::size_t> match_counts;
  for (const auto* setting : path_settings) {
    const auto suffix = "/" + resolve_user_path("", *setting).string();
    for (const auto& file : files) {
      const auto& path = file.path.native();
      if (path.ends_with(suffix)) ++match_counts[path.substr(0, path.size() - suffix.size() + 1)];
    }
  }
  if (match_counts.empty()) return std::nullopt;
  return fs::path(std::ranges::max_element(match_counts, {}, [](const auto& entry) { return entry.second; })->first)
      .lexically_normal();
}

/// Returns the deepest directory that contains `directory` and all `files`.
fs::path find_common_directory(fs::path directory, std::span<const InputFile> files) {
  for (const auto& file : files) {
    while (*file.path.lexically_normal().lexically_relative(directory).begin() == "..")
      directory = directory.parent_path();
  }
  return directory;
}

/// Makes the absolute paths in the exported manifest `file` relative to the manifest's `original_directory`. The text
/// is edited in place, because rewriting the table would change its dialect and its encoding.
void make_manifest_paths_relative(const fs::path& file, const fs::path& original_directory,
                                  const std::string& encoding) {
  const auto table = read_manifest_table(file, encoding);
  std::set<std::size_t> column_indices;
  for (const char* name : path_columns) {
    if (const auto column_index = table.find_column(name)) column_indices.insert(*column_index);
  }
  const auto text = read_file(file);
  std::string edited_text;
  std::size_t offset = 0;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    for (const auto column_index : column_indices) {
      const auto& cell = table.get_text(row, column_index);
      const auto path = resolve_user_path("", cell);
      const auto cell_offset = path.is_absolute() ? text.find(cell, offset) : std::string::npos;
      if (cell_offset == std::string::npos) continue;
      edited_text.append(text, offset, cell_offset - offset)
          .append(path.lexically_normal().lexically_relative(original_directory));
      offset = cell_offset + cell.size();
    }
  }
  if (offset > 0) write_file(file, edited_text.append(text, offset));
}

/// Returns the current path of each of `files` whose content the store lacks, by its hash.
std::map<Hash, fs::path> locate_recordings(const StoreReader& reader, std::vector<InputFile> files,
                                           std::span<const std::string> directories) {
  std::erase_if(files, [&](const InputFile& file) { return reader.read_input_content(file.sha256).has_value(); });
  std::map<Hash, fs::path> paths;
  DiagnosticList diagnostics;
  for (const auto& [file, error_message] : locate_files(files, directories)) {
    if (!error_message.empty()) diagnostics.add(file.path.string(), error_message);
    paths.emplace(file.sha256, fs::absolute(file.path));
  }
  diagnostics.throw_if_any();
  return paths;
}

}  // namespace

fs::path export_study(const StoreReader& reader, const StudyExportRequest& request) {
  const auto& output_directory = request.output_directory;
  if (fs::exists(output_directory) && !(fs::is_directory(output_directory) && fs::is_empty(output_directory)))
    throw InputError(output_directory.string(), "already exists; name a new or empty directory");
  if (const auto studies = reader.list_studies(); request.study.empty() && studies.size() != 1) {
    throw InputError(reader.get_path().string(),
                     studies.empty()
                         ? "contains no study"
                         : fmt::format("has the studies {}; choose one with --study", fmt::join(studies, ", ")));
  }
  const auto status = reader.read_status(request.study);
  const auto recording_paths = locate_recordings(reader, status.files, request.data_directories);

  auto study = Json::parse(status.resolved_json);
  for (auto& analysis : study.at("analyses")) add_omitted_settings(analysis);
  const auto path_settings = list_path_settings(study);
  const auto base_directory = find_base_directory(path_settings, status.files)
                                  .value_or(status.files.at(0).path.parent_path().lexically_normal());
  const auto root_directory = find_common_directory(base_directory, status.files);
  const auto get_exported_path = [&](const fs::path& path) {
    return ("inputs" / path.lexically_normal().lexically_relative(root_directory)).lexically_normal();
  };
  fs::create_directories(output_directory / get_exported_path(base_directory));
  for (const auto& file : status.files) {
    const auto path = output_directory / get_exported_path(file.path);
    if (fs::exists(path)) continue;
    fs::create_directories(path.parent_path());
    const auto recording = recording_paths.find(file.sha256);
    recording == recording_paths.end() ? write_file(path, reader.read_input_content(file.sha256).value())
                                       : fs::create_symlink(recording->second, path);
  }
  std::map<fs::path, std::string> manifest_encodings;
  for (const auto& analysis : study.at("analyses"))
    manifest_encodings.emplace(resolve_user_path(base_directory, analysis.at("data").at("manifest")).lexically_normal(),
                               analysis.at("data").at("encoding"));
  for (const auto& [manifest, encoding] : manifest_encodings) {
    const auto path = output_directory / get_exported_path(manifest);
    // A store of format 1 lacks the manifest. The user's file must not be edited through the link.
    if (fs::is_symlink(path)) {
      const auto text = read_file(path);
      fs::remove(path);
      write_file(path, text);
    }
    make_manifest_paths_relative(path, manifest.parent_path(), encoding);
  }
  for (auto* setting : path_settings) {
    if (const auto path = resolve_user_path("", *setting); path.is_absolute())
      *setting = path.lexically_normal().lexically_relative(base_directory).string();
  }

  Json exported_study{{"name", study.at("name")}, {"directory", get_exported_path(base_directory).string()}};
  exported_study.update(study);
  auto study_file = output_directory / "study.json";
  write_file(study_file, exported_study.dump(2) + "\n");
  return study_file;
}

}  // namespace spikestudy
