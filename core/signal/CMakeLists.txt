spikestudy_library(core_signal PUBLIC common PRIVATE Boost::headers system::fftw)
spikestudy_unity_build(core_signal)
