spikestudy_test(end_to_end_test common)
target_compile_definitions(end_to_end_test PRIVATE CMAKE="${CMAKE_COMMAND}" BUILD_DIR="${PROJECT_BINARY_DIR}"
  CONSUMER_OPTIONS="-G '${CMAKE_GENERATOR}' -DCMAKE_CXX_COMPILER='${CMAKE_CXX_COMPILER}' -DCMAKE_CXX_FLAGS='${CMAKE_CXX_FLAGS}'")
add_dependencies(end_to_end_test spikestudy generate_completion generate_schema)
