add_subdirectory(script)

file(GLOB sources CONFIGURE_DEPENDS *.c driver/*.c)
add_library(workload STATIC ${sources})
target_link_libraries(workload PUBLIC builder import script server Threads::Threads ${CMAKE_DL_LIBS})
