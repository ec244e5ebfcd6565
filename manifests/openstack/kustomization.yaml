# oc apply --server-side -k manifests/openstack
# OpenShift on OpenStack, with the cluster's own clouds.yaml. The Designate zone is yours to name in the config.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
- credentials
