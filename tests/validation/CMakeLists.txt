# scripts/validate runs the long forms.
foreach(check planted null ancova channels forecast leakage series swarm nuisances coupling)
  add_test(NAME Validation.${check}
           COMMAND ${PROJECT_SOURCE_DIR}/scripts/validate ${check} --quick --program $<TARGET_FILE:spikestudy>)
  set_tests_properties(Validation.${check} PROPERTIES PROCESSORS 2)
endforeach()

add_test(NAME SwarmSelection.WorksWithSweepsAndStoreCommands
         COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/swarm_commands_test.py $<TARGET_FILE:spikestudy>)

add_test(NAME Series.ReadsRealFilesAndWorksWithAllCommands
         COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/series_commands_test.py $<TARGET_FILE:spikestudy>)

add_test(NAME Forecast.AlignsRecordingsInTime
         COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/forecast_dates_test.py $<TARGET_FILE:spikestudy>)

# The Python that has the packages of the conda environment, or else of the system.
find_program(PACKAGED_PYTHON python3 HINTS $ENV{CONDA_PREFIX}/bin /usr/bin)
add_test(NAME Schema.AcceptsTheExamplesAndRejectsInvalidSettings
         COMMAND ${PACKAGED_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/schema.py
                 ${PROJECT_BINARY_DIR}/share/spikestudy/study.schema.json)
