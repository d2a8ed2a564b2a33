file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(suites STATIC ${sources})
target_link_libraries(suites PUBLIC builder script)
