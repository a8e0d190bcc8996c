// Command empty is the least that a Go Lambda can be, to compare start-ups with.
package main

import "github.com/aws/aws-lambda-go/lambda"

func main() { lambda.Start(func() {}) }
