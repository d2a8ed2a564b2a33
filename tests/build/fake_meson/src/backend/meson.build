executable('postgres', 'main.c', include_directories: headers, link_with: common, install: true)
