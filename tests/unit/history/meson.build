test('history', executable('history_test',
  'history_test.cc',
  'inventory_test.cc',
  'without_plugin_test.cc',
  dependencies: [gtest, cli_shared, core_collect, core_slurm_commands], override_options: unit_options),
  env: unit_env, protocol: 'gtest')
