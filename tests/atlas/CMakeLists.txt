# PACKAGED_PYTHON is found in ../mne.
add_test(NAME Atlas.MatchesNibabel COMMAND ${PACKAGED_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/atlas_test.py)
set_tests_properties(Atlas.MatchesNibabel PROPERTIES SKIP_RETURN_CODE 77
                                                     ENVIRONMENT "SPIKESTUDY_PROGRAM=$<TARGET_FILE:spikestudy>")
add_test(NAME ParameterMap.MatchesNibabel COMMAND ${PACKAGED_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/map_test.py)
set_tests_properties(ParameterMap.MatchesNibabel PROPERTIES SKIP_RETURN_CODE 77
                                                            ENVIRONMENT "SPIKESTUDY_PROGRAM=$<TARGET_FILE:spikestudy>")
