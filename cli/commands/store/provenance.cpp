#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>
#include <set>

#include "commands.hpp"
#include "spikestudy/results/export.hpp"
#include "spikestudy/store/lineage.hpp"
#include "store_options.hpp"

namespace spikestudy::cli {
namespace {

enum class LineageFormat { text, json };
Choices choices(LineageFormat /*unused*/) { return {"text", "json"}; }

/// Chosen so that settings are printed and lists of samples are omitted.
constexpr std::size_t max_printed_text_length = 800;

/// Returns, for example, "3-7, 9".
std::string format_id_ranges(std::span<const std::int64_t> unsorted_ids) {
  const std::set ids(unsorted_ids.begin(), unsorted_ids.end());
  std::string text;
  for (const auto id : ids) {
    if (!ids.contains(id - 1)) {
      text += fmt::format("{}{}", text.empty() ? "" : ", ", id);
    } else if (!ids.contains(id + 1)) {
      text += fmt::format("-{}", id);
    }
  }
  return text;
}

void print_jobs(const Lineage& lineage) {
  Table table{.columns = {"job", "kind", "version", "label", "run", "host", "worker", "attempts", "seconds", "finished",
                          "inputs"}};
  for (const auto& [id, job] : lineage.jobs) {
    table.rows.push_back({id, job.kind, job.version, job.label, lineage.run_ids_by_job.at(id), job.host,
                          job.worker_number, job.attempt_count, job.duration_s, format_utc_time(job.finished_at),
                          format_id_ranges(job.inputs)});
  }
  write_table(std::cout, table, TableFormat::table);
  for (const auto& [study, analysis, fold_count] : lineage.sweeps) {
    std::cout << fmt::format(
        "The analysis \"{}\" of \"{}\" chose its settings from {} jobs of kind fold. The view current_jobs has them.\n",
        analysis, study, fold_count);
  }
}

/// Prints each distinct text once, with the jobs that use it.
void print_settings(const Lineage& lineage) {
  std::map<std::string_view, std::vector<std::int64_t>> jobs_by_text;
  for (const auto& [id, job] : lineage.jobs) {
    if (job.parameters != "{}") jobs_by_text[job.parameters].push_back(id);
    for (const auto& document : job.documents) jobs_by_text[document->text].push_back(id);
  }
  std::multimap<std::int64_t, std::string> lines;
  for (const auto& [text, jobs] : jobs_by_text) {
    if (text.size() <= max_printed_text_length)
      lines.emplace(jobs.front(), fmt::format("  {}: {}\n", format_id_ranges(jobs), text));
  }
  std::cout << "\nParameters and documents, by job\n";
  for (const auto& entry : lines) std::cout << entry.second;
  if (const auto omitted_count = jobs_by_text.size() - lines.size(); omitted_count > 0) {
    std::cout << fmt::format("  and {} long ones, such as lists of samples, which --format json includes\n",
                             omitted_count);
  }
}

void print_lineage(const Lineage& lineage) {
  if (!lineage.root_job_ids.empty()) {
    std::cout << fmt::format("{}: from job {}\n\n", lineage.description, format_id_ranges(lineage.root_job_ids));
    print_jobs(lineage);
    print_settings(lineage);
    std::cout << '\n';
  }
  std::set<std::pair<std::string, std::string>> files;
  for (const auto& [hash, path] : lineage.paths) files.emplace(path, hash);
  std::cout << "Files, with their SHA-256\n";
  for (const auto& [path, hash] : files) std::cout << fmt::format("  {}  {}\n", hash, path);
  for (const auto& [id, run] : lineage.runs) {
    std::cout << fmt::format("\nRun {} of the study \"{}\", {} to {}\n", id, run.study, run.started, run.updated);
    for (const auto& [name, value] : run.properties) std::cout << fmt::format("  {:13}  {}\n", name, value);
  }
}

struct ProvenanceCommand {
  std::string store;
  std::string table;
  std::string analysis;
  std::string study;
  Names where;
  std::string model;
  std::optional<std::int64_t> job;
  LineageFormat format = LineageFormat::text;

  Fields fields() {
    return {make_store_field(store),
            {"table", table, "Trace this result table, or the rows of it that the next three options choose."},
            {"analysis", analysis, "Only this analysis."},
            make_study_field(study),
            make_where_field(where),
            {"model", model, "Trace this model: an id from model_weights.model or folds.models."},
            {"job", job, "Trace the job with this id.", at_least(1)},
            {"format", format, "json is W3C PROV-JSON."}};
  }

  Lineage trace_selection(const StoreReader& reader) const {
    if (!table.empty() && analysis.empty()) warn_about_incomplete_analyses(reader, study);
    if (!table.empty()) return trace_table(reader, {table, study, analysis, where});
    if (!model.empty()) return trace_lineage(reader, "Model " + model, {reader.find_job_with_blob(model)});
    return job ? trace_lineage(reader, "The result", {*job}) : trace_lineage(reader, "", {});
  }

  int run() const {
    if (std::ranges::count(std::array{!table.empty(), !model.empty(), job.has_value()}, true) > 1) {
      throw InputError("--table, --model and --job", "give only one of them");
    }
    if (table.empty() && !(analysis.empty() && study.empty() && where.empty())) {
      throw InputError("--analysis, --study and --where", "select rows of a table, so they require --table");
    }
    const auto lineage = trace_selection(StoreReader(store));
    if (format == LineageFormat::json) {
      std::cout << format_prov_json(lineage) << '\n';
    } else {
      print_lineage(lineage);
    }
    return exit_success;
  }
};

}  // namespace

Command make_provenance_command() {
  return make_command<ProvenanceCommand>(
      "provenance", 1, "Trace a table, a model or a job back to its inputs.",
      R"(Prints the contributing jobs with their settings, the files that they read, and the runs that computed them: command
line, version, commit, compiler, libraries, hosts and CPUs. Without a table, model or job, it prints all files and runs.

Examples:
  spikestudy provenance study.sqlite --table anova --where band=alpha --where effect=time:site
  spikestudy provenance study.sqlite --job 57 --format json > job.prov.json)");
}

}  // namespace spikestudy::cli
