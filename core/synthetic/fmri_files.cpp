#include "fmri_files.hpp"

#include <fmt/format.h>
#include <matio.h>
#include <nifti2_io.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"

namespace spikestudy::synthetic {
namespace {

// matio copies the values passed to it, and a struct or cell array takes ownership of the variables assigned to it.

using MatVariablePtr = std::unique_ptr<matvar_t, void (*)(matvar_t*)>;

matvar_t* create_mat_array(matio_classes mat_class, matio_types type, std::vector<std::size_t> shape, void* values,
                           const char* name = nullptr) {
  return Mat_VarCreate(name, mat_class, type, static_cast<int>(shape.size()), shape.data(), values, 0);
}

matvar_t* create_mat_number(std::size_t number) {
  auto value = static_cast<double>(number);
  return create_mat_array(MAT_C_DOUBLE, MAT_T_DOUBLE, {1, 1}, &value);
}

matvar_t* create_mat_string(std::string text) {
  return create_mat_array(MAT_C_CHAR, MAT_T_UINT8, {1, text.size()}, text.data());
}

using StructElement = std::vector<std::pair<const char*, matvar_t*>>;

MatVariablePtr create_mat_struct(const char* name, const std::vector<StructElement>& elements) {
  std::vector<const char*> names;
  for (const auto& field : elements.front()) names.push_back(field.first);
  std::size_t shape[] = {1, elements.size()};
  MatVariablePtr array(Mat_VarCreateStruct(name, 2, shape, names.data(), static_cast<unsigned>(names.size())),
                       Mat_VarFree);
  for (std::size_t i = 0; i < elements.size(); ++i) {
    for (const auto& [field, value] : elements[i]) Mat_VarSetStructFieldByName(array.get(), field, i, value);
  }
  return array;
}

MatVariablePtr create_starplus_meta(const std::string& subject, std::span<const Voxel> voxels, std::size_t trial_count,
                                    std::size_t volume_count) {
  const std::vector<std::size_t> dimensions(scan_dimensions.begin(), scan_dimensions.end());
  std::vector<double> voxel_coordinates(3 * voxels.size());
  std::vector<double> column_by_coordinate(dimensions[0] * dimensions[1] * dimensions[2]);
  for (std::size_t v = 0; v < voxels.size(); ++v) {
    for (std::size_t axis = 0; axis < 3; ++axis) voxel_coordinates[axis * voxels.size() + v] = voxels[v][axis] + 1;
    column_by_coordinate[voxels[v][0] + dimensions[0] * (voxels[v][1] + dimensions[1] * voxels[v][2])] =
        static_cast<double>(v + 1);
  }
  return create_mat_struct(
      "meta",
      {{{"study", create_mat_string("synthetic")},
        {"subject", create_mat_string(subject)},
        {"ntrials", create_mat_number(trial_count)},
        {"nsnapshots", create_mat_number(volume_count)},
        {"nvoxels", create_mat_number(voxels.size())},
        {"dimx", create_mat_number(dimensions[0])},
        {"dimy", create_mat_number(dimensions[1])},
        {"dimz", create_mat_number(dimensions[2])},
        {"colToCoord", create_mat_array(MAT_C_DOUBLE, MAT_T_DOUBLE, {voxels.size(), 3}, voxel_coordinates.data())},
        {"coordToCol", create_mat_array(MAT_C_DOUBLE, MAT_T_DOUBLE, dimensions, column_by_coordinate.data())}}});
}

MatVariablePtr create_starplus_info(std::span<const Trial> trials) {
  std::vector<StructElement> elements;
  std::size_t first_volume = 1;
  for (const auto& trial : trials) {
    elements.push_back({{"mint", create_mat_number(first_volume)},
                        {"maxt", create_mat_number(first_volume + trial.volume_count - 1)},
                        {"len", create_mat_number(trial.volume_count)},
                        {"cond", create_mat_number(trial.condition)},
                        {"firstStimulus", create_mat_string(trial.is_picture_first ? "P" : "S")}});
    first_volume += trial.volume_count;
  }
  return create_mat_struct("info", elements);
}

MatVariablePtr create_starplus_data(std::span<const Trial> trials, const Signal& signal) {
  MatVariablePtr cells(create_mat_array(MAT_C_CELL, MAT_T_CELL, {trials.size(), 1}, nullptr, "data"), Mat_VarFree);
  std::size_t first_volume = 0;
  for (int i = 0; const auto& trial : trials) {
    std::vector<float> values;
    for (std::size_t v = 0; v < signal.get_channel_count(); ++v) {
      for (const double value : signal.get_channel(v).subspan(first_volume, trial.volume_count))
        values.push_back(static_cast<float>(value));
    }
    Mat_VarSetCell(
        cells.get(), i++,
        create_mat_array(MAT_C_SINGLE, MAT_T_SINGLE, {trial.volume_count, signal.get_channel_count()}, values.data()));
    first_volume += trial.volume_count;
  }
  return cells;
}

/// `get_value(voxel_index, volume_index)` returns the value to store, which is converted to int16.
template <class ValueGetter>
void write_nifti(const std::filesystem::path& path, std::span<const Voxel> voxels, std::size_t volume_count,
                 const ValueGetter& get_value) {
  Voxel min_corner{};
  std::array<std::int64_t, 8> shape{
      volume_count > 1 ? 4 : 3, 1, 1, 1, static_cast<std::int64_t>(volume_count), 1, 1, 1};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto [min_voxel, max_voxel] =
        std::ranges::minmax(voxels, {}, [&](const Voxel& voxel) { return voxel[axis]; });
    min_corner[axis] = min_voxel[axis];
    shape[axis + 1] = max_voxel[axis] - min_voxel[axis] + 1;
  }
  const std::unique_ptr<nifti_1_header, void (*)(void*)> header(nifti_make_new_n1_header(shape.data(), DT_INT16),
                                                                std::free);
  for (std::size_t axis = 0; axis < 3; ++axis) header->pixdim[axis + 1] = static_cast<float>(voxel_size_mm[axis]);
  header->pixdim[4] = repetition_time_s;
  header->xyzt_units = NIFTI_UNITS_MM | NIFTI_UNITS_SEC;
  header->qform_code = NIFTI_XFORM_SCANNER_ANAT;
  constexpr std::size_t data_offset = sizeof(nifti_1_header) + 4;
  header->vox_offset = data_offset;
  std::ranges::copy(std::string_view("synthetic"), header->descrip);

  const std::size_t box_voxel_count = shape[1] * shape[2] * shape[3];
  std::string bytes(data_offset + sizeof(std::int16_t) * box_voxel_count * volume_count, '\0');
  std::memcpy(bytes.data(), header.get(), sizeof(nifti_1_header));
  for (std::size_t v = 0; v < voxels.size(); ++v) {
    const std::size_t voxel_offset =
        voxels[v][0] - min_corner[0] +
        shape[1] * (voxels[v][1] - min_corner[1] + shape[2] * (voxels[v][2] - min_corner[2]));
    for (std::size_t t = 0; t < volume_count; ++t) {
      const auto stored_value = static_cast<std::int16_t>(get_value(v, t));
      std::memcpy(&bytes[data_offset + sizeof stored_value * (t * box_voxel_count + voxel_offset)], &stored_value,
                  sizeof stored_value);
    }
  }
  write_file(path, bytes);
}

}  // namespace

void write_starplus(const std::filesystem::path& path, const std::string& subject, std::span<const Voxel> voxels,
                    std::span<const Trial> trials, const Signal& signal) {
  const MatVariablePtr variables[] = {
      create_starplus_meta(subject, voxels, trials.size(), signal.get_time_point_count()), create_starplus_info(trials),
      create_starplus_data(trials, signal)};
  // matio's default header text contains the current time, which would make the files irreproducible.
  mat_t* mat = Mat_CreateVer(path.c_str(), "MATLAB 5.0 MAT-file, synthetic data from spikestudy synth", MAT_FT_MAT5);
  const auto write_variable = [&](const MatVariablePtr& variable) {
    return Mat_VarWrite(mat, variable.get(), MAT_COMPRESSION_NONE) == 0;
  };
  const bool is_written = mat != nullptr && std::ranges::all_of(variables, write_variable);
  Mat_Close(mat);
  // matio does not report a full disk.
  if (!is_written ||
      std::filesystem::file_size(path) < sizeof(float) * signal.get_channel_count() * signal.get_time_point_count()) {
    throw InputError(path.string(), "cannot be written");
  }
}

void write_nifti_run(const std::filesystem::path& path, std::span<const Voxel> voxels, const Signal& signal) {
  write_nifti(path, voxels, signal.get_time_point_count(),
              [&](std::size_t v, std::size_t t) { return 100 * (100 + signal.get_channel(v)[t]); });
}

void write_nifti_mask(const std::filesystem::path& path, std::span<const Voxel> voxels) {
  write_nifti(path, voxels, 1, [](std::size_t, std::size_t) { return 1; });
}

void write_events(const std::filesystem::path& path, std::span<const Trial> trials) {
  std::string text = "onset\tduration\ttrial_type\ttrial\n";
  std::size_t first_volume = 0;
  for (const auto& trial : trials) {
    const auto add_event = [&](const char* type, std::size_t onset_volume, std::size_t volume_count) {
      text += fmt::format("{}\t{}\t{}\t{}\n", static_cast<double>(first_volume + onset_volume) * repetition_time_s,
                          static_cast<double>(volume_count) * repetition_time_s, type, trial.number);
    };
    if (trial.has_stimuli()) {
      add_event(trial.is_picture_first ? "picture_first" : "sentence_first", 0, trial.volume_count);
      add_event(trial.is_picture_first ? "picture" : "sentence", 0, second_stimulus_volume);
      add_event(trial.is_picture_first ? "sentence" : "picture", second_stimulus_volume, second_stimulus_volume);
    }
    first_volume += trial.volume_count;
  }
  write_file(path, text);
}

}  // namespace spikestudy::synthetic
