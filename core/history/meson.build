history_deps = [core_report]
history_lib = static_library('history',
  'changes.cc',
  'entry.cc',
  'fingerprint.cc',
  'recall.cc',
  'store.cc',
  dependencies: history_deps)
core_history = declare_dependency(link_with: history_lib, dependencies: history_deps)
