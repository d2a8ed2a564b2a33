file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(spec STATIC ${sources})
target_link_libraries(spec PUBLIC builder
  PRIVATE analyzer counting known_cost probes recipes script server studies PkgConfig::yaml)
# A row of options leaves out the columns that it does not need.
target_compile_options(spec PUBLIC -Wno-missing-field-initializers)
