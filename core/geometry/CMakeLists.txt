# Writes a table of data/ as the elements of a C++ initialiser list: `Fp1,-27.75,78.43,3.69` becomes
# `{"Fp1",-27.75,78.43,3.69},`.
function(embed_table name)
  set(table ${CMAKE_CURRENT_SOURCE_DIR}/data/${name}.csv)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
  file(STRINGS ${table} rows)
  list(POP_FRONT rows)
  list(TRANSFORM rows REPLACE "^([A-Z][^,]*)" "\"\\1\"")
  list(JOIN rows "},\n{" elements)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "{${elements}}\n")
endfunction()
embed_table(montage_1005)
embed_table(template_talairach_1471)
foreach(cap biosemi16 biosemi32 biosemi64 biosemi128 biosemi160 biosemi256 GSN-HydroCel-32 GSN-HydroCel-65_1.0
            GSN-HydroCel-129 GSN-HydroCel-257)
  embed_table(caps/${cap})
endforeach()

spikestudy_library(core_geometry PUBLIC common PRIVATE Eigen3::Eigen)
target_include_directories(core_geometry PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
spikestudy_unity_build(core_geometry)
