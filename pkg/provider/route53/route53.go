// Package route53 publishes to an AWS Route53 hosted zone.
package route53

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"github.com/aws/smithy-go/auth"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
	"github.com/master-dns/master-dns-operator/pkg/record"
)

type zone struct {
	client      *sdk.Client
	credentials aws.CredentialsProvider
	calls       *provider.Calls
	budget      budget
	id          string
	info        provider.Info
}

// Open finds the hosted zone. The result is also a Confirmer, a Lister, an Adapter and a Pacer.
func Open(ctx context.Context, spec v1alpha1.Route53, env provider.Env) (provider.Zone, error) {
	config, err := loadConfig(ctx, spec, env)
	if err != nil {
		return nil, err
	}
	env.Calls.Limit(requestsPerSecond, requestBurst)
	z := &zone{credentials: config.Credentials, calls: env.Calls}
	z.client = sdk.NewFromConfig(config, func(options *sdk.Options) {
		if spec.Endpoint != "" {
			options.BaseEndpoint = &spec.Endpoint
		}
		if options.BaseEndpoint != nil {
			options.Region = signingRegion(ctx, options.Region)
		}
	})
	z.budget = budgetAt(aws.ToString(z.client.Options().BaseEndpoint))
	if err := z.find(ctx, spec, env); err != nil {
		return nil, err
	}
	return z, nil
}

// signingRegion returns the one region of a partition that Route53 takes signatures for. The SDK knows it, but signs for
// the client's own region once it is given an endpoint.
func signingRegion(ctx context.Context, region string) string {
	usual, _ := sdk.NewDefaultEndpointResolverV2().ResolveEndpoint(ctx, sdk.EndpointParameters{Region: &region}) // The first request reports a bad region.
	schemes, _ := auth.GetAuthOptions(&usual.Properties)
	for _, scheme := range schemes {
		if signing, ok := smithyhttp.GetSigV4SigningRegion(&scheme.SignerProperties); ok {
			return signing
		}
	}
	return region
}

// call makes one request.
func call[In, Out any](ctx context.Context, z *zone, operation string,
	request func(context.Context, In, ...func(*sdk.Options)) (Out, error), input In,
) (output Out, err error) {
	if err := z.budget.requests.Wait(ctx); err != nil {
		return output, err
	}
	err = z.calls.Do(ctx, operation, func() error {
		// The SDK would fetch these itself, but then their failure could not be told from Route53's.
		if _, err := z.credentials.Retrieve(ctx); err != nil {
			return explainCredentials(ctx, err)
		}
		output, err = request(ctx, input)
		return z.explain(err)
	})
	return output, err
}

func (z *zone) Info() provider.Info { return z.info }

// Apply deletes each old set and creates each new one in one batch, which Route53 takes only if nothing has changed.
func (z *zone) Apply(ctx context.Context, changes []record.Change) (provider.Receipt, error) {
	var deletes, creates []types.Change
	for _, change := range changes {
		if change.Before != nil {
			deletes = append(deletes, types.Change{Action: types.ChangeActionDelete, ResourceRecordSet: encodeFound(*change.Before)})
		}
		if after := change.After; after != nil {
			if after.IsAlias() && after.Alias.ZoneID == "" {
				return "", provider.Errorf(provider.Rejected, "the hosted zone of alias target %s is not known; set %s in providerSpecific",
					after.Alias.Target, optionTargetZone)
			}
			creates = append(creates, types.Change{Action: types.ChangeActionCreate, ResourceRecordSet: encode(*after)})
		}
	}
	// Deletions go first, so that a CNAME never meets the set that it replaces.
	batch := &types.ChangeBatch{Changes: deletes}
	batch.Changes = append(batch.Changes, creates...)
	if err := z.budget.changes.WaitN(ctx, len(batch.Changes)); err != nil {
		return "", provider.Errorf(provider.Throttled, "waiting for the account's rate of record changes: %w", err)
	}
	output, err := call(ctx, z, "write", z.client.ChangeResourceRecordSets, &sdk.ChangeResourceRecordSetsInput{HostedZoneId: &z.id, ChangeBatch: batch})
	if err != nil {
		return "", err
	}
	if output.ChangeInfo == nil {
		return "", errIncomplete
	}
	if output.ChangeInfo.Status == types.ChangeStatusInsync {
		return "", nil
	}
	return provider.Receipt(aws.ToString(output.ChangeInfo.Id)), nil
}

func (z *zone) Confirm(ctx context.Context, receipt provider.Receipt) (bool, error) {
	output, err := call(ctx, z, "confirm", z.client.GetChange, &sdk.GetChangeInput{Id: aws.String(string(receipt))})
	if errors.Is(err, errNoSuchChange) {
		return true, nil // Route53 forgets a change only long after it has finished.
	}
	return err == nil && output.ChangeInfo != nil && output.ChangeInfo.Status == types.ChangeStatusInsync, err
}
