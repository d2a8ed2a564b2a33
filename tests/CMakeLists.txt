add_library(test_support STATIC support/support.c)
target_link_libraries(test_support PUBLIC model PkgConfig::cmocka)
target_compile_definitions(test_support PUBLIC TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

add_library(test_postgres STATIC support/postgres.c)
target_link_libraries(test_postgres PUBLIC server test_support)

# unit_test(LAYER NAME [SOURCE...]) builds test_NAME.c. Every object of the layer is linked, against
# the layer's declared dependencies alone, so a call into any other layer fails to link.
function(unit_test layer name)
  set(target test_${layer}_${name})
  add_executable(${target} test_${name}.c ${ARGN} $<TARGET_OBJECTS:${layer}>)
  target_link_libraries(${target} PRIVATE ${layer} test_support)
  add_test(NAME ${layer}/${name} COMMAND ${target})
  give_room(${layer}/${name} 600)
endfunction()

# script_test(NAME SCRIPT [VARIABLE=VALUE...]) runs the program as a user would, on real servers.
function(script_test name script)
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
                       ENVIRONMENT "TPSDIFF=$<TARGET_FILE:tpsdiff>;${ARGN}")
  give_room(${name} 1200)
endfunction()

# A test runs alone if it judges what it measures, or looks at the whole machine.
function(give_room name timeout)
  set(alone "^(faults|sampler|probes|workload)/|^engine/steps"
    "^cli/(bisect|calibrate|clients|gate|planted|record|slurm|steps|track|widening|workloads)")
  list(JOIN alone "|" pattern)
  if(name MATCHES ${pattern})
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT ${timeout})
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(directory ${list} DIRECTORY)
  add_subdirectory(${directory})
endforeach()
