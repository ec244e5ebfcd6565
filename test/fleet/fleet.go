// Package fleet stands in for Cluster API's controllers: it makes, rolls and deletes many clusters, and says
// whether a zone is right for them.
package fleet

import (
	"context"
	"fmt"
	"net/netip"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/test/lab"
)

const (
	// Spec is the part of the config that publishes every cluster, and lets all of them go at once.
	Spec = "fleet: {clusterSelector: {}}\nmaxDeletedPercent: 100"
	// Replicas is the size of each control plane.
	Replicas = 3
	// Names is how many each cluster has: its members, SRV, api and api-int.
	Names = Replicas + 3

	perNamespace = 50
	workers      = 8
)

// Fleet makes clusters in a management cluster.
type Fleet struct {
	t        lab.T
	api      *lab.Cluster
	clusters int
	machines atomic.Uint32
}

// Cluster is one of a Fleet's.
type Cluster struct {
	Namespace, Name string
	// Machines are oldest first.
	Machines []Machine
}

// Machine is a control-plane Machine with no index in its name, as a KubeadmControlPlane makes them.
type Machine struct {
	Name, Address string
	// member is the name that Check first found it under.
	member string
}

// New installs Cluster API's CRDs.
func New(t lab.T, api *lab.Cluster) *Fleet {
	t.Helper()
	api.InstallCRDs(lab.ClusterAPIClusters, lab.ClusterAPIMachines)
	return &Fleet{t: t, api: api}
}

// Domain returns what the cluster's names lie under.
func (c *Cluster) Domain() string { return c.Name + "." + c.Namespace + ".example.test" }

// EndpointName returns the name of the cluster's DNSEndpoint.
func (c *Cluster) EndpointName() string { return "fleet." + c.Namespace + "." + c.Name }

// Add makes more clusters. Every namespace has the same names in it.
func (f *Fleet) Add(count int) []*Cluster {
	f.t.Helper()
	clusters := make([]*Cluster, count)
	for i := range clusters {
		clusters[i] = &Cluster{Namespace: fmt.Sprint("team", f.clusters/perNamespace), Name: fmt.Sprint("web", f.clusters%perNamespace)}
		if f.clusters%perNamespace == 0 {
			f.api.Apply(lab.Namespace(clusters[i].Namespace))
		}
		f.clusters++
	}
	Each(f.t, clusters, func(c *Cluster) error {
		err := Create(f.api, lab.ClusterAPICluster(c.Namespace, c.Name, false))
		for err == nil && len(c.Machines) < Replicas {
			err = f.addMachine(c)
		}
		return err
	})
	return clusters
}

// Roll replaces the oldest Machine of each cluster. The successor comes first.
func (f *Fleet) Roll(clusters []*Cluster) {
	f.t.Helper()
	Each(f.t, clusters, func(c *Cluster) error {
		if err := f.addMachine(c); err != nil {
			return err
		}
		return f.deleteMachine(c)
	})
}

// Delete deletes clusters, and then their Machines.
func (f *Fleet) Delete(clusters []*Cluster) {
	f.t.Helper()
	Each(f.t, clusters, func(c *Cluster) error {
		err := f.delete("Cluster", c.Namespace, c.Name)
		for err == nil && len(c.Machines) > 0 {
			err = f.deleteMachine(c)
		}
		return err
	})
}

func (f *Fleet) addMachine(c *Cluster) error {
	n := f.machines.Add(1)
	m := Machine{Name: fmt.Sprintf("%s-m%06d", c.Name, n), Address: netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)}).String()}
	c.Machines = append(c.Machines, m)
	return Create(f.api, lab.Machine{Name: m.Name, Addresses: []string{m.Address}}.ClusterAPI(c.Namespace, c.Name))
}

func (f *Fleet) deleteMachine(c *Cluster) error {
	oldest := c.Machines[0]
	c.Machines = c.Machines[1:]
	return f.delete("Machine", c.Namespace, oldest.Name)
}

func (f *Fleet) delete(kind, namespace, name string) error {
	return f.api.Client.Delete(context.Background(), &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": kind, "metadata": map[string]any{"namespace": namespace, "name": name},
	}})
}

// Create makes an object from YAML, and then its status if that is still to do. It costs the API server less than Apply.
func Create(api *lab.Cluster, document string) error {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(document), &object.Object); err != nil {
		return err
	}
	status := object.Object["status"]
	if err := api.Client.Create(context.Background(), object); err != nil || status == nil || object.GetKind() == "Node" {
		return err
	}
	object.Object["status"] = status
	return api.Client.Status().Update(context.Background(), object)
}

// Each does something for every item, several at a time, and stops the test on an error.
func Each[T any](t lab.T, items []T, do func(T) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(workers)
	for _, item := range items {
		group.Go(func() error { return do(item) })
	}
	lab.Must(t, group.Wait())
}
