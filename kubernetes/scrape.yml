# For a Prometheus in the cluster that has no operator. Add it to its config. It must be allowed to list and watch pods.
scrape_configs:
  - job_name: pmdapapi
    scrape_interval: 30s
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [pmdapapi]
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: metrics, action: keep}
      - {source_labels: [__meta_kubernetes_pod_node_name], target_label: instance}
    metric_relabel_configs:
      # instname repeats the path, and a container's names and id make the path needless. An empty value drops a label.
      - {source_labels: [cgroup], regex: .+(), target_label: instname}
      - {source_labels: [pod_name], regex: .+(), target_label: cgroup}
      - {action: labeldrop, regex: agent|domainname|groupid|hostname|instid|machineid|userid}
