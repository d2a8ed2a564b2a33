foreach(name attribution budget calibration drift estimator evidence memory order profile statistics
             timing work)
  unit_test(analyzer ${name} synthetic.c)
  target_link_libraries(test_analyzer_${name} PRIVATE studies)
endforeach()
