set(TPSDIFF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(TPSDIFF_SANITIZE)
  add_compile_options(-fsanitize=${TPSDIFF_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TPSDIFF_SANITIZE})
endif()

# It is compiled in any build, so that the linters see it.
add_library(visible_locks STATIC tests/support/visible_locks.c)
target_link_libraries(visible_locks PRIVATE PkgConfig::glib)
if(TPSDIFF_SANITIZE MATCHES thread)
  link_libraries(visible_locks)
  add_link_options(LINKER:--wrap=g_mutex_lock,--wrap=g_mutex_unlock,--wrap=g_thread_pool_new,--wrap=g_thread_pool_push,--wrap=g_thread_pool_free)
endif()
