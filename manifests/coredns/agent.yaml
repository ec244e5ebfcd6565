apiVersion: apps/v1
kind: Deployment
metadata:
  name: master-dns-agent
  namespace: openshift-master-dns
spec:
  replicas: 2
  strategy:
    # A new pod has no snapshot, so an old one goes only once its successor has read the API server.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: master-dns-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: master-dns-agent}
      annotations:
        openshift.io/required-scc: restricted-v2
    spec:
      serviceAccountName: master-dns-agent
      priorityClassName: system-cluster-critical
      # The node's resolver: cluster DNS may itself lead here.
      dnsPolicy: Default
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: DoNotSchedule
        matchLabelKeys: [pod-template-hash]
        nodeTaintsPolicy: Honor
        labelSelector:
          matchLabels: {app.kubernetes.io/name: master-dns-agent}
      tolerations:
      - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
      - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: agent
        image: master-dns-operator
        command: [/usr/bin/master-dns-agent]
        args:
        - --listen=:5353
        - --state-dir=/var/lib/master-dns
        - --metrics-bind-address=:8443
        - --metrics-cert-dir=/etc/master-dns/tls
        - --health-probe-bind-address=:8081
        ports:
        - {name: dns, containerPort: 5353, protocol: UDP}
        - {name: dns-tcp, containerPort: 5353, protocol: TCP}
        - {name: metrics, containerPort: 8443}
        - {name: health, containerPort: 8081}
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          timeoutSeconds: 5
        resources:
          requests: {cpu: 10m, memory: 40Mi}
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
        volumeMounts:
        - {name: state, mountPath: /var/lib/master-dns}
        - {name: tls, mountPath: /etc/master-dns/tls, readOnly: true}
      volumes:
      - {name: state, emptyDir: {}}
      - {name: tls, secret: {secretName: master-dns-agent-tls, optional: true}}
---
apiVersion: v1
kind: Service
metadata:
  name: master-dns-agent
  namespace: openshift-master-dns
  labels: {app.kubernetes.io/name: master-dns-agent}
  annotations:
    service.beta.openshift.io/serving-cert-secret-name: master-dns-agent-tls
spec:
  selector: {app.kubernetes.io/name: master-dns-agent}
  ports:
  - {name: dns, port: 53, targetPort: dns, protocol: UDP}
  - {name: dns-tcp, port: 53, targetPort: dns-tcp, protocol: TCP}
  - {name: metrics, port: 8443, targetPort: metrics}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: master-dns-agent
  namespace: openshift-master-dns
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: master-dns-agent}
---
# The agent asks the API server who may read its metrics.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: master-dns-agent-auth-delegator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects:
- {kind: ServiceAccount, name: master-dns-agent, namespace: openshift-master-dns}
