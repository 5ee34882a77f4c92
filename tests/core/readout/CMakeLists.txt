spikestudy_test(readout_test core_readout core_readers core_statistics Eigen3::Eigen)
