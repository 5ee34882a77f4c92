#include "spikestudy/report/contents.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "packing.hpp"
#include "pooled_models.hpp"
#include "scalp_positions.hpp"
#include "spikestudy/readers/file_format.hpp"

namespace spikestudy::report {
namespace {

/// Adds the values and trials of each extension to `sweep` and `search`, because the page describes the whole search.
Json merge_sweep_stages(Json settings) {
  for (const auto& extension : settings.value("extensions", Json::array())) {
    const auto added_values = extension.value("sweep", Json::object());
    for (const auto& [path, values] : added_values.items())
      std::ranges::copy(values, std::back_inserter(settings["sweep"][path]));
    auto& trial_count = settings["search"]["trials"];
    if (const auto& added_count = extension.at("trials"); !added_count.is_null())
      trial_count = trial_count.get<std::size_t>() + added_count.get<std::size_t>();
  }
  return settings;
}

bool uses_box_layout(const Json& settings) {
  return !settings.at("cube").at("box").empty() || settings.contains("/sweep/cube.box"_json_pointer);
}

/// A table with more than `max_page_rows` rows becomes null.
Json pack_tables(const StoreReader& reader, const AnalysisTables& tables, const Json& settings) {
  auto packed = Json::object();
  const auto add_table = [&](const std::string& name, const Table& table, bool is_rounded) {
    if (!table.rows.empty())
      packed[name] = table.rows.size() > max_page_rows ? Json() : Json(pack_table(table, is_rounded));
  };
  for (const auto& table : list_page_tables(settings.at("type") == "regression")) {
    if (tables.has_table(table.source))
      add_table(std::string(table.source), tables.read_table(table), table.is_rounded);
  }
  if (tables.has_table("connections")) {
    const PooledModels models(reader, tables);
    add_table("group_differences", models.compute_group_differences(settings.at("between"), settings.at("connections")),
              true);
    add_table("strong_synapses", models.compute_strong_synapses(), true);
  }
  const auto& kind = settings.at("data").at("kind");
  if (tables.has_table("channel_positions") && (kind == "eeg" || kind == "erp") && uses_box_layout(settings)) {
    add_table("electrodes", restore_scalp_positions(tables.read_table({"channel_positions"})), true);
  }
  return packed;
}

/// Returns the version of the program that last ran `study`.
std::string read_program_version(const StoreReader& reader, const std::string& study) {
  const auto runs = reader.execute_query(
      "SELECT version FROM runs JOIN studies USING (revision) WHERE name = ? ORDER BY id DESC LIMIT 1", {study});
  return std::get<std::string>(runs.rows.at(0)[0]);
}

/// Returns the names of the file formats of the recordings that `analysis` used.
std::set<std::string_view> list_file_formats(const StoreReader& reader, const std::string& study,
                                             const std::string& analysis) {
  const auto files = reader.execute_query(
      "SELECT path, lower(hex(sha256)) IN (SELECT recording FROM sample_counts WHERE study = ?1 AND analysis = ?2)"
      " FROM input_files JOIN studies USING (revision) WHERE name = ?1",
      {study, analysis});
  std::set<std::string_view> format_names;
  // A recording is identified by its data file, whose format is that of the header file with the same stem.
  std::set<std::filesystem::path> data_file_stems;
  for (const auto& row : files.rows) {
    if (std::get<std::int64_t>(row[1]) == 0) continue;
    std::filesystem::path file = std::get<std::string>(row[0]);
    if (const auto* format = find_file_format(file)) {
      format_names.insert(format->info.name);
    } else {
      data_file_stems.insert(file.replace_extension());
    }
  }
  for (const auto& row : files.rows) {
    std::filesystem::path file = std::get<std::string>(row[0]);
    const auto* format = find_file_format(file);
    if (format != nullptr && format->is_always_eeg && data_file_stems.contains(file.replace_extension())) {
      format_names.insert(format->info.name);
    }
  }
  return format_names;
}

}  // namespace

Json collect_study_contents(const StoreReader& reader, const std::string& study) {
  const auto status = reader.read_status(study);
  const auto resolved = Json::parse(status.resolved_json);
  Json contents{{"name", study},
                {"version", read_program_version(reader, study)},
                {"revision", to_hex(std::span(status.revision_key).first(6))},
                {"running", status.lease_owner.has_value()},
                {"failures", Json::array()},
                {"analyses", Json::array()}};
  for (const auto& failure : status.failures) contents["failures"].push_back(failure.label + ": " + failure.message);
  for (const auto& analysis : status.progress.analyses) {
    const auto settings = merge_sweep_stages(resolved.at("analyses").at(analysis.name));
    const auto& jobs = analysis.job_counts;
    contents["analyses"].push_back(
        {{"name", analysis.name},
         {"settings", settings},
         {"complete", analysis.is_complete},
         {"jobs", {{"total", jobs.total}, {"done", jobs.done}, {"failed", jobs.failed}}},
         {"formats", analysis.is_complete ? Json(list_file_formats(reader, study, analysis.name)) : Json::array()},
         {"tables",
          analysis.is_complete ? pack_tables(reader, {reader, study, analysis.name}, settings) : Json::object()}});
  }
  if (reader.read_status(study).revision_key != status.revision_key) {
    throw InputError("study " + study, "was changed by a run while it was being read; write the report again");
  }
  return contents;
}

}  // namespace spikestudy::report
