apiVersion: v1
kind: Pod
metadata:
  name: master-dns
  namespace: openshift-master-dns-node
  labels: {app.kubernetes.io/name: master-dns}
spec:
  hostNetwork: true
  dnsPolicy: Default
  priorityClassName: system-node-critical
  # The kubelet does not look a static pod's class up.
  priority: 2000001000
  automountServiceAccountToken: false
  tolerations: [{operator: Exists}]
  securityContext:
    # The kubelet's credentials and the state directory are root's, and carry the host's SELinux labels.
    runAsUser: 0
    seLinuxOptions: {type: spc_t}
    seccompProfile: {type: RuntimeDefault}
  initContainers:
  - name: copy-agent
    image: master-dns-operator
    imagePullPolicy: IfNotPresent
    command: [/usr/bin/master-dns-agent, copy-to, /opt/master-dns/master-dns-agent]
    resources:
      requests: {cpu: 10m, memory: 80Mi}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    volumeMounts:
    - {name: program, mountPath: /opt/master-dns}
  # No container has a liveness probe: beside OpenShift's own pods they bind no port, and must not be restarted for it.
  containers:
  - name: agent
    image: master-dns-operator
    imagePullPolicy: IfNotPresent
    command: [/usr/bin/master-dns-agent]
    args:
    - --role=master
    - --kubeconfig=/var/lib/kubelet/kubeconfig
    - --listen=:53
    - --filename=/etc/master-dns
    - --state-dir=/var/lib/master-dns
    - --static-pod-dir=/etc/kubernetes/manifests
    - --resolv-conf=/run/NetworkManager/resolv.conf
    - --resolved-conf=/run/systemd/resolve/resolv.conf
    - --health-probe-bind-address=127.0.0.1:18080
    - --metrics-bind-address=127.0.0.1:18081
    - --metrics-secure=false
    readinessProbe:
      httpGet: {host: 127.0.0.1, port: 18080, path: /readyz}
    resources:
      requests: {cpu: 10m, memory: 40Mi}
    terminationMessagePolicy: FallbackToLogsOnError
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
    volumeMounts:
    - {name: state, mountPath: /var/lib/master-dns}
    - {name: static-pods, mountPath: /etc/kubernetes/manifests, readOnly: true}
    - {name: files, mountPath: /etc/master-dns, readOnly: true}
    # Other pods' volumes are mounted beneath it, and must go from here when the kubelet unmounts them.
    - {name: credentials, mountPath: /var/lib/kubelet, readOnly: true, mountPropagation: HostToContainer}
    - {name: network-manager, mountPath: /run/NetworkManager, readOnly: true}
    - {name: resolved, mountPath: /run/systemd/resolve, readOnly: true}
  - name: haproxy
    image: haproxy
    imagePullPolicy: IfNotPresent
    command: [/opt/master-dns/master-dns-agent, haproxy, --state-dir=/var/lib/master-dns, --static-pod-dir=/etc/kubernetes/manifests]
    resources:
      requests: {cpu: 20m, memory: 60Mi}
    terminationMessagePolicy: FallbackToLogsOnError
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    volumeMounts:
    - {name: state, mountPath: /var/lib/master-dns}
    - {name: static-pods, mountPath: /etc/kubernetes/manifests, readOnly: true}
    - {name: program, mountPath: /opt/master-dns, readOnly: true}
  - name: keepalived
    image: keepalived
    imagePullPolicy: IfNotPresent
    command: [/opt/master-dns/master-dns-agent, keepalived, --state-dir=/var/lib/master-dns, --static-pod-dir=/etc/kubernetes/manifests]
    resources:
      requests: {cpu: 10m, memory: 30Mi}
    terminationMessagePolicy: FallbackToLogsOnError
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL], add: [NET_ADMIN, NET_RAW]}
    volumeMounts:
    - {name: state, mountPath: /var/lib/master-dns}
    - {name: static-pods, mountPath: /etc/kubernetes/manifests, readOnly: true}
    - {name: program, mountPath: /opt/master-dns, readOnly: true}
    - {name: tmp, mountPath: /tmp}
  # Directories and not files, so that a file which is replaced by rename, or comes later, is seen.
  volumes:
  - {name: credentials, hostPath: {path: /var/lib/kubelet, type: DirectoryOrCreate}}
  - {name: state, hostPath: {path: /var/lib/master-dns, type: DirectoryOrCreate}}
  - {name: static-pods, hostPath: {path: /etc/kubernetes/manifests, type: Directory}}
  - {name: files, hostPath: {path: /etc/master-dns, type: DirectoryOrCreate}}
  - {name: network-manager, hostPath: {path: /run/NetworkManager, type: DirectoryOrCreate}}
  - {name: resolved, hostPath: {path: /run/systemd/resolve, type: DirectoryOrCreate}}
  - {name: program, emptyDir: {}}
  - {name: tmp, emptyDir: {}}
