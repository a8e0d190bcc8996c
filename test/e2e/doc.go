// Package e2e holds the outside checks: macwarden's built programs against
// tools that other people wrote. Since we write both the product and its
// simulator, these are what can show that the two share a mistake.
//
// Run them with make test-e2e, which installs the tools and sets the e2e build
// tag. Every server listens on loopback only.
package e2e
