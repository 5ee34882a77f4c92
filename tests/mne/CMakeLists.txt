add_executable(dump-recording dump_recording.cpp)
set_target_properties(dump-recording PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_link_libraries(dump-recording PRIVATE core_readers)

# The Python that has the packages of the conda environment, or else of the system.
find_program(PACKAGED_PYTHON python3 HINTS $ENV{CONDA_PREFIX}/bin /usr/bin)
add_test(NAME Fif.MatchesMneOnRandomFiles
         COMMAND ${PACKAGED_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fif_round_trip.py
                 --program $<TARGET_FILE:spikestudy> --dump-program $<TARGET_FILE:dump-recording>)
set_tests_properties(Fif.MatchesMneOnRandomFiles PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME ChannelTests.MatchMne
         COMMAND ${PACKAGED_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/cluster_tests.py $<TARGET_FILE:spikestudy>)
set_tests_properties(ChannelTests.MatchMne PROPERTIES SKIP_RETURN_CODE 77
                     ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/validation)
