// The lifecycle-steps Lambda function; wiring says what it is for and what it may do.
package main

import (
	"github.com/macwarden/macwarden/internal/lambdas"
	"github.com/macwarden/macwarden/internal/wiring"
)

func main() { lambdas.Main(wiring.LifecycleSteps) }
