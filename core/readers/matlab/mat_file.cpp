#include "mat_file.hpp"

#include <fmt/format.h>
#include <matio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "mat_hdf5.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/common/progress.hpp"
#include "text/unicode.hpp"

namespace spikestudy {
namespace {

/// matio reports corruption only through its log callback, and may still return a variable.
thread_local std::string matio_error;

/// Throws if the declared sizes of the variables exceed the file size, because matio zero-pads a truncated level 5
/// file.
void check_mat_file_size(const std::filesystem::path& file) {
  auto stream = open_file(file);
  const std::uintmax_t file_bytes = std::filesystem::file_size(file);
  const bool is_little_endian = stream.seekg(126).get() == 'I';
  std::uintmax_t end = 128;
  while (end + 8 <= file_bytes) {
    stream.seekg(static_cast<std::streamoff>(end + 4));
    end += 8;
    for (int i = 0; i < 4; ++i) end += static_cast<std::uintmax_t>(stream.get()) << 8 * (is_little_endian ? i : 3 - i);
  }
  if (end > file_bytes) throw InputError("", "is truncated: it ends inside a variable; copy it again");
}

/// Returns the fields of a struct array or the cells of a cell array. Any of them can be null.
std::span<matvar_t*> get_child_variables(const matvar_t& variable) {
  const bool is_container = variable.class_type == MAT_C_STRUCT || variable.class_type == MAT_C_CELL;
  if (!is_container || variable.data == nullptr) return {};
  return {static_cast<matvar_t**>(variable.data), variable.nbytes / sizeof(matvar_t*)};
}

/// In a level 5 file, matio stops at the first MATLAB object, such as a datetime in EEG.etc. This function skips
/// objects by reading each numeric or character array separately. Returns false on failure.
bool read_supported_data(mat_t* file, matvar_t* variable) {
  if (variable == nullptr) return true;
  const auto class_type = variable->class_type;
  if (Mat_GetVersion(file) != MAT_FT_MAT5 || class_type == MAT_C_CHAR ||
      (class_type >= MAT_C_DOUBLE && class_type <= MAT_C_UINT64)) {
    return Mat_VarReadDataAll(file, variable) == 0;
  }
  return std::ranges::all_of(get_child_variables(*variable),
                             [&](matvar_t* child) { return read_supported_data(file, child); });
}

/// Returns the number of elements that `variable` declares, including those of its fields or cells.
double count_declared_elements(const matvar_t* variable) {
  if (variable == nullptr || variable->dims == nullptr) return 0;
  double element_count = 1;
  for (int axis = 0; axis < variable->rank; ++axis) element_count *= static_cast<double>(variable->dims[axis]);
  if (variable->class_type == MAT_C_SPARSE || variable->class_type > MAT_C_UINT64) return 0;
  for (const auto* child : get_child_variables(*variable)) element_count += count_declared_elements(child);
  return element_count;
}

template <class T>
double get_element_as(const matvar_t& variable, std::size_t index) {
  return static_cast<double>(static_cast<const T*>(variable.data)[index]);
}

}  // namespace

std::size_t MatValue::size() const {
  if (variable_ == nullptr || variable_->data == nullptr || variable_->rank < 1) return 0;
  std::size_t element_count = 1;
  for (int axis = 0; axis < variable_->rank; ++axis) element_count *= variable_->dims[axis];
  return element_count;
}

std::size_t MatValue::get_row_count() const { return size() == 0 ? 0 : variable_->dims[0]; }

bool MatValue::is_struct() const { return size() > 0 && variable_->class_type == MAT_C_STRUCT; }

bool MatValue::is_cell_array() const { return size() > 0 && variable_->class_type == MAT_C_CELL; }

bool MatValue::is_numeric() const {
  return size() > 0 && variable_->isComplex == 0 && variable_->class_type >= MAT_C_DOUBLE &&
         variable_->class_type <= MAT_C_UINT64 && variable_->nbytes >= size() * Mat_SizeOfClass(variable_->class_type);
}

MatValue MatValue::get_field(const char* name, std::size_t index) const {
  return MatValue(is_struct() && index < size() ? Mat_VarGetStructFieldByName(variable_, name, index) : nullptr);
}

MatValue MatValue::get_cell(std::size_t index) const {
  return MatValue(is_cell_array() && index < size() ? Mat_VarGetCell(variable_, static_cast<int>(index)) : nullptr);
}

double MatValue::at(std::size_t row, std::size_t column) const {
  // In the order of matio's classes.
  static constexpr std::array element_getters{get_element_as<double>,       get_element_as<float>,
                                              get_element_as<std::int8_t>,  get_element_as<std::uint8_t>,
                                              get_element_as<std::int16_t>, get_element_as<std::uint16_t>,
                                              get_element_as<std::int32_t>, get_element_as<std::uint32_t>,
                                              get_element_as<std::int64_t>, get_element_as<std::uint64_t>};
  return element_getters[variable_->class_type - MAT_C_DOUBLE](*variable_, column * variable_->dims[0] + row);
}

std::optional<double> MatValue::to_number() const {
  return is_numeric() && size() == 1 && std::isfinite(at(0, 0)) ? std::optional(at(0, 0)) : std::nullopt;
}

std::optional<std::string> MatValue::to_text() const {
  if (size() == 0 || variable_->class_type != MAT_C_CHAR) return std::nullopt;
  const std::string bytes(static_cast<const char*>(variable_->data), variable_->nbytes);
  const bool is_wide = variable_->data_type == MAT_T_UINT16 || variable_->data_type == MAT_T_UTF16;
  return escape_invalid_text(is_wide ? to_utf8(bytes, "UTF-16LE").value_or(bytes) : bytes);
}

MatFile::MatFile(const std::filesystem::path& file, const std::vector<std::string>& variable_names) {
  constexpr double max_compression_ratio = 1100;  // zlib's maximum is 1032:1.
  Mat_LogInitFunc("spikestudy", [](int, auto* message) {
    // An unsupported object is not corruption. In a compressed struct, matio logs it before read_supported_data() can
    // skip it.
    if (!std::string_view(message).ends_with("is not a supported class")) matio_error = message;
  });
  matio_error.clear();
  const std::unique_ptr<mat_t, int (*)(mat_t*)> mat(Mat_Open(file.c_str(), MAT_ACC_RDONLY), Mat_Close);
  if (!mat) throw InputError("", "is not a MATLAB file");
  if (Mat_GetVersion(mat.get()) == MAT_FT_MAT73) {
    variables_ = read_hdf5_variables(file, variable_names);
    return;
  }
  if (Mat_GetVersion(mat.get()) == MAT_FT_MAT5) check_mat_file_size(file);
  while (auto* variable_info = Mat_VarReadNextInfo(mat.get())) {
    const std::shared_ptr<matvar_t> variable(variable_info, Mat_VarFree);
    if (variable_info->name == nullptr ||
        std::ranges::find(variable_names, variable_info->name) == variable_names.end()) {
      matio_error.clear();  // The skipped variable may have an unsupported class.
      continue;
    }
    if (count_declared_elements(variable_info) >
        max_compression_ratio * static_cast<double>(std::filesystem::file_size(file))) {
      matio_error = fmt::format("\"{}\" declares more values than the file can contain", variable_info->name);
    } else if (!read_supported_data(mat.get(), variable_info) && matio_error.empty()) {
      matio_error = fmt::format("\"{}\" cannot be read", variable_info->name);
    }
    if (!matio_error.empty()) break;
    variables_.emplace(variable_info->name, variable);
    report_progress();
  }
  if (!matio_error.empty()) throw InputError("", fmt::format("is corrupt ({}); copy it again", matio_error));
}

MatValue MatFile::operator[](const std::string& name) const {
  const auto match = variables_.find(name);
  return MatValue(match == variables_.end() ? nullptr : match->second.get());
}

}  // namespace spikestudy
