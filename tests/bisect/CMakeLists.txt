add_library(bisect_world STATIC world.c)
target_link_libraries(bisect_world PUBLIC engine studies)

foreach(name bisect confirmation hints round_index search)
  unit_test(engine ${name})
  target_link_libraries(test_engine_${name} PRIVATE bisect_world)
endforeach()
target_link_libraries(test_engine_hints PRIVATE reports)
target_link_libraries(test_engine_search PRIVATE reports)
