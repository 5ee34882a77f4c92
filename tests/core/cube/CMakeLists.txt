spikestudy_test(cube_test core_cube system::highway)
