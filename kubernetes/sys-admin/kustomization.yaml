# For nodes whose kernel.perf_event_paranoid is above 2, as Debian's and Ubuntu's are by default. PERFMON is not enough
# there. It is safer to set that to 2 on the nodes, and to apply ../agent.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../agent
patches:
  - target: {kind: DaemonSet, name: pmdapapi}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/securityContext/capabilities/add/-, value: SYS_ADMIN}
      - {op: remove, path: /spec/template/spec/containers/0/securityContext/allowPrivilegeEscalation}
