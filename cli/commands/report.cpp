#include <fmt/format.h>

#include "commands.hpp"
#include "commands/store/store_options.hpp"
#include "spikestudy/report/report_file.hpp"

namespace spikestudy::cli {
namespace {

struct ReportCommand {
  std::string store;
  std::string output;
  std::string study;
  std::string figures;
  double timeout_s = report::ReportOptions().timeout_s;
  std::optional<std::size_t> revision_id;

  Fields fields() {
    return {
        make_store_field(store),
        {"output", output, "The HTML or PDF file to write. By default the store's name with the extension .html."},
        {"figures", figures, "A directory in which to save every figure as SVG and PNG."},
        {"timeout_s", timeout_s, "How long the browser may take for one figure, or to print the PDF.", greater_than(0)},
        make_study_field(study),
        make_revision_field(revision_id)};
  }

  int run() const {
    const auto [path, notes, figure_count] =
        report::write_report(StoreReader(store, revision_id), {output, study, figures, timeout_s});
    for (const auto& note : notes) fmt::print(stderr, "note: {}\n", note);
    fmt::print(stderr, "Wrote {}\n", path.string());
    if (!figures.empty())
      fmt::print(stderr, "Wrote {} figure{} as SVG and PNG to {}\n", figure_count, figure_count == 1 ? "" : "s",
                 figures);
    return exit_success;
  }
};

}  // namespace

std::vector<Command> make_report_commands() {
  return {make_command<ReportCommand>(
      "report", 1, "Write a store's results as one HTML or PDF file, and save its figures.",
      R"(The file opens offline and needs neither the store nor the recordings. It has a written summary, figures that
save as SVG or PNG, tables, and a methods paragraph. It replaces an earlier report, and no other file.
A PDF and --figures need Chromium or Chrome, on PATH or named by the environment variable CHROMIUM.

Examples:
  spikestudy report study.sqlite
  spikestudy report study.sqlite --figures figures --output study.pdf
  spikestudy report all.sqlite --study oddball --output oddball.html)")};
}

}  // namespace spikestudy::cli
