// Package operator_test drives the built operator, under its own ServiceAccount, against a real API server
// and the model of Route53.
package operator_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

const (
	domain  = ".example.test"
	srvName = "_etcd-server-ssl._tcp.c"
	route53 = "providers: [{name: aws, route53: {zoneID: Z1}}]"
)

// world is a cluster with the manifests applied, and an AWS account with the zone example.test.
// Names in its methods are relative to that zone.
type world struct {
	*lab.Cluster
	t        *testing.T
	aws      *route53model.Model
	zone     *route53model.Zone
	operator *lab.Operator
	barriers int
}

func newWorld(t *testing.T, crds ...lab.CRD) *world {
	t.Helper()
	t.Parallel()
	aws := route53model.Start(t)
	return join(t, aws, aws.AddZone(route53model.ZoneSpec{ID: "Z1", Name: "example.test", Private: true}), crds...)
}

// join starts another cluster that shares an account.
func join(t *testing.T, aws *route53model.Model, zone *route53model.Zone, crds ...lab.CRD) *world {
	t.Helper()
	w := &world{Cluster: lab.StartCluster(t), t: t, aws: aws, zone: zone}
	w.Install("manifests")
	if len(crds) > 0 {
		w.InstallCRDs(crds...)
	}
	w.Apply(lab.Namespace("openshift-machine-api"))
	return w
}

// running returns a world in which c-master-0 to 2 have been published.
func running(t *testing.T, spec ...string) *world {
	t.Helper()
	w := newWorld(t, lab.OpenShiftMachines)
	w.Apply(lab.ThreeMasters()...)
	w.start(spec...)
	w.awaitMembers("0=192.0.2.10 1=192.0.2.11 2=192.0.2.12")
	w.AwaitReady("masters")
	return w
}

// configure applies the config. It has the one Route53 provider unless spec names others.
func (w *world) configure(spec ...string) {
	w.t.Helper()
	if !slices.ContainsFunc(spec, func(line string) bool { return strings.HasPrefix(line, "providers:") }) {
		spec = append(spec, route53)
	}
	w.Apply(lab.Config(spec...))
}

func (w *world) start(spec ...string) {
	w.t.Helper()
	w.configure(spec...)
	w.operator = w.StartOperator(w.aws.Env())
}

func (w *world) restart() {
	w.t.Helper()
	w.operator.Stop()
	w.operator = w.StartOperator(w.aws.Env())
}

func (w *world) put(name, kind string, values ...string) {
	w.zone.Put(route53model.Set{Name: name + domain, Type: kind, TTL: 60, Values: values})
}

func (w *world) has(name, kind string, want ...string) error {
	if got := w.zone.Values(name+domain, kind); !slices.Equal(got, want) {
		return fmt.Errorf("%s %s is %q, want %q", name, kind, got, want)
	}
	return nil
}

func (w *world) await(name, kind string, want ...string) {
	w.t.Helper()
	lab.Eventually(w.t, func() error { return w.has(name, kind, want...) })
}

func (w *world) expect(name, kind string, want ...string) {
	w.t.Helper()
	lab.Must(w.t, w.has(name, kind, want...))
}

// members returns the member names' addresses as "SLOT=ADDRESS ...", and an error unless SRV lists exactly those names.
func (w *world) members(nameFormat, srv string) (string, error) {
	var members, targets []string
	for slot := range 30 {
		name := fmt.Sprintf(nameFormat, slot) + domain
		if values := slices.Concat(w.zone.Values(name, "A"), w.zone.Values(name, "AAAA")); len(values) > 0 {
			members, targets = append(members, fmt.Sprintf("%d=%s", slot, strings.Join(values, ","))), append(targets, "0 10 2380 "+name+".")
		}
	}
	return strings.Join(members, " "), w.has(srv, "SRV", targets...)
}

func (w *world) awaitMembersOf(nameFormat, srv, want string) {
	w.t.Helper()
	lab.Eventually(w.t, func() error {
		got, err := w.members(nameFormat, srv)
		if got != want {
			return fmt.Errorf("the members are %q, want %q; %s", got, want, w.describe("masters"))
		}
		return err
	})
}

func (w *world) awaitMembers(want string) {
	w.t.Helper()
	w.awaitMembersOf("c-etcd-%d", srvName, want)
}

// describe returns a DNSEndpoint's status as text, or the config's for "instance".
func (w *world) describe(name string) string {
	var text []byte
	if name == v1alpha1.ConfigName {
		config, _ := w.OperatorConfig()
		text, _ = yaml.Marshal(config.Status)
	} else {
		object, _ := w.Endpoint(name)
		text, _ = yaml.Marshal(object.Status)
	}
	return strings.Join(strings.Fields(string(text)), " ")
}

// awaitStatus waits until a status says all of these things.
func (w *world) awaitStatus(name string, fragments ...string) {
	w.t.Helper()
	lab.Eventually(w.t, func() error {
		text := w.describe(name)
		for _, fragment := range fragments {
			if !strings.Contains(text, fragment) {
				return fmt.Errorf("the status of %s lacks %q: %s", name, fragment, text)
			}
		}
		return nil
	})
}

// awaitSilence waits until an object no longer speaks of something.
func (w *world) awaitSilence(name, about string) {
	w.t.Helper()
	lab.Eventually(w.t, func() error {
		if status := w.describe(name); strings.Contains(status, about) {
			return fmt.Errorf("it still speaks of %s: %s", about, status)
		}
		return nil
	})
}

// awaitCondition waits until the config has a condition for its current generation.
func (w *world) awaitCondition(kind string, status metav1.ConditionStatus, reason string) {
	w.t.Helper()
	lab.Eventually(w.t, func() error {
		config, err := w.OperatorConfig()
		c := meta.FindStatusCondition(config.Status.Conditions, kind)
		if err == nil && (c == nil || c.Status != status || c.Reason != reason || c.ObservedGeneration != config.Generation) {
			err = fmt.Errorf("want %s=%s (%s): %s", kind, status, reason, w.describe("instance"))
		}
		return err
	})
}

// barrier returns when a change made now has gone through the provider's queue, so that what has not happened
// by then has had its chance.
func (w *world) barrier() {
	w.t.Helper()
	w.barriers++
	address := fmt.Sprintf("198.51.100.%d", w.barriers)
	w.Apply(lab.DNSEndpoint("barrier", "barrier"+domain+" A "+address))
	w.await("barrier", "A", address)
	w.AwaitReady("barrier")
}

// changes returns each accepted change to a name, with "" for any name but the barrier's, from a batch on.
func (w *world) changes(from int, name string) []string {
	var changes []string
	for _, batch := range w.aws.Batches()[from:] {
		for _, change := range batch.Changes {
			if got := strings.TrimSuffix(change.Set.Name, "."); got == name+domain || name == "" && !strings.Contains(got, "barrier") {
				changes = append(changes, fmt.Sprintf("%s %s %s %v", change.Action, got, change.Set.Type, change.Set.Values))
			}
		}
	}
	return changes
}

// untouched returns a check that nothing has been written to a name, or with "" to any, since now.
func (w *world) untouched(name string) func() {
	from := len(w.aws.Batches())
	return func() {
		w.t.Helper()
		w.barrier()
		if changes := w.changes(from, name); len(changes) > 0 {
			w.t.Fatalf("unexpected writes:\n%s", strings.Join(changes, "\n"))
		}
	}
}

// neverWithout fails the test if any write from now on leaves one of these names with no address.
func (w *world) neverWithout(names ...string) {
	w.aws.OnBatch(func(route53model.Batch) {
		for _, name := range names {
			if len(w.zone.Values(name+domain, "A")) == 0 {
				w.t.Errorf("%s stopped resolving", name)
			}
		}
	})
}

// replace destroys a Machine, and makes another.
func (w *world) replace(old, successor string) {
	w.t.Helper()
	w.Delete(old)
	w.Apply(successor)
}

// confirm gives consent to the deletions that wait, once there are so many.
func (w *world) confirm(count int32) {
	w.t.Helper()
	lab.Eventually(w.t, func() error {
		config, err := w.OperatorConfig()
		if err != nil || len(config.Status.Providers) == 0 || config.Status.Providers[0].Waiting == nil || config.Status.Providers[0].Waiting.Count != count {
			return fmt.Errorf("want %d deletions waiting: %s", count, w.describe("instance"))
		}
		w.annotate(v1alpha1.ConfirmAnnotation, config.Status.Providers[0].Waiting.Plan)
		return nil
	})
}

func (w *world) annotate(key, value string) {
	w.t.Helper()
	w.Kubectl("", "annotate", "--overwrite", "mdnsconfig", "instance", key+"="+value).OK(w.t)
}

func (w *world) recheck() {
	w.t.Helper()
	w.barriers++
	w.annotate(v1alpha1.RecheckAnnotation, fmt.Sprint(w.barriers))
}

func (w *world) awaitGone(name string) {
	w.t.Helper()
	lab.Eventually(w.t, func() error {
		if _, err := w.Endpoint(name); !apierrors.IsNotFound(err) {
			return fmt.Errorf("DNSEndpoint %s is still there: %s", name, w.describe(name))
		}
		return nil
	})
}
