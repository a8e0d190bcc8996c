// Command terraform-provider-macwarden is the provider that Terraform and OpenTofu run.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"github.com/macwarden/macwarden/internal/provider"
)

func main() {
	if err := providerserver.Serve(context.Background(), provider.OnThisMachine, providerserver.ServeOpts{Address: "registry.terraform.io/macwarden/macwarden"}); err != nil {
		log.Fatal(err)
	}
}
