spikestudy_library(workers PUBLIC core scheduler PRIVATE nlohmann_json::nlohmann_json)
spikestudy_unity_build(workers)
