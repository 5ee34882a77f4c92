include(GoogleTest)

add_library(test_support STATIC support/files.cpp support/process.cpp)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                PROGRAM="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/spikestudy")
target_link_libraries(test_support PUBLIC common GTest::gmock GTest::gtest_main fmt::fmt nlohmann_json::nlohmann_json)

# spikestudy_test(NAME LIBRARY...) builds the test program of all .cpp files below the current directory. They are
# compiled in batches, so that GoogleTest's headers are parsed less often. Helper names must be unique in the program.
function(spikestudy_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  spikestudy_unity_build(${name})
  if(NOT SPIKESTUDY_UNITY_PER_TARGET)
    set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 14)
  endif()
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE test_support ${ARGN})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

foreach(directory common core/random core/signal core/readers core/geometry core/encoding core/cube core/connectivity
                  core/statistics core/readout core/validation core/search core/synthetic store toy scheduler
                  workers studies cli end_to_end regression stress validation mne atlas report)
  add_subdirectory(${directory})
endforeach()
if(TARGET python_module)
  add_subdirectory(python)
endif()

# scripts/fuzz builds these with Clang. Compiling them here keeps them in step with the readers, and lets them be linted.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzz_targets OBJECT ${fuzz_sources})
target_link_libraries(fuzz_targets PRIVATE core_readers fmt::fmt system::matio ZLIB::ZLIB)
target_compile_options(fuzz_targets PRIVATE -O0)
