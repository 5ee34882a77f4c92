spikestudy_library(core_synthetic
  PUBLIC common
  PRIVATE core_connectivity core_geometry core_random core_signal system::matio system::nifti)
spikestudy_unity_build(core_synthetic)
