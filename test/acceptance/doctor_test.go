package acceptance_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/cli/doctor"
	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/sim"
	"github.com/macwarden/macwarden/internal/sim/account"
	"github.com/macwarden/macwarden/internal/sim/scenario"
	"github.com/macwarden/macwarden/internal/sim/stack"
)

type diagnosis struct{ Checks []doctor.Finding }

// A sickGroup differs from one that is fit to be refreshed.
type sickGroup struct {
	// account, group, present and image are more keys of the scenario, of its group, and of its present and new images.
	account, group, present, image, flags string
	// want is the one check that is not ok, with its verdict, and says is part of its detail or fix.
	want, says string
}

func (c sickGroup) scenario() string {
	return fmt.Sprintf(`name: examined
timings: {scrub: 5m, terminate: 1m, boot: 2m, swap: 3m}
images: [{id: %[1]s, macOS: "14.7", %[7]s}, {id: %[2]s, macOS: "15.6", %[3]s}]
groups: [{name: ci, image: %[1]s, size: 2, role: builder, %[4]s}]
%[5]s
steps: [{run: "doctor ci --image %[2]s --min-healthy 50 %[6]s"}]
`, oldImage, newImage, c.image, c.group, c.account, c.flags, c.present)
}

func TestEachCheckOfAGroupFindsItsFault(t *testing.T) {
	t.Parallel()
	const (
		drained = "drain: 1m, "
		adopted = drained + `tags: {"macwarden:managed": "true"}, `
		keyed   = drained + "volumes: [{device: /dev/sdf, gib: 10, key: k}]"
	)
	for name, c := range map[string]sickGroup{
		"fit":                     {group: keyed},
		"fit on the stack":        {account: "engine: aws", group: adopted},
		"a dry run is denied":     {account: "deny: [iam:PassRole, ec2:CreateReplaceRootVolumeTask]", group: drained, flags: "--strategy swap", want: "permissions fail", says: "CreateReplaceRootVolumeTask"},
		"another call is denied":  {account: "deny: [autoscaling:SuspendProcesses]", group: drained, want: "permissions fail", says: "denies you autoscaling:SuspendProcesses"},
		"rights cannot be read":   {account: "deny: [iam:SimulatePrincipalPolicy]", group: drained, want: "permissions warn", says: "could not be checked"},
		"not adopted":             {account: "engine: aws", group: drained, want: "permissions fail", says: "macwarden adopt ci"},
		"a role is not allowed":   {account: "engine: aws\nconfig: {allow: {roles: []}}", group: adopted, want: "permissions fail", says: "role/builder (allow.roles)"},
		"no right to start":       {account: "engine: aws\ndeny: [states:StartExecution]", group: adopted, want: "permissions fail", says: "denies you states:StartExecution"},
		"no licence":              {account: "resourceGroups: [{name: macs, licenses: [mac]}]", present: "licenses: [mac]", group: drained + "resourceGroup: macs", flags: "--strategy replace", want: "licences fail", says: "Neither " + newImage},
		"no linked role":          {account: "licenseManagerRole: false", group: drained, want: "service-linked-roles fail", says: "aws iam create-service-linked-role"},
		"the template's key":      {account: "keys: [{id: k, admits: use-only}]", group: keyed, want: "key-policy fail", says: "kms:CreateGrant"},
		"a disabled key":          {account: "keys: [{id: k, admits: policy, disabled: true}]", group: keyed, want: "key-policy fail", says: "Disabled"},
		"the image's key":         {account: "keys: [{id: k, admits: nobody}]", group: drained, image: "encrypted: true, key: k", want: "key-policy fail", says: "key/k does not allow"},
		"the account's key":       {account: "keys: [{id: k, admits: nobody}]\nencryptionByDefault: true\ndefaultKey: k", group: drained, want: "key-policy fail", says: "key/k does not allow"},
		"an unused default key":   {account: "keys: [{id: k, admits: nobody}]\ndefaultKey: k", group: drained},
		"AWS's own key":           {account: "encryptionByDefault: true", group: drained, image: "encrypted: true"},
		"no agent":                {account: "noAgent: [ci]", group: drained, want: "ssm-agents fail", says: "AmazonSSMManagedInstanceCore"},
		"no drain":                {want: "drain warn", says: "builds are not protected"},
		"no hooks":                {account: "engine: aws", group: `tags: {"macwarden:managed": "true", "macwarden:drain": mine}`, want: "drain warn", says: "lacks macwarden-launch"},
		"too old for the Mac":     {group: drained + "type: mac-m4.metal", image: `tags: {"macwarden:macos": "14.7"}`, want: "firmware fail", says: "mac-m4"},
		"the quota is reached":    {account: "quotas: {mac2: 2}", group: drained + "max: 4", flags: "--min-healthy 100 --max-new-hosts 1", want: "host-quota fail", says: "--desired-value 3"},
		"the default quota of 0":  {account: "quotas: {mac2: 0}", group: drained + "max: 4", flags: "--min-healthy 100 --max-new-hosts 1", want: "host-quota fail", says: "2 of the 0"},
		"no room above the floor": {group: drained, flags: "--min-healthy 100", want: "room fail", says: "--max-new-hosts"},
		"a protected member":      {group: drained + "protectedInstances: 1", flags: "--strategy replace", want: "room fail", says: "scale-in protection"},
		"a member in Standby":     {group: drained + "standbyInstances: 1", want: "room fail", says: "leave Standby"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.check(t, c.scenario())
		})
	}
}

func (c sickGroup) check(t *testing.T, text string) {
	t.Helper()
	result := playQuickly(t, text)
	command := result.Commands[len(result.Commands)-1]
	findings, fails := output[diagnosis](t, command).Checks, strings.HasSuffix(c.want, "fail")
	var faults []string
	var said string
	for _, f := range findings[:len(findings)-1] {
		// A refusal keeps the checks that need a plan from being made.
		follows := fails && f.Verdict == doctor.Warn && strings.Contains(f.Detail, "could not be checked, since the refresh")
		if f.Verdict != doctor.OK && !follows {
			faults, said = append(faults, f.Check+" "+string(f.Verdict)), said+f.Detail+f.Fix
		}
	}
	last := findings[len(findings)-1]
	if strings.Join(faults, ", ") != c.want || !strings.Contains(said, c.says) || last.Check != "refresh" || (last.Verdict == doctor.Fail) != fails || (command.Exit == 1) != fails {
		t.Errorf("want %q with %q, and got exit %d:\n%s", c.want, c.says, command.Exit, command.Stdout)
	}
	if result.Launched+result.Terminated+result.Swapped+result.HostsAllocated+result.Calls["CreateLaunchTemplateVersion"]+result.Calls["CreateOrUpdateTags"] > 0 {
		t.Errorf("doctor changed something: %v", result.Calls)
	}
}

func TestDoctorFindsAMissingDocumentAndOldFirmware(t *testing.T) {
	t.Parallel()
	missing := sickGroup{group: "drain: 1m", want: "drain fail", says: `"absent" does not exist`}
	missing.check(t, strings.Replace(missing.scenario(), "steps: [{", `steps: [{outside: tag, target: ci, value: "macwarden:ready=absent"}, {at: 1m, `, 1))
	for flags, want := range map[string]string{"": "firmware warn", "--strategy swap": "firmware fail"} {
		old := sickGroup{group: "drain: 1m", image: `tags: {"macwarden:macos": "26.9"}`, flags: flags, want: want, says: "cannot boot macOS 26.9"}
		old.check(t, old.scenario())
	}
}

func TestDoctorRefusesWhatItCannotAnswer(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"doctor --min-healthy 50": "needs the name of one group", "doctor ci --policy": "takes no group", "doctor ci release": `\"ci\"`,
		"doctor ci --min-healthy 101": "--min-healthy", "doctor nobody": `\"nobody\"`,
	} {
		command := playQuickly(t, adoptable+fmt.Sprintf("steps: [{run: %q}]", line)).Commands[0]
		if command.Exit == 0 || !strings.Contains(command.Stdout, want) {
			t.Errorf("%s: want %s, and got exit %d:\n%s", line, want, command.Exit, command.Stdout)
		}
	}
}

// printedPolicy is the output of doctor --policy, for someone who has no permission yet.
func printedPolicy(t *testing.T, settings config.Config, flags string) []byte {
	t.Helper()
	s := parse(t, "name: policy\ndeny: ['*']\n"+stepsOf("doctor --policy "+flags))
	s.Config = settings
	return []byte(play(t, s, typed()).Commands[0].Stdout)
}

// stackUsersPolicy is the output of doctor --policy --engine aws.
func stackUsersPolicy(t *testing.T, settings config.Config) []byte {
	t.Helper()
	s := onlyAllowing(parse(t, "name: policy\nengine: aws\n"+stepsOf("doctor --policy --engine aws")), settings)
	return []byte(play(t, s, typed()).Commands[0].Stdout)
}

// runHeldTo plays a scenario whose commands have only some policies, and lists what they were denied.
func runHeldTo(t *testing.T, s *scenario.Scenario, options sim.Options, policies ...[]byte) (result *sim.Result, denials []string) {
	t.Helper()
	var err error
	options.Restrict, err = stack.HoldTo(func(action, resource string) { denials = append(denials, action+" on "+resource) }, policies...)
	if err != nil {
		t.Fatal(err)
	}
	return run(t, s, options), denials
}

func playHeldTo(t *testing.T, s *scenario.Scenario, options sim.Options, policies ...[]byte) *sim.Result {
	t.Helper()
	result, denials := runHeldTo(t, s, options, policies...)
	if problems := append(problemsOf(result), denials...); len(problems) > 0 {
		t.Fatalf("%s\n\n%s\n%s", strings.Join(problems, "\n"), told(result), result.Timeline)
	}
	return result
}

func TestThePrintedPolicyIsAllThatALocalUserNeeds(t *testing.T) {
	t.Parallel()
	saved := savedSettings(t)
	policy := printedPolicy(t, saved, "")
	for _, flags := range []string{"--strategy swap --min-healthy 50", "--strategy replace --min-healthy 50", "--min-healthy 100 --max-new-hosts 1"} {
		question := " ci --image " + newImage + " " + flags
		s := parse(t, strings.Replace(strangersGroup, "size: 2,", "size: 2, max: 3, targetGroups: [web],", 1)+
			stepsOf(adoptStranger+" --engine local", "doctor"+question, "doctor", "status", "plan refresh"+question, "refresh"+question)+"expect: {onImage."+newImage+": 2}\n")
		s.Config = saved
		playHeldTo(t, s, quick(1), policy)
	}
	for name, text := range eachWorkflow() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			playHeldTo(t, parse(t, text), quick(1), printedPolicy(t, config.Config{Allow: config.Allow{Documents: []string{"*"}}}, ""))
		})
	}
}

func TestThePrintedPolicyRunsNoCodeThatTheSettingsDoNotName(t *testing.T) {
	t.Parallel()
	policy := printedPolicy(t, config.Config{}, "")
	for _, action := range []string{"iam:PassRole", "ssm:SendCommand", "dynamodb:", "states:", "parameter/*"} {
		if strings.Contains(string(policy), action) {
			t.Errorf("it has %s:\n%s", action, policy)
		}
	}
	result, denials := runHeldTo(t, parse(t, sickGroup{group: "drain: 1m"}.scenario()), quick(1), policy)
	if result.Commands[0].Exit != 1 || !slices.Contains(denials, "iam:PassRole on arn:aws:iam::"+account.ID+":role/builder") {
		t.Errorf("denied %q, and doctor said:\n%s", denials, result.Commands[0].Stdout)
	}
}

func TestAGroupThatThisMachineIsRefreshingIsNotSaidToBeAnothers(t *testing.T) {
	t.Parallel()
	commands := playQuickly(t, "name: busy\n"+twoImages+`groups: [{name: ci, image: `+oldImage+`, size: 4}]
steps:
  - {at: 0m, run: refresh ci --image `+newImage+`}
  - {at: 5m, run: doctor ci}
  - {at: 6m, run: plan refresh ci --image `+newImage+`}
  - {at: 7m, outside: kill}
  - {at: 25m, run: plan refresh ci --image `+newImage+`}
  - {at: 26m, run: refresh ci --image `+newImage+`, exit: 0}`).Commands
	for n, want := range []string{"macwarden ops cancel", "macwarden ops cancel", "macwarden ops resume"} {
		if said := commands[n+1].Stdout; !strings.Contains(said, want) || strings.Contains(said, "another machine") || strings.Contains(said, "protection") {
			t.Errorf("%s should only advise %s:\n%s", commands[n+1].Args, want, said)
		}
	}
}
