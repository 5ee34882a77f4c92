find_package(ZLIB REQUIRED)

# The assembler copies the page's files into read-only data, which is not paged in until a report is written.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS page/*.js page/*.css page/*.html)
set(embedded_files ${page_files} ${node_modules}/${plotly_script})
set(EMBEDDINGS "")
set(ENTRIES "")
foreach(file ${embedded_files})
  # A page file's asset name is its path relative to page/, which is also its module name in the import map.
  if(file IN_LIST page_files)
    file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR}/page ${file})
  else()
    get_filename_component(name ${file} NAME)
  endif()
  string(MAKE_C_IDENTIFIER "report_${name}" symbol)
  string(APPEND EMBEDDINGS "EMBED(\"${symbol}\", \"${file}\");\nextern \"C\" const char ${symbol}[];\n")
  string(APPEND ENTRIES "{\"${name}\", ${symbol}},")
endforeach()
configure_file(assets.cpp.in assets.cpp @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/assets.cpp PROPERTIES
                            OBJECT_DEPENDS "${embedded_files}" SKIP_UNITY_BUILD_INCLUSION ON)

add_library(report STATIC batch_export.cpp browser.cpp contents.cpp output_files.cpp packing.cpp page.cpp
                          pooled_models.cpp report_file.cpp scalp_positions.cpp tables.cpp
                          ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
target_include_directories(report PUBLIC include PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(report PRIVATE studies fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto ZLIB::ZLIB)
target_compile_options(report PRIVATE -O1)
add_dependencies(report npm_packages)
spikestudy_unity_build(report)
