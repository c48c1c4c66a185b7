cli11 = dependency('CLI11', include_type: 'system')
parser_lib = static_library('parser', 'parser.cc', 'terminal.cc', dependencies: [core_base, cli11])
cli_parser = declare_dependency(link_with: parser_lib, dependencies: core_base)

# What all the programs use.
shared_deps = [cli_parser, core_delivery, core_history]
shared_lib = static_library('cli_shared',
  'catch_up.cc',
  'job_index.cc',
  'job_lookup.cc',
  'orders/order.cc',
  'orders/reporting_job.cc',
  'request_options.cc',
  'run/handover.cc',
  'run/placement.cc',
  'sbatch_line.cc',
  dependencies: shared_deps)
cli_shared = declare_dependency(link_with: shared_lib, dependencies: shared_deps)

gpualert = executable('gpualert',
  'diagnosis_text.cc',
  'diff.cc',
  'explain.cc',
  'find_job.cc',
  'list.cc',
  'logs.cc',
  'main.cc',
  'rank_filter.cc',
  'rules.cc',
  'run.cc',
  'run/output_relay.cc',
  'run/supervisor.cc',
  'running_job.cc',
  'show.cc',
  'stacks.cc',
  dependencies: [cli_shared, core_capture, core_live, core_slurm_commands, cpp.find_library('util'), zlib],
  install: true)

executable('gpualert-survey', 'survey/checkout.cc', 'survey/main.cc', 'survey/python.cc',
  dependencies: [core_inventory, dependency('libgit2', include_type: 'system')],
  install: true, install_dir: helper_dir)

doctor_deps = [cli_shared, core_send, core_diagnosis]
doctor_lib = static_library('doctor',
  'doctor/file_checks.cc',
  'doctor/mail_checks.cc',
  'doctor/release.cc',
  'doctor/site_checks.cc',
  'doctor/slurm_checks.cc',
  'doctor/trial_job.cc',
  'doctor/user_checks.cc',
  dependencies: doctor_deps)
cli_doctor = declare_dependency(link_with: doctor_lib, dependencies: [doctor_deps, core_slurm])

tools_deps = [doctor_deps, core_collect, core_live]
tools_lib = static_library('tools',
  'doctor.cc',
  'flush.cc',
  'init.cc',
  'orders/fulfil.cc',
  'orders/report_job.cc',
  'own_report.cc',
  'run/ending.cc',
  'run/reporter.cc',
  'sbatch.cc',
  'stats.cc',
  'tools_main.cc',
  'watch.cc',
  dependencies: tools_deps)
executable('gpualert-tools', link_whole: tools_lib, link_with: doctor_lib,
  dependencies: [tools_deps, core_slurm_commands], install: true, install_dir: helper_dir)
executable('gpualert-site-tools', link_whole: tools_lib, link_with: doctor_lib,
  dependencies: [tools_deps, core_slurm], install: true, install_dir: helper_dir, install_rpath: slurm_rpath)
