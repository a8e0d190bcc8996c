package acceptance_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sfn"

	"github.com/macwarden/macwarden/internal/cli"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/account"
)

const refreshTagged = "refresh --tag role=build --image " + newImage

// taggedMacs are standalone Macs called mac-1 and so on, each with the tag role=build. They and their hosts have some more tags.
func taggedMacs(n int, tags string) string {
	var hosts, instances []string
	for i := 1; i <= n; i++ {
		hosts = append(hosts, fmt.Sprintf("{id: h-0a%015x, tags: {%s}}", i, tags))
		instances = append(instances, fmt.Sprintf("{id: i-0c%015x, host: h-0a%015x, image: %s, dataVolumes: %d, tags: {Name: mac-%d, role: build, %s}}", i, i, oldImage, i%2, i, tags))
	}
	return "hosts: [" + strings.Join(hosts, ", ") + "]\ninstances: [" + strings.Join(instances, ", ") + "]"
}

const canaryAndScaleOut = "name: canary\n" + twoImages + groupCI + `size: 2, max: 4, spareHosts: 2}]
steps:
  - {at: 0m, run: ` + refreshCI + ` --canary 1 --bake-time 30m}
  - {at: 20m, outside: set-desired, target: ci, value: 4}`

// careless is a product that takes a canary for a checkpoint, and so gives the group the new image at once.
type careless struct{ cli.Product }

func (c careless) Command(ctx context.Context, process sim.Process, args []string) int {
	line := strings.Replace(strings.Join(args, " "), "--canary 1", "--checkpoints 50,100 --checkpoint-delay 30m", 1)
	return c.Product.Command(ctx, process, strings.Fields(line))
}

func TestTheAuditSeesACanaryLeak(t *testing.T) {
	t.Parallel()
	options := quick(1)
	options.Product = careless{}
	leaks := run(t, parse(t, canaryAndScaleOut), options).Violations
	if len(leaks) != 2 || !strings.HasPrefix(leaks[0], "The canary of ci leaked") {
		t.Errorf("the two members of the scale-out gave %q", leaks)
	}
}

// A console starts an execution for the command line "by-hand MACHINE INPUT", and leaves any other to the product.
type console struct{ cli.Product }

func (c console) Command(ctx context.Context, process sim.Process, args []string) int {
	if args[0] != "by-hand" {
		return c.Product.Command(ctx, process, args)
	}
	stack := wiring.Stack{Partition: "aws", Region: process.AWS.Region, Account: account.ID}
	input := &sfn.StartExecutionInput{StateMachineArn: new(stack.MachineARN(args[1])), Name: new(process.Clock.Now().Format("at-15h04")), Input: &args[2]}
	if _, err := sfn.NewFromConfig(process.AWS).StartExecution(ctx, input); err != nil {
		fmt.Fprint(process.Stderr, err)
		return 1
	}
	return 0
}

func byHand(at, machine, input string) string {
	return fmt.Sprintf("\n  - {at: %s, run: %q}", at, "by-hand "+machine+" '"+input+"'")
}

func TestRolloutsAreSteeredByHandInStepFunctions(t *testing.T) {
	t.Parallel()
	const (
		held    = `"imageId":"` + newImage + `","canary":1,"hold":true}`
		approve = `{"action":"approve","operationId":"{operation}"}`
		cancel  = `{"action":"cancel","operationId":"{operation}","rollback":true}`
	)
	group, macs := groupCI+"size: 2, tags: {"+managedTag+"}}]", taggedMacs(2, managedTag)
	for name, c := range map[string]struct{ account, steps, expect, says string }{
		"a group is approved, and then rolled back": {
			group, byHand("0m", "refresh", `{"groupName":"ci",`+held) + byHand("30m", "refresh", approve) + byHand("1h", "refresh", `{"groupName":"ci","rollback":true}`),
			"status: succeeded, swapped: 4", "Started by the execution at-09h00.",
		},
		"a group is cancelled and rolled back": {
			group, byHand("0m", "refresh", `{"groupName":"ci",`+held) + byHand("30m", "refresh", cancel), "errorCode: Cancelled, swapped: 2", "was cancelled by the execution at-09h30.",
		},
		"tagged Macs are approved, and each is rolled back": {
			macs, byHand("0m", "refresh", `{"tags":{"role":"build"},`+held) + byHand("30m", "refresh", approve) +
				byHand("60m", "relaunch", `{"instanceId":"i-0c000000000000001","rollback":true}`) + byHand("61m", "relaunch", `{"instanceId":"i-0c000000000000002","rollback":true}`),
			"status: succeeded, swapped: 4", "the refresh of the Macs tagged role=build waits for approval",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := quick(1)
			options.Product = console{}
			result := play(t, parse(t, "name: by-hand\nengine: aws\n"+twoImages+c.account+"\nsteps:"+c.steps+"\nexpect: {onImage."+oldImage+": 2, "+c.expect+"}"), options)
			mustContain(t, told(result), c.says)
		})
	}
}

func TestWaitingForApprovalCostsNextToNothingAndIsToldInTheChatFormat(t *testing.T) {
	t.Parallel()
	const group = "<!channel> `ci`"
	held := func(approval string) *sim.Result {
		return play(t, parse(t, "name: held\nengine: aws\n"+twoImages+fmt.Sprintf(`groups: [{name: %q, image: %s, size: 2, tags: {%s}}]
steps:
  - {at: 0m, run: %q}
  - {at: 20m, run: "ops show {operation}"}
  - {at: %s, run: "ops approve {operation}"}
expect: {status: succeeded, stack.notifications: 2}`, group, oldImage, managedTag, "refresh '"+group+"' --image "+newImage+" --canary 1 --hold --detach", approval)), quick(1))
	}
	soon, later := held("30m"), held("10h30m")
	// Polling would take 120 tasks an hour.
	if tasks := later.Stack.Invocations[wiring.RefreshSteps] - soon.Stack.Invocations[wiring.RefreshSteps]; tasks > 25 {
		t.Errorf("ten more hours of waiting took %d more tasks", tasks)
	}
	shown := output[struct {
		OperationID, StartedBy string
		ExpectedEndAt          time.Time
		Refresh                struct{ AwaitingApproval struct{ Gate int } }
	}](t, soon.Commands[1])
	if !strings.HasPrefix(shown.StartedBy, "arn:aws:") || shown.ExpectedEndAt.IsZero() || shown.Refresh.AwaitingApproval.Gate != 1 {
		t.Errorf("ops show gave %+v", shown)
	}
	var chat struct {
		Version, Source string
		Content         struct {
			TextType, Title, Description string
			NextSteps                    []string
		}
		Metadata struct{ ThreadID string }
	}
	message, command := soon.Stack.Messages[0], "To go on: macwarden ops approve "+shown.OperationID+" --gate 1"
	if err := json.Unmarshal([]byte(message.Chat), &chat); err != nil {
		t.Fatal(err)
	}
	if chat.Version != "1.0" || chat.Source != "custom" || chat.Content.TextType != "client-markdown" || chat.Metadata.ThreadID != shown.OperationID ||
		chat.Content.Title != "`macwarden: the refresh of ‹!channel› 'ci' waits for approval`" || !slices.Contains(chat.Content.NextSteps, command) {
		t.Errorf("the chat gets %s", message.Chat)
	}
	mustContain(t, chat.Content.Description, "1 of 2 are in service on "+newImage, "Started by arn:aws:")
	mustContain(t, message.Body, "\n"+command+"\n")
}

func TestAPlanForTaggedMacsHasTheirFloorAndThePriceOfTheRate(t *testing.T) {
	t.Parallel()
	result := workstation{}.play(t, "name: plan\n"+twoImages+taggedMacs(3, "team: ios")+`
steps:
  - {at: 0m, run: plan `+refreshTagged+` --canary 1 --hold --init-rate 300 text, exit: 0}
  - {at: 1m, run: `+refreshTagged+`, exit: 0}
expect: {minutes: {min: 46, max: 48}}`)
	mustContain(t, printed(result.Commands[0]), "Plan: refresh the Macs tagged role=build", "Takes 46m", "2 of 3 at the lowest; the floor is 2",
		"at most $1.08 to load 3 roots of up to 100 GiB at 300 MiB/s", "Running builds will be ended", "It waits for your approval", "each Mac returns to its old root", "--min-healthy 33")
}

func TestKeptRootsAreListedAndDeletedByAgeButNotWhileARolloutNeedsThem(t *testing.T) {
	t.Parallel()
	result := playText(t, "name: roots\n"+twoImages+taggedMacs(3, "team: ios")+`
steps:
  - {at: 0m, run: relaunch i-0c000000000000003 --image `+newImage+`}
  - {at: 1h, run: `+refreshTagged+` --canary 1 --hold}
  - {at: 3h, run: roots list --older-than 2h}
  - {at: 3h, run: roots delete, exit: 2}
  - {at: 3h, run: roots delete vol-0123456789abcdef0, exit: 1}
  - {at: 3h, run: roots delete --older-than 1h, exit: 0}
  - {at: 4h, run: roots list}
  - {at: 4h, run: "ops cancel {operation} --rollback", exit: 0}
expect: {calls.DeleteVolume: 1, onImage.`+oldImage+`: 2}`)
	type roots struct {
		KeptRoots []struct{ InstanceID, NeededByOperationID string }
	}
	if old := output[roots](t, result.Commands[2]).KeptRoots; len(old) != 1 || old[0].InstanceID != "i-0c000000000000003" {
		t.Errorf("older than two hours are %+v", old)
	}
	if left := output[roots](t, result.Commands[6]).KeptRoots; len(left) != 1 || left[0].InstanceID != "i-0c000000000000001" || left[0].NeededByOperationID == "" {
		t.Errorf("left are %+v", left)
	}
	mustContain(t, result.Commands[5].Stderr, "stays: operation")
}

func TestAJenkinsDrainNeedsItsReadyDocument(t *testing.T) {
	t.Parallel()
	result := playText(t, "name: jenkins\n"+twoImages+groupCI+`size: 1, tags: {"macwarden:drain": macwarden-jenkins-drain}}]
documents: [{name: macwarden-jenkins-drain}]
steps: [{at: 0m, run: `+refreshCI+`, exit: 2}]
expect: {swapped: 0}`)
	mustContain(t, printed(result.Commands[0]), "Add the tag macwarden:ready=macwarden-jenkins-ready")
}
