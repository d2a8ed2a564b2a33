foreach(name attribution budget calibration evidence order statistics work)
  unit_test(analyzer ${name} synthetic.c)
endforeach()
