package install_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

// screen is a full-height terminal.
const screenLines, screenColumns = 50, 160

func TestWhatAnEngineerOnCallReads(t *testing.T) {
	s := newSite(t)
	s.Install("manifests/kubernetes")
	s.Apply(lab.Config(oneZone))
	operator := s.StartOperator(s.aws.Env())
	s.move("c-etcd-0.example.test", "192.0.2.10")

	t.Run("nothing complains of OpenShift's absence", func(t *testing.T) {
		for line := range strings.Lines(operator.Log()) {
			lab.Must(t, lacks(line, `"level":"INFO"`))
		}
	})

	t.Run("a line for each changed name, and none when idle", func(t *testing.T) {
		seen := len(operator.Log())
		s.idle()
		s.move("c-etcd-0.example.test", "192.0.2.15")
		s.idle()
		var got []string
		for line := range strings.Lines(operator.Log()[seen:]) {
			var entry struct{ Msg, Provider, Name, From, To string }
			lab.Must(t, json.Unmarshal([]byte(line), &entry))
			got = append(got, fmt.Sprint(entry))
		}
		slices.Sort(got)
		if len(got) != 2 || lacks(got[0], "Wrote aws c-api.example.test") != nil || got[1] != "{Wrote aws c-etcd-0.example.test 192.0.2.10 192.0.2.15}" {
			t.Errorf("the log has:\n%s", operator.Log()[seen:])
		}
	})

	t.Run("describe ends with a screen that tells all", func(t *testing.T) {
		s.Delete(lab.Master("c-master-0"))
		s.Apply(lab.Master("c-master-x7k2p-0", "192.0.2.20"))
		lab.Eventually(t, func() error {
			lines := strings.Split(s.oc("describe", "dnsendpoint", "masters").OK(t), "\n")
			var screen []string
			for _, line := range lines {
				for row := range slices.Chunk([]rune(line), screenColumns) {
					screen = append(screen, string(row))
				}
			}
			return lacks(strings.Join(screen[max(len(screen)-screenLines, 0):], "\n"),
				"c-etcd-0: 192.0.2.15 -> 192.0.2.20 (Machine c-master-0 replaced", "NAME TYPE TARGETS MACHINE aws",
				"c-etcd-0.example.test A 192.0.2.20 c-master-x7k2p-0 Published", "c-etcd-2.example.test A 192.0.2.12 c-master-2 Published",
				"c-api.example.test A 192.0.2.11,192.0.2.12,192.0.2.20 - Published")
		})
	})

	t.Run("explain", func(t *testing.T) {
		for _, resource := range []string{"mdnsconfig.spec", "mdnsconfig.spec.providers", "mdns.spec.endpoints", "mdns.status"} {
			var text string
			lab.Eventually(t, func() error {
				text = s.oc("explain", resource).Stdout
				return lacks(text, "GROUP: "+v1alpha1.GroupVersion.Group, "FIELDS:")
			})
			if strings.Contains(text, "<no description>") {
				t.Errorf("a field has no description:\n%s", text)
			}
		}
	})

	t.Run("our short name beside external-dns", func(t *testing.T) {
		s.InstallCRDs(lab.ExternalDNSEndpoints)
		lab.Must(t, lacks(s.oc("get", "mdns").OK(t), "NAME VIEW RECORDS READY REASON AGE masters Internal 5"))
	})
}

// idle lets the operator do all that it does when nothing changes: check the zone, and renew its lease.
func (s *site) idle() {
	s.t.Helper()
	var before, now coordinationv1.Lease
	s.get(operatorName, &before)
	reads := len(s.aws.Calls(route53model.Read))
	s.Kubectl("", "annotate", "--overwrite", "mdnsconfig", "instance", fmt.Sprint(v1alpha1.RecheckAnnotation, "=", reads)).OK(s.t)
	lab.Eventually(s.t, func() error {
		if s.get(operatorName, &now); now.ResourceVersion == before.ResourceVersion || len(s.aws.Calls(route53model.Read)) == reads {
			return errors.New("the operator has not both read the zone and renewed its lease")
		}
		return nil
	})
}
