package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"syscall"

	"charm.land/lipgloss/v2"
	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/smithy-go/logging"
	"golang.org/x/term"

	"github.com/macwarden/macwarden/internal/cli/report"
	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/store"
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
		Environment: client.Environment{Clock: clock.Real{}, Random: rand.Reader, AWS: loadAWS, State: openState, Config: loadConfig},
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

func loadAWS(ctx context.Context, region, profile string) (aws.Config, error) {
	load := func(ctx context.Context) (aws.Config, error) {
		return awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRegion(region), awsconfig.WithSharedConfigProfile(profile),
			awsconfig.WithLogger(logging.Nop{}), awsconfig.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) { o.TokenProvider = askForCode }))
	}
	loaded, err := load(ctx)
	switch {
	case err != nil:
		return loaded, fleet.Errorf(fleet.InvalidInput, "The AWS configuration cannot be loaded: %s.", err)
	case loaded.Region == "":
		return loaded, fleet.Errorf(fleet.InvalidInput, "No AWS Region is set. Give --region, set AWS_REGION, or put one in the profile.")
	case !regionName.MatchString(loaded.Region):
		return loaded, fleet.Errorf(fleet.InvalidInput, "%q is not an AWS Region: expected a name such as us-east-1.", loaded.Region)
	}
	if endpoint := aws.ToString(loaded.BaseEndpoint); endpoint != "" {
		if address, err := url.Parse(endpoint); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return loaded, fleet.Errorf(fleet.InvalidInput, "The endpoint %q (AWS_ENDPOINT_URL) is not a URL such as http://127.0.0.1:4566.", endpoint)
		}
	}
	// The SDK reads the credentials file once. Read anew, it lets a job that has
	// paused go on when someone signs in again.
	loaded.Credentials = aws.NewCredentialsCache(aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
		fresh, err := load(ctx)
		if err != nil {
			return aws.Credentials{}, err
		}
		return fresh.Credentials.Retrieve(ctx)
	}))
	return loaded, nil
}

// askForCode serves a profile with mfa_serial. The SDK's own prompt goes to stdout, which is for results.
func askForCode() (code string, err error) {
	fmt.Fprint(os.Stderr, "MFA code: ")
	_, err = fmt.Scanln(&code)
	return code, err
}

var regionName = regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`)

func openState() (store.Local, string, error) {
	path, err := stateFolder()
	if err != nil {
		return nil, "", fleet.Errorf(fleet.InvalidInput, "There is no folder to keep records in (%s). Set MACWARDEN_STATE_DIR.", err)
	}
	dir, err := store.OpenDir(path)
	if err != nil {
		return nil, "", fleet.Errorf(fleet.InvalidInput, "%s. Set MACWARDEN_STATE_DIR to another.", fleet.Capital(err.Error()))
	}
	return dir, dir.Path(), nil
}

func stateFolder() (string, error) {
	if path := os.Getenv("MACWARDEN_STATE_DIR"); path != "" {
		return path, nil
	}
	if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "macwarden"), nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		base, err := os.UserConfigDir()
		return filepath.Join(base, "macwarden"), err
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "macwarden"), err
}

func loadConfig(file string) (config.Config, error) {
	loaded, err := config.Load(cmp.Or(file, config.FileName))
	if errors.Is(err, fs.ErrNotExist) && file == "" {
		return config.Config{}, nil
	}
	if err != nil {
		return loaded, fleet.Errorf(fleet.InvalidInput, "%s", err)
	}
	return loaded, nil
}
