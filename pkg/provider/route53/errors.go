package route53

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/master-dns/master-dns-operator/pkg/provider"
)

var (
	errNoSuchChange = errors.New("the change is not known to Route53")
	errIncomplete   = errors.New("the reply is not Route53's; check route53.endpoint and any proxy")

	// AWS does not document its words for a full zone. Each phrase here has a space, so no record's name fits it.
	overLimit = regexp.MustCompile(`(?i)exceed\w* (\w+ ){0,2}(limit|quota|maximum)|(limit|quota|maximum) (\w+ )*(exceeded|reached)|more than \d+ records`)
)

// explain gives an SDK error its kind. AWS's own words are kept only for a refused batch: elsewhere they can
// quote a key, a session token or a request ID.
func (z *zone) explain(err error) error {
	if err == nil {
		return nil
	}
	if batch, ok := errors.AsType[*types.InvalidChangeBatch](err); ok {
		return explainBatch(batch)
	}
	if transient := explainTransient("Route53", err); transient != nil {
		return transient
	}
	action := "a request"
	if operation, ok := errors.AsType[*smithy.OperationError](err); ok {
		action = operation.Operation()
	}
	refusal, _ := errors.AsType[smithy.APIError](err)
	kind := provider.Misconfigured
	if action == "ChangeResourceRecordSets" {
		kind = provider.Rejected // IAM conditions can refuse one name and allow the rest.
	}
	switch code := refusal.ErrorCode(); code {
	case "NoSuchChange":
		return errNoSuchChange
	case "NoSuchHostedZone":
		return provider.Errorf(provider.Misconfigured, "hosted zone %s does not exist in this account; check %s and the credentials", z.id, zoneField)
	case "AccessDenied", "AccessDeniedException":
		return provider.Errorf(kind, "AccessDenied: these credentials may not call route53:%s here; check their IAM policy and its conditions", action)
	case "InvalidInput":
		return provider.Errorf(kind, "Route53 refused %s: %.400s", action, refusal.ErrorMessage())
	case "LimitsExceeded":
		return provider.Errorf(provider.OverQuota, "Route53 refused %s: %.400s; ask AWS to raise the quota", action, refusal.ErrorMessage())
	default:
		return provider.Errorf(provider.Misconfigured, "Route53 refused the credentials (%s); check the access key, route53.region and the clock", code)
	}
}

// explainTransient returns nil when the service has given a considered refusal.
func explainTransient(service string, err error) error {
	response, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if !answered || response.HTTPStatusCode() == 0 {
		return provider.Unreachable(service, err)
	}
	status, code := response.HTTPStatusCode(), ""
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		code = refusal.ErrorCode()
	}
	switch {
	case strings.HasPrefix(code, "Throttling") || status == http.StatusTooManyRequests:
		return provider.Errorf(provider.Throttled, "%s is throttling this account; if that lasts, find the client that uses up its rate", service)
	case code == "PriorRequestNotComplete" || code == "ConcurrentModification":
		return provider.Errorf(provider.Throttled, "%s is busy with another write to the zone (%s)", service, code)
	case status >= http.StatusInternalServerError || slices.Contains([]string{"", "UnknownError", "RequestTimeout"}, code):
		return provider.Errorf(provider.Unavailable, "%s gave no usable answer (HTTP %d); if that lasts, check the endpoint, any proxy and AWS's status", service, status)
	}
	return nil
}

func explainBatch(batch *types.InvalidChangeBatch) error {
	text := batch.ErrorMessage()
	if len(batch.Messages) > 0 {
		text = strings.Join(batch.Messages, "; ")
	}
	says := func(fragments ...string) bool {
		return slices.ContainsFunc(fragments, func(fragment string) bool { return strings.Contains(text, fragment) })
	}
	switch {
	case says("already exists", "but it was not found", "do not match the current values", "conflicts with other records"):
		return provider.Errorf(provider.Stale, "the zone changed since it was read: %.400s", text)
	case says("Number of records limit of", "RDATA character limit of"): // These are one batch's limits, which cannot be raised.
	case overLimit.MatchString(text):
		return provider.Errorf(provider.OverQuota, "a limit of the hosted zone is reached: %.400s; delete records, or ask AWS to raise the quota", text)
	}
	return provider.Errorf(provider.Rejected, "Route53 refused the change: %.400s", text)
}

func explainCredentials(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return provider.Unreachable("the source of AWS credentials", ctx.Err())
	}
	if operation, ok := errors.AsType[*smithy.OperationError](err); ok && operation.Service() == sts.ServiceID {
		if refusal, ok := errors.AsType[smithy.APIError](err); ok && explainTransient("STS", err) == nil {
			return provider.Errorf(provider.Misconfigured, "STS refused %s (%s); check the role's ARN and trust policy, and the credentials",
				operation.Operation(), refusal.ErrorCode())
		}
		if errors.As(err, new(*smithyhttp.ResponseError)) {
			return explainTransient("STS", err)
		}
	}
	return provider.Errorf(provider.Misconfigured, "found no AWS credentials that work; create the Secret %s, set route53.secretRef, "+
		"or check the environment's profile, token file or instance role", defaultSecret)
}
