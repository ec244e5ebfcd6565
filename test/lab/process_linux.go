package lab

import "syscall"

// childAttributes makes a server die with the test process, even if that is killed.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
