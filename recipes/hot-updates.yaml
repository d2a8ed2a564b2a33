title: A patch against no patch on updates, with profiles
description: >-
  TPC-B on plain tables, on tables with room in each page, and on tables with more indexes.

builtin: tpcb-like
scale: 10
set:
  fsync: off

vary:
  clients: [5, 10]
  tables:
    plain: {}
    roomy:
      fillfactor: 90
    indexed:
      init-sql: |
        ALTER TABLE pgbench_history ADD id bigserial PRIMARY KEY;
        CREATE INDEX ON pgbench_accounts (bid);
        CREATE INDEX ON pgbench_accounts (bid, aid);

quick:
  scale: 5
  round-time: 0.75
  rounds: 8

full:
  round-time: 300
  rounds: 6
