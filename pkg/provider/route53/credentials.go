package route53

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"
	"gopkg.in/ini.v1"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
	"github.com/master-dns/master-dns-operator/pkg/provider"
)

const (
	defaultSecret  = "aws-credentials"
	sessionName    = "master-dns-operator"
	requestTimeout = 30 * time.Second
)

// SecretName returns the Secret that Open reads.
func SecretName(spec v1alpha1.Route53) string {
	if spec.SecretRef != nil {
		return spec.SecretRef.Name
	}
	return defaultSecret
}

// profile is what a Secret may say. The SDK never sees the file, so nothing in it can start a program.
type profile struct {
	keyID, key, sessionToken       string
	roleARN, externalID, tokenFile string
}

func loadConfig(ctx context.Context, spec v1alpha1.Route53, env provider.Env) (aws.Config, error) {
	own, err := readProfile(ctx, spec, env)
	if err != nil {
		return aws.Config{}, err
	}
	options := []func(*config.LoadOptions) error{
		config.WithRegion(spec.Region), config.WithDefaultRegion("us-east-1"), config.WithLogger(logging.Nop{}),
		config.WithRetryer(func() aws.Retryer { return aws.NopRetryer{} }),
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(requestTimeout).WithTransportOptions(env.Egress.Configure)),
	}
	if own != (profile{}) {
		options = append(options, config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider(own.keyID, own.key, own.sessionToken)))
	}
	loaded, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return aws.Config{}, provider.Errorf(provider.Misconfigured, "the AWS settings in the environment are not usable: %w", err)
	}
	switch {
	case own.tokenFile != "":
		loaded.Credentials = cached(stscreds.NewWebIdentityRoleProvider(sts.NewFromConfig(loaded), own.roleARN, stscreds.IdentityTokenFile(own.tokenFile),
			func(o *stscreds.WebIdentityRoleOptions) { o.RoleSessionName = sessionName }))
	case own.roleARN != "":
		loaded.Credentials = assume(loaded, own.roleARN, own.externalID)
	}
	if spec.RoleARN != "" {
		loaded.Credentials = assume(loaded, spec.RoleARN, "")
	}
	return loaded, nil
}

func assume(from aws.Config, roleARN, externalID string) aws.CredentialsProvider {
	return cached(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(from), roleARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName, o.ExternalID = sessionName, optional(externalID)
	}))
}

// cached renews credentials early, so that none expire on their way to Route53.
func cached(source aws.CredentialsProvider) aws.CredentialsProvider {
	return aws.NewCredentialsCache(source, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute })
}

// readProfile returns an empty profile where the SDK's own chain applies.
func readProfile(ctx context.Context, spec v1alpha1.Route53, env provider.Env) (profile, error) {
	name := SecretName(spec)
	secret, err := env.ReadSecret(ctx, name)
	if errors.Is(err, provider.ErrNoSecret) && (spec.SecretRef == nil || env.Workstation) {
		return profile{}, nil
	}
	if err != nil {
		return profile{}, err
	}
	own, err := parseSecret(secret)
	if err != nil {
		return profile{}, provider.BadSecret(name, err.Error())
	}
	if own.tokenFile != "" {
		if _, err := os.Stat(own.tokenFile); err != nil && env.Workstation {
			return profile{}, nil
		} else if err != nil {
			return profile{}, provider.BadSecret(name, "its web_identity_token_file is not in this pod; mount a projected token at that path")
		}
	}
	return own, nil
}

func parseSecret(secret provider.Secret) (profile, error) {
	own := keysOf(secret.Word)
	if file := secret.Text("credentials"); file != "" {
		var err error
		if own, err = parseCredentialsFile(file); err != nil {
			return profile{}, err
		}
	}
	switch {
	case own.tokenFile != "" && own.roleARN == "":
		return profile{}, errors.New("it has web_identity_token_file and no role_arn")
	case own.tokenFile == "" && (own.keyID == "" || own.key == ""):
		return profile{}, errors.New("it needs aws_access_key_id and aws_secret_access_key, or the key credentials with those or a web identity")
	case !isPrintable(own.keyID + own.sessionToken):
		return profile{}, errors.New("its access key ID or session token has a space or a control character")
	}
	return own, nil
}

func isPrintable(text string) bool {
	for _, c := range text {
		if c <= ' ' || c > '~' {
			return false
		}
	}
	return true
}

func keysOf(get func(string) string) profile {
	return profile{keyID: get("aws_access_key_id"), key: get("aws_secret_access_key"), sessionToken: get("aws_session_token")}
}

func parseCredentialsFile(text string) (profile, error) {
	file, err := ini.LoadSources(ini.LoadOptions{InsensitiveKeys: true, SpaceBeforeInlineComment: true}, []byte(text))
	if err != nil {
		// The parser's error quotes the line.
		return profile{}, errors.New("its key credentials is not a shared credentials file: each line must be [profile] or key = value")
	}
	section := func(name string) func(string) string {
		return func(key string) string {
			return cmp.Or(file.Section(name).Key(key).Value(), file.Section("profile "+name).Key(key).Value())
		}
	}
	get := section("default")
	if get("credential_process") != "" {
		return profile{}, errors.New("credential_process is never run from a Secret; use keys or a web identity")
	}
	own := keysOf(section(cmp.Or(get("source_profile"), "default")))
	own.roleARN, own.externalID, own.tokenFile = get("role_arn"), get("external_id"), get("web_identity_token_file")
	if own == (profile{}) {
		return profile{}, errors.New("its key credentials has no keys or role in the profile [default]")
	}
	return own, nil
}
