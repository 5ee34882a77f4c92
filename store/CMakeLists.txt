spikestudy_library(store
  PUBLIC common
  PRIVATE nlohmann_json::nlohmann_json system::sqlitecpp system::sqlite system::zstd)
# The time goes into SQLite, not into this code.
target_compile_options(store PRIVATE -O1)
spikestudy_unity_build(store)
