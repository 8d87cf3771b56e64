# Rules of pmdapapi(1) for a Prometheus that scrapes pmproxy. Add this file to its rule_files.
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
      - record: socket:papi_memory_bytes:rate5m
        labels: {direction: read}
        expr: sum without (event, units) (rate(papi_persocket_memory_read_bytes[5m]))
      - record: socket:papi_memory_bytes:rate5m
        labels: {direction: write}
        expr: sum without (event, units) (rate(papi_persocket_memory_write_bytes[5m]))
      - record: socket:papi_package_joules:rate5m
        expr: sum without (event, units) (rate(papi_persocket_energy_package[5m]))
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
