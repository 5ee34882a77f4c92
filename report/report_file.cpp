#include "spikestudy/report/report_file.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "batch_export.hpp"
#include "output_files.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/report/contents.hpp"
#include "spikestudy/report/page.hpp"

namespace spikestudy::report {
namespace {

void check_report_path(const std::filesystem::path& file) {
  const auto extension = get_extension(file);
  if (!extension.empty() && extension != ".html" && extension != ".htm" && extension != ".pdf") {
    throw InputError(file.string(),
                     fmt::format("the report is an HTML or PDF file, not a {} file; give --output the extension .html "
                                 "or .pdf. --figures saves SVG and PNG files, and `spikestudy export` writes tables",
                                 extension));
  }
  check_replaceable(file, "exists and is not a report, so it is not replaced; name another --output");
}

void create_figure_directory(const std::filesystem::path& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) throw InputError(directory.string(), "cannot be created as a directory: " + error.message());
}

Json collect_studies(const StoreReader& reader, const std::string& study, std::vector<std::string>& notes) {
  auto studies = Json::array();
  for (const auto& name : study.empty() ? reader.list_studies() : std::vector{study}) {
    studies.push_back(collect_study_contents(reader, name));
    for (const auto& analysis : studies.back().at("analyses")) {
      if (analysis.at("complete")) continue;
      notes.push_back(fmt::format(R"(the analysis "{}" of "{}" is not complete, so the report has no results of it)",
                                  analysis.at("name").get<std::string>(), name));
    }
  }
  if (studies.empty())
    throw InputError(reader.get_path().string(), "contains no study; create one with `spikestudy run`");
  return studies;
}

}  // namespace

WrittenReport write_report(const StoreReader& reader, const ReportOptions& options) {
  namespace fs = std::filesystem;
  WrittenReport written_report;
  auto& [file, notes, figure_count] = written_report;
  file = options.output.empty() ? fs::path(reader.get_path()).replace_extension(".html") : options.output;
  check_report_path(file);
  const bool is_pdf = get_extension(file) == ".pdf";
  const bool saves_figures = !options.figure_directory.empty();
  const auto browser_program = is_pdf || saves_figures ? find_browser() : fs::path();

  const auto html = render_page_html(collect_studies(reader, options.study, notes));
  if (saves_figures) create_figure_directory(options.figure_directory);
  if (!is_pdf) write_file(file, html);
  if (browser_program.empty()) return written_report;

  if (!fs::is_directory(fs::absolute(file).parent_path()))
    throw InputError(file.string(), "cannot be written, because its directory does not exist");
  BatchExporter exporter(browser_program, options.timeout_s, html);
  std::ranges::copy(exporter.get_notes(), std::back_inserter(notes));
  if (saves_figures) figure_count = exporter.write_figures(options.figure_directory);
  if (is_pdf) write_file(file, exporter.render_pdf());
  return written_report;
}

}  // namespace spikestudy::report
