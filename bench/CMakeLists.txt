add_executable(bench_driver driver.c)
target_link_libraries(bench_driver PRIVATE probes workload test_postgres)

add_executable(bench_bisect bisect_simulation.c)
target_link_libraries(bench_bisect PRIVATE bisect_world)

add_executable(bench_unwinding unwinding.c)
target_link_libraries(bench_unwinding PRIVATE sampler)

add_executable(bench_many_cpus many_cpus.c)
target_link_libraries(bench_many_cpus PRIVATE sampler)

add_executable(bench_track track_simulation.c)
target_link_libraries(bench_track PRIVATE store track_world)

add_executable(bench_studies simulated_studies.c)
target_link_libraries(bench_studies PRIVATE engine reports studies)
