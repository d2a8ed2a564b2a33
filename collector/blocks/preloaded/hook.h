/*
 * Goes before each file of an instrumented build. The compiler calls this function in every basic
 * block, and it does nothing unless block_counter.c is loaded.
 */
#ifndef __cplusplus
#if defined(__clang__)
#define TPSDIFF_UNCOUNTED no_sanitize("coverage")
#elif __GNUC__ >= 12
#define TPSDIFF_UNCOUNTED no_sanitize_coverage
#else
#error "tpsdiff review needs GCC 12 or later, or Clang"
#endif

__attribute__((weak, visibility("default"))) void (*tpsdiff_on_block)(void *address);

__attribute__((weak, visibility("default"), TPSDIFF_UNCOUNTED)) void __sanitizer_cov_trace_pc(void)
{
    if (tpsdiff_on_block)
        tpsdiff_on_block(__builtin_return_address(0));
}
#endif
