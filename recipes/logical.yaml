title: Logical replication, and decoding with no subscriber
description: >-
  A subscriber under TPC-B and under bulk changes, and pgoutput's decoding of the same WAL again
  and again, with and without DDL in it.

protocol: prepared
set:
  fsync: off
  wal_level: logical

vary:
  workload:
    tpcb-like:
      with: subscriber
      builtin: tpcb-like
    bulk changes:
      with: subscriber
      init-sql: CREATE TABLE bulk (id int PRIMARY KEY, note text)
      set:
        autovacuum: off
      steps:
        - name: insert
          sql: INSERT INTO bulk SELECT i, 'note' FROM generate_series(1, :rows) AS i
        - name: update
          sql: UPDATE bulk SET note = 'other'
        - name: delete
          sql: DELETE FROM bulk
    decoding:
      set:
        autovacuum: off
      steps:
        - sql: CREATE PUBLICATION everything FOR ALL TABLES
        - sql: SELECT pg_create_logical_replication_slot('plain', 'pgoutput')
        - builtin: tpcb-like
          times: :transactions
        - name: small transactions
          sql: |
            SELECT count(*) FROM pg_logical_slot_peek_binary_changes('plain', NULL, NULL,
                'proto_version', '1', 'publication_names', 'everything')
          seconds: 0.5
        - sql: SELECT pg_create_logical_replication_slot('ddl', 'pgoutput')
        - sql: |
            UPDATE pgbench_branches SET bbalance = bbalance + 1 WHERE bid = 1;
            CREATE TABLE passing (n int);
            DROP TABLE passing;
          times: :definitions
          protocol: simple
        - name: beside DDL
          sql: |
            SELECT count(*) FROM pg_logical_slot_peek_binary_changes('ddl', NULL, NULL,
                'proto_version', '1', 'publication_names', 'everything')
          seconds: 0.5

quick:
  scale: 1
  define:
    rows: 30000
    transactions: 2000
    definitions: 200
  round-time: 0.5
  rounds: 6

full:
  scale: 100
  define:
    rows: 3000000
    transactions: 200000
    definitions: 20000
  set:
    shared_buffers: 4GB
    max_wal_size: 20GB
  round-time: 20
  rounds: 8
