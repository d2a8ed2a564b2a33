file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(builder STATIC ${sources})
target_link_libraries(builder PUBLIC process PkgConfig::elfutils PRIVATE mail PkgConfig::jansson)
