package node

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/go-logr/logr"

	"github.com/master-dns/master-dns-operator/pkg/filewatch"
)

const (
	// tick is the time between health checks, and between tries of what failed.
	tick        = time.Second
	stopTimeout = 10 * time.Second
)

// server is HAProxy or keepalived, as a child process.
type server struct {
	program, configPath string
	// checkFlags and runFlags come before "-f CONFIG".
	checkFlags, runFlags []string
	reloadSignal         syscall.Signal

	// config is the one in use. process is nil while the server is not running.
	config  []byte
	process *os.Process
	started time.Time
	exited  chan error
}

func newServer(program, stateDir, configName string) (*server, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil, fmt.Errorf("%w; run this in an image that has it, or give --program", err)
	}
	// keepalived changes its directory.
	configPath, err := filepath.Abs(filepath.Join(stateDir, configName))
	if err != nil {
		return nil, err
	}
	return &server{program: path, configPath: configPath}, os.MkdirAll(filepath.Dir(configPath), 0o750)
}

// use has the server check a config, and only then puts it in place of the last good one. It reports whether that changed.
func (s *server) use(ctx context.Context, write func(io.Writer) error) (bool, error) {
	var config bytes.Buffer
	if err := write(&config); err != nil || bytes.Equal(config.Bytes(), s.config) {
		return false, err
	}
	candidate := s.configPath + ".next"
	if err := replaceFile(candidate, config.Bytes()); err != nil {
		return false, err
	}
	if output, err := exec.CommandContext(ctx, s.program, append(s.checkFlags, "-f", candidate)...).CombinedOutput(); err != nil {
		return false, fmt.Errorf("%s refuses %s: %w: %s", s.program, candidate, err, output)
	}
	if err := os.Rename(candidate, s.configPath); err != nil {
		return false, err
	}
	s.config = config.Bytes()
	return true, nil
}

func (s *server) reload() { _ = s.process.Signal(s.reloadSignal) } // If it has ended, exited says so.

// mayStart keeps a server that fails at once from being started more than once a tick.
func (s *server) mayStart() bool {
	return s.process == nil && s.config != nil && time.Since(s.started) >= tick
}

func (s *server) start(ctx context.Context) error {
	command := exec.Command(s.program, append(s.runFlags, "-f", s.configPath)...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	s.started = time.Now()
	if err := command.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- command.Wait() }()
	s.process, s.exited = command.Process, exited
	logr.FromContextOrDiscard(ctx).Info("Started", "program", s.program, "pid", s.process.Pid)
	return nil
}

// ended is called once exited has received. It ends the children that the server left.
func (s *server) ended() {
	_ = syscall.Kill(-s.process.Pid, syscall.SIGKILL)
	s.process, s.exited = nil, nil
}

// stop ends the server, and forgets its config.
func (s *server) stop() {
	if s.config = nil; s.process == nil {
		return
	}
	_ = s.process.Signal(syscall.SIGTERM)
	select {
	case <-s.exited:
	case <-time.After(stopTimeout):
	}
	s.ended()
}

// supervise calls step at once, and again on each tick, change and exit, until the context ends. A plan that cannot
// be read leaves the last one in force.
func (s *server) supervise(ctx context.Context, stateDir string, faults *Faults, step func(plan Plan, isTick bool)) {
	plans, ticker := filewatch.Changes(ctx, planPath(stateDir)), time.NewTicker(tick)
	defer ticker.Stop()
	var plan Plan
	for isNew, isTick := true, false; ctx.Err() == nil; {
		if isNew {
			next, err := ReadPlan(stateDir)
			if faults.Report(ctx, "plan", "The plan cannot be read; the last one stays", err); next.Version != 0 {
				plan = next
			}
		}
		step(plan, isTick)
		isNew, isTick = false, false
		select {
		case <-plans:
			isNew = true
		case <-ticker.C:
			isTick = true
		case err := <-s.exited:
			s.ended()
			logr.FromContextOrDiscard(ctx).Error(err, "The server ended, and is started again", "program", s.program)
		case <-ctx.Done():
		}
	}
}
