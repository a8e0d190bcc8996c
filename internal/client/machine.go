package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/smithy-go/logging"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/store"
)

// ThisMachine is the environment of a real process. mfaCode serves a profile with mfa_serial, and may be nil.
func ThisMachine(mfaCode func() (string, error)) Environment {
	return Environment{
		Clock: clock.Real{}, Random: rand.Reader, State: openState, Config: loadConfig,
		AWS: func(ctx context.Context, region, profile string) (aws.Config, error) {
			return loadAWS(ctx, region, profile, mfaCode)
		},
	}
}

func loadAWS(ctx context.Context, region, profile string, mfaCode func() (string, error)) (aws.Config, error) {
	load := func(ctx context.Context) (aws.Config, error) {
		return awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRegion(region), awsconfig.WithSharedConfigProfile(profile),
			awsconfig.WithLogger(logging.Nop{}), awsconfig.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) { o.TokenProvider = mfaCode }))
	}
	loaded, err := load(ctx)
	switch {
	case err != nil:
		return loaded, fleet.Errorf(fleet.InvalidInput, "The AWS configuration cannot be loaded: %s.", err)
	case loaded.Region == "":
		return loaded, fleet.Errorf(fleet.InvalidInput, "No AWS Region is set.").Try("Give %s, set AWS_REGION, or put one in the profile.", advice.Region)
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

// InCI reports whether the environment is a CI runner's, whose state folder may not outlive the job.
func InCI(getenv func(string) string) bool {
	ci := strings.ToLower(getenv("CI"))
	// Jenkins, Azure Pipelines, CodeBuild and TeamCity may not set CI.
	return ci != "" && ci != "false" && ci != "0" || getenv("JENKINS_URL")+getenv("TF_BUILD")+getenv("CODEBUILD_BUILD_ID")+getenv("TEAMCITY_VERSION") != ""
}
