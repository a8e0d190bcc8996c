//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const brokenImage, m2Host = "ami-0ccccccccccccccc3", "h-0d00000000000000d"

// underBoth runs a test on an example under OpenTofu and under Terraform, with the provider from a release archive.
// resource is the example's, whose waits are shortened to suit the simulator's speed.
func underBoth(t *testing.T, example, resource string, test func(workspace)) {
	t.Parallel()
	for _, program := range []string{openTofu, hashiCorp} {
		t.Run(filepath.Base(program), func(t *testing.T) {
			w := copyWorkspace(t, program, "provider/"+example, "--speed 300 test/e2e/testdata/provider.yaml")
			w.write("quick_override.tf", fmt.Sprintf("resource %s {\n poll = \"100ms\"\n settle = \"1s\"\n boot_timeout = \"20s\"\n}", resource))
			w.run("init -plugin-dir=" + tool(t, "opentofu/plugins") + " -plugin-dir=" + filepath.Join(unpackRelease(t), "terraform/plugins"))
			test(w)
		})
	}
}

// unwrapped undoes the line breaks that Terraform puts in a message.
func unwrapped(output string) string { return strings.Join(strings.Fields(output), " ") }

// apply applies, and wants the next plan to be empty.
func (w workspace) apply(arguments string) string {
	w.Helper()
	output := w.run("apply -auto-approve " + arguments)
	w.run("plan -detailed-exitcode")
	return unwrapped(output)
}

func (w workspace) set(ami, more string) {
	w.write("terraform.tfvars", fmt.Sprintf("ami = %q\n%s", ami, more))
}

func TestTheProviderTakesAMacThroughItsLife(t *testing.T) {
	const hosts, secret = `host_ids = ["` + freeHost + `", "` + m2Host + `"]` + "\n", "token=hunter2hunter2"
	const m2 = hosts + `instance_type = "mac2-m2.metal"` + "\n"
	underBoth(t, "mac", `"macwarden_instance" "mac"`, func(w workspace) {
		mac := func() []string {
			return strings.Fields(w.live("[InstanceId, ImageId, Placement.HostId, PrivateIpAddress, Tags[?Key=='team'].Value | [0]]"))
		}
		w.set(oldImage, hosts)
		w.apply("")
		first := mac()
		id, address := first[0], first[3]
		wantSame(w.T, "the new Mac", []string{w.run("output -raw instance_id"), oldImage, freeHost, address, "mobile"}, first)

		w.set(newImage, hosts)
		wantIn(w.T, unwrapped(w.run("plan -out=saved")), "If only the image changes, that is a swap, out of service for about 15m")
		report, status := w.reviewSaved()
		wantIn(w.T, report, `"kind": "swap"`)
		wantSame(w.T, "the review's exit status", 4, status)
		w.apply("saved")
		wantSame(w.T, "the Mac with a new image", []string{id, newImage, freeHost, address, "mobile"}, mac())

		w.set(newImage, m2)
		w.apply("")
		wantSame(w.T, "the Mac with a new type", []string{id, newImage, m2Host, address, "mobile"}, mac())

		w.run("plan -out=saved -replace=macwarden_instance.mac")
		report, _ = w.reviewSaved()
		wantIn(w.T, report, `"kind": "gated"`)
		w.apply("saved")
		second := mac()
		if second[0] == id || len(second) != 5 {
			w.Errorf("after -replace of %s there is %v", id, second)
		}

		// New user data takes a replace, and the apply is killed while that waits for the scrub.
		w.set(newImage, m2+`user_data = "`+secret+`"`)
		killed := w.tofu("apply -auto-approve")
		background(w.T, killed)
		eventually(w.T, "the scrub", func() bool {
			return awsCLI(w.T, w.macwarden.endpoint, "ec2", "describe-hosts", "--host-ids", m2Host, "--query", "Hosts[].State") == "pending"
		})
		if err := syscall.Kill(-killed.Process.Pid, syscall.SIGKILL); err != nil {
			w.Fatal(err)
		}
		wantIn(w.T, w.apply("-lock-timeout=10s"), "The apply first finishes an earlier change")
		third := mac()
		wantSame(w.T, "the Mac with new user data", []string{w.run("output -raw instance_id"), newImage, m2Host, second[3], "mobile"}, third)
		if state := w.run("state show macwarden_instance.mac"); third[0] == second[0] || strings.Contains(state, "hunter2") || strings.Contains(state, "dG9rZW49") {
			w.Errorf("%s was not replaced, or its user data is in:\n%s", second[0], state)
		}

		w.run("state rm macwarden_instance.mac")
		w.write("import.tf", fmt.Sprintf("import {\n to = macwarden_instance.mac\n id = %q\n}", third[0]))
		wantIn(w.T, w.apply(""), "1 imported")
		wantSame(w.T, "the imported Mac", third, mac())

		w.write("import.tf", "")
		w.run("destroy -auto-approve")
		w.run("plan -destroy -detailed-exitcode")
		wantSame(w.T, "what is left", "", w.live("InstanceId"))
	})
}

func TestTheProviderRollsAGroupAndFailsWithItsRollout(t *testing.T) {
	underBoth(t, "group", `"macwarden_refresh" "ci"`, func(w workspace) {
		w.set(oldImage, "")
		w.apply("")
		ids := w.live("InstanceId")

		w.set(brokenImage, "")
		if output, err := w.tofu("apply -auto-approve").CombinedOutput(); err == nil || !strings.Contains(string(output), "(Unhealthy)") {
			w.Fatalf("want the apply to fail, got %v:\n%s", err, output)
		}
		plan := unwrapped(w.run("plan"))
		for _, part := range []string{"macwarden_refresh.ci will be updated", "2 of 2 Macs are changed by swap", "At least 1 stay in service", "It buys no host"} {
			wantIn(w.T, plan, part)
		}

		w.set(newImage, "")
		w.apply("")
		wantSame(w.T, "the members", []string{ids, newImage + "\t" + newImage}, []string{w.live("InstanceId"), w.live("ImageId")})
	})
}

func TestAMacMovesFromAWSInstanceToTheProviderUntouched(t *testing.T) {
	underBoth(t, "from-aws-instance", `"macwarden_instance" "mac"`, func(w workspace) {
		before := w
		before.folder = filepath.Join(w.folder, "../../plain")
		before.run("init -plugin-dir=" + tool(w.T, "opentofu/plugins"))
		before.run("apply -auto-approve -var ami=" + oldImage)
		if err := os.Rename(filepath.Join(before.folder, "terraform.tfstate"), filepath.Join(w.folder, "terraform.tfstate")); err != nil {
			w.Fatal(err)
		}
		const untouched = "[InstanceId, LaunchTime, BlockDeviceMappings[0].Ebs.VolumeId, Tags[?Key=='Name'].Value | [0]]"
		was := w.live(untouched)

		w.set(oldImage, "")
		wantIn(w.T, w.apply(""), "1 added, 1 changed, 0 destroyed")
		wantSame(w.T, "the Mac", was, w.live(untouched))
	})
}
