#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct matvar_t;

namespace spikestudy {

/// A view of a MATLAB array in a MatFile, which must outlive it. An absent array is empty, as are its fields and cells.
class MatValue {
 public:
  explicit MatValue(matvar_t* variable = nullptr) : variable_(variable) {}

  std::size_t size() const;
  std::size_t get_row_count() const;
  /// Returns the product of all dimensions after the first.
  std::size_t get_column_count() const { return size() == 0 ? 0 : size() / get_row_count(); }

  bool is_struct() const;
  bool is_cell_array() const;
  /// Returns whether the array is a non-empty array of real numbers.
  bool is_numeric() const;

  MatValue get_field(const char* name, std::size_t index = 0) const;
  MatValue get_cell(std::size_t index) const;
  /// Requires is_numeric().
  double at(std::size_t row, std::size_t column) const;
  /// Returns nullopt unless the array is a finite scalar.
  std::optional<double> to_number() const;
  /// Returns the text in UTF-8, or nullopt unless the array is a non-empty character array.
  std::optional<std::string> to_text() const;

 private:
  matvar_t* variable_;
};

/// Selected variables of a MATLAB file, up to version 7.3.
class MatFile {
 public:
  /// Reads the variables `variable_names`. Throws an InputError without a location if `file` is malformed.
  MatFile(const std::filesystem::path& file, const std::vector<std::string>& variable_names);

  MatValue operator[](const std::string& name) const;

 private:
  std::map<std::string, std::shared_ptr<matvar_t>> variables_;
};

}  // namespace spikestudy
