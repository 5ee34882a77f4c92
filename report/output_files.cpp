#include "output_files.hpp"

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"

namespace spikestudy::report {
namespace {

// page/export/ writes these two. An editor that saves an SVG starts it differently, so an edited figure is kept.
constexpr std::string_view svg_signature = R"(<svg xmlns="http://www.w3.org/2000/svg" data-generator="spikestudy")";
constexpr std::string_view png_signature{"tEXtSoftware\0spikestudy", 23};
constexpr std::string_view pdf_signature = "% generator: spikestudy\n";

/// Returns the first `byte_count` bytes of `file`, or the last ones if `is_from_end`.
std::string read_file_part(const std::filesystem::path& file, std::uintmax_t byte_count, bool is_from_end = false) {
  std::string bytes(std::min(byte_count, std::filesystem::file_size(file)), '\0');
  auto stream = open_file(file);
  if (is_from_end) stream.seekg(-std::ssize(bytes), std::ios::end);
  stream.read(bytes.data(), std::ssize(bytes));
  return bytes;
}

bool has_signature(const std::filesystem::path& file) {
  const auto extension = get_extension(file);
  if (extension == ".pdf") return read_file_part(file, 64, true).find(pdf_signature) != std::string::npos;
  const auto header = read_file_part(file, 256);
  if (extension == ".svg") return header.starts_with(svg_signature);
  return header.find(extension == ".png" ? png_signature : html_signature) != std::string::npos;
}

}  // namespace

std::string add_pdf_signature(std::string pdf) {
  const auto offset = pdf.rfind("startxref");
  if (offset == std::string::npos) throw std::runtime_error("the browser returned a PDF without a trailer");
  pdf.insert(offset, pdf_signature);
  return pdf;
}

void check_replaceable(const std::filesystem::path& file, const std::string& message) {
  if (std::filesystem::is_regular_file(file) && !std::filesystem::is_empty(file) && !has_signature(file))
    throw InputError(file.string(), message);
}

}  // namespace spikestudy::report
