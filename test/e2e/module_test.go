//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/deploy/wiring"
)

// everyKey is the example, in moto's account.
func everyKey(t *testing.T) []byte {
	return bytes.ReplaceAll(readFile(t, repository+"/examples/macwarden.yaml"), []byte("111122223333"), []byte("123456789012"))
}

// manyGroups each have a template and a pool. The other entries are those that become a different kind of ARN.
func manyGroups(count int) []byte {
	var templates, pools []string
	for n := range count {
		templates, pools = append(templates, fmt.Sprintf("lt-%017d", n)), append(pools, fmt.Sprintf("mobile-release-builders-%05d: {budget: 2, warm: 1}", n))
	}
	return fmt.Appendf(nil, `allow:
  roles: ["arn:aws:iam::123456789012:role/ci-*"]
  imageParameters: [/aws/service/ec2-macos/*, plain-name]
  resourceGroups: [ci-*, "arn:aws:resource-groups:us-east-1:444455556666:group/shared"]
  documents: [AWS-RunShellScript, "arn:aws:ssm:us-east-1:444455556666:document/Shared"]
  launchTemplates: [%s]
pools: {%s}`, strings.Join(templates, ", "), strings.Join(pools, ", "))
}

// A moduleUser is a download in which OpenTofu deploys the module, given the settings of a macwarden.yaml.
type moduleUser struct {
	download
	tofu string
}

func newModuleUser(t *testing.T) moduleUser {
	w := moduleUser{newDownload(t), tool(t, "opentofu/bin/tofu")}
	w.write("main.tf", readFile(t, "testdata/stack/main.tf"))
	w.run("init -plugin-dir=" + tool(t, "opentofu/plugins"))
	return w
}

func (w moduleUser) run(line string) []byte { return succeed(w.T, w.command(w.tofu, line)) }

// applyAndCompare holds what the module has deployed against the plain template.
// The tests of infra hold that against the CDK's, so this completes the three.
func (w moduleUser) applyAndCompare(settings []byte) {
	t := w.T
	w.write("macwarden.yaml", settings)
	w.run("apply -auto-approve -parallelism=40")
	module := stateInventory(t, w.run("show -json"))
	stack, err := wiring.ParseStack(module.parameters[wiring.StackParameter])
	if err != nil {
		t.Fatal(err)
	}
	want, got := templateInventory(t, []byte(w.macwarden("stack template")), stack).described(t, 0), module.described(t, 1)
	for kind := range want {
		wantSame(t, kind, want[kind], got[kind])
	}
	wantSame(t, "the number of functions", len(wiring.Functions), len(got["aws_lambda_function"]))
	wantSame(t, "the kinds of resource", len(want), len(got))
	wantSame(t, "what moto lacks", []string{
		noCBOR, forgottenSettings, "ListStateMachineVersions is not implemented", "ValidateStateMachineDefinition is not implemented",
	}, w.gaps.found())
}

func TestTheModuleDeploysEverySettingOnMotoAsTheTemplateHasIt(t *testing.T) {
	w := newModuleUser(t)
	w.run("fmt -check -diff -recursive")
	w.applyAndCompare(everyKey(t))
}

func TestTheModuleGrowsTo200GroupsAndRefusesBadSettingsOnMoto(t *testing.T) {
	w := newModuleUser(t)
	w.applyAndCompare([]byte("{}"))
	w.applyAndCompare(manyGroups(200))

	macwarden := filepath.Join(w.folder, "macwarden")
	wantIn(t, w.macwarden("stack status --json"), `"deployedWith": "terraform"`)
	wantIn(t, w.refusal(macwarden, "stack deploy --yes"), "was deployed with the Terraform module")
	w.write("budget.yaml", []byte("pools: {build: {budget: 7}}"))
	w.macwarden("config apply budget.yaml --yes")
	wantIn(t, w.macwarden("config show"), "budget: 7")

	w.write("macwarden.yaml", []byte("allow: {launchTemplates: [lt-0123456789abcdef0], dnsZones: [example.com]}"))
	wantIn(t, w.refusal(w.tofu, "apply -auto-approve"), `allow.dns_zones: expected`)
	w.write("macwarden.yaml", []byte("{prices: {hosts: {mac2: 1}}}"))
	wantIn(t, w.refusal(w.tofu, "plan"), "prices.hosts: expected an instance type")
	const policy = "capacity: {ci: {maxHosts: %d, min: 1, timeZone: Europe/Berlin, lead: 2h, schedule: [{when: Mon-Fri 09:00-18:00, macs: 4}], queue: {buildkite: {org: example, queue: ci}}}}"
	w.write("macwarden.yaml", fmt.Appendf(nil, policy, 3))
	wantIn(t, w.refusal(w.tofu, "plan"), "max_hosts")
	w.write("macwarden.yaml", []byte("{refreshWindow: Caturday}"))
	wantIn(t, w.refusal(w.tofu, "plan"), "Expected days and UTC times")
	w.write("macwarden.yaml", manyGroups(200))
	w.run("plan -detailed-exitcode")
}
