# Everything goes under the prefix. Nothing goes into sysconfdir, where the files are the site's:
# the packages, or an admin, copy the two samples there.
paths = configuration_data({
  'VERSION': meson.project_version(),
  'BIN_DIR': get_option('prefix') / get_option('bindir'),
  'HELPER_DIR': helper_dir,
  'PLUGIN_DIR': plugin_dir,
  'CONFIG_DIR': config_dir,
  'SAMPLE_DIR': get_option('prefix') / get_option('datadir') / 'gpualert',
})
data_dir = get_option('datadir')
unit_dir = 'lib/systemd/system'

templates = {
  'man/gpualert.1.in': get_option('mandir') / 'man1',
  'man/gpualert.yaml.5.in': get_option('mandir') / 'man5',
}
if get_option('plugin')
  templates += {
    'plugstack.conf.in': data_dir / 'gpualert',
    'systemd/gpualert-flush.service.in': unit_dir,
    'systemd/gpualert-recover.service.in': unit_dir,
    'man/gpualert-epilog.8.in': get_option('mandir') / 'man8',
  }
  install_data('config.yaml', install_dir: data_dir / 'gpualert')
  install_data('systemd/gpualert-flush.timer', 'systemd/gpualert-recover.timer',
    install_dir: unit_dir)
  install_data('systemd/sysusers.conf', rename: 'gpualert.conf', install_dir: 'lib/sysusers.d')
  install_data('systemd/tmpfiles.conf', rename: 'gpualert.conf', install_dir: 'lib/tmpfiles.d')
endif
foreach template, directory : templates
  configure_file(input: template, output: '@BASENAME@', configuration: paths,
    install_dir: directory)
endforeach

install_data('completion/gpualert.bash', rename: 'gpualert',
  install_dir: data_dir / 'bash-completion/completions')
install_data('completion/gpualert.zsh', rename: '_gpualert',
  install_dir: data_dir / 'zsh/site-functions')
