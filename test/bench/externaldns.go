//go:build linux

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/external-dns/endpoint"

	"github.com/master-dns/master-dns-operator/test/fleet"
	"github.com/master-dns/master-dns-operator/test/lab"
)

const externalDNSAPI = "externaldns.k8s.io/v1alpha1"

// tuning is a way to run external-dns.
type tuning struct {
	name, flags string
	// gap lets one change arrive before the next is made, except by default, where many share one interval.
	gap time.Duration
}

// Its loop ticks once a second, and any shorter interval makes it run on every tick.
const everySecond = "--interval=100ms --kube-api-qps=1000 --kube-api-burst=1000 "

var (
	byDefault   = tuning{"external-dns, defaults", "", usualGap}
	withEvents  = tuning{"external-dns, events", "--events", 9 * time.Second}
	shortCaches = tuning{"external-dns, 1 s, 45 s caches", everySecond + "--txt-cache-interval=45s --aws-zones-cache-duration=1h", usualGap}
	longCaches  = tuning{"external-dns, 1 s, 1 h caches", everySecond + "--txt-cache-interval=1h --aws-zones-cache-duration=1h", usualGap}
)

// externalDNS is a running one.
type externalDNS struct {
	*lab.Process
	metrics string
}

func (w *world) startExternalDNS(t tuning, env []string, flags ...string) externalDNS {
	metrics := lab.FreeAddress(w.b)
	return externalDNS{lab.Start(w.b, env, w.b.peer("external-dns"), slices.Concat(flags, strings.Fields(t.flags), []string{
		"--kubeconfig=" + w.Kubeconfig, "--metrics-address=" + metrics, "--policy=sync", "--txt-owner-id=bench",
		"--managed-record-types=A", "--managed-record-types=SRV",
	})...), metrics}
}

func fromCRD(namespace string, flags ...string) []string {
	return append(flags, "--source=crd", "--namespace="+namespace)
}

func toBIND(bind *lab.BIND) []string {
	return []string{
		"--provider=rfc2136", "--rfc2136-host=127.0.0.1", "--rfc2136-port=" + port(bind.Address), "--rfc2136-zone=" + zoneName,
		"--rfc2136-axfr", "--rfc2136-tsig-keyname=" + string(bind.Secret["name"]), "--rfc2136-tsig-secret=" + string(bind.Secret["secret"]),
		"--rfc2136-tsig-secret-alg=" + string(bind.Secret["algorithm"]),
	}
}

// endpointsOf returns, as JSON, the records that our operator would publish for a cluster with these members.
func endpointsOf(domain string, addresses []string) []byte {
	var endpoints []*endpoint.Endpoint
	add := func(name, kind string, targets ...string) {
		endpoints = append(endpoints, &endpoint.Endpoint{DNSName: name + "." + domain, RecordType: kind, RecordTTL: 60, Targets: targets})
	}
	var members []string
	for slot, address := range addresses {
		add(fmt.Sprint("etcd-", slot), "A", address)
		members = append(members, fmt.Sprintf("0 10 2380 etcd-%d.%s.", slot, domain))
	}
	add("_etcd-server-ssl._tcp", "SRV", members...)
	add("api", "A", addresses...)
	add("api-int", "A", addresses...)
	text, _ := json.Marshal(endpoints)
	return text
}

// giveExternalDNS makes a namespace with one of its DNSEndpoints for each domain: it has no source for Machines.
// It returns a lane's change, for member 0 of the first.
func (w *world) giveExternalDNS(namespace string, domains ...string) func(string) {
	w.Apply(lab.Namespace(namespace))
	fleet.Each(w.b, domains, func(domain string) error {
		return fleet.Create(w.Cluster, fmt.Sprintf("{apiVersion: %s, kind: DNSEndpoint, metadata: {namespace: %s, name: %s}, spec: {endpoints: %s}}",
			externalDNSAPI, namespace, domain, endpointsOf(domain, masterAddresses)))
	})
	return func(address string) {
		patch := fmt.Appendf(nil, `{"spec": {"endpoints": %s}}`, endpointsOf(domains[0], append([]string{address}, masterAddresses[1:]...)))
		target := object(externalDNSAPI, "DNSEndpoint", namespace, domains[0])
		lab.Must(w.b, w.Client.Patch(context.Background(), target, client.RawPatch(types.MergePatchType, patch)))
	}
}
