// Package v1alpha1 has the operator's two resource types.
//
// +kubebuilder:object:generate=true
// +groupName=masterdns.operator.openshift.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of both types.
var GroupVersion = schema.GroupVersion{Group: "masterdns.operator.openshift.io", Version: "v1alpha1"}

// The kinds and resources of this group.
var (
	ConfigKind          = GroupVersion.WithKind("MasterDNSOperatorConfig")
	ConfigResource      = GroupVersion.WithResource("masterdnsoperatorconfigs")
	DNSEndpointKind     = GroupVersion.WithKind("DNSEndpoint")
	DNSEndpointResource = GroupVersion.WithResource("dnsendpoints")
)

// Well-known object names.
const (
	// Namespace is the only place where DNSEndpoints and Secrets are read.
	Namespace = "openshift-master-dns"
	// ConfigName names the one config object.
	ConfigName = "instance"

	// Masters is the DNSEndpoint with this cluster's member, SRV, API and ingress names.
	Masters = "masters"
	// MastersExternal is the DNSEndpoint with this cluster's public names.
	MastersExternal = "masters-external"
	// Nodes is the DNSEndpoint with a name for every Node.
	Nodes = "nodes"
	// FleetPrefix begins the name of a fleet cluster's DNSEndpoint: fleet.<namespace>.<cluster>.
	FleetPrefix = "fleet."
)

// Annotations that people set.
const (
	// IndexAnnotation on a Machine or Node gives its slot.
	IndexAnnotation = "masterdns.operator.openshift.io/index"
	// ConfirmAnnotation on the config lists, with commas between, the deletion plans that may go ahead.
	// PLAN:DOMAIN is only a plan's names in that domain.
	ConfirmAnnotation = "masterdns.operator.openshift.io/confirm"
	// RecheckAnnotation on the config makes the operator reread every zone whenever its value changes.
	RecheckAnnotation = "masterdns.operator.openshift.io/recheck"
)

// AddToScheme registers both types.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&MasterDNSOperatorConfig{}, &MasterDNSOperatorConfigList{}, &DNSEndpoint{}, &DNSEndpointList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
