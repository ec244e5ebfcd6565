package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/member"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

func (s *session) statusCommand() *cobra.Command {
	return with(&cobra.Command{
		Use: "status", Args: needArgs(0, 0, ""),
		Short: "Show each name's state at each provider, and what needs a person",
		Long: "Show each name's state at each provider, as the operator last reported it, and what needs a person.\n" +
			"To ask the nameservers themselves, use verify.",
		Example: "masterdns status\n\n# In a script: exit 0 once all is published\nmasterdns status --wait --timeout 5m",
		RunE: func(command *cobra.Command, _ []string) error {
			if s.wait && len(s.files) > 0 {
				return usageError(command, "a file's status never changes; to wait for the nameservers, use verify --wait")
			}
			return s.runStatus(command.Context())
		},
	}, s.outputFlag, s.scopeFlags, s.waitFlags)
}

func (s *session) runStatus(ctx context.Context) error {
	report, err := s.readStatus(ctx)
	if err != nil {
		return err
	}
	s.poll(ctx, func() string {
		if report.Ready {
			return ""
		}
		return cmp.Or(append(slices.Concat(report.Attention, report.Pending), "the operator")...)
	}, func() {
		// The API server may be away for a moment while a master is replaced.
		if fresh, err := s.readStatus(ctx); err == nil {
			report = fresh
		} else {
			report = &status{Attention: []string{err.Error()}}
		}
	})
	return s.finish(report, failedIf(s.wait && !report.Ready))
}

// poll, under --wait, looks again until nothing is missing or the time is up.
func (s *session) poll(ctx context.Context, missing func() string, lookAgain func()) {
	if !s.wait || missing() == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	var awaited atomic.Pointer[string]
	awaited.Store(new(missing()))
	stop := s.progress(func() string { return "this to clear: " + *awaited.Load() })
	pace := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 1.5, Steps: 20, Cap: 2 * time.Second}
	err := pace.DelayFunc().Until(ctx, false, true, func(context.Context) (bool, error) {
		lookAgain()
		awaited.Store(new(missing()))
		return missing() == "", nil
	})
	if stop(); err != nil {
		s.tellf("Gave up after %s. This is how it stands:", s.timeout)
	}
}

// status is the operator's own report.
type status struct {
	// Ready means that the operator has caught up, and that all is as the config asks.
	Ready           bool                     `json:"ready"`
	Domain          string                   `json:"domain,omitempty"`
	OwnerID         string                   `json:"ownerID,omitempty"`
	ManagementState v1alpha1.ManagementState `json:"managementState,omitempty"`
	Records         []recordStatus           `json:"records"`
	// Attention needs a person. Pending needs only time, if the operator is running.
	Attention []string `json:"attention,omitempty"`
	Pending   []string `json:"pending,omitempty"`
	Notes     []string `json:"notes,omitempty"`

	providers []v1alpha1.ProviderStatus
	stuck     causes
	behind    int
}

func (r *status) messages() [][]string { return [][]string{r.Attention, r.Pending, r.Notes} }

type recordStatus struct {
	v1alpha1.RecordStatus
	Endpoint string `json:"dnsEndpoint"`
}

func (s *session) readStatus(ctx context.Context) (*status, error) {
	err := s.readCluster(ctx)
	// One who may read only the operator's own objects still gets its report.
	blind := apierrors.IsForbidden(err)
	if blind {
		err = s.read(ctx, source.Config, source.Endpoints)
	}
	if err != nil {
		return nil, err
	}
	config := s.config()
	reported := s.hasReport()
	if !reported && s.kube == nil {
		return nil, errors.New("the files have no status, which only an export carries; to look at DNS itself, run `oc masterdns plan` or `oc masterdns verify`")
	}
	r := &status{Records: []recordStatus{}, providers: config.Status.Providers}
	if !reported {
		r.Pending = []string{"no operator has reported yet; if none is installed, `oc masterdns plan` shows what one would do"}
		return r, nil
	}
	if s.state.Config() == nil {
		r.Attention = append(r.Attention, source.ErrNoConfig.Error()+", so nothing is written; create one")
	} else if err := s.resolve(); err != nil {
		r.Attention = append(r.Attention, err.Error())
	} else if err := s.addSettings(r, blind); err != nil {
		return nil, err
	}
	for _, object := range s.state.Endpoints() {
		if s.inScope(object.Name) {
			r.addEndpoint(object)
			if plane := object.Spec.ControlPlane; s.fleetCluster != "" && len(object.Spec.Endpoints) == 0 && !plane.Deleted && r.ManagementState == v1alpha1.Managed {
				r.Pending = append(r.Pending, s.fleetCluster+" has no names yet; it gets them once a control-plane Machine has an address")
			}
		}
	}
	s.addConfig(r)
	r.conclude(s.kube != nil)
	return r, nil
}

// hasReport reports whether an operator has ever written a status.
func (s *session) hasReport() bool {
	return s.config().Status.ObservedGeneration > 0 ||
		slices.ContainsFunc(s.state.Endpoints(), func(e *v1alpha1.DNSEndpoint) bool { return e.Status.ObservedGeneration > 0 })
}

// addSettings also compares the DNSEndpoints with the Machines, because a stopped operator's last report looks well.
func (s *session) addSettings(r *status, blind bool) error {
	names, err := s.names()
	if err != nil {
		return err
	}
	r.Domain, r.OwnerID, r.ManagementState = string(names.Domain()), s.settings.OwnerID, s.settings.State
	if blind {
		r.Notes = append(r.Notes, "you may not read all that the operator reads, so its report was not compared with the Machines")
	}
	if s.settings.State != v1alpha1.Managed || blind {
		return nil
	}
	var unasked *member.Zone
	if !s.settings.HasView(v1alpha1.Internal) {
		unasked = &member.Zone{NoProvider: true}
	}
	outcome, err := s.state.WantedAll(source.Circumstances{Settings: s.settings, Now: time.Now(), Zone: func(cluster.Names) *member.Zone { return unasked }})
	if err != nil {
		r.Attention = append(r.Attention, err.Error())
		return nil // It is part of the report.
	}
	for _, refusal := range outcome.Refused {
		if s.all {
			r.Attention = append(r.Attention, refusal.Error())
		}
	}
	if s.fleetCluster != "" && !slices.ContainsFunc(outcome.Endpoints, func(e *v1alpha1.DNSEndpoint) bool { return s.inScope(e.Name) }) {
		return s.noSuchFleetCluster()
	}
	for _, wanted := range outcome.Wanted {
		stored := cmp.Or(s.state.Endpoint(wanted.Name), &v1alpha1.DNSEndpoint{}).Spec
		// Only the operator knows what its probe found.
		same := equality.Semantic.DeepEqual(stored.Members, wanted.Spec.Members) &&
			(s.settings.Probe != nil || equality.Semantic.DeepEqual(stored.Endpoints, wanted.Spec.Endpoints))
		if s.inScope(wanted.Name) && (!same || wanted.NeedsZone != nil) {
			r.behind++
		}
	}
	return nil
}

func (s *session) addConfig(r *status) {
	config := s.config()
	if config.Status.ObservedGeneration < config.Generation {
		r.behind++
	}
	for _, provider := range r.providers {
		if provider.Error != "" {
			r.Attention = append(r.Attention, fmt.Sprintf("provider %s: %s", provider.Name, provider.Error))
		}
		if provider.Waiting != nil && s.fleetCluster == "" {
			// Orphans harm nothing. A deletion that was asked for keeps its DNSEndpoint from being Ready.
			r.Notes = append(r.Notes, waitingNote(provider.Name, int(provider.Waiting.Count)))
		}
	}
	if degraded := meta.FindStatusCondition(config.Status.Conditions, v1alpha1.ConditionDegraded); degraded != nil && degraded.Reason == "CannotRead" {
		r.Attention = append(r.Attention, degraded.Message)
	}
	available := meta.FindStatusCondition(config.Status.Conditions, v1alpha1.ConditionAvailable)
	if r.ManagementState == v1alpha1.Removed && (available == nil || available.Reason != string(v1alpha1.Removed)) {
		r.Pending = append(r.Pending, "the records are being removed")
	}
	// A pinned name that no DNSEndpoint has shows only here.
	for _, note := range config.Status.Notes {
		listed := slices.ContainsFunc(r.Records, func(record recordStatus) bool { return strings.Contains(" "+note, " "+record.Name+" ") })
		if strings.Contains(note, "masterdns unpin") && !listed && s.fleetCluster == "" {
			r.Notes = append(r.Notes, note)
		}
	}
	if fleet := slices.DeleteFunc(s.state.Endpoints(), func(e *v1alpha1.DNSEndpoint) bool { return s.inScope(e.Name) }); len(fleet) > 0 && s.fleetCluster == "" {
		size := len(fleet)
		fleet = slices.DeleteFunc(fleet, func(e *v1alpha1.DNSEndpoint) bool {
			return !meta.IsStatusConditionTrue(e.Status.Conditions, v1alpha1.ConditionReady)
		})
		r.Notes = append(r.Notes, fmt.Sprintf("the fleet has %s, of which %d Ready; to see them, run `oc masterdns status --all`", count(size, "cluster"), len(fleet)))
	}
	if r.behind > 0 {
		r.Pending = append(r.Pending, "the operator has not caught up with the Machines or the config; if that lasts, check that it runs, "+
			"and see what is due with `oc masterdns plan"+s.scopeWords()+"`")
	}
}
