# For the Prometheus operator. Add the labels that your Prometheus's podMonitorSelector asks for.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: pmdapapi
  namespace: pmdapapi
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: pmdapapi
  podMetricsEndpoints:
    - port: metrics
      interval: 30s
      relabelings:
        # These would be the agent's own, and take the place of those of the containers that it counts.
        - {action: labeldrop, regex: container|endpoint|namespace|pod}
        - {sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance}
        - {replacement: pmdapapi, targetLabel: job}
      metricRelabelings:
        # instname repeats the path, and a container's names and id make the path needless. An empty value drops a label.
        - {sourceLabels: [cgroup], regex: .+(), targetLabel: instname}
        - {sourceLabels: [pod_name], regex: .+(), targetLabel: cgroup}
        - {action: labeldrop, regex: agent|domainname|groupid|hostname|instid|machineid|userid}
