// Command app is the CDK app that cdk.json runs: one stack with one Warden, set
// up by macwarden.yaml if there is one. Name another file with -c config=FILE.
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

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
	app.Synth(nil)
	return nil
}
