describe_deps = [core_diagnosis, core_policy]
describe_lib = static_library('describe', 'describe.cc', 'own_work.cc', 'summarize.cc', dependencies: describe_deps)
core_describe = declare_dependency(link_with: describe_lib, dependencies: describe_deps)

collect_deps = [core_attach, core_describe, core_history, core_plot]
collect_lib = static_library('collect', 'collect.cc', 'waiting_jobs.cc', dependencies: collect_deps)
core_collect = declare_dependency(link_with: collect_lib, dependencies: collect_deps)
