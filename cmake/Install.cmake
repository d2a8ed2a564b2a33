# The recipes and the page's assets are compiled in, so the program is one file.
include(GNUInstallDirs)
set(completion ${PROJECT_SOURCE_DIR}/cli/completion)
set(documents ${CMAKE_INSTALL_DATADIR}/doc/tpsdiff)

install(TARGETS tpsdiff)
install(FILES ${completion}/tpsdiff.bash RENAME tpsdiff
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${completion}/_tpsdiff DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents})

if(NOT CMAKE_CROSSCOMPILING)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:tpsdiff>\" manual
    OUTPUT_FILE \"${PROJECT_BINARY_DIR}/tpsdiff.1\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${PROJECT_BINARY_DIR}/tpsdiff.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The tpsdiff developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "performance regression analyzer for PostgreSQL")
set(CPACK_PACKAGE_DESCRIPTION
  "Tells whether one build is slower than another, which function is to blame,\nand which commit did it.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS git)
# What it takes to build PostgreSQL, and to name the C library's functions.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "build-essential, bison, flex, perl, pkg-config, ccache, lld, meson, valgrind, bzip2, libreadline-dev, zlib1g-dev, libicu-dev, libc6-dbg")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "linux-perf, slurm-client")
include(CPack)
