add_library(probes STATIC
  attached/activity.c
  attached/postmaster.c
  attached/session.c
  attached/traffic.c
  claim.c
  connection.c
  cores.c
  counters.c
  cputime.c
  machine.c
  placement.c
  setup.c
  statistics.c
  surroundings.c
  usage.c
  wait_sampler.c
  watcher.c)
target_link_libraries(probes PUBLIC server PkgConfig::hwloc m)
