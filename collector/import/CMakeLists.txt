file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(import STATIC ${sources})
target_link_libraries(import PUBLIC model PRIVATE mail process pprof_messages PkgConfig::zlib)
