shared_module('plpgsql', link_whole: common, name_prefix: '', install: true)
