package lab

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// A program that was built with -race stops at its first race, and its report fails the test.
const (
	haltOnRace = "GORACE=halt_on_error=1 atexit_sleep_ms=0"
	raceReport = "WARNING: DATA RACE"
)

func failOnRace(t T, path, output string) {
	t.Helper()
	if _, report, found := strings.Cut(output, raceReport); found {
		t.Fatalf("%s has a data race:%s", filepath.Base(path), report)
	}
}

// Process is a running program. It is killed when the test ends, and its log is shown if the test failed.
type Process struct {
	t       T
	command *exec.Cmd
	logPath string
	done    chan struct{}
}

// Command returns a command whose environment has only PATH, an empty home and env. So no credentials or proxy
// of the developer's reach it, and no AWS client asks the metadata service.
func Command(t T, env []string, path string, args ...string) *exec.Cmd {
	command := exec.Command(path, args...)
	command.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true", haltOnRace}, env...)
	return command
}

// Start runs a program in the background, in Command's environment.
func Start(t T, env []string, path string, args ...string) *Process {
	t.Helper()
	p := &Process{t: t, command: Command(t, env, path, args...), logPath: filepath.Join(t.TempDir(), "log"), done: make(chan struct{})}
	log, err := os.Create(p.logPath)
	Must(t, err)
	defer log.Close()
	p.command.Stdout, p.command.Stderr, p.command.SysProcAttr = log, log, childAttributes()
	Must(t, p.command.Start())
	go func() {
		_ = p.command.Wait() // ExitCode has the result.
		close(p.done)
	}()
	t.Cleanup(func() {
		p.Kill()
		failOnRace(t, path, p.Log())
		if t.Failed() {
			lines := strings.Split(p.Log(), "\n")
			t.Logf("end of the log of %s:\n%s", filepath.Base(path), strings.Join(lines[max(len(lines)-30, 0):], "\n"))
		}
	})
	return p
}

// PID returns the process's ID.
func (p *Process) PID() int { return p.command.Process.Pid }

// Log returns all that the process has printed.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.logPath)
	return string(log)
}

// AwaitLog waits until the process has printed text.
func (p *Process) AwaitLog(text string) {
	p.t.Helper()
	Eventually(p.t, func() error {
		if !strings.Contains(p.Log(), text) {
			return fmt.Errorf("the log lacks %q", text)
		}
		return nil
	})
}

// Await waits until check passes, and fails at once if the process ends first.
func (p *Process) Await(check func() error) {
	p.t.Helper()
	Eventually(p.t, func() error {
		if !p.Running() {
			p.t.Fatalf("%s ended with code %d:\n%s", p.command.Path, p.ExitCode(), p.Log())
		}
		return check()
	})
}

// Running reports whether the process is still there.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// ExitCode waits for the process to end, and returns its code.
func (p *Process) ExitCode() int {
	<-p.done
	return p.command.ProcessState.ExitCode()
}

// Signal sends a signal to the process, if it is still there.
func (p *Process) Signal(signal os.Signal) { _ = p.command.Process.Signal(signal) }

// Kill ends the process as kill -9 does, and waits for it.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.done
}

// Stop asks the process to end, and waits for it.
func (p *Process) Stop() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	select {
	case <-p.done:
	case <-time.After(Patience):
		p.t.Fatalf("%s ignored SIGTERM", p.command.Path)
	}
}

// Result is what a finished program printed, and its exit code.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs a command to its end, with stdin as its input.
func Run(t T, command *exec.Cmd, stdin string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		Must(t, err)
	}
	failOnRace(t, command.Path, stderr.String())
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: command.ProcessState.ExitCode()}
}

// OK fails the test unless the program succeeded, and returns its output.
func (r Result) OK(t T) string {
	t.Helper()
	if r.Code != 0 {
		t.Fatalf("exit code %d:\n%s%s", r.Code, r.Stdout, r.Stderr)
	}
	return r.Stdout
}
