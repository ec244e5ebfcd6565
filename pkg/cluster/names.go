package cluster

import (
	"strconv"
	"strings"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

const (
	srvLabels = "_etcd-server-ssl._tcp"
	// MaxSlot is the highest slot: a name's last part gives at most two digits.
	MaxSlot = 99
)

// Names makes one cluster's DNS names.
type Names struct {
	Cluster string
	Base    record.Name
	Naming  v1alpha1.Naming
}

// Domain returns <cluster>.<base>.
func (n Names) Domain() record.Name { return n.Base.Child(n.Cluster) }

// Enclosing returns the longest name that all the cluster's names lie in.
func (n Names) Enclosing() record.Name {
	if n.Naming == v1alpha1.Subdomain {
		return n.Domain()
	}
	return n.Base
}

// Host returns the full name for a short one, such as "etcd-0" or "api".
func (n Names) Host(short string) record.Name {
	if n.Naming == v1alpha1.Subdomain {
		return n.Domain().Child(short)
	}
	return n.Base.Child(n.Cluster + "-" + short)
}

// Member returns a slot's name.
func (n Names) Member(slot int) record.Name { return n.Host("etcd-" + strconv.Itoa(slot)) }

// Slot is the inverse of Member.
func (n Names) Slot(name record.Name) (int, bool) {
	label := name.FirstLabel()
	slot, err := strconv.Atoi(label[strings.LastIndexByte(label, '-')+1:])
	return slot, err == nil && slot <= MaxSlot && name == n.Member(slot)
}

// SRV returns the name that etcd discovers its peers by.
func (n Names) SRV() record.Name { return n.Domain().Child(srvLabels) }

// API returns the API server's name.
func (n Names) API() record.Name { return n.Host("api") }

// APIInt returns the internal API name, which only Subdomain naming has.
func (n Names) APIInt() (record.Name, bool) {
	return n.Host("api-int"), n.Naming == v1alpha1.Subdomain
}

// Ingress returns the wildcard for routes.
func (n Names) Ingress() record.Name { return n.Domain().Child("*.apps") }

// checkLength tries the name that is longest, and the one with the longest label.
func (n Names) checkLength() error {
	for _, name := range []record.Name{n.SRV(), n.Member(MaxSlot)} {
		if _, err := parseOwnedName(string(name)); err != nil {
			return err
		}
	}
	return nil
}

// SRVValue returns a member's entry in the SRV set.
func SRVValue(member record.Name) string { return "0 10 2380 " + string(member) }

// IsSRVName reports whether name is any cluster's etcd discovery name.
func IsSRVName(name record.Name) bool { return strings.HasPrefix(string(name), srvLabels+".") }

// IsMemberName reports whether name has the shape of a member's, under either naming and any domain.
func IsMemberName(name record.Name) bool {
	stem := strings.TrimRight(name.FirstLabel(), "0123456789")
	return stem != name.FirstLabel() && strings.HasSuffix("-"+stem, "-etcd-")
}

// IsAPIName reports whether name has the shape of an API name, under either naming and any domain.
func IsAPIName(name record.Name) bool {
	label := name.FirstLabel()
	return label == "api" || label == "api-int" || strings.HasSuffix(label, "-api")
}

// SRVOf returns the discovery name of the cluster that a member's name belongs to, under either naming.
func SRVOf(member record.Name) (record.Name, bool) {
	if !IsMemberName(member) {
		return "", false
	}
	domain := member.Parent()
	if i := strings.LastIndex(member.FirstLabel(), "-etcd-"); i > 0 {
		domain = domain.Child(member.FirstLabel()[:i])
	}
	return domain.Child(srvLabels), true
}
