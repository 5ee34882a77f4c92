add_library(command_line STATIC command.cpp)
target_link_libraries(command_line PUBLIC common fmt::fmt nlohmann_json::nlohmann_json PRIVATE CLI11::CLI11)
target_compile_definitions(command_line PUBLIC SPIKESTUDY_VERSION="${PROJECT_VERSION}")
target_compile_options(command_line PRIVATE -O1)
target_include_directories(command_line PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# The commands that run studies. They do not depend on the science, so tests can run them with other jobs.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} commands/run/*.cpp)
add_library(run_commands STATIC ${sources})
target_link_libraries(run_commands PUBLIC command_line scheduler)
target_compile_options(run_commands PRIVATE -O1)
spikestudy_unity_build(run_commands)

add_library(rank STATIC rank/run_metadata.cpp rank/rank.cpp)
target_link_libraries(rank
  PUBLIC run_commands scheduler_mpi
  PRIVATE OpenSSL::Crypto system::sqlite system::fftw system::highway system::libsvm system::matio system::zstd)
target_compile_options(rank PRIVATE -O1)

# Every run records what its program was built from.
add_custom_target(source_commit
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/source_commit.hpp
          -P ${PROJECT_SOURCE_DIR}/cmake/source_commit.cmake
  BYPRODUCTS source_commit.hpp VERBATIM)
add_dependencies(rank source_commit)
target_include_directories(rank SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_property(SOURCE rank/run_metadata.cpp PROPERTY COMPILE_DEFINITIONS
  COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" OPENBLAS_FILE="${openblas_LIBRARY}"
  BOOST_RELEASE="${Boost_VERSION}" EIGEN_RELEASE="${Eigen3_VERSION}" FMT_RELEASE="${fmt_VERSION}"
  JSON_RELEASE="${nlohmann_json_VERSION}")

# The commands that read a store or a table.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} commands/store/*.cpp)
add_library(store_commands STATIC ${sources})
target_link_libraries(store_commands PUBLIC run_commands studies)
target_compile_options(store_commands PRIVATE -O1)
spikestudy_unity_build(store_commands)

# Three programs, which must stay in one directory: the commands, the ranks of a run, and the process that computes jobs.
# Only the second links MPI.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} commands/*.cpp)
add_executable(spikestudy completion.cpp main.cpp ${sources})
target_link_libraries(spikestudy PRIVATE core report store_commands studies_init)
target_compile_options(spikestudy PRIVATE -O1)
spikestudy_unity_build(spikestudy)
add_executable(spikestudy-mpi mpi_main.cpp)
target_link_libraries(spikestudy-mpi PRIVATE rank studies)
add_executable(spikestudy-job job_main.cpp)
target_link_libraries(spikestudy-job PRIVATE scheduler workers)
add_dependencies(spikestudy spikestudy-mpi spikestudy-job)
