# With the files of ../fake, this stands in for PostgreSQL's.
project('postgresql', 'c', default_options: ['buildtype=debugoptimized'])
headers = include_directories('src/include')
subdir('src')
subdir('contrib/cube')
