package acceptance_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"
)

type shownStatus struct {
	Groups []struct {
		Name                         string
		Desired, InService, Outdated int
	}
	Instances []struct {
		InstanceID, Name, GroupName, HostID, ImageID, MacOS, Activity, OperationID string
		Outdated                                                                   bool
	}
}

func wantWithin100Columns(t *testing.T, text string) {
	t.Helper()
	for line := range strings.Lines(text) {
		if lipgloss.Width(strings.TrimSuffix(line, "\n")) > 100 || strings.Contains(line, "\x1b") {
			t.Errorf("this line is too wide, or has an escape sequence: %q", line)
		}
	}
}

func TestStatusShowsGroupsMacsAndARolloutAtAGlance(t *testing.T) {
	t.Parallel()
	result := workstation{}.play(t, `name: glance
images: [{id: `+oldImage+`, macOS: "15.6.1"}, {id: `+newImage+`, macOS: "26.1"}]
documents: [{name: drain, takes: 10m}]
groups: [{name: ci, image: `+oldImage+`, size: 3, spareHosts: 1, tags: {"macwarden:drain": drain}}]
hosts: [{id: h-0a00000000000000a, macOS: ["15.6.1"]}, {id: h-0a00000000000000b}]
instances:
  - {id: i-0c00000000000000a, host: h-0a00000000000000a, image: `+oldImage+`, tags: {Name: "署名\e[2J-with-a-very-long-name-07"}}
  - {id: i-0c00000000000000b, host: h-0a00000000000000b, state: stopped, image: `+oldImage+`, tags: {Name: release, "macwarden:parked": h-0a00000000000000b}}
steps:
  - {at: 0m, run: `+refreshCI+` --canary 1 --hold}
  - {at: 5m, run: status}
  - {at: 40m, run: status text}
  - {at: 40m, run: status ci text}
  - {at: 40m, run: status nightly, exit: 1}
  - {at: 41m, run: "ops approve {operation}"}`)
	early, activities := output[shownStatus](t, result.Commands[1]), map[string]int{}
	for _, mac := range early.Instances {
		activities[fmt.Sprintf("%s %s %s outdated=%t busy=%t", mac.GroupName, mac.MacOS, mac.Activity, mac.Outdated, mac.OperationID != "")]++
	}
	want := map[string]int{
		"ci 15.6.1 draining outdated=true busy=true": 1, "ci 15.6.1 serving outdated=true busy=false": 2,
		" 15.6.1 serving outdated=false busy=false": 1, " 15.6.1 parked outdated=false busy=false": 1,
	}
	if fmt.Sprint(early.Groups) != "[{ci 3 2 3}]" || !maps.Equal(activities, want) {
		t.Errorf("the groups are %+v, and the Macs %v", early.Groups, activities)
	}
	t.Log("\n" + result.Commands[2].Stdout + "\n" + result.Commands[3].Stdout)
	mustContain(t, printed(result.Commands[2]), "ci 3 of 3 2 "+newImage, "1 of 3 done, waiting for approval; if approved now, it ends at about", "To go on: macwarden ops approve",
		"26.1 serving", "15.6.1 serving, outdated", "release i-0c00000000000000b", "parked", "ame-07", "The firmware of h-0a00000000000000a cannot boot macOS 26.2", "2 idle hosts")
	if mustContain(t, printed(result.Commands[3]), "Started 2026-01-05 09:00 UTC by arn:aws:"); strings.Contains(result.Commands[3].Stdout, "release") {
		t.Errorf("the status of a group has other Macs:\n%s", result.Commands[3].Stdout)
	}
	wantWithin100Columns(t, result.Commands[2].Stdout+result.Commands[3].Stdout)
}

func TestStatusOf500MacsFitsAScreenAndTakesFewCalls(t *testing.T) {
	t.Parallel()
	result := workstation{}.play(t, "name: large\n"+twoImages+groupCI+`size: 500, suspended: [HealthCheck]}]
steps:
  - {at: 0m, outside: hang, target: ci}
  - {at: 3m, run: status text}
expect: {calls.DescribeInstances: {max: 3}, calls.DescribeInstanceStatus: {max: 5}}`)
	text := result.Commands[0].Stdout
	if mustContain(t, printed(result.Commands[0]), "ci 499 of 500", "1 of 500 Macs are listed; --all lists every one", "1 failing, 499 serving"); strings.Count(text, "\n") > 24 {
		t.Errorf("it is longer than a screen:\n%s", text)
	}
	wantWithin100Columns(t, text)
}

func TestStatusDoesWithoutWhatItMayNotRead(t *testing.T) {
	t.Parallel()
	result := workstation{}.play(t, "name: denied\ndeny: [autoscaling:DescribeAutoScalingGroups, ec2:DescribeImages]\n"+twoImages+groupCI+"size: 1}]\nsteps: [{at: 0m, run: status text, exit: 0}]")
	mustContain(t, printed(result.Commands[0]), "you may not call DescribeAutoScalingGroups and DescribeImages", "serving")
}

func TestWatchingOutsideATerminalPrintsALineForEachChange(t *testing.T) {
	t.Parallel()
	result := workstation{}.play(t, "name: watch\n"+twoImages+taggedMacs(1, "team: ios")+`
steps:
  - {at: 0m, run: status --watch text}
  - {at: 1m, run: `+refreshTagged+`}
  - {at: 30m, outside: interrupt}`)
	_, changes, _ := strings.Cut(result.Commands[0].Stdout, "2026-01-05T")
	mustContain(t, changes, "mac-1 i-0c000000000000001: swapping, outdated", "0 of 1 done", "mac-1 i-0c000000000000001: serving, on "+newImage, "no longer listed")
	if lines := strings.Count(changes, "\n"); lines > 12 || result.Commands[0].Exit != 0 {
		t.Errorf("it ended with %d after %d lines:\n%s", result.Commands[0].Exit, lines, changes)
	}
}
