package route53

import (
	"cmp"
	"context"
	"path"
	"strconv"
	"strings"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// The providerSpecific entries that count here. They are external-dns's.
const (
	optionAlias          = "alias"
	optionEvaluateHealth = "aws/evaluate-target-health"
	optionTargetZone     = "aws/target-hosted-zone"
)

// Adapt turns a CNAME to a load balancer, or one that asks for it, into an alias A.
func (z *zone) Adapt(_ context.Context, sets []record.Set) ([]record.Set, error) {
	adapted := make([]record.Set, len(sets))
	for i, set := range sets {
		if alias, ok := z.aliasFor(set); ok {
			set = record.Set{Name: set.Name, Type: record.A, Alias: alias}
		}
		set.Options = nil
		adapted[i] = set
	}
	return adapted, nil
}

// aliasFor leaves the ZoneID empty where it is unknown. Apply then rejects that one set.
func (z *zone) aliasFor(set record.Set) (record.Alias, bool) {
	if set.Type != record.CNAME || len(set.Values) != 1 {
		return record.Alias{}, false
	}
	alias := record.Alias{Target: aliasTarget(record.A, record.Name(set.Values[0]))}
	alias.EvaluateHealth, _ = strconv.ParseBool(option(set, optionEvaluateHealth))
	alias.ZoneID = loadBalancerZone(alias.Target)
	if id := option(set, optionTargetZone); id != "" {
		alias.ZoneID = path.Base(id)
	}
	wanted, err := strconv.ParseBool(option(set, optionAlias))
	if err != nil {
		// GovCloud's installer uses CNAMEs, so there an alias is made only on request.
		wanted = alias.ZoneID != "" && !strings.Contains(string(alias.Target), ".us-gov-")
	}
	if alias.Target.In(z.info.Apex) {
		alias.ZoneID = cmp.Or(alias.ZoneID, z.id)
	}
	return alias, wanted
}

func option(set record.Set, name string) string {
	for _, option := range set.Options {
		if option.Name == name {
			return option.Value
		}
	}
	return ""
}

// aliasTarget drops the prefix that the console adds to a load balancer's name. It changes no A answer.
func aliasTarget(kind record.Type, target record.Name) record.Name {
	if kind == record.A && target.FirstLabel() == "dualstack" && loadBalancerZone(target) != "" {
		return target.Parent()
	}
	return target
}

// loadBalancerZone returns the hosted zone of NAME.REGION.elb.amazonaws.com or NAME.elb.REGION.amazonaws.com.
func loadBalancerZone(host record.Name) string {
	rest, ok := strings.CutSuffix(strings.TrimSuffix(string(host), ".cn"), ".amazonaws.com")
	labels := strings.Split(rest, ".")
	if !ok || len(labels) < 3 {
		return ""
	}
	switch first, second := labels[len(labels)-2], labels[len(labels)-1]; {
	case second == "elb":
		return loadBalancerZones[first].application
	case first == "elb":
		return loadBalancerZones[second].network
	}
	return ""
}
