package plan

import (
	"fmt"
	"slices"

	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

// link makes sure that no SRV set ever points at a name that does not resolve: one bad target fails etcd's discovery.
func (p *planner) link(steps []Step) {
	byName := make(map[record.Name]*Step, len(steps))
	for i := range steps {
		byName[steps[i].Name] = &steps[i]
	}
	for i := range steps {
		if steps[i].Verdict == Write {
			p.awaitTargets(&steps[i], byName)
		}
	}
	for i := range steps {
		p.protectTargets(&steps[i], byName)
	}
	for _, item := range p.Items {
		pointer := item.TargetOf
		if srv, isMember := cluster.SRVOf(item.Name); isMember && byName[srv] == nil && slices.Contains(srvHosts(p.Found[srv]), item.Name) {
			pointer = srv
		}
		if step := byName[item.Name]; pointer != "" && step.Verdict == Delete && !p.Removed {
			step.block("the SRV record %s still points at it; take it out of that first", pointer)
		}
	}
}

func (p *planner) awaitTargets(srv *Step, byName map[record.Name]*Step) {
	had := srvHosts(srv.Before)
	for _, host := range srvHosts(srv.After) {
		switch target := byName[host]; {
		case target == nil || target == srv || slices.Contains(had, host) || resolves(p.Found[host]):
		case target.Verdict == Write && resolves(target.After):
			srv.Needs = append(srv.Needs, host)
		case target.Verdict != Gone:
			srv.block("it waits for its target %s to be published", host)
			return
		}
	}
}

func (p *planner) protectTargets(srv *Step, byName map[record.Name]*Step) {
	writes := srv.Verdict == Write || srv.Verdict == Delete
	for _, host := range srvHosts(slices.Concat(p.Found[srv.Name], srv.After)) {
		switch target := byName[host]; {
		case target == nil || target == srv || target.Verdict != Delete || resolves(target.After):
		case writes && (!slices.Contains(srvHosts(srv.After), host) || p.Removed):
			target.Needs = append(target.Needs, srv.Name)
		case !p.Removed:
			target.block("it waits to leave the SRV record %s", srv.Name)
		}
	}
}

func (s *Step) block(format string, other record.Name) {
	s.Verdict, s.Why, s.After, s.Changes, s.Needs = Blocked, fmt.Sprintf(format, other), s.Before, nil, nil
}

func srvHosts(sets []record.Set) []record.Name {
	var hosts []record.Name
	for _, set := range sets {
		if set.Type == record.SRV {
			hosts = append(hosts, set.Hosts()...)
		}
	}
	return hosts
}

func resolves(sets []record.Set) bool {
	return slices.ContainsFunc(sets, func(s record.Set) bool { return s.Type.IsHost() })
}
