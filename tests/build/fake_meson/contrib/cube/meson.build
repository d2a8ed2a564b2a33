# It does not compile, since nothing is to try.
shared_module('cube', '../../src/backend/main.c', name_prefix: '', install: true)
install_data('cube.control', install_dir: 'share/extension')
