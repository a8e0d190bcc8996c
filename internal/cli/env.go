package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
)

// An Env is the world as the command finds it: this machine, or a simulation.
type Env struct {
	// Stdin is nil unless it is a terminal that a question can be answered on.
	Stdin io.Reader
	// Piped is standard input where that is no terminal.
	Piped          io.Reader
	Stdout, Stderr report.Screen
	Getenv         func(key string) string
	client.Environment
	// Simulated is set for a command that a scenario runs. It writes no files, and starts no simulation of its own.
	Simulated bool
}

// Main runs the process's own command line.
func Main() int {
	if os.Getenv("GOGC") == "" {
		// A rehearsal makes much short-lived garbage, and the heap stays small.
		debug.SetGCPercent(400)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal a second one kills at once, which is as safe.
	context.AfterFunc(ctx, stop)
	env := Env{
		Stdout: screenOf(os.Stdout), Stderr: screenOf(os.Stderr), Getenv: os.Getenv,
		Environment: client.ThisMachine(askForCode),
	}
	if term.IsTerminal(int(os.Stdin.Fd())) {
		env.Stdin = os.Stdin
	} else {
		env.Piped = os.Stdin
	}
	return Run(ctx, env, os.Args[1:])
}

func screenOf(file *os.File) report.Screen {
	fd := int(file.Fd())
	if !term.IsTerminal(fd) || os.Getenv("TERM") == "dumb" {
		return report.Screen{Out: file}
	}
	lipgloss.EnableLegacyWindowsANSI(file)
	size := func() (width, height int) {
		if width, height, err := term.GetSize(fd); err == nil && width > 0 && height > 0 {
			return width, height
		}
		return 80, 24
	}
	return report.Screen{
		Out: file, Colour: os.Getenv("NO_COLOR") == "",
		Width:  func() int { width, _ := size(); return width },
		Height: func() int { _, height := size(); return height },
	}
}

// askForCode serves a profile with mfa_serial. The SDK's own prompt goes to stdout, which is for results.
func askForCode() (code string, err error) {
	fmt.Fprint(os.Stderr, "MFA code: ")
	_, err = fmt.Scanln(&code)
	return code, err
}
