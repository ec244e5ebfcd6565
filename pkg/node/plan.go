package node

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"
)

const planVersion = 1

// Service is what a VIP is for.
type Service string

// The services.
const (
	API     Service = "api"
	Ingress Service = "ingress"
	DNS     Service = "dns"
)

// Plan is what the agent asks of the HAProxy and the keepalived on its node. They run in containers of their own,
// and carry on from this file while the agent is away.
type Plan struct {
	Version int    `json:"version"`
	Cluster string `json:"cluster,omitempty"`
	// HAProxy is whether it runs here, and Backends has one address for each API server.
	HAProxy  bool         `json:"haproxy,omitempty"`
	Backends []netip.Addr `json:"backends,omitempty"`
	Routers  []Router     `json:"routers,omitempty"`
}

// Router is one service's VIPs of one family, and the nodes that may hold them.
type Router struct {
	Service Service      `json:"service"`
	ID      int          `json:"id"`
	VIPs    []netip.Addr `json:"vips"`
	// Nodes are sorted. A node that is not among them would hear no advert, and so must not take part.
	Nodes []netip.Addr `json:"nodes"`
	// Alone allows a node that knows no other to take the VIPs.
	Alone bool `json:"alone,omitempty"`
}

// Name returns a name that no other Router of a Plan has.
func (r Router) Name() string {
	if r.VIPs[0].Is4() {
		return string(r.Service) + "-ipv4"
	}
	return string(r.Service) + "-ipv6"
}

func (p Plan) vips(services ...Service) []netip.Addr {
	var vips []netip.Addr
	for _, router := range p.Routers {
		if slices.Contains(services, router.Service) {
			vips = append(vips, router.VIPs...)
		}
	}
	return vips
}

func planPath(dir string) string { return filepath.Join(dir, "plan.json") }

// ReadPlan returns a state directory's plan. With none, the plan is to run nothing.
func ReadPlan(dir string) (Plan, error) {
	text, err := os.ReadFile(planPath(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return Plan{}, nil
	}
	if err != nil {
		return Plan{}, err
	}
	plan, err := parsePlan(text)
	if err != nil {
		return Plan{}, fmt.Errorf("%s: %w; restart the agent, which writes it", planPath(dir), err)
	}
	return plan, nil
}

func parsePlan(text []byte) (Plan, error) {
	var plan Plan
	if err := json.Unmarshal(text, &plan); err != nil {
		return Plan{}, err
	}
	if plan.Version != planVersion {
		return Plan{}, fmt.Errorf("it has version %d, and this release reads version %d", plan.Version, planVersion)
	}
	addresses := plan.Backends
	for _, router := range plan.Routers {
		if len(router.VIPs) == 0 || !slices.Contains([]Service{API, Ingress, DNS}, router.Service) {
			return Plan{}, errors.New("a router lacks its service or its VIPs")
		}
		addresses = slices.Concat(addresses, router.VIPs, router.Nodes)
	}
	if slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !a.IsValid() || a.Zone() != "" }) {
		return Plan{}, errors.New("an address is empty, or has a zone")
	}
	return plan, nil
}

// WritePlan replaces a state directory's plan, unless it is the same.
func WritePlan(dir string, plan Plan) error {
	plan.Version = planVersion
	text, err := json.MarshalIndent(plan, "", "  ")
	if err != nil {
		return err
	}
	return replaceFile(planPath(dir), append(text, '\n'))
}

func replaceFile(path string, text []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, text) {
		return nil
	}
	return maybe.WriteFile(path, text, 0o644)
}
