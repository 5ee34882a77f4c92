add_test(NAME Report.Browser COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/report_test.js)
add_test(NAME Report.Coupling COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/coupling_test.js)
add_test(NAME Report.Forecast COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/forecast_test.js)
add_test(NAME Report.Series COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/series_test.js)
add_test(NAME Report.Layout COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/layout_test.js)
add_test(NAME Report.Anatomy COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/anatomy_test.js)
set_tests_properties(Report.Browser Report.Coupling Report.Forecast Report.Series Report.Layout Report.Anatomy PROPERTIES
                     ENVIRONMENT "SPIKESTUDY=$<TARGET_FILE:spikestudy>;NODE_PATH=${node_modules}")
