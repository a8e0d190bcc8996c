// Command app is the CDK app that cdk.json runs: a stack with the Warden, and one
// for each fleet in macwarden.yaml. Name another file with -c config=FILE,
// and run cdk-nag with -c nag=true.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"

	"github.com/macwarden/macwarden/infra"
	"github.com/macwarden/macwarden/internal/config"
)

func main() {
	err := synthesize()
	jsii.Close()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func synthesize() error {
	app := awscdk.NewApp(nil)
	path, named := app.Node().TryGetContext(new("config")).(string)
	if !named {
		path = config.FileName
	}
	settings, err := infra.LoadConfig(path)
	if err != nil && (named || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	stack := awscdk.NewStack(app, new("macwarden"), &awscdk.StackProps{
		Description: new("Relaunches and refreshes EC2 Mac instances unattended"),
	})
	warden, err := infra.NewWarden(stack, "Warden", infra.WardenProps{Config: settings})
	if err != nil {
		return err
	}
	awscdk.NewCfnOutput(stack, new("TopicArn"), &awscdk.CfnOutputProps{
		Value: warden.Topic.TopicArn(), Description: new("Subscribe to this for failures and alarms"),
	})
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(settings.Fleets)) {
		own := awscdk.NewStack(app, new("macwarden-fleet-"+name), &awscdk.StackProps{Description: new("The fleet " + name + ", which macwarden looks after")})
		_, err := infra.NewFleet(own, "Fleet", infra.FleetProps{Name: name, Settings: settings.Fleets[name], Warden: warden})
		mistakes = append(mistakes, err)
	}
	if err := errors.Join(mistakes...); err != nil {
		return err
	}
	if app.Node().TryGetContext(new("nag")) == "true" {
		awscdk.Aspects_Of(app).Add(cdknag.NewAwsSolutionsChecks(nil), nil)
	}
	app.Synth(nil)
	return nil
}
