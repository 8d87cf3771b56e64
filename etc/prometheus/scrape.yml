# Scrapes what hwpapi.yml and the manual's queries use, from hosts that run pmproxy. Add it to Prometheus's config.
scrape_configs:
  - job_name: pmdapapi
    static_configs:
      - targets: ["node1:44322"]
    params:
      names:
        - "papi.available.num_counters,papi.control.uptime,papi.control.hold_age,papi.event.time_enabled,papi.event.time_running,\
          papi.system.all.enabled,papi.attached.idle_time,papi.persocket.all.enabled,papi.percpu.frequency_cycles,papi.percpu.frequency_time,\
          papi.attached.cgroup_elapsed,papi.cgroup.all.enabled,papi.attached.cgroup_waiting,papi.attached.cgroup_stalled,papi.attached.cgroup_throttled,\
          papi.attached.cgroup_observed,papi.attached.cgroup_cpus,papi.attached.cgroup_uid"
    metric_relabel_configs:
      # instname repeats the path, and a container's names and id make the path needless. An empty value drops a label.
      - {source_labels: [cgroup], regex: .+(), target_label: instname}
      - {source_labels: [pod_name], regex: .+(), target_label: cgroup}
      - {action: labeldrop, regex: agent|domainname|groupid|hostname|instid|machineid|userid}
