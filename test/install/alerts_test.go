//go:build e2e

package install_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/master-dns/master-dns-operator/test/lab"
)

// rules returns the PrometheusRule's spec, which is a Prometheus rule file.
func rules(t *testing.T) string {
	t.Helper()
	var rule struct{ Spec json.RawMessage }
	lab.Must(t, yaml.Unmarshal([]byte(readFile(t, alertsFile)), &rule))
	text, err := yaml.JSONToYAML(rule.Spec)
	lab.Must(t, err)
	return string(text)
}

func promtool(t *testing.T, args ...string) lab.Result {
	t.Helper()
	return lab.Run(t, lab.Command(t, nil, lab.Tool(t, "promtool"), args...), "")
}

func queries(t *testing.T) (queries []string) {
	t.Helper()
	var dashboard struct {
		Rows []struct {
			Panels []struct{ Targets []struct{ Expr string } }
		}
	}
	lab.Must(t, json.Unmarshal([]byte(readFile(t, dashboardFile)), &dashboard))
	for _, row := range dashboard.Rows {
		for _, panel := range row.Panels {
			queries = append(queries, panel.Targets[0].Expr)
		}
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no queries")
	}
	return queries
}

func TestAlertsFireWhenDueAndNotBefore(t *testing.T) {
	ruleFile := lab.WriteFile(t, "rules.yaml", rules(t))
	promtool(t, "check", "rules", "--lint-fatal", ruleFile).OK(t)
	tests := filepath.Join(filepath.Dir(ruleFile), "tests.yaml")
	lab.Must(t, os.WriteFile(tests, []byte(readFile(t, "test/install/testdata/alerts.yaml")), 0o600))
	promtool(t, "test", "rules", tests).OK(t)
}

func TestPrometheusSeesRealFaults(t *testing.T) {
	m := newMonitored(t)
	config := fmt.Sprintf("global: {scrape_interval: 2s, evaluation_interval: 1s}\nrule_files: [%q]\nscrape_configs:\n",
		lab.WriteFile(t, "rules.yaml", regexp.MustCompile(`for: \d+m`).ReplaceAllString(rules(t), "for: 0m")))
	for _, to := range []target{m.operator, m.agent} {
		job, _, _ := strings.Cut(to.serverName, ".")
		config += fmt.Sprintf("- {job_name: %s, scheme: https, authorization: {credentials: %q}, tls_config: {ca_file: %q, server_name: %s}, static_configs: [{targets: [%q]}]}\n",
			job, m.token, to.issue(t), to.serverName, to.address)
	}
	address := lab.FreeAddress(t)
	lab.Start(t, nil, lab.Tool(t, "prometheus"), "--config.file", lab.WriteFile(t, "prometheus.yaml", config),
		"--storage.tsdb.path", t.TempDir(), "--web.listen-address", address)
	await := func(query string, fragments ...string) {
		t.Helper()
		lab.Eventually(t, func() error {
			result := promtool(t, "query", "instant", "http://"+address, query)
			return lacks(query+": "+result.Stdout+result.Stderr, fragments...)
		})
	}
	await(`master_dns_leader unless on () ALERTS`, "=> 1")

	m.goWrong()
	await(`ALERTS{alertname="MasterDNSRecordWrong", alertstate="firing", name="c-etcd-0.example.test", provider="aws"}`, "=> 1")
	await(`ALERTS{alertname="MasterDNSProviderDown", alertstate="firing", provider="dead"}`, "=> 1")
	await(`ALERTS{alertname="MasterDNSDeletionStopped", alertstate="firing", reason="UnusualShare"}`, "=> 1")
	for _, query := range queries(t) {
		await(query, "=>")
	}
}
