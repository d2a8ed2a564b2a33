foreach(name attribution budget calibration counts drift estimator evidence memory order profile
             stalls statistics timing work)
  unit_test(analyzer ${name} synthetic.c)
  target_link_libraries(test_analyzer_${name} PRIVATE studies)
endforeach()
