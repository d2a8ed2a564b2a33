# The programs that get sampled are built alike whatever the build type, and never sanitized. Their
# debug information places them in a PostgreSQL tree.
set(subjects ${CMAKE_CURRENT_BINARY_DIR}/subjects)
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/subjects)
set(compile ${CMAKE_C_COMPILER} -D_GNU_SOURCE -O2 -g -fomit-frame-pointer
  -fno-optimize-sibling-calls -fdebug-prefix-map=${sources}=/some/build/../src/backend/test)
file(MAKE_DIRECTORY ${subjects})
add_custom_command(OUTPUT ${subjects}/plain
  COMMAND ${compile} -shared -fPIC ${sources}/module.c -o module.so
  COMMAND ${compile} -fno-omit-frame-pointer ${sources}/subject.c -o framed
  COMMAND ${compile} -no-pie ${sources}/subject.c -o fixed
  COMMAND ${compile} -rdynamic ${sources}/subject.c -o plain
  COMMAND ${CMAKE_OBJCOPY} --strip-all plain stripped
  COMMAND ${CMAKE_OBJCOPY} --only-keep-debug plain split.debug
  COMMAND ${CMAKE_OBJCOPY} --add-gnu-debuglink=split.debug stripped split
  COMMAND ${CMAKE_COMMAND} -E copy ${sources}/subject.c ${sources}/work.h .
  DEPENDS subjects/subject.c subjects/module.c subjects/work.h
  WORKING_DIRECTORY ${subjects} VERBATIM)
add_custom_target(sampler_subjects DEPENDS ${subjects}/plain)

unit_test(sampler record)
unit_test(sampler reader)
unit_test(sampler names)
unit_test(sampler cpu_counters)
unit_test(sampler recording harness.c)
add_dependencies(test_sampler_recording sampler_subjects)
target_compile_definitions(test_sampler_recording PRIVATE SUBJECTS_DIR="${subjects}")
