# It does not compile, since nothing is to try.
shared_module('cube', '../../src/backend/main.c', name_prefix: '', install: true)
install_data('cube.control', install_dir: 'share/extension')
# meson makes no directory for a translation until it is built.
import('i18n').gettext('cube', languages: ['de'])
