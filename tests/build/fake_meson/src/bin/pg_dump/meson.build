executable('pg_dump', '../initdb.c', link_with: common, install: true)
