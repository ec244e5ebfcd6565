package controller

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/cluster"
	"github.com/master-dns/master-dns-operator/pkg/daemon"
	"github.com/master-dns/master-dns-operator/pkg/plan"
	"github.com/master-dns/master-dns-operator/pkg/publish"
	"github.com/master-dns/master-dns-operator/pkg/source"
)

const (
	// configDelay gathers a burst of news into one write of the config's status.
	configDelay = 200 * time.Millisecond
	// installedName is the ConfigMap that tells a deleted config from a first install.
	installedName   = "master-dns-installed"
	maxWaitingNames = 100
)

// reconcileConfig writes the config's status, and the ClusterOperator's. It is their only writer.
func (t *term) reconcileConfig(ctx context.Context, _ string) error {
	if !t.state.Known(source.Config) {
		return nil
	}
	config := t.state.Config()
	if err := t.install(ctx, config); err != nil {
		return err
	}
	if config == nil {
		return t.reportClusterOperator(ctx, missingConfig())
	}
	status := v1alpha1.ConfigStatus{ObservedGeneration: config.Generation, Discovered: config.Status.Discovered}
	known := t.state.Known(source.Endpoints, source.Platform, source.Access, source.Egress)
	if !known && len(t.state.Errors()) == 0 {
		return nil
	}
	if known {
		status.Discovered = t.state.Discover()
	}
	settings, err := cluster.Resolve(config.Spec, status.Discovered)
	if running := t.settings.Load(); known && err == nil && (running == nil || !reflect.DeepEqual(*running, settings)) {
		return nil // The feed is about to catch up, and calls again.
	}
	providers := t.publisher.Providers()
	health := t.assess(settings, err, providers)
	status.Settings, status.Notes = settings.Effective(), clipNotes(health.notes)
	for _, report := range providers {
		status.Providers = append(status.Providers, providerStatus(report, config.Status.Providers))
	}
	status.Conditions = health.conditions(config.Status.Conditions, config.Generation)
	if !health.recheckAt.IsZero() {
		t.configStatus.AddAfter(v1alpha1.ConfigName, time.Until(health.recheckAt))
	}
	if !equality.Semantic.DeepEqual(config.Status, status) {
		update := config.DeepCopy()
		update.Status = *status.DeepCopy()
		if err := t.client.Status().Update(ctx, update); err != nil {
			return wrap(err, "updating the config's status")
		}
		for _, note := range status.Notes {
			if !slices.Contains(config.Status.Notes, note) {
				daemon.Warn(ctx, "Needs attention", slog.String("cause", note))
			}
		}
	}
	return t.reportClusterOperator(ctx, status.Conditions)
}

// install creates the config on a first install only. A person who deletes it later means "write nothing".
func (t *term) install(ctx context.Context, config *v1alpha1.MasterDNSOperatorConfig) error {
	if t.installed {
		return nil
	}
	note := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.Namespace, Name: installedName}}
	err := t.client.Get(ctx, client.ObjectKeyFromObject(note), note)
	if apierrors.IsNotFound(err) {
		if err = nil; config == nil {
			// Creating it takes no field's ownership, so a person's own can be applied over it.
			err = t.client.Create(ctx, &v1alpha1.MasterDNSOperatorConfig{ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.ConfigName}})
		}
		if client.IgnoreAlreadyExists(err) == nil {
			note.Data = map[string]string{"purpose": "While this exists, the operator does not create a MasterDNSOperatorConfig."}
			err = t.client.Create(ctx, note)
		}
	}
	t.installed = err == nil
	return wrap(err, "noting the first install")
}

func providerStatus(report publish.ProviderReport, previous []v1alpha1.ProviderStatus) v1alpha1.ProviderStatus {
	status := v1alpha1.ProviderStatus{
		Name: report.Spec.Name, View: report.Spec.View, Zone: report.Zone, RecentDeletions: report.RecentDeletions,
		DriftPeriodSeconds: int32(report.DriftPeriod.Round(10 * time.Second).Seconds()),
	}
	// The period is an estimate, and not worth a write until it has really moved.
	for _, old := range previous {
		if old.Name == status.Name && 3*old.DriftPeriodSeconds > 2*status.DriftPeriodSeconds && 2*old.DriftPeriodSeconds < 3*status.DriftPeriodSeconds {
			status.DriftPeriodSeconds = old.DriftPeriodSeconds
		}
	}
	if report.Err != nil {
		status.Error = clip(report.Err.Error(), maxMessage)
	}
	if report.SweepErr != nil {
		status.SweepError = clip(report.SweepErr.Error(), maxMessage)
	}
	if waiting := report.Waiting; waiting.ID != "" {
		status.Waiting = &v1alpha1.WaitingDeletions{Plan: waiting.ID, Count: int32(len(waiting.Deletions))}
		for _, deletion := range waiting.Deletions[:min(len(waiting.Deletions), maxWaitingNames)] {
			status.Waiting.Names = append(status.Waiting.Names, v1alpha1.WaitingName{Name: string(deletion.Name), Reason: string(deletion.Reason)})
		}
	}
	return status
}

func describeWaiting(report publish.ProviderReport) string {
	first := report.Waiting.Deletions[0]
	if i := slices.IndexFunc(report.Waiting.Deletions, func(d plan.Deletion) bool { return d.Reason != plan.Orphan }); i >= 0 {
		first = report.Waiting.Deletions[i]
	}
	more := when(len(report.Waiting.Deletions) > 1, fmt.Sprintf(" and %d more", len(report.Waiting.Deletions)-1))
	return fmt.Sprintf("provider %s: the deletion of %s%s waits, because %s; to go ahead, run `oc masterdns confirm`",
		report.Spec.Name, first.Name, more, first.Reason.Explain())
}

func describePin(pin publish.StandingPin) string {
	return fmt.Sprintf("%s is pinned to %s since %s; to end that, run `oc masterdns unpin %s%s`", pin.Name,
		strings.Join(pin.Targets.Strings(), ", "), pin.At.UTC().Format(time.DateTime), plan.ShellWord(pin.Name), when(pin.View == v1alpha1.External, " --view External"))
}
