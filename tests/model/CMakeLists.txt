unit_test(model model)
unit_test(model secrets)
