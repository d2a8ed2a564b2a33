# This machine is taken to have lz4, and to lack zstd.
defined = configuration_data()
defined.set('USE_LZ4', get_option('lz4').disabled() ? false : 1)
defined.set('USE_ZSTD', get_option('zstd').enabled() ? 1 : false)
defined.set('USE_ASSERT_CHECKING', get_option('cassert') ? 1 : false)
configure_file(output: 'pg_config.h', configuration: defined, install_dir: 'include')
