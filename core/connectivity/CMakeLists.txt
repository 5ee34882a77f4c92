spikestudy_library(core_connectivity PUBLIC core_cube PRIVATE Boost::headers Eigen3::Eigen)
spikestudy_unity_build(core_connectivity)
