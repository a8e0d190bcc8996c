// Macwarden replaces EC2 Mac instances without anyone watching a console.
package main

import (
	"os"

	"github.com/macwarden/macwarden/internal/cli"
)

func main() { os.Exit(cli.Main()) }
