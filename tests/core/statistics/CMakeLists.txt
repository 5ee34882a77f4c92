spikestudy_test(statistics_test
  SOURCES anova_test.cpp commands_test.cpp correlation_test.cpp followup_test.cpp permutation_test.cpp
          prediction_test.cpp regression_test.cpp
  LIBRARIES core_statistics core_readers)
add_dependencies(statistics_test spikestudy)
