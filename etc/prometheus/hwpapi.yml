# Rules of pmdapapi(1) for a Prometheus that scrapes pmproxy or the DaemonSet. Add this file to its rule_files.
# A ratio has no value while its events are off or nothing runs. The label event differs between the operands.
groups:
  - name: hwpapi
    rules:
      - record: instance:papi_ipc:ratio_rate5m
        expr: |
          sum without (event) (rate(papi_system_TOT_INS[5m]))
          / (sum without (event) (rate(papi_system_TOT_CYC[5m])) > 0)
      - record: instance:papi_topdown:ratio_rate5m
        labels: {share: retiring}
        expr: |
          sum without (event) (rate(papi_system_topdown_retiring[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_topdown:ratio_rate5m
        labels: {share: bad_speculation}
        expr: |
          sum without (event) (rate(papi_system_topdown_bad_speculation[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_topdown:ratio_rate5m
        labels: {share: frontend_bound}
        expr: |
          sum without (event) (rate(papi_system_topdown_frontend_bound[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_topdown:ratio_rate5m
        labels: {share: backend_bound}
        expr: |
          sum without (event) (rate(papi_system_topdown_backend_bound[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_mpki:ratio_rate5m
        labels: {miss: branch}
        expr: |
          1000 * sum without (event) (rate(papi_system_misses_branch[5m]))
          / (sum without (event) (rate(papi_system_TOT_INS[5m])) > 0)
      - record: instance:papi_mpki:ratio_rate5m
        labels: {miss: llc}
        expr: |
          1000 * sum without (event) (rate(papi_system_misses_llc[5m]))
          / (sum without (event) (rate(papi_system_TOT_INS[5m])) > 0)
      # A rate is too low by the part of the window in which the agent did not run. This is the rest.
      - record: instance:papi_counted:ratio_rate5m
        expr: rate(papi_control_uptime[5m]) / 1e9 and papi_control_uptime and papi_control_uptime offset 5m
      # For a new series rate() guesses when it was 0, and each counter began at its own time. Then the rules take the growth since
      # the first scrape, in these seconds. Fewer would show that a scrape takes a while, and at an uptime of 0 not all was on yet.
      # They do not divide by a recorded time: a scrape can arrive between two rules.
      - record: instance:papi_scraped:seconds
        expr: |
          (papi_control_uptime - (min_over_time(papi_control_uptime[5m]) > 0)) / 1e9 > 12
          unless papi_control_uptime offset 5m
      - record: socket:papi_memory_bytes:rate5m
        labels: {direction: read}
        expr: |
          sum without (event, units) (
            rate(papi_persocket_memory_read_bytes[5m]) / on (instance, job, started) group_left instance:papi_counted:ratio_rate5m
            or (papi_persocket_memory_read_bytes - min_over_time(papi_persocket_memory_read_bytes[5m]))
              / on (instance, job, started) group_left () (papi_control_uptime - min_over_time(papi_control_uptime[5m])) * 1e9
              and on (instance, job, started) instance:papi_scraped:seconds)
      - record: socket:papi_memory_bytes:rate5m
        labels: {direction: write}
        expr: |
          sum without (event, units) (
            rate(papi_persocket_memory_write_bytes[5m]) / on (instance, job, started) group_left instance:papi_counted:ratio_rate5m
            or (papi_persocket_memory_write_bytes - min_over_time(papi_persocket_memory_write_bytes[5m]))
              / on (instance, job, started) group_left () (papi_control_uptime - min_over_time(papi_control_uptime[5m])) * 1e9
              and on (instance, job, started) instance:papi_scraped:seconds)
      - record: socket:papi_package_joules:rate5m
        expr: |
          sum without (event, units) (
            rate(papi_persocket_energy_package[5m]) / on (instance, job, started) group_left instance:papi_counted:ratio_rate5m
            or (papi_persocket_energy_package - min_over_time(papi_persocket_energy_package[5m]))
              / on (instance, job, started) group_left () (papi_control_uptime - min_over_time(papi_control_uptime[5m])) * 1e9
              and on (instance, job, started) instance:papi_scraped:seconds)
      - record: cpu:papi_frequency_hertz:ratio_rate5m
        expr: |
          1e9 * sum without (event) (rate(papi_percpu_frequency_cycles[5m]))
          / (sum without (event) (rate(papi_percpu_frequency_time[5m])) > 0)
      - record: cgroup:papi_ipc:ratio_rate5m
        expr: |
          sum without (event) (rate(papi_cgroup_TOT_INS[5m]))
          / (sum without (event) (rate(papi_cgroup_TOT_CYC[5m])) > 0)
      - record: cgroup:papi_backend_bound:ratio_rate5m
        expr: |
          sum without (event) (rate(papi_cgroup_topdown_backend_bound[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown_slots[5m])) > 0)
      - record: event:papi_measured:ratio_rate5m
        expr: rate(papi_event_time_running[5m]) / (rate(papi_event_time_enabled[5m]) > 0)

      # The deeper answers for each machine. A fraction splits a share of the level above in two.
      - record: instance:papi_fraction:ratio_rate5m
        labels: {of: fetch_latency}
        expr: |
          clamp_max(sum without (event) (rate(papi_system_topdown2_fetch_latency[5m]))
          / (sum without (event) (rate(papi_system_topdown_frontend_bound[5m])) > 0), 1)
      - record: instance:papi_fraction:ratio_rate5m
        labels: {of: branch_mispredicts}
        expr: |
          clamp_max(sum without (event) (rate(papi_system_topdown2_mispredicts_part[5m]))
          / (sum without (event) (rate(papi_system_topdown2_mispredicts_whole[5m])) > 0), 1)
      - record: instance:papi_fraction:ratio_rate5m
        labels: {of: memory_bound}
        expr: |
          clamp_max(sum without (event) (rate(papi_system_topdown2_memory_part[5m]))
          / (sum without (event) (rate(papi_system_topdown2_memory_whole[5m]))
            + sum without (event) (rate(papi_system_topdown2_memory_extra[5m]))
            * sum without (event) (rate(papi_system_topdown_retiring[5m]))
            / sum without (event) (rate(papi_system_topdown_slots[5m])) > 0), 1)
      - record: instance:papi_fraction:ratio_rate5m
        labels: {of: heavy_operations}
        expr: |
          clamp_max(sum without (event) (rate(papi_system_topdown2_heavy_part[5m]))
          / (sum without (event) (rate(papi_system_topdown2_heavy_whole[5m])) > 0)
          + sum without (event) (rate(papi_system_topdown2_heavy_extra_part[5m]))
          / (sum without (event) (rate(papi_system_topdown2_heavy_extra_whole[5m])) > 0), 1)
      - record: instance:papi_fraction:ratio_rate5m
        labels: {of: l2}
        expr: |
          clamp_max(sum without (event) (rate(papi_system_stalled_l2_part[5m]))
          / (sum without (event) (rate(papi_system_stalled_l2_part[5m]))
            + sum without (event) (rate(papi_system_stalled_l2_extra[5m]))
            * sum without (event) (rate(papi_system_stalled_l2_extra_part[5m]))
            / sum without (event) (rate(papi_system_stalled_l2_extra_whole[5m])) > 0), 1)
      - record: instance:papi_topdown2:ratio_rate5m
        labels: {share: fetch_latency}
        expr: |
          sum without (of) (instance:papi_fraction:ratio_rate5m{of="fetch_latency"})
          * sum without (event) (rate(papi_system_topdown_frontend_bound[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_topdown2:ratio_rate5m
        labels: {share: fetch_bandwidth}
        expr: |
          (1 - sum without (of) (instance:papi_fraction:ratio_rate5m{of="fetch_latency"}))
          * sum without (event) (rate(papi_system_topdown_frontend_bound[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_topdown2:ratio_rate5m
        labels: {share: branch_mispredicts}
        expr: |
          sum without (of) (instance:papi_fraction:ratio_rate5m{of="branch_mispredicts"})
          * sum without (event) (rate(papi_system_topdown_bad_speculation[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_topdown2:ratio_rate5m
        labels: {share: machine_clears}
        expr: |
          (1 - sum without (of) (instance:papi_fraction:ratio_rate5m{of="branch_mispredicts"}))
          * sum without (event) (rate(papi_system_topdown_bad_speculation[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_topdown2:ratio_rate5m
        labels: {share: memory_bound}
        expr: |
          sum without (of) (instance:papi_fraction:ratio_rate5m{of="memory_bound"})
          * sum without (event) (rate(papi_system_topdown_backend_bound[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_topdown2:ratio_rate5m
        labels: {share: core_bound}
        expr: |
          (1 - sum without (of) (instance:papi_fraction:ratio_rate5m{of="memory_bound"}))
          * sum without (event) (rate(papi_system_topdown_backend_bound[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_topdown2:ratio_rate5m
        labels: {share: heavy_operations}
        expr: |
          sum without (of) (instance:papi_fraction:ratio_rate5m{of="heavy_operations"})
          * sum without (event) (rate(papi_system_topdown_retiring[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_topdown2:ratio_rate5m
        labels: {share: light_operations}
        expr: |
          (1 - sum without (of) (instance:papi_fraction:ratio_rate5m{of="heavy_operations"}))
          * sum without (event) (rate(papi_system_topdown_retiring[5m]))
          / (sum without (event) (rate(papi_system_topdown_slots[5m])) > 0)
      - record: instance:papi_stalled:ratio_rate5m
        labels: {level: l1}
        expr: |
          sum without (event) (rate(papi_system_stalled_l1[5m]))
          / (sum without (event) (rate(papi_system_stalled_cycles[5m])) > 0)
      - record: instance:papi_stalled:ratio_rate5m
        labels: {level: l2}
        expr: |
          sum without (of) (instance:papi_fraction:ratio_rate5m{of="l2"})
          * sum without (event) (rate(papi_system_stalled_l2[5m]))
          / (sum without (event) (rate(papi_system_stalled_cycles[5m])) > 0)
      - record: instance:papi_stalled:ratio_rate5m
        labels: {level: l3}
        expr: |
          sum without (event) (rate(papi_system_stalled_l3[5m]))
          / (sum without (event) (rate(papi_system_stalled_cycles[5m])) > 0)
      - record: instance:papi_stalled:ratio_rate5m
        labels: {level: dram}
        expr: |
          ((1 - sum without (of) (instance:papi_fraction:ratio_rate5m{of="l2"}))
            * sum without (event) (rate(papi_system_stalled_l2[5m]))
            + sum without (event) (rate(papi_system_stalled_dram[5m])))
          / (sum without (event) (rate(papi_system_stalled_cycles[5m])) > 0)
      - record: instance:papi_stalled:ratio_rate5m
        labels: {level: store}
        expr: |
          sum without (event) (rate(papi_system_stalled_store[5m]))
          / (sum without (event) (rate(papi_system_stalled_cycles[5m])) > 0)

      # The deeper answers for each cgroup. A fraction splits a share of the level above in two.
      - record: cgroup:papi_fraction:ratio_rate5m
        labels: {of: fetch_latency}
        expr: |
          clamp_max(sum without (event) (rate(papi_cgroup_topdown2_fetch_latency[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown_frontend_bound[5m])) > 0), 1)
      - record: cgroup:papi_fraction:ratio_rate5m
        labels: {of: branch_mispredicts}
        expr: |
          clamp_max(sum without (event) (rate(papi_cgroup_topdown2_mispredicts_part[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown2_mispredicts_whole[5m])) > 0), 1)
      - record: cgroup:papi_fraction:ratio_rate5m
        labels: {of: memory_bound}
        expr: |
          clamp_max(sum without (event) (rate(papi_cgroup_topdown2_memory_part[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown2_memory_whole[5m]))
            + sum without (event) (rate(papi_cgroup_topdown2_memory_extra[5m]))
            * sum without (event) (rate(papi_cgroup_topdown_retiring[5m]))
            / sum without (event) (rate(papi_cgroup_topdown_slots[5m])) > 0), 1)
      - record: cgroup:papi_fraction:ratio_rate5m
        labels: {of: heavy_operations}
        expr: |
          clamp_max(sum without (event) (rate(papi_cgroup_topdown2_heavy_part[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown2_heavy_whole[5m])) > 0)
          + sum without (event) (rate(papi_cgroup_topdown2_heavy_extra_part[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown2_heavy_extra_whole[5m])) > 0), 1)
      - record: cgroup:papi_fraction:ratio_rate5m
        labels: {of: l2}
        expr: |
          clamp_max(sum without (event) (rate(papi_cgroup_stalled_l2_part[5m]))
          / (sum without (event) (rate(papi_cgroup_stalled_l2_part[5m]))
            + sum without (event) (rate(papi_cgroup_stalled_l2_extra[5m]))
            * sum without (event) (rate(papi_cgroup_stalled_l2_extra_part[5m]))
            / sum without (event) (rate(papi_cgroup_stalled_l2_extra_whole[5m])) > 0), 1)
      - record: cgroup:papi_topdown2:ratio_rate5m
        labels: {share: fetch_latency}
        expr: |
          sum without (of) (cgroup:papi_fraction:ratio_rate5m{of="fetch_latency"})
          * sum without (event) (rate(papi_cgroup_topdown_frontend_bound[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown_slots[5m])) > 0)
      - record: cgroup:papi_topdown2:ratio_rate5m
        labels: {share: fetch_bandwidth}
        expr: |
          (1 - sum without (of) (cgroup:papi_fraction:ratio_rate5m{of="fetch_latency"}))
          * sum without (event) (rate(papi_cgroup_topdown_frontend_bound[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown_slots[5m])) > 0)
      - record: cgroup:papi_topdown2:ratio_rate5m
        labels: {share: branch_mispredicts}
        expr: |
          sum without (of) (cgroup:papi_fraction:ratio_rate5m{of="branch_mispredicts"})
          * sum without (event) (rate(papi_cgroup_topdown_bad_speculation[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown_slots[5m])) > 0)
      - record: cgroup:papi_topdown2:ratio_rate5m
        labels: {share: machine_clears}
        expr: |
          (1 - sum without (of) (cgroup:papi_fraction:ratio_rate5m{of="branch_mispredicts"}))
          * sum without (event) (rate(papi_cgroup_topdown_bad_speculation[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown_slots[5m])) > 0)
      - record: cgroup:papi_topdown2:ratio_rate5m
        labels: {share: memory_bound}
        expr: |
          sum without (of) (cgroup:papi_fraction:ratio_rate5m{of="memory_bound"})
          * sum without (event) (rate(papi_cgroup_topdown_backend_bound[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown_slots[5m])) > 0)
      - record: cgroup:papi_topdown2:ratio_rate5m
        labels: {share: core_bound}
        expr: |
          (1 - sum without (of) (cgroup:papi_fraction:ratio_rate5m{of="memory_bound"}))
          * sum without (event) (rate(papi_cgroup_topdown_backend_bound[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown_slots[5m])) > 0)
      - record: cgroup:papi_topdown2:ratio_rate5m
        labels: {share: heavy_operations}
        expr: |
          sum without (of) (cgroup:papi_fraction:ratio_rate5m{of="heavy_operations"})
          * sum without (event) (rate(papi_cgroup_topdown_retiring[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown_slots[5m])) > 0)
      - record: cgroup:papi_topdown2:ratio_rate5m
        labels: {share: light_operations}
        expr: |
          (1 - sum without (of) (cgroup:papi_fraction:ratio_rate5m{of="heavy_operations"}))
          * sum without (event) (rate(papi_cgroup_topdown_retiring[5m]))
          / (sum without (event) (rate(papi_cgroup_topdown_slots[5m])) > 0)
      - record: cgroup:papi_stalled:ratio_rate5m
        labels: {level: l1}
        expr: |
          sum without (event) (rate(papi_cgroup_stalled_l1[5m]))
          / (sum without (event) (rate(papi_cgroup_stalled_cycles[5m])) > 0)
      - record: cgroup:papi_stalled:ratio_rate5m
        labels: {level: l2}
        expr: |
          sum without (of) (cgroup:papi_fraction:ratio_rate5m{of="l2"})
          * sum without (event) (rate(papi_cgroup_stalled_l2[5m]))
          / (sum without (event) (rate(papi_cgroup_stalled_cycles[5m])) > 0)
      - record: cgroup:papi_stalled:ratio_rate5m
        labels: {level: l3}
        expr: |
          sum without (event) (rate(papi_cgroup_stalled_l3[5m]))
          / (sum without (event) (rate(papi_cgroup_stalled_cycles[5m])) > 0)
      - record: cgroup:papi_stalled:ratio_rate5m
        labels: {level: dram}
        expr: |
          ((1 - sum without (of) (cgroup:papi_fraction:ratio_rate5m{of="l2"}))
            * sum without (event) (rate(papi_cgroup_stalled_l2[5m]))
            + sum without (event) (rate(papi_cgroup_stalled_dram[5m])))
          / (sum without (event) (rate(papi_cgroup_stalled_cycles[5m])) > 0)
      - record: cgroup:papi_stalled:ratio_rate5m
        labels: {level: store}
        expr: |
          sum without (event) (rate(papi_cgroup_stalled_store[5m]))
          / (sum without (event) (rate(papi_cgroup_stalled_cycles[5m])) > 0)

      - alert: PapiLowIpc
        expr: |
          instance:papi_ipc:ratio_rate5m < 0.5
          and sum without (event) (rate(papi_system_TOT_CYC[5m])) > 5e8
        for: 15m
        labels: {severity: info}
        annotations:
          summary: '{{ $labels.instance }} is busy, at {{ printf "%.2f" $value }} instructions per cycle'
      - alert: PapiCpuThrottled
        expr: |
          cpu:papi_frequency_hertz:ratio_rate5m < 1.3e9
          and sum without (event) (rate(papi_percpu_frequency_time[5m])) > 0.8e9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'CPU {{ $labels.cpu }} of {{ $labels.instance }} is busy, at {{ humanize $value }}Hz'
      - alert: PapiMultiplexing
        expr: event:papi_measured:ratio_rate5m < 0.25
        for: 15m
        labels: {severity: info}
        annotations:
          summary: '{{ $labels.instname }} on {{ $labels.instance }} is measured for {{ humanizePercentage $value }} of the time'
      - alert: PapiLongHold
        expr: papi_control_hold_age > 86400
        labels: {severity: warning}
        annotations:
          summary: 'A hold on {{ $labels.instance }} has lasted {{ humanizeDuration $value }}; see pcp papi status'

  # rate() misses all that a container counts before its first scrape, and so the whole of a short one. These rules take
  # the growth since the scrape of five minutes ago instead, which is from 0 for what was not there yet.
  - name: hwpapi-pods
    rules:
      # Since that scrape, or since the agent's start if that came later. It has no value across a restart.
      - record: instance:papi_window:seconds
        expr: |
          max by (instance, started) (
            (papi_control_uptime - papi_control_uptime offset 5m)
              and timestamp(papi_control_uptime) - timestamp(papi_control_uptime offset 5m) < papi_control_uptime / 1e9
            or (papi_control_uptime > 5e9 < 400e9 unless papi_control_uptime offset 5m)
          ) / 1e9
      - record: instance:papi_counts:rate5m
        expr: |
          sum by (instance, counter) (
            (
              label_replace({__name__=~"papi_system_.+|papi_attached_idle_time"}, "counter", "$2", "__name__", "papi_(system|attached)_(.+)")
              - label_replace({__name__=~"papi_system_.+|papi_attached_idle_time"} offset 5m, "counter", "$2", "__name__", "papi_(system|attached)_(.+)") >= 0
            ) / on (instance, job, started) group_left () (papi_control_uptime - papi_control_uptime offset 5m) * 1e9
            and on (instance, started) instance:papi_window:seconds
            or (
              label_replace({__name__=~"papi_system_.+|papi_attached_idle_time"}, "counter", "$2", "__name__", "papi_(system|attached)_(.+)")
              - ignoring (counter) group_left min_over_time({__name__=~"papi_system_.+|papi_attached_idle_time"}[5m])
            ) / on (instance, job, started) group_left () (papi_control_uptime - min_over_time(papi_control_uptime[5m])) * 1e9
            and on (instance, job, started) instance:papi_scraped:seconds
          )
      # The containers that the agent finds at its start are counted from a little before its uptime.
      - record: container:papi_head_start:seconds
        expr: |
          max by (instance, job, started, container) (
            (last_over_time(papi_attached_cgroup_elapsed{pod_name!=""}[5m])
              - on (instance, job, started) group_left () (papi_control_uptime unless papi_control_uptime offset 5m)) / 1e9 > 0
            or last_over_time(papi_attached_cgroup_elapsed{pod_name!=""}[5m]) * 0
          ) and on (instance, started) instance:papi_window:seconds
      - record: container:papi_counts:rate5m
        expr: |
          sum by (instance, namespace, pod_name, container_name, counter) (
            (
              label_replace(last_over_time({__name__=~"papi_cgroup_.+|papi_attached_cgroup_(waiting|stalled|throttled)", pod_name!=""}[5m]),
                "counter", "$2", "__name__", "papi_(attached_)?cgroup_(.+)")
              - label_replace({__name__=~"papi_cgroup_.+|papi_attached_cgroup_(waiting|stalled|throttled)", pod_name!=""} offset 5m,
                "counter", "$2", "__name__", "papi_(attached_)?cgroup_(.+)") >= 0
              or label_replace(last_over_time({__name__=~"papi_cgroup_.+|papi_attached_cgroup_(waiting|stalled|throttled)", pod_name!=""}[5m]),
                "counter", "$2", "__name__", "papi_(attached_)?cgroup_(.+)")
                unless on (instance, started, container) papi_attached_cgroup_elapsed offset 5m
            ) / on (instance, job, started, container) group_left () (
              container:papi_head_start:seconds + on (instance, job, started) group_left ()
                (papi_control_uptime - (papi_control_uptime offset 5m or papi_control_uptime * 0)) / 1e9
            )
          )

      # These need no PMU. The machine's task-clock also runs while a CPU is idle.
      - record: instance:papi_cpus:rate5m
        expr: |
          clamp_min(sum by (instance) (instance:papi_counts:rate5m{counter="perf_TASK_CLOCK"})
          - sum by (instance) (instance:papi_counts:rate5m{counter="idle_time"}), 0) / 1e9
      - record: pod:papi_cpus:rate5m
        expr: sum by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="perf_TASK_CLOCK"}) / 1e9
      - record: pod:papi_faults:rate5m
        expr: sum by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="perf_PAGE_FAULTS"})
      - record: pod:papi_switches:rate5m
        expr: sum by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="perf_CONTEXT_SWITCHES"})
      # A pod's containers wait at the same time, and each has the throttling of the pod's own limit. So these are the worst one's.
      - record: pod:papi_waiting:ratio_rate5m
        expr: max by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="waiting"}) / 1e9
      - record: pod:papi_throttled:rate5m
        expr: max by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="throttled"}) / 1e9
      # 1 if others keep it off the CPUs for a tenth of the time, and no limit explains that.
      - record: pod:papi_held_up:bool
        expr: |
          (max by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="stalled"}) > bool 0.1e9)
          * (pod:papi_throttled:rate5m < bool 0.01)
      - record: pod:papi_node_share:ratio_rate5m
        labels: {of: cpu}
        expr: clamp_max(pod:papi_cpus:rate5m / on (instance) group_left () (instance:papi_cpus:rate5m > 0), 1)

      # These need one.
      - record: pod:papi_ipc:ratio_rate5m
        expr: |
          sum by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="TOT_INS"})
          / (sum by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="TOT_CYC"}) > 0)
      - record: pod:papi_topdown:ratio_rate5m
        expr: |
          sum by (instance, namespace, pod_name, share) (label_replace(
            container:papi_counts:rate5m{counter=~"topdown_(retiring|bad_speculation|frontend_bound|backend_bound)"},
            "share", "$1", "counter", "topdown_(.+)"))
          / ignoring (share) group_left ()
          (sum by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="topdown_slots"}) > 0)
      - record: pod:papi_mpki:ratio_rate5m
        expr: |
          1000 * sum by (instance, namespace, pod_name, miss) (label_replace(
            container:papi_counts:rate5m{counter=~"misses_(branch|l1d|llc|dtlb)"}, "miss", "$1", "counter", "misses_(.+)"))
          / ignoring (miss) group_left ()
          (sum by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="TOT_INS"}) > 0)
      - record: pod:papi_node_share:ratio_rate5m
        labels: {of: llc_misses}
        expr: |
          clamp_max(sum by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="misses_llc"})
          / on (instance) group_left () (sum by (instance) (instance:papi_counts:rate5m{counter="misses_llc"}) > 0), 1)
      # The CPU packages' power, divided among the pods by their cycles.
      - record: pod:papi_estimated_joules:rate5m
        expr: |
          clamp_max(sum by (instance, namespace, pod_name) (container:papi_counts:rate5m{counter="TOT_CYC"})
          / on (instance) group_left () (sum by (instance) (instance:papi_counts:rate5m{counter="TOT_CYC"}) > 0), 1)
          * on (instance) group_left sum by (instance) (instance:papi_counts:rate5m{counter="energy_package"})

      # The busiest pod of a node on which another is held up, and the one with most of the misses where there are many.
      - record: pod:papi_likely_noisy:ratio_rate5m
        expr: |
          topk by (instance) (1, pod:papi_node_share:ratio_rate5m{of="cpu"})
          and ignoring (of) (sum by (instance) (pod:papi_held_up:bool) - on (instance) group_right pod:papi_held_up:bool > 0)
          or pod:papi_node_share:ratio_rate5m{of="llc_misses"} > 0.5
          and on (instance) instance:papi_mpki:ratio_rate5m{miss="llc"} > 1
