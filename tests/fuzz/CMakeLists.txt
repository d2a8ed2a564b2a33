option(TPSDIFF_FUZZ "Build with sanitizers, and build the libFuzzer targets; needs clang" OFF)

if(NOT TPSDIFF_FUZZ)
  # Compiled all the same, so that they keep up with what they call.
  add_library(fuzz_sources OBJECT experiment.c import.c init_file.c patch.c script.c)
  target_link_libraries(fuzz_sources PRIVATE server)
  return()
endif()

# Everything links the model, and so takes these from it.
set(sanitizers -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_compile_options(model PUBLIC ${sanitizers} -ffunction-sections)
target_link_options(model PUBLIC ${sanitizers})

add_custom_target(fuzzers)
function(fuzzer name library)
  add_executable(fuzz_${name} ${ARGN})
  target_link_libraries(fuzz_${name} PRIVATE ${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

fuzzer(any_import import import.c)
foreach(format folded opreport perf_report perf_script pgbench_log pgbench_output pprof
    psql_timing result_table sysbench)
  fuzzer(${format} import import.c)
  target_compile_definitions(fuzz_${format} PRIVATE FORMAT=import_${format})
endforeach()
fuzzer(init_file "script;server" init_file.c)
fuzzer(patch builder patch.c)
fuzzer(script script script.c)

fuzzer(experiment "spec;studies" experiment.c)
target_link_options(fuzz_experiment PRIVATE LINKER:--wrap=user_file_read)
