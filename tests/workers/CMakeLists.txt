spikestudy_test(workers_test workers system::matio)
target_include_directories(workers_test PRIVATE ${PROJECT_SOURCE_DIR}/workers)
add_dependencies(workers_test spikestudy)
