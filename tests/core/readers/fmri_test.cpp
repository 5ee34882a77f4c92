#include <nifti2_io.h>

#include <algorithm>
#include <cmath>

#include "recording_fixture.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/synthetic/cohort.hpp"

namespace spikestudy {
namespace {

/// Builds a 2 x 2 x 1 image of floats. Tests modify `header` and `values` before calling write().
struct NiftiBuilder {
  explicit NiftiBuilder(std::vector<float> voxel_values) : values(std::move(voxel_values)) {
    const std::int64_t shape[] = {4, 2, 2, 1, std::ssize(values) / 4, 1, 1, 1};
    auto* default_header = nifti_make_new_n1_header(shape, DT_FLOAT32);
    header = *default_header;
    std::free(default_header);
    header.vox_offset = 352;
    header.pixdim[4] = 0.72F;
    header.sform_code = NIFTI_XFORM_MNI_152;
    header.srow_x[0] = -2;
    header.srow_x[3] = 10;
    header.srow_y[1] = header.srow_z[2] = 3;
  }

  void swap_bytes() {
    nifti_swap_as_nifti1(&header);
    nifti_swap_4bytes(std::ssize(values), values.data());
  }

  std::filesystem::path write(const std::filesystem::path& file) const {
    znzFile stream = znzopen(file.c_str(), "wb", nifti_is_gzfile(file.c_str()));
    znzwrite(&header, sizeof header, 1, stream);
    znzwrite("\0\0\0", 4, 1, stream);
    znzwrite(values.data(), sizeof(float), values.size(), stream);
    znzclose(stream);
    return file;
  }

  nifti_1_header header{};
  std::vector<float> values;
};

class Nifti : public RecordingTest {
 protected:
  void write_image(const std::string& name = "bold.nii") { file = builder.write(directory / name); }

  NiftiBuilder builder{{1, 2, 3, 4, 5, 6, 7, 8}};
};

TEST_F(Nifti, EveryVoxelIsAChannelWithAPosition) {
  write_image("bold.nii.gz");
  EXPECT_THAT(read_labels(), ElementsAre("0_0_0", "1_0_0", "0_1_0", "1_1_0"));
  EXPECT_THAT(read_values(1), ElementsAre(2, 6));
  EXPECT_THAT(*read_layout().channels[3].position_mm, ElementsAre(8, 3, 0));
  EXPECT_EQ(read_layout().channels[0].rate_hz, 1 / 0.72);
  EXPECT_TRUE(read_layout().is_fmri);
  EXPECT_EQ(read_layout().coordinate_space, CoordinateSpace::mni);
}

TEST_F(Nifti, ZeroDataOffsetDefaultsToEndOfHeader) {
  builder.header.vox_offset = 0;
  write_image();
  EXPECT_THAT(read_values(1), ElementsAre(2, 6));
}

TEST_F(Nifti, BadSpanCoversAllOverlappingVolumes) {
  builder.header.pixdim[4] = 2;
  write_image();
  events.table = directory.create_file("e.tsv", "onset\tduration\ttrial_type\n1.5\t0.2\tBAD_motion\n");
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{0, 2}));
}

TEST_F(Nifti, ReadsScaledBigEndianValues) {
  builder.header.scl_slope = 2;
  builder.header.scl_inter = -1;
  builder.swap_bytes();
  write_image();
  EXPECT_THAT(read_values(2), ElementsAre(5, 13));
}

TEST_F(Nifti, MaskSelectsVoxelsAndMustMatchImageGrid) {
  write_image();
  NiftiBuilder mask({0, 1, NAN, 0.5});
  options.mask = mask.write(directory / "mask.nii");
  EXPECT_THAT(read_labels(), ElementsAre("1_0_0", "1_1_0"));
  EXPECT_THAT(read_values(1), ElementsAre(4, 8));
  mask.header.srow_x[0] = 2;
  mask.write(options.mask);
  EXPECT_THAT(get_layout_error(), HasSubstr("has a different affine from the mask"));
  builder.write(options.mask);
  EXPECT_THAT(get_layout_error(), HasSubstr("is 2 x 2 x 1 x 2"));
  NiftiBuilder({0, 0, 0, 0}).write(options.mask);
  EXPECT_THAT(get_layout_error(), HasSubstr("mask.nii: is 0 everywhere"));
}

TEST_F(Nifti, ImplausibleRepetitionTimeRequiresRateOption) {
  builder.header.pixdim[4] = 2000;
  write_image();
  EXPECT_THAT(get_layout_error(), HasSubstr("2000 s between volumes"));
  options.rate_hz = 0.4;
  EXPECT_EQ(read_layout().channels[0].rate_hz, 0.4);
  options.rate_hz.reset();
  builder.header.xyzt_units = NIFTI_UNITS_MSEC;
  write_image();
  EXPECT_EQ(read_layout().channels[0].rate_hz, 0.5);
}

TEST_F(Nifti, NearestSidecarMustMatchHeader) {
  std::filesystem::create_directories(directory / "tree/sub-01/func");
  write_image("tree/sub-01/func/sub-01_task-a_bold.nii.gz");
  directory.create_file("task-a_bold.json", R"({"RepetitionTime": 3})");  // Outside the tree.
  directory.create_file("tree/task-b_bold.json", R"({"RepetitionTime": 3})");
  EXPECT_EQ(get_layout_error(), "accepted");

  directory.create_file("tree/task-a_bold.json", R"({"RepetitionTime": 2})");
  const std::string nearest_sidecar = "tree/sub-01/func/sub-01_task-a_bold.json";
  directory.create_file(nearest_sidecar, R"({"TaskName": "a"})");
  EXPECT_THAT(get_layout_error(), testing::AllOf(HasSubstr("gives 0.72 s between volumes"),
                                                 HasSubstr("tree/task-a_bold.json gives the RepetitionTime 2;")));
  EXPECT_THAT(read_values(1), ElementsAre(2, 6)) << "Jobs do not depend on sidecars.";
  directory.create_file(nearest_sidecar, R"({"RepetitionTime": 0.7203})");
  EXPECT_EQ(read_layout().channels[0].rate_hz, 1 / 0.72);

  for (const auto* text : {R"({"VolumeTiming": [0, 5]})", R"({"RepetitionTime": "2 s"})", "{"}) {
    directory.create_file(nearest_sidecar, text);
    EXPECT_THAT(get_layout_error(), HasSubstr("sub-01_task-a_bold.json"));
  }
  options.rate_hz = 0.5;
  EXPECT_EQ(read_layout().channels[0].rate_hz, 0.5);
}

TEST_F(Nifti, ChecksSidecarOutsideBidsDataset) {
  write_image("anna_run1.nii");
  directory.create_file("ben_run1.json", R"({"RepetitionTime": 2})");
  EXPECT_EQ(get_layout_error(), "accepted");
  directory.create_file("anna_run1.json", R"({"RepetitionTime": 2})");
  EXPECT_THAT(get_layout_error(), HasSubstr("anna_run1.json gives the RepetitionTime 2;"));
}

TEST_F(Nifti, RejectsDegenerateOrNonFiniteAffine) {
  for (const float step : {0.0F, NAN}) {
    builder.header.srow_y[1] = step;
    write_image();
    EXPECT_THAT(get_layout_error(), HasSubstr("does not map the voxels to distinct, finite positions"));
  }
}

TEST_F(Nifti, RejectsNanValues) {
  builder.values[5] = NAN;
  write_image();
  EXPECT_THAT(get_read_error(1), HasSubstr("value 2 of voxel \"1_0_0\", at 0.72 s, is NaN"));
}

TEST_F(Nifti, RejectsIncompleteImages) {
  builder.header.dim[1] = builder.header.dim[2] = builder.header.dim[3] = 30000;
  for (const auto* name : {"bold.nii", "bold.nii.gz"}) {
    write_image(name);
    EXPECT_THAT(get_layout_error(), HasSubstr("is truncated"));
  }
  file = directory.create_file("text.nii", "not an image");
  EXPECT_THAT(get_layout_error(), HasSubstr("is not a NIfTI image"));
  file = NiftiBuilder({1, 2, 3, 4}).write(directory / "anatomy.nii");
  EXPECT_THAT(get_layout_error(), HasSubstr("is a single volume"));
}

class Starplus : public RecordingTest {
 protected:
  /// The file was written by SciPy; see the README in its directory.
  Starplus() { file = test::get_source_directory() / "tests/data/readers/starplus.mat"; }
};

TEST_F(Starplus, ConcatenatesTrialsWithTheirEvents) {
  EXPECT_THAT(read_labels(), ElementsAre("10_20_1", "11_20_2"));
  EXPECT_EQ(read_layout().channels[0].rate_hz, 2);
  const auto second_channel = read_values(1);
  ASSERT_EQ(second_channel.size(), 4 + 34 + 32);
  for (std::size_t image = 0; image < second_channel.size(); ++image)
    EXPECT_EQ(second_channel[image], 100.5 + static_cast<double>(image));
  EXPECT_THAT(read_layout().annotations,
              ElementsAre(Annotation{2, 17, "picture_first", 2}, Annotation{2, 8, "picture", 2},
                          Annotation{10, 8, "sentence", 2}, Annotation{19, 16, "sentence_first", 3},
                          Annotation{19, 8, "sentence", 3}, Annotation{27, 8, "picture", 3}));
}

TEST_F(Starplus, RejectsTruncatedCompressedAndUncompressedFiles) {
  write_cohort(directory.get_path(), {.design = CohortDesign::fmri, .trial_counts = {4}, .voxel_count = 8});
  for (const auto& bytes : {read_file(file), read_file(directory / "sub-01.mat")}) {
    file = directory.create_file("cut.mat", bytes.substr(0, bytes.size() - 20));
    EXPECT_THAT(get_layout_error(), HasSubstr("cut.mat: is truncated"));
    file = directory.create_file("empty.mat", bytes.substr(0, 128));
    EXPECT_THAT(get_layout_error(), HasSubstr("is not in the StarPlus layout"));
  }
}

}  // namespace
}  // namespace spikestudy
