#pragma once

#include "spikestudy/store/reader.hpp"

namespace spikestudy::report {

struct ReportOptions {
  std::filesystem::path output;  ///< An HTML or PDF file. If empty, the store's path with the extension .html.
  std::string study;             ///< If empty, all studies.
  std::filesystem::path figure_directory;  ///< If not empty, every figure is also saved there as SVG and PNG.
  double timeout_s = 600;                  ///< For each step of the browser, such as one figure or printing the PDF.
};

struct WrittenReport {
  std::filesystem::path path;
  std::vector<std::string> notes;  ///< One for each incomplete analysis, and each figure that could not be exported.
  std::size_t figure_count = 0;
};

/// Throws InputError if a file to write exists and is not from a report, or if a browser is needed and none is found.
/// Throws std::runtime_error if the browser fails.
WrittenReport write_report(const StoreReader& reader, const ReportOptions& options);

}  // namespace spikestudy::report
