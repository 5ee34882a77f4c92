spikestudy_library(core_readers
  PUBLIC common
  PRIVATE Boost::headers Eigen3::Eigen Iconv::Iconv nlohmann_json::nlohmann_json system::hdf5 system::matio
          system::nifti system::utf8proc ZLIB::ZLIB)
spikestudy_unity_build(core_readers)
