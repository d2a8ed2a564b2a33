# It is loaded into PostgreSQL, so it must not need a sanitizer's runtime.
add_library(block_counter MODULE preloaded/block_counter.c preloaded/library_calls.c)
target_compile_options(block_counter PRIVATE -O2 -fno-sanitize=all -fno-builtin)
target_link_options(block_counter PRIVATE -fno-sanitize=all)
target_link_libraries(block_counter PRIVATE ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(blocks STATIC ${sources})
target_link_libraries(blocks PUBLIC builder sampler server)
embed_file(blocks block_counter_bytes $<TARGET_FILE:block_counter>)
embed_text(blocks block_hook_text preloaded/hook.h)
