spikestudy_library(core_statistics PUBLIC common core_random PRIVATE Boost::headers Eigen3::Eigen)
# The matrices have a row per subject, and Eigen takes far longer to compile at higher levels.
set_source_files_properties(distributions.cpp mixed_model.cpp regression.cpp PROPERTIES COMPILE_OPTIONS -O1)
spikestudy_unity_build(core_statistics)
