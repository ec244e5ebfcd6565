apiVersion: apps/v1
kind: Deployment
metadata:
  name: master-dns-operator
  namespace: openshift-master-dns
spec:
  template:
    spec:
      containers:
      - name: operator
        volumeMounts:
        - {name: cloud-token, mountPath: /var/run/secrets/openshift/serviceaccount, readOnly: true}
      volumes:
      - name: cloud-token
        projected:
          sources:
          - serviceAccountToken: {audience: openshift, path: token}
