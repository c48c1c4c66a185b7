report_deps = [core_job, core_diagnosis, core_hang, core_training, core_inventory]
report_lib = static_library('report',
  'bounds.cc',
  'privacy.cc',
  'report.cc',
  'submission.cc',
  include_directories: root, dependencies: report_deps)
core_report = declare_dependency(link_with: report_lib, include_directories: root, dependencies: report_deps)
