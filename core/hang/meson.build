hang_deps = [core_job, core_diagnosis, threads]
hang_lib = static_library('hang',
  'broken_link.cc',
  'hang.cc',
  'hang_words.cc',
  'hung_job.cc',
  'judge.cc',
  'line_table.cc',
  'memory.cc',
  'merge.cc',
  'probe.cc',
  'python_layout.cc',
  'python_reader.cc',
  'ranks.cc',
  'snapshot.cc',
  'store.cc',
  'whereabouts.cc',
  dependencies: hang_deps)
core_hang = declare_dependency(link_with: hang_lib, dependencies: hang_deps)
