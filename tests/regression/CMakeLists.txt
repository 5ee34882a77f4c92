foreach(study eeg erp fmri)
  add_test(NAME PinnedResults.${study} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/pinned_results.py ${study}
                                               --program $<TARGET_FILE:spikestudy>)
endforeach()
