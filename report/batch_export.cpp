#include "batch_export.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "output_files.hpp"
#include "packing.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"

namespace spikestudy::report {

BatchExporter::BatchExporter(const std::filesystem::path& browser_program, double timeout_s, const std::string& html)
    : browser_(browser_program, timeout_s) {
  browser_.load_html(html);
  const auto listing = call_page_function("listItems()");
  for (const auto& item : listing.at("items")) items_.push_back({item.at("baseName"), item.at("hasPlot")});
  notes_ = listing.at("notes").get<std::vector<std::string>>();
}

Json BatchExporter::call_page_function(std::string_view call) {
  return browser_.evaluate_script(fmt::format("import('page/export/batch_export.js').then((page) => page.{})", call));
}

std::size_t BatchExporter::write_figures(const std::filesystem::path& directory) {
  const auto get_file = [&](const Item& item, std::string_view format) {
    return directory / fmt::format("{}.{}", item.base_name, format);
  };
  for (const auto& item : items_) {
    if (!item.has_plot) continue;
    for (const auto* format : {"svg", "png"}) {
      check_replaceable(get_file(item, format),
                        "exists and is not a figure as a report saves it, so it is not replaced; move it, or name "
                        "another directory for --figures");
    }
  }
  std::size_t figure_count = 0;
  for (std::size_t i = 0; i < items_.size(); ++i) {
    if (!items_[i].has_plot) continue;
    const auto images = call_page_function(fmt::format("exportItem({})", i));
    write_file(get_file(items_[i], "svg"), images.at("svg").get_ref<const std::string&>());
    write_file(get_file(items_[i], "png"), decode_base64(images.at("png").get_ref<const std::string&>()));
    ++figure_count;
  }
  return figure_count;
}

std::string BatchExporter::render_pdf() {
  for (std::size_t i = 0; i < items_.size(); ++i) call_page_function(fmt::format("addItemToPage({})", i));
  return add_pdf_signature(browser_.print_pdf());
}

}  // namespace spikestudy::report
