file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(engine STATIC ${sources})
target_link_libraries(engine PUBLIC analyzer blocks builder counting probes sampler server store suites workload)
