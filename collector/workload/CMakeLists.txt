add_subdirectory(script)

add_library(workload STATIC bystanders.c caught_errors.c client.c command.c driver.c exchange.c inspection.c
  pacer.c schedule.c latencies.c team.c warmup.c)
target_link_libraries(workload PUBLIC script server Threads::Threads)
