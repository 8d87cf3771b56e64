apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: pmdapapi
  labels:
    app.kubernetes.io/name: pmdapapi
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: pmdapapi
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pmdapapi
      annotations:
        kubectl.kubernetes.io/default-container: agent
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      securityContext:
        seccompProfile:
          type: RuntimeDefault
      containers:
        # It has the rights, and no port but on the pod's loopback.
        - name: agent
          image: pmdapapi
          imagePullPolicy: IfNotPresent
          command: [/usr/lib/pmdapapi/agent]
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [PERFMON, BPF]
          resources:
            requests:
              cpu: 20m
              memory: 64Mi
            limits:
              cpu: "1"
              memory: 256Mi
          # If the agent dies or hangs, pmcd lives on without it.
          startupProbe:
            exec:
              command: [/usr/lib/pmdapapi/probe, alive]
            periodSeconds: 5
            timeoutSeconds: 20
            failureThreshold: 24
          livenessProbe:
            exec:
              command: [/usr/lib/pmdapapi/probe, alive]
            periodSeconds: 30
            timeoutSeconds: 20
          readinessProbe:
            exec:
              command: [/usr/lib/pmdapapi/probe, counting]
            periodSeconds: 30
            timeoutSeconds: 20
          volumeMounts:
            - {name: config, mountPath: /etc/pcp/papi, readOnly: true}
            - {name: run, mountPath: /run/pcp}
            - {name: cgroups, mountPath: /sys/fs/cgroup, readOnly: true}
            - {name: pod-logs, mountPath: /var/log/pods, readOnly: true}
            - {name: container-logs, mountPath: /var/log/containers, readOnly: true}
            - {name: tmp, mountPath: /tmp}
        # It has the port, and no rights.
        - name: scrapes
          image: pmdapapi
          imagePullPolicy: IfNotPresent
          command: [/usr/lib/pmdapapi/scrapes]
          env:
            - name: POD_IPS
              valueFrom:
                fieldRef:
                  fieldPath: status.podIPs
          ports:
            - {name: metrics, containerPort: 44322}
          securityContext:
            runAsUser: 65534
            runAsGroup: 65534
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests:
              cpu: 20m
              memory: 32Mi
            limits:
              cpu: "1"
              memory: 256Mi
          readinessProbe:
            tcpSocket:
              port: metrics
          livenessProbe:
            httpGet:
              port: metrics
              path: /metrics
            initialDelaySeconds: 120
            periodSeconds: 120
            timeoutSeconds: 20
          volumeMounts:
            - {name: scrapes-tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap:
            name: pmdapapi
        - name: run
          emptyDir: {medium: Memory, sizeLimit: 16Mi}
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
        - name: scrapes-tmp
          emptyDir: {medium: Memory, sizeLimit: 128Mi}
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        # The agent reads only the names in these two.
        - name: pod-logs
          hostPath: {path: /var/log/pods, type: Directory}
        - name: container-logs
          hostPath: {path: /var/log/containers, type: Directory}
