//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/plan/terraform"
)

const oldImage = "ami-0aaaaaaaaaaaaaaa1"

// A workspace is a copy of a root module, with a simulated account of its own.
type workspace struct {
	*testing.T
	macwarden command
	folder    string
}

// newWorkspace runs beside other tests, since the AWS provider mostly sleeps.
func newWorkspace(t *testing.T, root string) workspace {
	t.Parallel()
	copied := t.TempDir()
	w := workspace{t, newServedCommand(t, "--speed 150 test/e2e/testdata/terraform.yaml"), filepath.Join(copied, root)}
	for to, from := range map[string]string{".": repository + "/examples/terraform", "plain": "testdata/terraform"} {
		if err := os.CopyFS(filepath.Join(copied, to), os.DirFS(from)); err != nil {
			t.Fatal(err)
		}
	}
	w.run("init -plugin-dir=" + tool(t, "opentofu/plugins"))
	return w
}

func (w workspace) tofu(line string) *exec.Cmd {
	process := program(w.T, w.macwarden.endpoint, tool(w.T, "opentofu/bin/tofu"), strings.Fields(line)...)
	process.Dir = w.folder
	process.Env = append(process.Env, "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color", "CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE="+os.DevNull,
		"TF_VAR_host_id="+freeHost, "TF_VAR_poll=500ms", "TF_VAR_settle=3s", "TF_VAR_vpc_id=vpc-00000000000000001",
		"PATH="+filepath.Dir(w.macwarden.binary)+":"+os.Getenv("PATH"), "MACWARDEN_STATE_DIR="+w.macwarden.state)
	return process
}

func (w workspace) run(line string) string {
	w.Helper()
	return string(succeed(w.T, w.tofu(line)))
}

func (w workspace) live(query string) string {
	return awsCLI(w.T, w.macwarden.endpoint, "ec2", "describe-instances", "--filters", "Name=instance-state-name,Values=running", "--query", "Reservations[].Instances[]."+query)
}

// review saves a plan, and returns what macwarden says of it.
func (w workspace) review(arguments string) (report string, status int) {
	w.run("plan -out=saved " + arguments)
	file := filepath.Join(w.folder, "plan.json")
	if err := os.WriteFile(file, []byte(w.run("show -json saved")), 0o600); err != nil {
		w.Fatal(err)
	}
	process := w.macwarden.with(w.T, "plan terraform --fail-on-downtime --json "+file)
	output, _ := process.CombinedOutput() // The caller checks the status.
	return string(output), process.ProcessState.ExitCode()
}

func TestTerraformAloneFailsOnTheScrubAndPlanSaysSoBeforehand(t *testing.T) {
	w := newWorkspace(t, "plain")
	w.run("apply -auto-approve -var ami=" + oldImage)

	report, status := w.review("-var name=builder -var ami=" + oldImage)
	wantIn(t, report, `"findings": []`)
	wantSame(t, "the exit status for a new tag", 0, status)

	report, status = w.review("-var instance_type=mac2-m2.metal -var ami=" + oldImage)
	wantIn(t, report, `"kind": "stop"`)
	wantIn(t, report, "instance_type")
	wantSame(t, "the exit status for a type change", 4, status)

	report, _ = w.review("-var ami=" + newImage)
	wantIn(t, report, `"kind": "scrub"`)
	wantIn(t, report, "For the new AMI, the swap module")
	output, err := w.tofu("apply saved").CombinedOutput()
	if err == nil || !regexp.MustCompile("InsufficientCapacityOnHost|InvalidHostState").Match(output) {
		t.Errorf("want the host to refuse the launch, got %v:\n%s", err, output)
	}
}

func TestTerraformsGateWaitsOutTheScrub(t *testing.T) {
	t.Parallel()
	const same, everyApply = " -var ami=" + oldImage, " -var every_apply=true"
	for name, c := range map[string]struct{ first, replace, then, image string }{
		"a new AMI":      {same, "", " -var ami=" + newImage, newImage},
		"both are named": {same, "-replace=aws_instance.mac -replace=module.gate.terraform_data.wait", same, oldImage},
		"it always runs": {same + everyApply, "-replace=aws_instance.mac", same + everyApply, oldImage},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, "gate")
			w.run("apply -auto-approve" + c.first)
			first := w.live("InstanceId")

			report, _ := w.review(c.replace + c.then)
			wantIn(t, report, `"kind": "gated"`)
			output := w.run("apply saved")
			for _, part := range []string{"scrubbing", `host_state = "available"`, `host_readiness = "occupied"`} {
				wantIn(t, output, part)
			}
			wantSame(t, "the image", c.image, w.live("ImageId"))
			if w.live("InstanceId") == first {
				t.Errorf("%s was not replaced", first)
			}
			if strings.Contains(c.then, everyApply) {
				wantIn(t, w.run("apply -auto-approve"+c.then), "nothing to wait for")
			} else {
				w.run("plan -detailed-exitcode" + c.then)
			}
		})
	}
}

func TestTerraformsSwapKeepsTheInstanceAndLeavesAnEmptyPlan(t *testing.T) {
	w := newWorkspace(t, "swap")
	w.run("apply -auto-approve -var ami=" + oldImage)
	id := w.live("InstanceId")

	report, status := w.review("-var ami=" + newImage)
	wantIn(t, report, `"kind": "swap"`)
	wantSame(t, "the exit status for a reboot", 4, status)
	w.run("apply saved")
	wantSame(t, "the instance", id+"\t"+newImage, w.live("[InstanceId, ImageId]"))
	w.run("plan -detailed-exitcode -var ami=" + newImage)
}

func TestTerraformGetsOnlySubnetsThatOfferTheType(t *testing.T) {
	w := newWorkspace(t, "subnets")
	w.run("fmt -check -diff -recursive ..")
	succeed(t, program(t, nowhere, tool(t, "shellcheck/bin/shellcheck"), "examples/terraform/modules/json.sh"))
	w.run("apply -auto-approve")
	want := awsCLI(t, w.macwarden.endpoint, "ec2", "describe-subnets", "--query", "Subnets[?AvailabilityZone=='us-east-1a'].SubnetId")
	wantSame(t, "the subnets", []string{want}, decode[[]string](t, []byte(w.run("output -json subnet_ids"))))
}

// The simulator cannot create a group, so this one is made on moto.
func TestTerraformsNativeRefreshAndSubnetsWithoutMacsAreFlagged(t *testing.T) {
	w := newWorkspace(t, "plain/group")
	w.macwarden.endpoint = startMoto(t)
	w.run("apply -auto-approve -var key_name=old")
	report, status := w.review("-var key_name=new")
	wantIn(t, report, `"kind": "refresh"`)
	wantIn(t, report, `"kind": "not-offered"`)
	wantSame(t, "the exit status", 4, status)
}

func TestReferencesInARealPlanAreFollowed(t *testing.T) {
	report, status := newWorkspace(t, "plain/references").review("")
	review := decode[terraform.Review](t, []byte(report))
	var found []string
	for _, finding := range review.Findings {
		found = append(found, finding.Address+" "+string(finding.Kind))
	}
	wantSame(t, "the findings", []string{`module.mac["lacking"].aws_instance.this not-offered`, `aws_autoscaling_group.pool["lacking"] not-offered`}, found)
	if len(review.Unchecked) != 1 || !strings.HasPrefix(review.Unchecked[0], "aws_ec2_host.elsewhere") || status != 0 {
		t.Errorf("it exited with %d, and left unchecked: %q", status, review.Unchecked)
	}
}
