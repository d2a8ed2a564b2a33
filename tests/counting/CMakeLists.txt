# The program that gets counted is built alike whatever the build type, and never sanitized.
set(subject ${CMAKE_CURRENT_BINARY_DIR}/subject)
add_custom_command(OUTPUT ${subject}
  COMMAND ${CMAKE_C_COMPILER} -O2 -g -fno-builtin -fno-optimize-sibling-calls
          -fdebug-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}=/src/backend/test
          ${CMAKE_CURRENT_SOURCE_DIR}/subject.c -o ${subject}
  DEPENDS subject.c VERBATIM)
add_custom_target(counting_subject DEPENDS ${subject})

foreach(name dump tally)
  unit_test(counting ${name})
  add_dependencies(test_counting_${name} counting_subject)
  target_compile_definitions(test_counting_${name} PRIVATE SUBJECT="${subject}")
endforeach()
