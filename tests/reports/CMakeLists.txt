add_library(report_fixture STATIC
  fixture/hostile.c fixture/measurements.c fixture/profile.c fixture/scenarios.c)
target_link_libraries(report_fixture PUBLIC studies)

add_executable(render_fixture render_fixture.c)
target_link_libraries(render_fixture PRIVATE reports report_fixture)

foreach(name formats golden json page wording)
  unit_test(reports ${name} rendering.c)
  target_link_libraries(test_reports_${name} PRIVATE report_fixture PkgConfig::jansson)
endforeach()
target_link_libraries(test_reports_formats PRIVATE pprof_messages)

set(page_makers TPSDIFF=$<TARGET_FILE:tpsdiff> RENDER_FIXTURE=$<TARGET_FILE:render_fixture>
                BENCH_STUDIES=$<TARGET_FILE:bench_studies>)
foreach(name browser browser_tables)
  add_test(NAME reports/${name} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.js)
  set_tests_properties(reports/${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${page_makers}")
endforeach()
