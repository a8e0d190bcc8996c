//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/plan/terraform"
)

const oldImage = "ami-0aaaaaaaaaaaaaaa1"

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
