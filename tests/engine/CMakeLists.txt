unit_test(engine loop)
unit_test(engine intervals)
