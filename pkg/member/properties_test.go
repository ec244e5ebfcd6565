package member

import (
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
	"github.com/master-dns/master-dns-operator/test/seeded"
)

// The choices are few, so that Machines often want the same slot or address.
var (
	anyName = rapid.SampledFrom(strings.Fields("m-0 m-0#2 m-1 m-2 m-3 n-0 n-1 a b c host-2-11"))
	anyOwn  = rapid.SampledFrom(strings.Fields(".10 .11 .12 .13 .14 .15 .16 .17 .5"))
	anyWord = rapid.SampledFrom(strings.Fields(".10 .11 .5 .6 ::10 ::11 10.0.0.1 fe80::1 external=203.0.113.1 external=203.0.113.2 external=.12 " +
		"external=10.0.0.1 Failed Provisioned deleting hook index=0 index=1 node=.10 node=.13 node=::11 notReady=1m notReady=1h cordoned"))
	anyPause    = rapid.SampledFrom([]time.Duration{time.Second, 5 * time.Minute, 23 * time.Hour, 24 * time.Hour})
	anySighting = rapid.Custom(func(r *rapid.T) string {
		machine, _, _ := strings.Cut(anyName.Draw(r, "machine"), "#")
		return fmt.Sprintf("%d=.1%d=%s", rapid.IntRange(0, 3).Draw(r, "slot"), rapid.IntRange(0, 3).Draw(r, "address"), rapid.SampledFrom([]string{machine, ""}).Draw(r, "marker"))
	})
)

// forEachDecision checks a property at each step of random histories.
func forEachDecision(t *testing.T, property func(*rapid.T, Input, Result)) {
	own := settings(t, "naming: Subdomain, ingress: {targets: [192.0.2.6]}")
	tenant, err := own.ForFleetCluster(cluster.Ref{Namespace: "a", Name: "web"})
	if err != nil {
		t.Fatal(err)
	}
	choices := []cluster.Settings{own, tenant, settings(t, "machineNetworks: [192.0.2.0/24]")}
	seeded.Check(t, func(r *rapid.T) {
		in := Input{Settings: choices[rapid.IntRange(0, len(choices)-1).Draw(r, "settings")], Now: start}
		zone := &Zone{Sightings: sightings(strings.Join(rapid.SliceOfN(anySighting, 0, 4).Draw(r, "zone"), " "))}
		providerComes := rapid.SampledFrom([]int{0, 0, 3, 10}).Draw(r, "provider")
		in.Replicas, in.Endpoints = rapid.SampledFrom([]int{0, 3}).Draw(r, "replicas"), []netip.Addr{netip.MustParseAddr("192.0.2.5")}
		bare, created := rapid.IntRange(0, 3).Draw(r, "source") == 3, map[types.UID]time.Time{}
		for i := range 20 {
			if in.Zone = zone; i < providerComes {
				in.Zone = &Zone{NoProvider: true}
			}
			in.Now = in.Now.Add(anyPause.Draw(r, "pause"))
			words := append([]string{anyName.Draw(r, "name"), anyOwn.Draw(r, "address")}, rapid.SliceOfN(anyWord, 0, 3).Draw(r, "words")...)
			change := rapid.SampledFrom([]string{"set", "set", "set", "blank", "remove"}).Draw(r, "change")
			if change == "blank" {
				words = words[:1]
			}
			m := parseMachine(strings.Join(words, " "), in.Now)
			if created[m.UID].IsZero() {
				created[m.UID] = in.Now
			}
			if m.Created = created[m.UID]; bare {
				m = asBareNode(m)
			}
			in.Machines = slices.DeleteFunc(slices.Clone(in.Machines), func(other cluster.Machine) bool { return other.Name == m.Name })
			if change != "remove" {
				in.Machines = append(in.Machines, m)
			}
			result := Decide(in)
			property(r, in, result)
			in.Previous, in.PreviousExternal = result.Internal, result.External
		}
	})
}

func inState(spec v1alpha1.DNSEndpointSpec, states ...v1alpha1.MemberState) []v1alpha1.Member {
	return slices.DeleteFunc(slices.Clone(spec.Members), func(m v1alpha1.Member) bool { return !slices.Contains(states, m.State) })
}

func named(spec v1alpha1.DNSEndpointSpec) []v1alpha1.Member {
	return inState(spec, v1alpha1.MemberActive, v1alpha1.MemberHeld)
}

func requireSame[T any](r *rapid.T, want, got T) {
	if !reflect.DeepEqual(want, got) {
		r.Fatal(cmp.Diff(want, got))
	}
}

func TestNoSlotMachineOrAddressIsUsedTwice(t *testing.T) {
	forEachDecision(t, func(r *rapid.T, _ Input, result Result) {
		var used []string
		for _, member := range named(result.Internal) {
			used = append(append(used, member.DNSName, string(member.UID)), member.Addresses...)
			if addresses := record.ParseAddresses(member.Addresses); len(addresses) == 0 || len(onePerFamily(addresses)) != len(addresses) {
				r.Fatalf("%s has the addresses %v", member.DNSName, addresses)
			}
		}
		if len(slices.Compact(slices.Sorted(slices.Values(used)))) != len(used) {
			r.Fatalf("the members are %v", used)
		}
	})
}

func TestTheOrderOfMachinesDoesNotCount(t *testing.T) {
	forEachDecision(t, func(r *rapid.T, in Input, result Result) {
		in.Machines = slices.Clone(in.Machines)
		slices.Reverse(in.Machines)
		requireSame(r, result, Decide(in))
	})
}

func TestDecidingTwiceChangesNothing(t *testing.T) {
	forEachDecision(t, func(r *rapid.T, in Input, result Result) {
		in.Previous, in.PreviousExternal = result.Internal, result.External
		again := Decide(in)
		requireSame(r, result.Internal, again.Internal)
		requireSame(r, result.External, again.External)
	})
}

func TestNoRecordChangesBeforeTheRecheck(t *testing.T) {
	forEachDecision(t, func(r *rapid.T, in Input, result Result) {
		in.Previous, in.PreviousExternal, in.Now = result.Internal, result.External, in.Now.AddDate(1, 0, 0)
		if !result.RecheckAt.IsZero() {
			in.Now = result.RecheckAt.Add(-time.Second)
		}
		requireSame(r, result.Internal.Endpoints, Decide(in).Internal.Endpoints)
	})
}

func TestTheAPIAndSRVNamesNeverEmptyAndEveryTargetResolves(t *testing.T) {
	forEachDecision(t, func(r *rapid.T, in Input, result Result) {
		var want []string
		for _, member := range named(result.Internal) {
			want = append(want, record.Name(member.DNSName).FirstLabel())
		}
		slices.Sort(want)
		api, srv := in.Settings.API(), in.Settings.SRV()
		if answers(result.Internal, api) == "none" && (answers(in.Previous, api) != "none" || len(want) > 0) {
			r.Fatal("the API name is empty")
		}
		if got := answers(result.Internal, srv); got != strings.Join(want, ",") && (got != "none" || answers(in.Previous, srv) != "none" && len(want) > 0) {
			r.Fatalf("SRV has %s, and the members are %v", got, want)
		}
	})
}

func TestANameGoesOnlyForACause(t *testing.T) {
	forEachDecision(t, func(r *rapid.T, in Input, result Result) {
		if in.Previous.ControlPlane.Provisional && !in.Zone.NoProvider {
			return // A guess was never published.
		}
		live, now := inState(result.Internal, v1alpha1.MemberActive, v1alpha1.MemberWaiting), named(result.Internal)
		active := len(inState(result.Internal, v1alpha1.MemberActive))
		for _, was := range named(in.Previous) {
			self := func(m v1alpha1.Member) bool { return m.UID == was.UID }
			if i := slices.IndexFunc(live, self); i >= 0 && len(live[i].Addresses) > 0 && !slices.ContainsFunc(now, self) {
				r.Fatalf("the live %s lost %s", was.Machine, was.DNSName)
			}
			stays := slices.ContainsFunc(now, func(m v1alpha1.Member) bool { return m.Slot == was.Slot || self(m) })
			exists := slices.ContainsFunc(in.Machines, func(m cluster.Machine) bool { return m.UID == was.UID })
			taken := slices.ContainsFunc(slices.Concat(live, now), func(m v1alpha1.Member) bool {
				return overlap(record.ParseAddresses(m.Addresses), record.ParseAddresses(was.Addresses))
			})
			expired := was.State == v1alpha1.MemberHeld && in.Now.Sub(was.Since.Time) >= 24*time.Hour && active > len(now)-active
			full := active > 0 && len(now) >= int(result.Internal.ControlPlane.Size)
			if !stays && !exists && !taken && !expired && !full {
				r.Fatalf("%s went", was.DNSName)
			}
		}
	})
}

func TestNamesStayInTheirDomainAndNothingInternalIsExternal(t *testing.T) {
	forEachDecision(t, func(r *rapid.T, in Input, result Result) {
		source := parseSpec(result.Internal)
		internal := slices.Clone(in.Settings.VIPs())
		for _, claim := range source.Claims {
			if !claim.Name.In(in.Settings.Enclosing()) || len(source.Problems) > 0 {
				r.Fatalf("got the name %s, and the problems %v", claim.Name, source.Problems)
			}
			if claim.Role == cluster.Member {
				internal = append(internal, record.AddressesOf(claim.Sets)...)
			}
		}
		for _, m := range in.Machines {
			for _, entry := range m.Addresses {
				if entry.Internal {
					internal = append(internal, netip.MustParseAddr(entry.Text))
				}
			}
		}
		for _, claim := range parseSpec(result.External).Claims {
			if addresses := record.AddressesOf(claim.Sets); claim.Name != in.Settings.API() || overlap(addresses, internal) ||
				slices.ContainsFunc(addresses, in.Settings.InMachineNetworks) {
				r.Fatalf("the External view has %v", claim.Sets)
			}
		}
	})
}
