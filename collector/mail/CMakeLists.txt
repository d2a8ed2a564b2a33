add_library(mail STATIC mail.c)
target_link_libraries(mail PUBLIC model PRIVATE PkgConfig::gmime)
