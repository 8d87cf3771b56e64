apiVersion: v1
kind: Namespace
metadata:
  name: pmdapapi
  labels:
    # The stricter levels allow neither host paths nor PERFMON and BPF.
    pod-security.kubernetes.io/enforce: privileged
