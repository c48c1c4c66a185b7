base_deps = [spank_protocol, fmt, json]
base_lib = static_library('base',
  'file.cc',
  'host_path.cc',
  'json.cc',
  'text.cc',
  'units.cc',
  'user.cc',
  'process.cc',
  'process_files.cc',
  include_directories: root, dependencies: base_deps)
core_base = declare_dependency(link_with: base_lib, include_directories: root, dependencies: base_deps)
