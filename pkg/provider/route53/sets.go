package route53

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/master-dns/master-dns-operator/pkg/record"
)

// Route53 escapes bytes in octal, and zone files in decimal.
const octal, decimal = 8, 10

func decode(stored types.ResourceRecordSet) record.Set {
	name, kind := decodeName(stored.Name), record.Type(stored.Type)
	var set record.Set
	if alias := stored.AliasTarget; alias != nil {
		set = record.Set{Name: name, Type: kind, Stored: record.Stored{Values: []string{aws.ToString(alias.DNSName)}}}
		set.Alias = record.Alias{
			Target: aliasTarget(kind, decodeName(alias.DNSName)), ZoneID: aws.ToString(alias.HostedZoneId), EvaluateHealth: alias.EvaluateTargetHealth,
		}
	} else {
		var spelt, texts []string
		for _, value := range stored.ResourceRecords {
			spelt = append(spelt, aws.ToString(value.Value))
			texts = append(texts, rebase(aws.ToString(value.Value), octal, decimal))
		}
		set = record.FoundSet(name, kind, uint32(aws.ToInt64(stored.TTL)), texts...)
		set.Stored.Values = spelt
	}
	set.Stored.ID = aws.ToString(stored.SetIdentifier)
	// A health check or a traffic policy would be lost in a rewrite, just as a weight would.
	set.Stored.Routed = stored.SetIdentifier != nil || stored.HealthCheckId != nil || stored.TrafficPolicyInstanceId != nil
	return set
}

func encode(set record.Set) *types.ResourceRecordSet {
	if set.IsAlias() {
		return encodeAs(set, []string{set.Alias.Target.FQDN()})
	}
	values := set.ZoneValues()
	for i, value := range values {
		values[i] = rebase(value, decimal, octal)
	}
	return encodeAs(set, values)
}

// encodeFound spells a set exactly as it was listed, which a DELETE must.
func encodeFound(set record.Set) *types.ResourceRecordSet {
	if len(set.Stored.Values) == 0 {
		return encode(set)
	}
	return encodeAs(set, set.Stored.Values)
}

func encodeAs(set record.Set, values []string) *types.ResourceRecordSet {
	encoded := &types.ResourceRecordSet{Name: aws.String(set.Name.FQDN()), Type: types.RRType(set.Type)}
	if set.IsAlias() {
		encoded.AliasTarget = &types.AliasTarget{DNSName: &values[0], HostedZoneId: &set.Alias.ZoneID, EvaluateTargetHealth: set.Alias.EvaluateHealth}
		return encoded
	}
	encoded.TTL = aws.Int64(int64(set.TTL))
	for _, value := range values {
		encoded.ResourceRecords = append(encoded.ResourceRecords, types.ResourceRecord{Value: &value})
	}
	return encoded
}

var escape = regexp.MustCompile(`\\(?:[0-9]{3}|.)`)

// replaceEscapes rewrites each three-digit escape of a base.
func replaceEscapes(text string, base int, spell func(byte) string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return escape.ReplaceAllStringFunc(text, func(match string) string {
		code, err := strconv.ParseUint(match[1:], base, 8)
		if err != nil || len(match) != len(`\000`) {
			return match
		}
		return spell(byte(code))
	})
}

func rebase(text string, from, to int) string {
	return replaceEscapes(text, from, func(c byte) string { return fmt.Sprintf(`\%03s`, strconv.FormatUint(uint64(c), to)) })
}

func decodeName(name *string) record.Name {
	return record.FoldName(replaceEscapes(aws.ToString(name), octal, func(c byte) string { return string([]byte{c}) }))
}

var escapedInNames = regexp.MustCompile(`[^-a-z0-9_.]`)

func escapeName(name string) string {
	return escapedInNames.ReplaceAllStringFunc(name, func(c string) string { return fmt.Sprintf(`\%03o`, c[0]) })
}
