#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "browser.hpp"

namespace spikestudy::report {

/// Saves the figures and the PDF of a report, by calling page/export/batch_export.js in a browser.
class BatchExporter {
 public:
  BatchExporter(const std::filesystem::path& browser_program, double timeout_s, const std::string& html);

  /// Returns one note for each figure or table that the page replaces with a warning.
  const std::vector<std::string>& get_notes() const { return notes_; }

  /// Writes each figure as SVG and PNG, and returns the number of figures. Throws InputError, before any file is
  /// written, if one of the files exists and is not a figure of a report.
  std::size_t write_figures(const std::filesystem::path& directory);

  /// Returns the bytes of the PDF.
  std::string render_pdf();

 private:
  struct Item {
    std::string base_name;
    bool has_plot = false;
  };

  Json call_page_function(std::string_view call);

  Browser browser_;
  std::vector<Item> items_;
  std::vector<std::string> notes_;
};

}  // namespace spikestudy::report
