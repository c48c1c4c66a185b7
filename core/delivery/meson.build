policy_lib = static_library('policy', 'policy.cc', dependencies: [core_config, core_report])
core_policy = declare_dependency(link_with: policy_lib, dependencies: [core_config, core_report])

delivery_deps = [core_policy, core_outbox, core_render]
delivery_lib = static_library('delivery',
  'backlog.cc',
  'digest.cc',
  'dispatch.cc',
  'ending.cc',
  'folding.cc',
  'post.cc',
  'recipients.cc',
  'stats.cc',
  'sweep.cc',
  dependencies: delivery_deps)
core_delivery = declare_dependency(link_with: delivery_lib, dependencies: delivery_deps)
