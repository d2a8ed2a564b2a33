add_library(test_support STATIC support/support.c)
target_link_libraries(test_support PUBLIC model PkgConfig::cmocka)
target_compile_definitions(test_support PUBLIC TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

add_library(test_postgres STATIC support/postgres.c)
target_link_libraries(test_postgres PUBLIC server test_support)

# Most tests are isolated, and run several to a CPU. Those that judge speed need a CPU to
# themselves, and have the label `timed`. A few need the whole machine, or all of the build tree.
set(timed "^cli/(bisect|calibrate|clients|gate|meson|planted|track_step|workloads)$|^engine/steps$")
set(alone "^sampler/recording$|^probes/(cputime|placement)$|^workload/driver$|^cli/(review|verdict)$")
# Slurm needs the machine's network, and a step that empties the page cache needs a disk.
set(not_isolated "cli/(slurm|steps)$")
set(isolate ${CMAKE_CURRENT_SOURCE_DIR}/support/isolate)
execute_process(COMMAND ${isolate} true RESULT_VARIABLE cannot_isolate ERROR_QUIET)
if(cannot_isolate)
  set(isolate "")
  string(APPEND alone "|faults/")
endif()

# register_test(NAME COMMAND...)
function(register_test name)
  if(name MATCHES "${alone}|${timed}|${not_isolated}")
    set(isolate "")
  endif()
  add_test(NAME ${name} COMMAND ${isolate} ${ARGN})
  if(name MATCHES "${alone}|${timed}")
    set_tests_properties(${name} PROPERTIES LABELS timed)
  endif()
  if(name MATCHES ${alone})
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
  endif()
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
endfunction()

# unit_test(LAYER NAME [SOURCE...]) builds test_NAME.c. Every object of the layer is linked, against
# the layer's declared dependencies alone, so a call into any other layer fails to link.
function(unit_test layer name)
  set(target test_${layer}_${name})
  add_executable(${target} test_${name}.c ${ARGN} $<TARGET_OBJECTS:${layer}>)
  target_link_libraries(${target} PRIVATE ${layer} test_support)
  register_test(${layer}/${name} $<TARGET_FILE:${target}>)
endfunction()

set(TPSDIFF_TESTED_PROGRAM $<TARGET_FILE:tpsdiff> CACHE STRING "The tpsdiff that end-to-end tests run")

# script_test(NAME SCRIPT [VARIABLE=VALUE...]) runs the program as a user would, on real servers.
function(script_test name script)
  register_test(${name} bash ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  # The cost has these begin before the unit tests, which are short.
  set_tests_properties(${name} PROPERTIES COST 100
                       ENVIRONMENT "TPSDIFF=${TPSDIFF_TESTED_PROGRAM};${ARGN}")
endfunction()

# sanitized_test(SCRIPT CASES) runs again, with this build's own sanitized program, the cases of a
# script whose names begin with CASES. Doing so for all would double the time that tests take.
function(sanitized_test script cases)
  if(TPSDIFF_SANITIZE MATCHES address)
    script_test(sanitized/${script} ${script}.sh TPSDIFF=$<TARGET_FILE:tpsdiff> ONLY=${cases})
  endif()
endfunction()

# Between them these reach each executor, each kind of workload, and the handling of a failure.
foreach(script diff editions released threads usage)
  sanitized_test(cli/${script} "")
endforeach()
sanitized_test(cli/record a_commands)
sanitized_test(cli/steps steps_are_compared)
sanitized_test(cli/outputs resume_asks)
sanitized_test(cli/slurm a_job_gets_secrets)
sanitized_test(cli/track another_environment)
sanitized_test(faults/servers a_crash_shows)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(directory ${list} DIRECTORY)
  add_subdirectory(${directory})
endforeach()
