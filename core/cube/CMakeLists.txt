spikestudy_library(core_cube
  PUBLIC core_geometry core_random
  PRIVATE core_readers nlohmann_json::nlohmann_json system::highway)
spikestudy_unity_build(core_cube)
# A file that includes hwy/foreach_target.h includes itself once per instruction set, so it is compiled separately.
set_source_files_properties(cpu/input_drive.cpp cpu/izhikevich_neuron.cpp cpu/lif_neuron.cpp cpu/vector_passes.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The kernel needs vectors of a fixed size.
target_compile_definitions(core_cube PRIVATE "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
