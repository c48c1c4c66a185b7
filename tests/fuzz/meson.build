# libFuzzer targets, one for each parser that the project wrote; scripts/fuzz runs them. Other
# builds only compile them, so that they are linted and cannot rot.
fuzzers = {
  'diagnosis': [core_diagnosis],
  'rule_file': [core_diagnosis],
  'frames': [spank_protocol],
  'live_log': [core_live],
  'python_memory': [core_hang],
  'config': [core_slurm, core_config],
  'parcel': [core_send],
  'plugin_release': [cli_doctor],
  'webhook_url': [core_send],
  'attachment': [core_attach],
  'progress': [core_diagnosis],
  'metrics_file': [core_training],
  'event_file': [core_training],
  'batch_script': [core_logs],
  'redact': [core_redact],
  'pickle': [core_inventory],
  'printed_jobs': [core_slurm_commands],
  'submission': [core_mime],
  'ticket': [spank_protocol, spank_launcher],
  'job_record': [core_slurm, core_collect],
}

foreach name, dependencies : fuzzers
  if get_option('fuzz')
    executable(name + '_fuzz', name + '_fuzz.cc', dependencies: dependencies,
      link_args: '-fsanitize=fuzzer')
  else
    static_library(name + '_fuzz', name + '_fuzz.cc', dependencies: dependencies,
      override_options: unit_options)
  endif
endforeach
