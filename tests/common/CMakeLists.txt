spikestudy_test(common_test common)
