add_library(server STATIC backtrace.c data.c dump_roles.c explain.c fingerprint.c init_file.c
  init_inputs.c init_mirror.c init_text.c initdb.c lifecycle.c load.c page_cache.c patience.c
  pgbench_tables.c server.c server_log.c settings.c shell.c space.c sql.c template.c
  template_key.c unreported.c)
target_link_libraries(server PUBLIC process PkgConfig::elfutils PkgConfig::libpq)
