spikestudy_library(common PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads)
spikestudy_unity_build(common)
