#include "mat_hdf5.hpp"

#include <fmt/format.h>
#include <hdf5.h>
#include <matio.h>

#include <algorithm>
#include <array>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

using MatVariable = std::unique_ptr<matvar_t, void (*)(matvar_t*)>;

MatVariable wrap_variable(matvar_t* variable = nullptr) { return {variable, Mat_VarFree}; }

[[noreturn]] void throw_hdf5_error(std::string_view message) {
  throw InputError("", fmt::format("is corrupt ({}); copy it again", message));
}

void check_hdf5_status(std::int64_t status) {
  if (status < 0) throw_hdf5_error("its HDF5 structure cannot be read");
}

/// Owns an HDF5 identifier of any type.
class Hdf5Handle {
 public:
  explicit Hdf5Handle(hid_t id) : id_(id) { check_hdf5_status(id); }
  ~Hdf5Handle() { H5Idec_ref(id_); }
  Hdf5Handle(const Hdf5Handle&) = delete;
  Hdf5Handle& operator=(const Hdf5Handle&) = delete;

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// Returns the attribute MATLAB_class, or an empty string if `object` has none.
std::string read_matlab_class(hid_t object) {
  if (H5Aexists(object, "MATLAB_class") <= 0) return "";
  const Hdf5Handle attribute(H5Aopen(object, "MATLAB_class", H5P_DEFAULT));
  const Hdf5Handle type(H5Aget_type(attribute));
  if (H5Sget_simple_extent_npoints(Hdf5Handle(H5Aget_space(attribute))) != 1) return "";
  if (H5Tis_variable_str(type) > 0) {
    char* text = nullptr;
    check_hdf5_status(H5Aread(attribute, type, static_cast<void*>(&text)));
    const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
    return text == nullptr ? "" : text;
  }
  std::string name(H5Tget_size(type) + 1, '\0');
  check_hdf5_status(H5Aread(attribute, type, name.data()));
  return name.erase(name.find('\0'));
}

bool has_references(hid_t object) {
  return H5Iget_type(object) == H5I_DATASET && H5Tget_class(Hdf5Handle(H5Dget_type(object))) == H5T_REFERENCE;
}

std::vector<std::string> list_members(hid_t group) {
  std::vector<std::string> names;
  const auto add_name = [](hid_t, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check_hdf5_status(H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add_name, &names));
  return names;
}

/// Converts HDF5 objects to matio's variables. Empty arrays, objects and deeply nested values become null.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& file) : file_(H5Fopen(file.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)) {
    constexpr double max_compression_ratio = 1100;  // zlib's maximum is 1032:1.
    remaining_element_count_ = max_compression_ratio * static_cast<double>(std::filesystem::file_size(file));
  }

  hid_t get_root() const { return file_; }

  /// If `field_names` is not empty, only those fields of a struct are read.
  MatVariable read_value(hid_t object, int depth, const std::vector<std::string>& field_names = {}) {
    constexpr int max_depth = 3;
    report_progress();
    if (depth > max_depth || H5Aexists(object, "MATLAB_empty") > 0) return wrap_variable();
    const auto class_name = read_matlab_class(object);
    if (H5Iget_type(object) == H5I_GROUP) {
      return class_name == "struct" ? read_struct(object, depth, field_names) : wrap_variable();
    }
    if (!has_references(object)) return read_array(object, class_name);
    auto shape = read_shape(object);
    auto values = read_references(object, depth);
    auto cell_array = wrap_variable(
        Mat_VarCreate(nullptr, MAT_C_CELL, MAT_T_CELL, static_cast<int>(shape.size()), shape.data(), nullptr, 0));
    for (std::size_t i = 0; i < values.size(); ++i)
      Mat_VarSetCell(cell_array.get(), static_cast<int>(i), values[i].release());
    return cell_array;
  }

 private:
  /// Returns MATLAB's dimensions, which are HDF5's in reverse.
  std::vector<std::size_t> read_shape(hid_t dataset) {
    std::array<hsize_t, H5S_MAX_RANK> extents{};
    const int rank = H5Sget_simple_extent_dims(Hdf5Handle(H5Dget_space(dataset)), extents.data(), nullptr);
    check_hdf5_status(rank);
    std::vector<std::size_t> shape(extents.rend() - rank, extents.rend());
    shape.resize(std::max(rank, 2), 1);
    double element_count = 1;
    for (const auto extent : shape) element_count *= static_cast<double>(extent);
    remaining_element_count_ -= element_count;
    if (remaining_element_count_ < 0) throw_hdf5_error("it declares more values than the file can contain");
    return shape;
  }

  MatVariable read_array(hid_t dataset, const std::string& class_name) {
    const auto stored_class = H5Tget_class(Hdf5Handle(H5Dget_type(dataset)));
    const bool is_number = stored_class == H5T_INTEGER || stored_class == H5T_FLOAT;
    if (!is_number || H5Aexists(dataset, "MATLAB_object_decode") > 0) return wrap_variable();
    if (class_name == "char") return read_elements<std::uint16_t>(dataset, MAT_C_CHAR, MAT_T_UINT16, H5T_NATIVE_UINT16);
    if (class_name == "single") return read_elements<float>(dataset, MAT_C_SINGLE, MAT_T_SINGLE, H5T_NATIVE_FLOAT);
    return read_elements<double>(dataset, MAT_C_DOUBLE, MAT_T_DOUBLE, H5T_NATIVE_DOUBLE);
  }

  template <class T>
  MatVariable read_elements(hid_t dataset, matio_classes class_type, matio_types data_type, hid_t memory_type) {
    auto shape = read_shape(dataset);
    auto variable = wrap_variable(
        Mat_VarCreate(nullptr, class_type, data_type, static_cast<int>(shape.size()), shape.data(), nullptr, 0));
    if (!variable || variable->nbytes == 0) return wrap_variable();
    variable->data = std::calloc(variable->nbytes / sizeof(T), sizeof(T));  // Mat_VarFree() frees it.
    if (variable->data == nullptr) throw std::bad_alloc();
    check_hdf5_status(H5Dread(dataset, memory_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, variable->data));
    return variable;
  }

  std::vector<MatVariable> read_references(hid_t dataset, int depth) {
    std::size_t count = 1;
    for (const auto extent : read_shape(dataset)) count *= extent;
    std::vector<hobj_ref_t> references(count);
    if (count > 0)
      check_hdf5_status(H5Dread(dataset, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, references.data()));
    std::vector<MatVariable> values;
    values.reserve(count);
    for (const auto& reference : references) {
      values.push_back(read_value(Hdf5Handle(H5Rdereference2(file_, H5P_DEFAULT, H5R_OBJECT, &reference)), depth + 1));
    }
    return values;
  }

  /// Each field of a struct array is a dataset of references without a class.
  MatVariable read_struct(hid_t group, int depth, const std::vector<std::string>& field_names) {
    auto names = list_members(group);
    if (!field_names.empty())
      std::erase_if(names, [&](const auto& name) { return std::ranges::count(field_names, name) == 0; });
    if (names.empty()) return wrap_variable();
    std::vector<const char*> name_pointers;
    std::vector<std::vector<MatVariable>> fields;
    for (const auto& name : names) {
      name_pointers.push_back(name.c_str());
      const Hdf5Handle member(H5Oopen(group, name.c_str(), H5P_DEFAULT));
      if (has_references(member) && read_matlab_class(member).empty()) {
        fields.push_back(read_references(member, depth));
      } else {
        fields.emplace_back().push_back(read_value(member, depth + 1));
      }
      if (fields.back().size() != fields.front().size()) throw_hdf5_error("the fields of a struct differ in length");
    }
    std::array<std::size_t, 2> shape{1, fields.front().size()};
    auto struct_array = wrap_variable(
        Mat_VarCreateStruct(nullptr, 2, shape.data(), name_pointers.data(), static_cast<unsigned>(names.size())));
    for (std::size_t field = 0; field < fields.size(); ++field) {
      for (std::size_t i = 0; i < shape[1]; ++i) {
        if (fields[field][i]) Mat_VarSetStructFieldByIndex(struct_array.get(), field, i, fields[field][i].release());
      }
    }
    return struct_array;
  }

  Hdf5Handle file_;
  double remaining_element_count_ = 0;
};

}  // namespace

std::map<std::string, std::shared_ptr<matvar_t>> read_hdf5_variables(const std::filesystem::path& file,
                                                                     const std::vector<std::string>& names) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Hdf5Reader reader(file);
  std::map<std::string, std::shared_ptr<matvar_t>> variables;
  for (const auto& name : list_members(reader.get_root())) {
    if (std::ranges::count(names, name) == 0) continue;
    const Hdf5Handle object(H5Oopen(reader.get_root(), name.c_str(), H5P_DEFAULT));
    variables.emplace(name, reader.read_value(object, 0, name == "EEG" ? names : std::vector<std::string>()));
  }
  return variables;
}

}  // namespace spikestudy
