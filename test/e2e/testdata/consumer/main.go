// Command consumer is somebody else's CDK app, which adds a Warden to a stack.
package main

import (
	"log"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"github.com/macwarden/macwarden/infra"
)

func main() {
	defer jsii.Close()
	app := awscdk.NewApp(nil)
	stack := awscdk.NewStack(app, new("ci"), nil)
	if _, err := infra.NewWarden(stack, "Warden", infra.WardenProps{
		Config: infra.Config{Allow: infra.Allow{Roles: []string{"arn:aws:iam::111122223333:role/ci-mac"}}},
	}); err != nil {
		log.Panic(err)
	}
	app.Synth(nil)
}
