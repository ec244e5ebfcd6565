package operator_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

// TestKillDuringWrites kills the operator as a write arrives, or just after it lands, while masters are replaced
// and a person's names come and go. KILL_ROUNDS=100 is the long form.
func TestKillDuringWrites(t *testing.T) {
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("KILL_ROUNDS"), "12"))
	lab.Must(t, err)
	w := running(t, "maxDeletedPercent: 100")
	w.put("stranger", "A", "192.0.2.200")
	w.operator.Stop()
	random := rand.New(rand.NewPCG(1, 2))
	// The same probe address gives the same identity, as a restarted container has.
	args := []string{"--health-probe-bind-address", w.operator.Health}
	masters := map[int]string{0: "192.0.2.10", 1: "192.0.2.11", 2: "192.0.2.12"}
	var names []string
	for round := range rounds {
		slot, address := sortedKeys(masters)[random.IntN(3)], fmt.Sprintf("192.0.2.%d", 20+round)
		w.Delete(lab.Master(fmt.Sprintf("c-master-%d", slot)))
		if delete(masters, slot); random.IntN(2) == 0 {
			for slot = random.IntN(8); masters[slot] != ""; {
				slot = random.IntN(8)
			}
		}
		masters[slot] = address
		w.Apply(lab.Master(fmt.Sprintf("c-master-%d", slot), address))
		names = append(names[max(len(names)-2, 0):], fmt.Sprintf("r%d.example.test A %s", round, address))
		w.Apply(lab.DNSEndpoint("mine", names...))

		arrived, killed := make(chan struct{}, 8), make(chan struct{})
		pause := func() {
			arrived <- struct{}{}
			<-killed
		}
		if random.IntN(2) == 0 {
			w.aws.OnBatch(func(route53model.Batch) { pause() })
		} else {
			w.aws.SetFault(func(call route53model.Call) route53model.Fault {
				if call.Action != route53model.Write {
					return route53model.NoFault
				}
				pause()
				return route53model.Outage
			})
		}
		operator := lab.Start(t, w.aws.Env(), lab.Binary(t, "master-dns-operator"), append(args, "--kubeconfig", w.KubeconfigFor("master-dns-operator"))...)
		operator.Await(func() error {
			if len(arrived) == 0 {
				return fmt.Errorf("no write in round %d", round)
			}
			return nil
		})
		operator.Kill()
		w.aws.OnBatch(nil)
		w.aws.SetFault(nil)
		close(killed)
		for _, target := range w.zone.Values(srvName+domain, "SRV") {
			if name := strings.Fields(target)[3]; len(w.zone.Values(name, "A")) == 0 {
				t.Fatalf("round %d: the SRV target %s does not resolve", round, name)
			}
		}
	}

	lab.Start(t, w.aws.Env(), lab.Binary(t, "master-dns-operator"), append(args, "--kubeconfig", w.KubeconfigFor("master-dns-operator"))...)
	var members []string
	for _, slot := range sortedKeys(masters) {
		members = append(members, fmt.Sprintf("%d=%s", slot, masters[slot]))
	}
	w.awaitMembers(strings.Join(members, " "))
	for _, name := range names {
		fields := strings.Fields(name)
		w.await(strings.TrimSuffix(fields[0], domain), "A", fields[2])
	}
	lab.Eventually(t, func() error {
		// SOA, NS and the stranger; then a record and a marker for three members, SRV, the API, and the person's names.
		if sets := w.zone.Sets(); len(sets) != 3+2*(5+len(names)) {
			return fmt.Errorf("the zone has an orphan, or lacks a record: %v", sets)
		}
		return nil
	})
	w.expect("stranger", "A", "192.0.2.200")
}

func sortedKeys(masters map[int]string) []int { return slices.Sorted(maps.Keys(masters)) }
