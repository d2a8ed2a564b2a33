executable('initdb', '../initdb.c', link_with: common, install: true)
