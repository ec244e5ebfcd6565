apiVersion: apps/v1
kind: Deployment
metadata:
  name: master-dns-operator
  namespace: openshift-master-dns
spec:
  replicas: 2
  strategy:
    # No surge: a third pod may have no control-plane node of its own to go to.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: master-dns-operator}
  template:
    metadata:
      labels: {app.kubernetes.io/name: master-dns-operator}
      annotations:
        openshift.io/required-scc: restricted-v2
    spec:
      serviceAccountName: master-dns-operator
      priorityClassName: system-cluster-critical
      # The node's resolver, so that the operator works while cluster DNS does not.
      dnsPolicy: Default
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]
            - matchExpressions: [{key: node-role.kubernetes.io/master, operator: Exists}]
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: kubernetes.io/hostname
            # Only pods of one version keep apart. On a single node the old one would otherwise block its own upgrade.
            matchLabelKeys: [pod-template-hash]
            labelSelector:
              matchLabels: {app.kubernetes.io/name: master-dns-operator}
      tolerations:
      - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
      - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
      - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 120}
      - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 120}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: operator
        image: master-dns-operator
        command: [/usr/bin/master-dns-operator]
        args: ["--metrics-bind-address=:8443", "--metrics-cert-dir=/etc/master-dns/tls", "--health-probe-bind-address=:8081"]
        ports:
        - {name: metrics, containerPort: 8443}
        - {name: health, containerPort: 8081}
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          timeoutSeconds: 5
        resources:
          requests: {cpu: 10m, memory: 50Mi}
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: tls, mountPath: /etc/master-dns/tls, readOnly: true}
      volumes:
      # Optional, so that DNS never waits for a certificate.
      - {name: tls, secret: {secretName: master-dns-operator-tls, optional: true}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: master-dns-operator
  namespace: openshift-master-dns
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: master-dns-operator}
