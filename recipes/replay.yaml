title: How fast WAL is replayed, on a standby and after a crash
description: >-
  A standby under TPC-B, under small truncations and under bulk changes, and crash recovery.

protocol: prepared
set:
  fsync: off

vary:
  workload:
    tpcb-like:
      with: standby
      builtin: tpcb-like
    truncations:
      with: standby
      init-sql: CREATE TABLE scratch (n int)
      script: |
        INSERT INTO scratch VALUES (1);
        TRUNCATE scratch;
    bulk changes:
      with: standby
      init-sql: CREATE TABLE bulk (id int, note text)
      set:
        autovacuum: off
      steps:
        - name: insert
          sql: INSERT INTO bulk SELECT i, 'note' FROM generate_series(1, :rows) AS i
        - sql: CREATE INDEX ON bulk (id)
        - name: update
          sql: UPDATE bulk SET id = -id
        - name: vacuum
          sql: VACUUM bulk
    crash recovery:
      steps:
        - builtin: tpcb-like
          times: :transactions
        - name: recovery
          do: crash

quick:
  scale: 1
  define:
    rows: 100000
    transactions: 5000
  round-time: 0.5
  rounds: 6

full:
  scale: 100
  define:
    rows: 10000000
    transactions: 1000000
  set:
    shared_buffers: 4GB
    max_wal_size: 20GB
  round-time: 20
  rounds: 8
