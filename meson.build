project('gpualert', 'cpp',
  version: '1.0.0',
  license: 'GPL-2.0-or-later',
  meson_version: '>=0.58',
  # One translation unit a folder: the libraries' headers are most of the compile time.
  default_options: ['cpp_std=c++20', 'warning_level=2', 'optimization=2', 'debug=false',
                    'unity=on', 'unity_size=100', 'b_pie=true'])

cpp = meson.get_compiler('cpp')
add_project_arguments('-fstack-protector-strong', '-ffunction-sections', '-fdata-sections',
  '-Wshadow', '-Wno-missing-field-initializers', language: 'cpp')
if get_option('optimization') not in ['0', 'g'] and get_option('b_sanitize') == 'none'
  add_project_arguments('-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=2', language: 'cpp')
endif
add_project_link_arguments('-Wl,-z,relro,-z,now,--gc-sections', language: 'cpp')

helper_dir = get_option('prefix') / get_option('libexecdir') / 'gpualert'
plugin_dir = get_option('prefix') / get_option('libdir') / 'slurm'
config_dir = get_option('prefix') / get_option('sysconfdir') / 'gpualert'
build_config = configuration_data()
build_config.set_quoted('GPUALERT_VERSION', meson.project_version())
build_config.set10('GPUALERT_HAS_PLUGIN', get_option('plugin'))
build_config.set_quoted('GPUALERT_PREFIX', get_option('prefix') == '/' ? '' : get_option('prefix'))
build_config.set_quoted('GPUALERT_BIN_DIR', get_option('prefix') / get_option('bindir'))
build_config.set_quoted('GPUALERT_HELPER_DIR', helper_dir)
build_config.set_quoted('GPUALERT_PLUGIN_DIR', plugin_dir)
build_config.set_quoted('GPUALERT_SITE_CONFIG', config_dir / 'config.yaml')
configure_file(output: 'build_config.h', configuration: build_config)

root = include_directories('.')
threads = dependency('threads')
fmt = dependency('fmt', include_type: 'system')
# Before version 8, <fmt/core.h> alone leaves its functions undefined.
fmt = declare_dependency(
  compile_args: ['-DFMT_HEADER_ONLY=1'] + (fmt.version().version_compare('<8') ? ['-include', 'fmt/format.h'] : []),
  dependencies: fmt.partial_dependency(compile_args: true, includes: true))
json = dependency('nlohmann_json', version: '>=3.9', include_type: 'system')
yaml = dependency('yaml-cpp', include_type: 'system')
zlib = dependency('zlib', include_type: 'system')
# Older re2.pc files add -std=c++11, which would override C++20.
re2 = dependency('re2').partial_dependency(link_args: true, links: true, includes: true)

# Slurm starts the workers without LD_LIBRARY_PATH, so they carry the way to a libslurm that is off
# the loader's path.
fs = import('fs')
slurm_prefix = get_option('slurm_prefix')
slurm_rpath = ''
if not get_option('plugin')
  slurm = disabler()  # and with it every target that needs libslurm
elif slurm_prefix != ''
  foreach folder : ['lib', 'lib64']
    if fs.is_file(slurm_prefix / folder / 'libslurm.so')
      slurm_rpath = slurm_prefix / folder
    endif
  endforeach
  if slurm_rpath == '' or not fs.is_file(slurm_prefix / 'include/slurm/spank.h')
    error('slurm_prefix: @0@ has no include/slurm/spank.h or lib/libslurm.so; give the --prefix that Slurm was built with'.format(slurm_prefix))
  endif
  slurm = declare_dependency(compile_args: '-isystem' + slurm_prefix / 'include',
    link_args: [slurm_rpath / 'libslurm.so', '-Wl,-rpath,' + slurm_rpath])
else
  slurm = dependency('slurm', required: false, method: 'pkg-config', include_type: 'system')
  if slurm.found()
    libdir = slurm.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib')
    slurm_rpath = libdir.startswith('/usr/lib') ? '' : libdir
  else
    slurm = cpp.find_library('slurm', has_headers: 'slurm/spank.h', required: false)
  endif
  if not slurm.found()
    error('no Slurm was found; install its development package, or give -Dslurm_prefix=DIR')
  endif
endif

subdir('rules')
subdir('spank/protocol')
subdir('core')
if get_option('plugin')
  subdir('spank')
  subdir('epilog')
endif
subdir('cli')
subdir('packaging')
if get_option('tests') and get_option('plugin')
  subdir('tests')
endif
