package install_test

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/master-dns/master-dns-operator/test/lab"
	"github.com/master-dns/master-dns-operator/test/route53model"
)

const (
	alertsFile    = "manifests/monitoring/alerts.yaml"
	dashboardFile = "manifests/monitoring/master-dns.json"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(inRepository(path))
	lab.Must(t, err)
	return string(content)
}

// target is a running program, as its ServiceMonitor reaches it.
type target struct{ address, serverName, certDir string }

// monitored is a site with the operator, the agent and OpenShift's monitoring.
type monitored struct {
	*site
	operator, agent target
	// token is Prometheus's.
	token string
}

func newMonitored(t *testing.T) *monitored {
	t.Helper()
	m := &monitored{site: newSite(t, serviceMonitors, prometheusRules)}
	m.Install("manifests/coredns")
	m.Install("manifests/monitoring")
	m.Apply(lab.Config(oneZone), lab.Namespace("openshift-monitoring"),
		"{apiVersion: v1, kind: ServiceAccount, metadata: {name: prometheus-k8s, namespace: openshift-monitoring}}")
	m.token = strings.TrimSpace(m.Kubectl("", "create", "token", "-n", "openshift-monitoring", "prometheus-k8s").OK(t))
	m.operator, m.agent = m.follow(operatorName), m.follow("master-dns-agent")
	m.StartOperator(m.aws.Env(), "--metrics-bind-address", m.operator.address, "--metrics-cert-dir", m.operator.certDir)
	m.StartAgent("--metrics-bind-address", m.agent.address, "--metrics-cert-dir", m.agent.certDir)
	m.move("c-etcd-0.example.test", "192.0.2.10")
	return m
}

// follow checks that a ServiceMonitor finds its Service, under the name that OpenShift's service CA signs.
func (m *monitored) follow(name string) target {
	m.t.Helper()
	var monitor struct {
		Spec struct {
			Selector  metav1.LabelSelector
			Endpoints []struct {
				Port, Scheme string
				TLSConfig    struct{ ServerName string }
			}
		}
	}
	var service corev1.Service
	m.read(&monitor, "servicemonitor", name)
	m.get(name, &service)
	endpoint := monitor.Spec.Endpoints[0]
	if !labels.SelectorFromSet(monitor.Spec.Selector.MatchLabels).Matches(labels.Set(service.Labels)) || endpoint.Scheme != "https" ||
		endpoint.Port != service.Spec.Ports[len(service.Spec.Ports)-1].Name || endpoint.TLSConfig.ServerName != name+"."+service.Namespace+".svc" {
		m.t.Fatalf("the ServiceMonitor %s does not lead to its Service: %+v", name, monitor.Spec)
	}
	return target{address: lab.FreeAddress(m.t), serverName: endpoint.TLSConfig.ServerName, certDir: m.t.TempDir()}
}

// issue does what the service CA and the kubelet do, and returns the file that trusts the new certificate.
func (to target) issue(t *testing.T) string {
	t.Helper()
	certificate, key := keyPair(t, to.serverName)
	lab.Must(t, os.WriteFile(filepath.Join(to.certDir, "tls.key"), key, 0o600))
	lab.Must(t, os.WriteFile(filepath.Join(to.certDir, "tls.crt"), certificate, 0o600))
	return filepath.Join(to.certDir, "tls.crt")
}

// scrape returns the reply's status and body. With no authority it takes any certificate.
func (to target) scrape(t *testing.T, authority, token string) string {
	t.Helper()
	config := &tls.Config{ServerName: to.serverName, RootCAs: x509.NewCertPool(), InsecureSkipVerify: authority == ""}
	if text, err := os.ReadFile(authority); err == nil {
		config.RootCAs.AppendCertsFromPEM(text)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+to.address+"/metrics", nil)
	lab.Must(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(request)
	lab.Must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	lab.Must(t, err)
	return response.Status + "\n" + string(body)
}

// goWrong leaves a pin, a stopped deletion, a name that cannot be put right, and a provider that cannot be used.
func (m *monitored) goWrong() {
	m.t.Helper()
	pin := lab.Command(m.t, m.aws.Env(), lab.Binary(m.t, "kubectl-masterdns"), "--kubeconfig", m.Kubeconfig, "pin", "etcd-1", "192.0.2.99", "--yes")
	lab.Run(m.t, pin, "").OK(m.t)
	var hosts []string
	for i := range 30 {
		hosts = append(hosts, fmt.Sprintf("h%d.example.test A 198.51.100.%d", i, i+1))
	}
	m.Apply(lab.DNSEndpoint("mine", hosts...))
	m.AwaitReady("mine")
	m.Apply(lab.DNSEndpoint("mine", hosts[:10]...))
	m.zone.Protect("c-etcd-0.example.test", "A")
	m.aws.SetFault(route53model.Once(route53model.Write, route53model.Throttle))
	m.Apply(lab.Master("c-master-0", "192.0.2.20"),
		lab.Config("providers: [{name: aws, route53: {zoneID: Z1}}, {name: dead, view: External, route53: {zoneID: Z404}}]"))
}

func TestScrapeHasEveryMetricThatIsUsed(t *testing.T) {
	m := newMonitored(t)
	awaitScrape := func(to target, authority, token string, fragments ...string) {
		t.Helper()
		lab.Eventually(t, func() error { return lacks(to.scrape(t, authority, token), fragments...) })
	}
	for _, to := range []target{m.operator, m.agent} {
		awaitScrape(to, "", "", "401 Unauthorized")
		awaitScrape(to, "", "no-such-token", "401 Unauthorized")
		awaitScrape(to, "", m.Token("master-dns-agent"), "403 Forbidden")
		// A certificate that comes late, and then its successor, need no restart.
		awaitScrape(to, to.issue(t), m.token, "200 OK")
	}
	operatorCA, agentCA := m.operator.issue(t), m.agent.issue(t)
	awaitScrape(m.operator, operatorCA, m.token, `master_dns_leader 1`, `master_dns_degraded{reason="AsExpected"} 0`,
		`master_dns_name_right{name="c-etcd-0.example.test",provider="aws"} 1`, `master_dns_name_wrong_seconds{name="c-etcd-0.example.test",provider="aws"} 0 `)

	m.goWrong()
	awaitScrape(m.operator, operatorCA, m.token, `master_dns_name_right{name="c-etcd-0.example.test",provider="aws"} 0`,
		`master_dns_provider_up{provider="aws"} 1`, `master_dns_provider_up{provider="dead"} 0`, `provider="aws",result="throttled"} 1`,
		`master_dns_deletions_waiting{provider="aws",reason="UnusualShare"} 20`, `master_dns_pin_age_seconds{name="c-etcd-1.example.test",view="Internal"}`)
	var scraped string
	lab.Eventually(t, func() error {
		scraped = m.operator.scrape(t, operatorCA, m.token) + m.agent.scrape(t, agentCA, m.token)
		return lacks(scraped, "master_dns_leader 1", "master_dns_agent_api_connected 1")
	})
	if strings.Contains(scraped, "h1.example.test") {
		t.Error("a person's names reach the labels, so those have no bound")
	}
	manual := readFile(t, "docs/monitoring.md")
	metricName := regexp.MustCompile(`\b(master_dns|process)_\w+`)
	for _, name := range metricName.FindAllString(readFile(t, alertsFile)+readFile(t, dashboardFile), -1) {
		if !regexp.MustCompile(`(?m)^` + name + `[{ ]`).MatchString(scraped) {
			t.Errorf("%s is used, and is in no scrape", name)
		}
	}
	for _, match := range regexp.MustCompile(`# TYPE (master_dns_\w+)`).FindAllStringSubmatch(scraped, -1) {
		if !strings.HasPrefix(match[1], "master_dns_agent_") && !strings.Contains(manual, "`"+match[1]+"`") {
			t.Errorf("docs/monitoring.md lacks %s", match[1])
		}
	}

	m.Delete(lab.Config())
	awaitScrape(m.operator, operatorCA, m.token, `master_dns_degraded{reason="NoConfig"} 1`)
	m.Install("manifests/monitoring-kubernetes")
	awaitScrape(m.operator, "", m.Token("master-dns-metrics-reader"), "200 OK")
}

func TestEveryAlertHasItsRunbookSectionAndItsTest(t *testing.T) {
	rules, runbook, tests := readFile(t, alertsFile), readFile(t, "docs/runbooks/alerts.md"), readFile(t, "test/install/testdata/alerts.yaml")
	alerts := strings.Split(rules, "- alert: ")[1:]
	if sections := strings.Count(runbook, "\n## MasterDNS"); sections != len(alerts) || sections == 0 {
		t.Errorf("there are %d alerts and %d sections", len(alerts), sections)
	}
	for _, alert := range alerts {
		name, _, _ := strings.Cut(alert, "\n")
		lab.Must(t, cmp.Or(lacks(alert, "/docs/runbooks/alerts.md#"+strings.ToLower(name)), lacks(runbook, "## "+name+" "), lacks(tests, `alertname="`+name+`"`)))
	}
}
