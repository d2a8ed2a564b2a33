add_library(import_fixture STATIC fixture.c)
target_link_libraries(import_fixture PUBLIC import process test_support PkgConfig::zlib)

foreach(name clients corpus files mail pgbench profiles properties)
  unit_test(import ${name})
  target_link_libraries(test_import_${name} PRIVATE import_fixture pprof_messages)
endforeach()
