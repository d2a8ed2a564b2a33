file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(counting STATIC ${sources})
target_link_libraries(counting PUBLIC builder sampler server m)
