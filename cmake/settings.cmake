# Compiler settings, and the functions that declare libraries.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Installed programs find libraries where the build did, such as in a conda environment or a site's MPI.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
include(GNUInstallDirs)
# conda's compiler must use the libraries of its environment, which CMake does not search by itself.
string(FIND "${CMAKE_CXX_COMPILER}" "$ENV{CONDA_PREFIX}/" conda_prefix_offset)
if(DEFINED ENV{CONDA_PREFIX} AND conda_prefix_offset EQUAL 0)
  list(APPEND CMAKE_PREFIX_PATH $ENV{CONDA_PREFIX})
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# Fused multiply-add would make spikes depend on the CPU.
add_compile_options(-ffp-contract=off)
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast -Wnon-virtual-dtor
             -Wno-missing-field-initializers $<$<BOOL:${SPIKESTUDY_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
# GCC 12 reports overlapping copies inside std::string that do not exist (GCC bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
add_link_options(LINKER:--as-needed)
# The Python module links the static libraries. Their functions cannot be interposed, so they can still be inlined.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

# spikestudy_library(NAME [SOURCES files] [EXCLUDE regex] [PUBLIC libraries] [PRIVATE libraries])
# Without SOURCES, the library consists of all .cpp files below the current directory whose relative path does not match
# EXCLUDE. Its users see only the include/ directory of the top-level directory that declares it.
function(spikestudy_library name)
  cmake_parse_arguments(ARG "" "EXCLUDE" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  if(NOT ARG_SOURCES)
    file(GLOB_RECURSE ARG_SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  endif()
  if(ARG_EXCLUDE)
    list(FILTER ARG_SOURCES EXCLUDE REGEX ${ARG_EXCLUDE})
  endif()
  file(RELATIVE_PATH relative_path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX MATCH "^[^/]+" top_directory ${relative_path})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/${top_directory}/include>
                                     PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE} fmt::fmt)
endfunction()

# Larger translation units shorten a full build and its linting on few cores, but lengthen rebuilds and need more memory.
set(SPIKESTUDY_UNITY_PER_TARGET "$ENV{SPIKESTUDY_UNITY_PER_TARGET}" CACHE BOOL
    "Compile each library, and not each directory, as one translation unit")

# Compiles the sources in each directory of `target` as one translation unit, as most of the compile and lint time goes
# into the headers that they share. File-local names must be unique within the target.
function(spikestudy_unity_build target)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    set(directory "")
    if(NOT SPIKESTUDY_UNITY_PER_TARGET)
      cmake_path(GET source PARENT_PATH directory)
    endif()
    string(MAKE_C_IDENTIFIER "${target}/${directory}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()
