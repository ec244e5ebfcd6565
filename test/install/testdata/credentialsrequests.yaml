# A stand-in with the fields of OpenShift's CredentialsRequest, whose CRD is in no Go module that the tests can fetch.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: credentialsrequests.cloudcredential.openshift.io
spec:
  group: cloudcredential.openshift.io
  names: {kind: CredentialsRequest, plural: credentialsrequests}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [secretRef]
            properties:
              cloudTokenPath: {type: string}
              providerSpec: {type: object, x-kubernetes-preserve-unknown-fields: true}
              secretRef: {type: object, properties: {name: {type: string}, namespace: {type: string}}}
              serviceAccountNames: {type: array, items: {type: string}}
