apiVersion: cloudcredential.openshift.io/v1
kind: CredentialsRequest
metadata:
  name: openshift-master-dns-aws
  namespace: openshift-cloud-credential-operator
spec:
  secretRef: {name: aws-credentials, namespace: openshift-master-dns}
  serviceAccountNames: [master-dns-operator]
  providerSpec:
    apiVersion: cloudcredential.openshift.io/v1
    kind: AWSProviderSpec
    statementEntries:
    # The zone's ID is not known here. Put it in place of the last star to narrow this to one zone.
    - effect: Allow
      action: ["route53:GetHostedZone", "route53:ListResourceRecordSets", "route53:ChangeResourceRecordSets"]
      resource: "arn:*:route53:::hostedzone/*"
    - effect: Allow
      action: ["route53:GetChange"]
      resource: "arn:*:route53:::change/*"
    # OpenShift names the private zone only by its tags.
    - effect: Allow
      action: ["route53:ListHostedZones", "route53:ListTagsForResources"]
      resource: "*"
