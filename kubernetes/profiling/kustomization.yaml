# For pcp papi hot, for top by process, and for stat to name neighbours. The agent's container can then read the memory
# and the files of every process on the node, and signal root's. Use it only while you need it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../agent
patches:
  - target: {kind: DaemonSet, name: pmdapapi}
    patch: |
      - {op: add, path: /spec/template/spec/hostPID, value: true}
      - {op: add, path: /spec/template/spec/containers/0/securityContext/capabilities/add/-, value: SYS_PTRACE}
      - {op: add, path: /spec/template/spec/containers/0/securityContext/capabilities/add/-, value: DAC_READ_SEARCH}
      - {op: add, path: /spec/template/spec/containers/0/securityContext/capabilities/add/-, value: SYSLOG}
      - {op: add, path: /spec/template/spec/containers/0/securityContext/capabilities/add/-, value: IPC_LOCK}
