cmake_minimum_required(VERSION 3.22)
project(spikestudy VERSION 0.7.1 LANGUAGES C CXX
        DESCRIPTION "Spiking-neural-network studies of EEG, ERP, fMRI and other time series")

option(SPIKESTUDY_TESTS "Build the tests" ON)
option(SPIKESTUDY_PYTHON "Build the Python package, if Python and pybind11 are found" ON)
option(SPIKESTUDY_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/settings.cmake)
include(cmake/python.cmake)
include(cmake/dependencies.cmake)
include(cmake/npm.cmake)

foreach(directory common core store scheduler workers studies report cli benchmarks)
  add_subdirectory(${directory})
endforeach()

if(pybind11_FOUND)
  add_subdirectory(python)
endif()

if(SKBUILD)
  # A wheel has only the package and the programs.
  install(TARGETS spikestudy spikestudy-mpi spikestudy-job DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  include(cmake/install.cmake)
endif()

if(SPIKESTUDY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
