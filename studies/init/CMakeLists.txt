spikestudy_library(studies_init PUBLIC studies PRIVATE nlohmann_json::nlohmann_json)
spikestudy_unity_build(studies_init)
target_compile_options(studies_init PRIVATE -O0)
target_include_directories(studies_init PRIVATE ${PROJECT_SOURCE_DIR}/studies)
