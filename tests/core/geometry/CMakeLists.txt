spikestudy_test(geometry_test SOURCES electrodes_test.cpp geometry_test.cpp montage_test.cpp LIBRARIES core_geometry)
