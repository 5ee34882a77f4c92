# Fetches the packages that package-lock.json pins: plotly.js for the report and, with the tests, the browser's driver.
# Sets node_modules to their directory, and declares the target npm_packages that fills it.

set(plotly_script plotly.js-cartesian-dist-min/plotly-cartesian.min.js)

if(EXISTS ${SPIKESTUDY_SOURCES}/node_modules)
  set(node_modules ${SPIKESTUDY_SOURCES}/node_modules)
  file(SHA256 ${SPIKESTUDY_SOURCES}/package-lock.json fetched_lock)
  file(SHA256 ${PROJECT_SOURCE_DIR}/package-lock.json expected_lock)
  if(NOT fetched_lock STREQUAL expected_lock)
    message(FATAL_ERROR "${node_modules} is out of date: run scripts/fetch-sources again")
  endif()
else()
  find_program(NPM npm)
  if(NOT NPM)
    message(FATAL_ERROR "The report needs plotly.js: install npm (Debian: npm; conda-forge: nodejs)")
  endif()
  set(node_modules ${PROJECT_BINARY_DIR}/npm/node_modules)
  set(manifests package.json package-lock.json .npmrc)
  list(TRANSFORM manifests PREPEND ${PROJECT_SOURCE_DIR}/)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/npm)
  add_custom_command(
    OUTPUT ${node_modules}/${plotly_script}
    COMMAND ${CMAKE_COMMAND} -E copy ${manifests} .
    COMMAND ${NPM} ci --loglevel=error $<IF:$<BOOL:${SPIKESTUDY_TESTS}>,--include=dev,--omit=dev>
    COMMAND ${CMAKE_COMMAND} -E touch_nocreate ${node_modules}/${plotly_script}
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/npm
    DEPENDS ${manifests}
    COMMENT "Fetching npm packages"
    VERBATIM)
endif()
add_custom_target(npm_packages DEPENDS ${node_modules}/${plotly_script})
