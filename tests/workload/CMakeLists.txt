unit_test(workload schedule)
unit_test(workload driver)
target_link_libraries(test_workload_driver PRIVATE test_postgres)
unit_test(workload settling)
