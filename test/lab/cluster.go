package lab

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/master-dns/master-dns-operator/api/v1alpha1"
)

// Cluster is a real etcd and kube-apiserver, with RBAC on. It has no controllers and no kubelets.
type Cluster struct {
	// Address is the API server's HOST:PORT.
	Address string
	// Kubeconfig is an administrator's file, and Config and Client are the same user.
	Kubeconfig string
	Config     *rest.Config
	Client     client.WithWatch

	t               T
	dir             string
	etcdAddress     string
	etcd, apiServer *Process
}

// StartCluster starts an empty cluster. Its certificate is also good for alternateNames, which may be addresses.
func StartCluster(t T, alternateNames ...string) *Cluster {
	t.Helper()
	log.SetLogger(logr.Discard())
	c := &Cluster{t: t, dir: t.TempDir(), Address: FreeAddress(t), etcdAddress: FreeAddress(t)}
	var addresses []net.IP
	for _, name := range alternateNames {
		if address := net.ParseIP(name); address != nil {
			addresses = append(addresses, address)
		}
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", addresses, append(alternateNames, "localhost", "kubernetes.default.svc"))
	Must(t, err)
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	Must(t, err)
	token := rand.Text()
	for name, content := range map[string][]byte{
		"tls.crt": certificate, "tls.key": key, "signing.key": signingKey, "tokens.csv": []byte(token + ",admin,admin,system:masters\n"),
	} {
		Must(t, os.WriteFile(c.path(name), content, 0o600))
	}
	c.Config = &rest.Config{
		Host: "https://" + c.Address, BearerToken: token, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: certificate}, WarningHandler: rest.NoWarnings{},
	}
	c.Kubeconfig = c.writeKubeconfig(token)
	scheme := runtime.NewScheme()
	Must(t, clientgoscheme.AddToScheme(scheme))
	Must(t, v1alpha1.AddToScheme(scheme))
	c.Client, err = client.NewWithWatch(c.Config, client.Options{Scheme: scheme})
	Must(t, err)
	c.Start()
	return c
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

// Start starts etcd and the API server, again after Stop, and waits until they are ready.
func (c *Cluster) Start() {
	c.t.Helper()
	etcdURL, peerURL := "http://"+c.etcdAddress, "http://"+FreeAddress(c.t)
	c.etcd = Start(c.t, nil, Tool(c.t, "etcd"), "--data-dir", c.path("etcd"), "--unsafe-no-fsync", "--logger", "zap", "--log-level", "error",
		"--heartbeat-interval", "10", "--election-timeout", "100",
		"--listen-client-urls", etcdURL, "--advertise-client-urls", etcdURL, "--listen-peer-urls", peerURL,
		"--initial-advertise-peer-urls", peerURL, "--initial-cluster", "default="+peerURL)
	c.etcd.Await(func() error { return Get(etcdURL + "/health") })
	_, port, _ := net.SplitHostPort(c.Address)
	c.apiServer = Start(c.t, nil, Tool(c.t, "kube-apiserver"), "--etcd-servers", etcdURL,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", port,
		"--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "127.96.0.0/16",
		"--tls-cert-file", c.path("tls.crt"), "--tls-private-key-file", c.path("tls.key"),
		"--token-auth-file", c.path("tokens.csv"), "--authorization-mode", "Node,RBAC", "--allow-privileged",
		"--service-account-issuer", "https://kubernetes.default.svc",
		"--service-account-key-file", c.path("signing.key"), "--service-account-signing-key-file", c.path("signing.key"))
	c.apiServer.Await(func() error {
		return c.clientset().RESTClient().Get().AbsPath("/readyz").Do(context.Background()).Error()
	})
}

// APIServer returns the API server's process.
func (c *Cluster) APIServer() *Process { return c.apiServer }

// Stop ends the API server and etcd. The data stays.
func (c *Cluster) Stop() {
	c.apiServer.Kill()
	c.etcd.Stop()
}

// Backup copies etcd's data, and returns a function that puts the copy back. Call both while the cluster is stopped.
func (c *Cluster) Backup() (restore func()) {
	backup := filepath.Join(c.t.TempDir(), "etcd")
	Must(c.t, os.CopyFS(backup, os.DirFS(c.path("etcd"))))
	return func() {
		Must(c.t, os.RemoveAll(c.path("etcd")))
		Must(c.t, os.CopyFS(c.path("etcd"), os.DirFS(backup)))
	}
}

// Certificate returns the API server's, for a test that stands in for another master.
func (c *Cluster) Certificate() tls.Certificate {
	pair, err := tls.LoadX509KeyPair(c.path("tls.crt"), c.path("tls.key"))
	Must(c.t, err)
	return pair
}

func (c *Cluster) clientset() *kubernetes.Clientset {
	clientset, err := kubernetes.NewForConfig(c.Config)
	Must(c.t, err)
	return clientset
}

// Token returns a token of a ServiceAccount in the operator's namespace.
func (c *Cluster) Token(serviceAccount string) string {
	c.t.Helper()
	day := int64(24 * 60 * 60)
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: &day}}
	request, err := c.clientset().CoreV1().ServiceAccounts(v1alpha1.Namespace).
		CreateToken(context.Background(), serviceAccount, request, metav1.CreateOptions{})
	Must(c.t, err)
	return request.Status.Token
}

// KubeconfigFor returns a kubeconfig with no more rights than the manifests give a ServiceAccount.
func (c *Cluster) KubeconfigFor(serviceAccount string) string {
	c.t.Helper()
	return c.writeKubeconfig(c.Token(serviceAccount))
}

func (c *Cluster) writeKubeconfig(token string) string {
	path := filepath.Join(c.t.TempDir(), "kubeconfig")
	Must(c.t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"lab": {Server: c.Config.Host, CertificateAuthorityData: c.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"lab": {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{"lab": {Cluster: "lab", AuthInfo: "lab", Namespace: v1alpha1.Namespace}},
		CurrentContext: "lab",
	}, path))
	return path
}

// Kubectl runs kubectl as the administrator, in the operator's namespace.
func (c *Cluster) Kubectl(stdin string, args ...string) Result {
	c.t.Helper()
	return Run(c.t, Command(c.t, []string{"KUBECONFIG=" + c.Kubeconfig}, Tool(c.t, "kubectl"), args...), stdin)
}

// Install applies a kustomization of the repository, such as "manifests", and waits for its CRDs.
func (c *Cluster) Install(dir string) {
	c.t.Helper()
	result := c.Kubectl("", "apply", "--server-side", "-k", filepath.Join(Root(), dir))
	if result.OK(c.t); strings.Contains(result.Stderr, "PodSecurity") {
		c.t.Fatalf("applying %s breaks Pod Security:\n%s", dir, result.Stderr)
	}
	c.awaitCRDs()
}

func (c *Cluster) awaitCRDs() {
	c.t.Helper()
	Eventually(c.t, func() error {
		if result := c.Kubectl("", "wait", "--for=condition=Established", "crd", "--all"); result.Code != 0 {
			return fmt.Errorf("the CRDs are not established: %s", result.Stderr)
		}
		return nil
	})
}
