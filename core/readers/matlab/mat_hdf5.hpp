#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct matvar_t;

namespace spikestudy {

/// Reads the variables `names` of a MATLAB 7.3 file. Of a struct named `EEG`, only the fields in `names` are read.
/// Throws an InputError without a location if `file` is corrupt.
///
/// matio looks up the path of every referenced object, which takes quadratic time in the size of a struct array, so
/// these files are read with HDF5 directly.
std::map<std::string, std::shared_ptr<matvar_t>> read_hdf5_variables(const std::filesystem::path& file,
                                                                     const std::vector<std::string>& names);

}  // namespace spikestudy
