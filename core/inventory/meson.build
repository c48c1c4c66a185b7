inventory_deps = [core_logs, core_redact]
inventory_lib = static_library('inventory',
  'declared.cc',
  'inventory.cc',
  'invocation.cc',
  'pickle.cc',
  'sighted.cc',
  'survey.cc',
  'take_inventory.cc',
  dependencies: inventory_deps)
core_inventory = declare_dependency(link_with: inventory_lib, dependencies: inventory_deps)
