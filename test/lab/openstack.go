package lab

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/config/clouds"
	"github.com/gophercloud/gophercloud/v2/openstack/dns/v2/zones"
)

// OpenStackOptions vary the cloud. The zero value suits most tests.
type OpenStackOptions struct {
	// TokenLifetime is an hour by default. Keystone counts it in whole seconds.
	TokenLifetime time.Duration
	// PollDelay is how long a change stays PENDING at least, in whole seconds.
	PollDelay time.Duration
	// Config is more lines for designate.conf.
	Config string
}

// OpenStack is a real Keystone, Designate and BIND. It takes about 20 seconds and 300 MB, so share one between tests.
type OpenStack struct {
	// CloudsYAML has the clouds lab (a password), lab-appcred (the same project), other and admin.
	CloudsYAML string
	// AuthURL and DesignateURL are the two APIs, and Nameserver is BIND's HOST:PORT.
	AuthURL, DesignateURL, Nameserver string

	t   T
	dir string
	env []string
}

// StartOpenStack starts a cloud with no zones. `sudo hack/debian.sh` installs what it needs.
func StartOpenStack(t T, options OpenStackOptions) *OpenStack {
	t.Helper()
	Tool(t, "designate-manage")
	port := freePorts(t, 5)
	o := &OpenStack{
		t: t, dir: t.TempDir(), Nameserver: fmt.Sprintf("127.0.0.1:%d", port+2),
		AuthURL: fmt.Sprintf("http://127.0.0.1:%d/v3", port), DesignateURL: fmt.Sprintf("http://127.0.0.1:%d", port+1),
		env: []string{fmt.Sprint("LAB_BASE_PORT=", port), fmt.Sprint("LAB_POLL_DELAY=", int(options.PollDelay.Seconds())), "LAB_POLL_INTERVAL=1"},
	}
	if options.TokenLifetime > 0 {
		o.env = append(o.env, fmt.Sprint("LAB_TOKEN_SECONDS=", int(options.TokenLifetime.Seconds())))
	}
	Must(t, os.WriteFile(filepath.Join(o.dir, "designate.local.conf"), []byte(options.Config), 0o600))
	t.Cleanup(o.Stop)
	o.Start()
	text, err := os.ReadFile(filepath.Join(o.dir, "clouds.yaml"))
	Must(t, err)
	o.CloudsYAML = string(text)
	return o
}

// freePorts returns the first of some consecutive free ports.
func freePorts(t T, count int) int {
	first, run := 0, 0
	for run < count {
		_, text, _ := net.SplitHostPort(FreeAddress(t))
		if port, _ := strconv.Atoi(text); port == first+run {
			run++
		} else {
			first, run = port, 1
		}
	}
	return first
}

// Start starts the servers again after Stop, with their data.
func (o *OpenStack) Start() { o.script("up") }

// Stop ends the servers.
func (o *OpenStack) Stop() { o.script("down") }

func (o *OpenStack) script(verb string) {
	o.t.Helper()
	Run(o.t, Command(o.t, o.env, filepath.Join(Root(), "test", "lab", "openstack.sh"), verb, o.dir), "").OK(o.t)
}

// Secret returns the data of a Secret that holds CloudsYAML.
func (o *OpenStack) Secret() map[string][]byte {
	return map[string][]byte{"clouds.yaml": []byte(o.CloudsYAML)}
}

// SecretYAML returns that Secret, for Cluster.Apply.
func (o *OpenStack) SecretYAML(name string) string { return secretYAML(name, o.Secret()) }

// Client returns a Designate client for the cloud lab, to act as a stranger with.
func (o *OpenStack) Client() *gophercloud.ServiceClient {
	o.t.Helper()
	auth, _, _, err := clouds.Parse(clouds.WithCloudsYAML(strings.NewReader(o.CloudsYAML)), clouds.WithCloudName("lab"))
	Must(o.t, err)
	auth.AllowReauth = true
	session, err := openstack.AuthenticatedClient(context.Background(), auth)
	Must(o.t, err)
	return &gophercloud.ServiceClient{ProviderClient: session, Endpoint: o.DesignateURL + "/v2/"}
}

// CreateZone creates a zone in the project lab, waits until it is ACTIVE, and returns its ID.
func (o *OpenStack) CreateZone(name string) string {
	o.t.Helper()
	ctx, client := context.Background(), o.Client()
	created, err := zones.Create(ctx, client, zones.CreateOpts{Name: name + ".", Email: "admin@example.test"}).Extract()
	Must(o.t, err)
	Eventually(o.t, func() error {
		zone, err := zones.Get(ctx, client, created.ID).Extract()
		if err == nil && zone.Status != "ACTIVE" {
			err = fmt.Errorf("zone %s is %s", name, zone.Status)
		}
		return err
	})
	return created.ID
}
