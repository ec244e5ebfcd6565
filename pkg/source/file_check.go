package source

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
)

const maxMembers = 500

var uidPattern = regexp.MustCompile(`^[-A-Za-z0-9]{0,63}$`)

// fileResources are the resources that a file can give.
var fileResources = sync.OnceValue(func() []Resource {
	return NewState().Resources(Config, Endpoints, Platform, Access, Machines, Clusters, ControlPlaneNodes, AllNodes, Namespaces)
})

// resourcesOf returns the resources of an object's group and kind.
func resourcesOf(object Object) []Resource {
	var matches []Resource
	group := object.GroupVersionKind().Group
	for _, r := range fileResources() {
		if r.Kind == object.Kind && r.Group == group {
			matches = append(matches, r)
		}
	}
	return matches
}

// Key is the same for two objects that an API server would hold as one.
func (o Object) Key() string {
	namespace := o.Namespace
	if matches := resourcesOf(o); namespace == "" && len(matches) > 0 {
		namespace = matches[0].Namespace
	}
	return fmt.Sprintf("%s/%s/%s", o.GroupVersionKind().GroupKind(), namespace, o.Name)
}

// checkObject reports whether the object is of a kind that we read, and whether it is sound.
func checkObject(object Object) (bool, error) {
	if object.Kind == "" || object.APIVersion == "" {
		slip := shape{"apiVersion": nil, "kind": nil}.check(object.JSON, "", false)
		return false, fmt.Errorf("%s%w", object.Origin, cmp.Or(slip, errors.New("the object needs an apiVersion and a kind")))
	}
	if len(resourcesOf(object)) == 0 {
		return false, checkUnrelated(object)
	}
	isOurs := object.GroupVersionKind().Group == v1alpha1.GroupVersion.Group
	err := shapes()[object.Kind].check(object.JSON, "", isOurs)
	if err == nil {
		err = checkIdentity("metadata.name", object.Name, string(object.UID))
	}
	if err == nil && isOurs {
		err = checkOurs(object)
	}
	if err == nil && (object.Kind == "Machine" || object.Kind == "Node") {
		err = checkAddressTypes(object)
	}
	if err != nil {
		return false, fmt.Errorf("%s%s %q: %w", object.Origin, object.Kind, object.Name, err)
	}
	return true, nil
}

// checkUnrelated tells a kind that we do not read from a mistyped one that we do.
func checkUnrelated(object Object) error {
	group := object.GroupVersionKind().Group
	for _, r := range fileResources() {
		sameKind, isOurs := r.Kind == object.Kind, r.Group == v1alpha1.GroupVersion.Group
		// The Cluster API of 2018 had a Cluster too, and its group is one slip from today's.
		groupSlipped := r.Group != "" && group != string(cluster.LegacyAPI) && isSlip(group, r.Group)
		if r.Group == group && isSlip(object.Kind, r.Kind) || sameKind && groupSlipped ||
			sameKind && (group == "" || isOurs && (r.Topic == Config || isSlip(group[:min(len(group), 9)], "masterdns"))) {
			return fmt.Errorf("%sunknown kind %q of %q; did you mean %s of %s?",
				object.Origin, object.Kind, object.APIVersion, r.Kind, r.APIVersion())
		}
	}
	if group == v1alpha1.GroupVersion.Group {
		return fmt.Errorf("%sunknown kind %q; %s has %s and %s", object.Origin, object.Kind, group, v1alpha1.ConfigKind.Kind, v1alpha1.DNSEndpointKind.Kind)
	}
	return nil
}

// APIVersion returns the resource's group and preferred version, as an object states them.
func (r Resource) APIVersion() string {
	if r.Group == "" {
		return r.Versions[0]
	}
	return r.Group + "/" + r.Versions[0]
}

// checkIdentity checks what goes into a marker.
func checkIdentity(field, name, uid string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return fmt.Errorf("%s must be lower-case letters, digits, hyphens and dots, up to 253 of them", field)
	}
	if !uidPattern.MatchString(uid) {
		return fmt.Errorf("uid %q must be letters, digits and hyphens; it may be left out", uid)
	}
	return nil
}

// checkAddressTypes refuses a slip such as InternalIp, which would quietly take the address out of DNS.
func checkAddressTypes(object Object) error {
	fields, err := decode[struct {
		Status struct {
			Addresses addressList `json:"addresses"`
		} `json:"status"`
	}](object)
	types := []string{"InternalIP", "ExternalIP", "InternalDNS", "ExternalDNS", "Hostname"}
	for i, entry := range fields.Status.Addresses {
		if !slices.Contains(types, entry.Type) {
			return fmt.Errorf("status.addresses[%d].type %q must be one of %v", i, entry.Type, types)
		}
	}
	return explainJSON(err)
}

func checkOurs(object Object) error {
	switch {
	case object.APIVersion != v1alpha1.GroupVersion.String():
		return fmt.Errorf("apiVersion %q must be %s", object.APIVersion, v1alpha1.GroupVersion)
	case object.Kind == v1alpha1.ConfigKind.Kind && object.Name != v1alpha1.ConfigName:
		return fmt.Errorf("metadata.name must be %s", v1alpha1.ConfigName)
	case object.Kind == v1alpha1.ConfigKind.Kind && object.Namespace != "":
		return errors.New("the config has no namespace; remove metadata.namespace")
	case object.Kind == v1alpha1.ConfigKind.Kind:
		_, err := parseConfig(object)
		return explainJSON(err)
	}
	endpoint, err := parseEndpoint(object)
	if err != nil {
		return explainJSON(err)
	}
	return checkEndpoint(endpoint.Spec)
}

func checkEndpoint(spec v1alpha1.DNSEndpointSpec) error {
	switch view := spec.View.OrDefault(); {
	case view != v1alpha1.Internal && view != v1alpha1.External:
		return fmt.Errorf("spec.view %q must be Internal or External", view)
	case len(spec.Endpoints) > v1alpha1.MaxEndpoints:
		return fmt.Errorf("spec.endpoints has %d entries, and the limit is %d; split the object", len(spec.Endpoints), v1alpha1.MaxEndpoints)
	case len(spec.Members) > maxMembers:
		return fmt.Errorf("spec.members has %d entries, and the limit is %d", len(spec.Members), maxMembers)
	}
	states := []v1alpha1.MemberState{v1alpha1.MemberActive, v1alpha1.MemberHeld, v1alpha1.MemberWaiting, v1alpha1.MemberRetired}
	for i, member := range spec.Members {
		if !slices.Contains(states, member.State) {
			return fmt.Errorf("spec.members[%d].state %q must be one of %v", i, member.State, states)
		}
		if member.Slot < 0 || member.Slot > cluster.MaxSlot {
			return fmt.Errorf("spec.members[%d].slot must be between 0 and %d", i, cluster.MaxSlot)
		}
		if err := checkIdentity(fmt.Sprintf("spec.members[%d].machine", i), cmp.Or(member.Machine, "none"), string(member.UID)); err != nil {
			return err
		}
	}
	return nil
}

// Ignored returns a warning for each object that a person may have meant to count, and that does not.
// Workers are ignored in silence: a Machine or Node is named only if nothing says what it is.
func Ignored(objects []Object) []string {
	var warnings []string
	for _, object := range objects {
		matches := resourcesOf(object)
		if len(matches) == 0 || !slices.Contains([]string{"Machine", "Node", "Secret", v1alpha1.DNSEndpointKind.Kind}, object.Kind) {
			continue
		}
		var why string
		r := matches[0]
		isSelected := slices.ContainsFunc(matches, func(r Resource) bool { return r.Topic != AllNodes && r.selects(object) })
		switch {
		case isSelected && r.Namespace != "" && cmp.Or(object.Namespace, r.Namespace) != r.Namespace:
			why = "is ignored, because it is not in the namespace " + r.Namespace
		case !isSelected && !hasRole(object):
			why = "is not counted as a master, because it lacks the label " + r.Labels
		default:
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%s%s %s %s", object.Origin, object.Kind, object.Name, why))
	}
	return warnings
}

// IsRead reports whether a State made from an object would hold it.
func IsRead(object Object) bool {
	return slices.ContainsFunc(resourcesOf(object), func(r Resource) bool {
		placed := object
		placed.Namespace = cmp.Or(object.Namespace, r.Namespace)
		return r.covers(placed) && r.selects(object)
	})
}

func (r Resource) selects(object Object) bool {
	selector := parsedSelectors()[r.Labels]
	return selector != nil && selector.Matches(labels.Set(object.Labels))
}

var parsedSelectors = sync.OnceValue(func() map[string]labels.Selector {
	selectors := map[string]labels.Selector{}
	for _, r := range fileResources() {
		selectors[r.Labels], _ = labels.Parse(r.Labels) // FromObjects reports one that does not parse.
	}
	return selectors
})

// hasRole reports whether an object's labels show that it is knowingly not a master.
func hasRole(object Object) bool {
	for key, value := range object.Labels {
		if key != masterRole && isSlip(key, masterRole) || key != controlPlaneRole && isSlip(key, controlPlaneRole) || value != "master" && isSlip(value, "master") {
			return false
		}
	}
	return object.Kind == "Node" || slices.ContainsFunc([]string{
		"machine.openshift.io/cluster-api-machine-role", "sigs.k8s.io/cluster-api-machine-role", "cluster.x-k8s.io/set-name", "cluster.x-k8s.io/pool-name",
	}, func(key string) bool { return object.Labels[key] != "" })
}
