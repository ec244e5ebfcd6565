package controller

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
)

// A standby polls every 2 to 4.4 s, so it takes over at most 18.8 s after the leader dies.
const (
	leaseName     = "master-dns-operator"
	leaseDuration = 10 * time.Second
	renewDeadline = 7 * time.Second
	retryPeriod   = 2 * time.Second
)

// identity is the same after a container restarts, so that it need not wait for its own lease to run out.
// Two processes on one host cannot both hold the probes' port.
func identity(healthAddress string) string {
	host, _ := os.Hostname() // The rest is enough to tell replicas on one host apart.
	if healthAddress == "0" || strings.HasSuffix(healthAddress, ":0") {
		return host + "_" + rand.Text()
	}
	return host + "_" + healthAddress
}

// elect calls lead for each spell as leader, until the context ends. Losing the lease is no reason to exit.
func elect(ctx context.Context, kube *rest.Config, id string, lead func(context.Context)) error {
	leases, err := coordination.NewForConfig(kube)
	if err != nil {
		return fmt.Errorf("making a client: %w", err)
	}
	for ctx.Err() == nil {
		if err := campaign(ctx, leases, id, lead); err != nil {
			return err
		}
	}
	return nil
}

func campaign(ctx context.Context, leases *coordination.CoordinationV1Client, id string, lead func(context.Context)) error {
	// The election outlives the context, so that the lease is released only when the last write has stopped.
	log := logr.FromContextOrDiscard(ctx)
	election, withdraw := context.WithCancel(context.WithoutCancel(ctx))
	won, ended := make(chan context.Context, 1), make(chan struct{})
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: v1alpha1.Namespace, Name: leaseName},
			Client:    leases, LockConfig: resourcelock.ResourceLockConfig{Identity: id},
		},
		LeaseDuration: leaseDuration, RenewDeadline: renewDeadline, RetryPeriod: retryPeriod, ReleaseOnCancel: true,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(leading context.Context) { won <- leading },
			OnStoppedLeading: func() { close(ended) },
		},
	})
	if err != nil {
		withdraw()
		return fmt.Errorf("setting up leader election: %w", err)
	}
	go elector.Run(election)
	defer func() {
		withdraw()
		<-ended
	}()

	standby, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	select {
	case <-ctx.Done():
	case <-released(standby, leases.Leases(v1alpha1.Namespace)):
	case leading := <-won:
		stopWatching()
		log.Info("Leading", "identity", id)
		spell, end := context.WithCancel(leading)
		defer context.AfterFunc(ctx, end)()
		lead(spell)
		end()
		log.Info("No longer leading")
	}
	return nil
}

// released closes its channel when the leader gives up the lease, so that a standby need not wait for its next poll.
func released(ctx context.Context, leases coordination.LeaseInterface) <-chan struct{} {
	free := make(chan struct{})
	go func() {
		_ = wait.PollUntilContextCancel(ctx, retryPeriod, true, func(ctx context.Context) (bool, error) {
			// With no version, the API server may first wait seconds for its cache to catch up with etcd.
			changes, err := leases.Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + leaseName, ResourceVersion: "0"})
			if err != nil {
				return false, nil // The elector's own polls report this.
			}
			defer changes.Stop()
			for change := range changes.ResultChan() {
				lease, ok := change.Object.(*coordinationv1.Lease)
				if ok && change.Type == "MODIFIED" && (lease.Spec.HolderIdentity == nil || *lease.Spec.HolderIdentity == "") {
					close(free)
					return true, nil
				}
			}
			return false, nil
		})
	}()
	return free
}
