title: What TCP, TLS and SCRAM cost
description: >-
  Small queries, large results and new connections, over a Unix socket, over TCP and over TLS.

protocol: prepared
scale: 1
set:
  fsync: off

vary:
  transport: [unix, tcp, tls]
  workload:
    small queries:
      builtin: select-only
    large results:
      script: SELECT * FROM pgbench_accounts WHERE aid <= 2000
    connecting:
      builtin: select-only
      connect: true

quick:
  round-time: 0.4
  rounds: 8

full:
  clients: 16
  round-time: 10
  rounds: 12
