# What the plugin, the launcher and the workers share. It needs only the standard library.
protocol_deps = [cpp.find_library('dl')]
protocol_lib = static_library('protocol',
  'address.cc',
  'channel.cc',
  'frames.cc',
  'install_path.cc',
  'launch.cc',
  'quantity.cc',
  'request.cc',
  'site_switch.cc',
  'ticket.cc',
  include_directories: root, dependencies: protocol_deps)
spank_protocol = declare_dependency(link_with: protocol_lib, include_directories: root,
  dependencies: protocol_deps)
