spikestudy_library(core_random PUBLIC common PRIVATE system::random123)
