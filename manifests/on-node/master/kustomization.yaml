# oc kustomize manifests/on-node/master > /etc/kubernetes/manifests/master-dns.yaml
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- pod.yaml
# The images of all three roles are set here. HAProxy's and keepalived's need only have that program in PATH.
images:
- {name: master-dns-operator, newName: master-dns-operator}
- {name: haproxy, newName: haproxy}
- {name: keepalived, newName: keepalived}
