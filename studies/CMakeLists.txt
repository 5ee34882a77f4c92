spikestudy_library(studies EXCLUDE ^init/ PUBLIC workers PRIVATE nlohmann_json::nlohmann_json)
spikestudy_unity_build(studies)
target_compile_options(studies PRIVATE -O2)

add_subdirectory(init)
