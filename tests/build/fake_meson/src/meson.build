# It is not installed, so it is a thin archive.
common = static_library('common', 'common/common.c', include_directories: headers)
subdir('include')
subdir('backend')
subdir('bin/initdb')
subdir('bin/pg_dump')
subdir('pl/plpgsql')
install_data('bin/pg_config', install_dir: 'bin', install_mode: 'rwxr-xr-x')
install_data('makefiles/pgxs.mk', install_dir: 'lib')
configure_file(output: 'postgres.bki', configuration: {}, install_dir: 'share')
configure_file(
  input: 'Makefile.global.in',
  output: 'Makefile.global',
  configuration: {'source': meson.project_source_root(), 'CC': 'cc'},
)
