package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Source is a parsed DNSEndpoint. Once made it is never changed, so it can be shared.
type Source struct {
	Name     string
	View     v1alpha1.View
	Created  time.Time
	Revision record.Revision
	Paused   bool
	// Provisional says that its slots have yet to be compared with a zone.
	Provisional bool
	// Newest is the latest creation time of any member so far.
	Newest record.Holder
	// Claims has one entry for each name, sorted by name.
	Claims []Claim
	// Problems are the endpoints that cannot be published.
	Problems []Problem
	// Dropped are names that the object itself shows it once had: retired slots, and names left in its status.
	Dropped []record.Name
	// Pins are those that its status shows. They stand in until a zone has been read.
	Pins map[record.Name]record.Pin
}

// Claim is what a DNSEndpoint wants at one name.
type Claim struct {
	Name record.Name
	// Sets are sorted by type.
	Sets []record.Set
	// Incomplete means that an endpoint of this name is invalid, so a type's absence from Sets says nothing.
	Incomplete bool
	Role       Role
	// Holder guards the name against an etcd restore. Held says that the Machine is gone.
	Holder record.Holder
	Held   bool
	// UID tells the Machine from another of the same name and second.
	UID types.UID
}

// Role is what a name does for a control plane.
type Role int

// The roles. Only the operator's DNSEndpoints have any but Plain.
const (
	Plain Role = iota
	Member
	Discovery
	APIServer
)

// Problem is an endpoint that cannot be published.
type Problem struct {
	// Name and Type are as they were written.
	Name, Type string
	Err        error
}

// IsOperatorSource reports whether the operator writes the DNSEndpoint of this name.
func IsOperatorSource(name string) bool {
	_, isFleet := FleetRef(name)
	return isFleet || name == v1alpha1.Nodes || IsOwnSource(name)
}

// IsOwnSource reports whether the DNSEndpoint of this name has this cluster's control-plane names.
func IsOwnSource(name string) bool {
	return name == v1alpha1.Masters || name == v1alpha1.MastersExternal
}

// ByPrecedence orders sources by who wins a name: this cluster's, the operator's others, then the older.
func ByPrecedence(a, b *Source) int {
	rank := func(s *Source) int {
		return slices.Index([]bool{IsOwnSource(s.Name), IsOperatorSource(s.Name), true}, true)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Created.Compare(b.Created), cmp.Compare(a.Name, b.Name))
}

// Claim returns the source's claim on a name.
func (s *Source) Claim(name record.Name) (*Claim, bool) {
	i, ok := slices.BinarySearchFunc(s.Claims, name, func(c Claim, n record.Name) int { return cmp.Compare(c.Name, n) })
	if !ok {
		return nil, false
	}
	return &s.Claims[i], true
}

// ParseSource parses a DNSEndpoint. A bad endpoint becomes a Problem, and spoils no other.
func ParseSource(object *v1alpha1.DNSEndpoint, defaultTTL uint32) *Source {
	uid, _, _ := strings.Cut(string(object.UID), "-")
	s := &Source{
		Name: object.Name, View: object.Spec.View.OrDefault(), Created: object.CreationTimestamp.Time,
		Revision: record.Revision{Object: uid, Generation: object.Generation},
		Paused:   object.Spec.ControlPlane.Paused, Newest: record.Holder{Created: object.Spec.ControlPlane.Newest.UTC()},
		Provisional: object.Spec.ControlPlane.Provisional,
	}
	claims := map[record.Name]*Claim{}
	for _, endpoint := range object.Spec.Endpoints {
		name, err := parseOwnedName(endpoint.DNSName)
		if err == nil {
			if claims[name] == nil {
				claims[name] = &Claim{Name: name}
			}
			err = claims[name].add(endpoint, defaultTTL)
		}
		if err != nil {
			s.Problems = append(s.Problems, Problem{Name: endpoint.DNSName, Type: endpoint.RecordType, Err: err})
		}
	}
	s.Claims = make([]Claim, 0, len(claims))
	for _, claim := range claims {
		slices.SortFunc(claim.Sets, record.Compare)
		s.Claims = append(s.Claims, *claim)
	}
	slices.SortFunc(s.Claims, func(a, b Claim) int { return cmp.Compare(a.Name, b.Name) })
	if IsOperatorSource(s.Name) && s.Name != v1alpha1.Nodes {
		s.assignRoles(object.Spec)
	}
	s.findDropped(object)
	s.findPins(object.Status.Records)
	return s
}

func parseOwnedName(text string) (record.Name, error) {
	name, err := record.ParseName(text)
	if err != nil {
		return "", err
	}
	if _, isMarker := record.MarkedName(name); isMarker {
		return "", fmt.Errorf("name %q is reserved for ownership markers", text)
	}
	if len(name) > record.MaxMarkedNameLength {
		return "", fmt.Errorf("name %.40q... is longer than %d characters, and leaves no room for its marker", text, record.MaxMarkedNameLength)
	}
	return name, nil
}

func (c *Claim) add(endpoint v1alpha1.Endpoint, defaultTTL uint32) error {
	set, err := parseSet(c.Name, endpoint, defaultTTL)
	if err == nil {
		err = c.checkFits(set)
	}
	if err != nil {
		c.Incomplete = true
		return err
	}
	if i := slices.IndexFunc(c.Sets, func(s record.Set) bool { return s.Type == set.Type }); i >= 0 {
		c.Sets[i].Values = slices.Compact(slices.Sorted(slices.Values(append(c.Sets[i].Values, set.Values...))))
	} else {
		c.Sets = append(c.Sets, set)
	}
	return nil
}

func (c *Claim) checkFits(set record.Set) error {
	for _, other := range c.Sets {
		if (other.Type == record.CNAME || set.Type == record.CNAME) && !other.SameValues(set) {
			return errors.New("a CNAME can share its name with no other record; remove one of the endpoints")
		}
		if other.Type == set.Type && len(other.Values)+len(set.Values) > v1alpha1.MaxTargets {
			return fmt.Errorf("the name has more than %d targets of this type", v1alpha1.MaxTargets)
		}
	}
	return nil
}

func parseSet(name record.Name, endpoint v1alpha1.Endpoint, defaultTTL uint32) (record.Set, error) {
	switch {
	case endpoint.SetIdentifier != "":
		return record.Set{}, errors.New("routing policies are not supported; remove setIdentifier")
	case endpoint.RecordTTL < 0 || endpoint.RecordTTL > math.MaxInt32:
		return record.Set{}, fmt.Errorf("recordTTL %d must be between 0 and %d", endpoint.RecordTTL, math.MaxInt32)
	case len(endpoint.Targets) > v1alpha1.MaxTargets:
		return record.Set{}, fmt.Errorf("the record has %d targets, and the limit is %d", len(endpoint.Targets), v1alpha1.MaxTargets)
	}
	kind := record.Type(strings.ToUpper(strings.TrimSpace(endpoint.RecordType)))
	set, err := record.NewSet(name, kind, cmp.Or(uint32(endpoint.RecordTTL), defaultTTL), endpoint.Targets...)
	if err == nil && kind == record.CNAME && set.Values[0] == string(name) {
		err = errors.New("the CNAME points at itself")
	}
	for _, option := range endpoint.ProviderSpecific {
		set.Options = append(set.Options, record.Option(option))
	}
	return set, err
}

func (s *Source) assignRoles(spec v1alpha1.DNSEndpointSpec) {
	for i := range s.Claims {
		switch claim := &s.Claims[i]; {
		case IsSRVName(claim.Name):
			claim.Role, claim.Holder = Discovery, s.Newest
		case IsAPIName(claim.Name) && s.View == v1alpha1.External:
			// The External view has no member names that would show an etcd restore.
			claim.Role, claim.Holder = APIServer, s.Newest
		case IsAPIName(claim.Name):
			claim.Role = APIServer
		case IsMemberName(claim.Name):
			claim.Role = Member
		}
	}
	for _, member := range spec.Members {
		claim, ok := s.Claim(record.FoldName(member.DNSName))
		if ok && (member.State == v1alpha1.MemberActive || member.State == v1alpha1.MemberHeld) {
			claim.Holder = record.Holder{Machine: member.Machine, Created: member.HolderTime().UTC()}
			claim.Held, claim.UID = member.State == v1alpha1.MemberHeld, member.UID
		}
	}
}

func (s *Source) findDropped(object *v1alpha1.DNSEndpoint) {
	add := func(text string) {
		if name, err := parseOwnedName(text); err == nil {
			if _, claimed := s.Claim(name); !claimed && !slices.Contains(s.Dropped, name) {
				s.Dropped = append(s.Dropped, name)
			}
		}
	}
	for _, member := range object.Spec.Members {
		if member.State == v1alpha1.MemberRetired {
			add(member.DNSName)
		}
	}
	for _, status := range object.Status.Records {
		add(status.Name)
	}
}

func (s *Source) findPins(records []v1alpha1.RecordStatus) {
	for _, status := range records {
		targets, err := record.ParseTargets(status.Targets)
		if !status.Pinned || !record.Type(status.Type).IsHost() || err != nil {
			continue
		}
		if s.Pins == nil {
			s.Pins = map[record.Name]record.Pin{}
		}
		// A pin on both families is two records.
		name := record.FoldName(status.Name)
		targets.Addresses = append(s.Pins[name].Targets.Addresses, targets.Addresses...)
		s.Pins[name] = record.Pin{Targets: targets, At: status.PinnedAt.UTC()}
	}
}

// Endpoints returns sets in a DNSEndpoint's form. An SRV target has its final dot, as external-dns asks.
func Endpoints(sets []record.Set) []v1alpha1.Endpoint {
	var endpoints []v1alpha1.Endpoint
	for _, set := range sets {
		endpoint := v1alpha1.Endpoint{DNSName: string(set.Name), RecordType: string(set.Type), RecordTTL: int64(set.TTL), Targets: set.Values}
		if set.Type == record.SRV || set.Type == record.TXT {
			endpoint.Targets = set.ZoneValues()
		}
		for _, option := range set.Options {
			endpoint.ProviderSpecific = append(endpoint.ProviderSpecific, v1alpha1.ProviderOption(option))
		}
		endpoints = append(endpoints, endpoint)
	}
	return endpoints
}
