package acceptance_test

import (
	"fmt"
	"strings"
)

// handOver is the command that marks, in a scenario, the moment of an upgrade:
// what is in the store then is recorded, or replaced by what was recorded.
const handOver = "version"

const (
	ownHost    = "h-0a00000000000000a"
	spareHost  = "h-0b00000000000000b"
	managedTag = `"macwarden:managed": "true"`
	inPool     = managedTag + `, "macwarden:pool": build`
)

// An upgrade is work that is under way when one version takes over from another.
type upgrade struct {
	account string
	// steps come before the upgrade or after it, as their times say.
	steps  string
	at     string
	expect string
}

// killed is the scenario in which the command is killed, and the next version resumes its work.
func (u upgrade) killed() string {
	return fmt.Sprintf(`name: stored
%s
steps: [%s, {at: %s, outside: kill}, {at: %[3]s5s, run: %s}, {at: %[3]s10s, run: "ops resume {operation}"}]
expect: {%[5]s}`, twoImages+u.account, u.steps, u.at, handOver, u.expect)
}

// deployed is the scenario in which the stack is updated under its running executions.
func (u upgrade) deployed() string {
	return fmt.Sprintf(`name: stored
engine: aws
%s
steps: [%s, {at: %s20s, run: %s}]
expect: {%s, stack.errors: {max: 2}, stack.deadLetters: 0}`, twoImages+u.account, u.steps, u.at, handOver, u.expect)
}

func macAlone(more, tags string) string {
	return `hosts: [{id: ` + ownHost + `, tags: {` + inPool + `}}]
instances: [{id: ` + mac + `, host: ` + ownHost + `, image: ` + oldImage + `, userData: "EXAMPLE=1", ` + more + `, tags: {` + managedTag + `, ` + tags + `}}]`
}

func macAndSpare(spareType, more, tags string) string {
	return `hosts: [{id: ` + ownHost + `, tags: {` + inPool + `}}, {id: ` + spareHost + `, type: ` + spareType + `, tags: {` + inPool + `}}]
instances: [{id: ` + mac + `, host: ` + ownHost + `, image: ` + oldImage + `, ` + more + `, tags: {` + inPool + `, ` + tags + `}}]`
}

func runNow(line string) string { return `{at: 0m, run: "` + line + `"}` }

const (
	relaunchMac = "relaunch " + mac + " --image " + newImage
	refreshCI   = "refresh ci --image " + newImage
	groupCI     = "groups: [{name: ci, image: " + oldImage + ", "
	onNewImage  = "status: succeeded, onImage." + newImage + ": "
	onOldImage  = "status: succeeded, onImage." + oldImage + ": "
)

// onEitherEngine is the work that a person starts.
var onEitherEngine = map[string]upgrade{
	"swap":    {macAlone("dataVolumes: 1", "Name: a"), runNow(relaunchMac + " --strategy swap"), "3m", onNewImage + "1, swapped: 1"},
	"replace": {macAlone("dataVolumes: 1, elasticIp: true", "Name: a"), runNow(relaunchMac + " --strategy replace"), "30m", onNewImage + "1, launched: 1"},
	"move": {
		macAndSpare("mac2-m2.metal", "dataVolumes: 1", "Name: a"), runNow("relaunch " + mac + " --type mac2-m2.metal --strategy move"), "5m",
		"status: succeeded, launched: 0, onType.mac2-m2.metal: 1",
	},
	"surge": {macAndSpare("mac2.metal", "elasticIp: true", "Name: a"), runNow(relaunchMac + " --strategy surge"), "5m", onNewImage + "1, launched: 1, minInService: 1"},
	"new-host": {
		macAlone("dataVolumes: 1", "Name: a"), runNow(relaunchMac + " --strategy replace --max-new-hosts 1"), "5m",
		onNewImage + "1, launched: 1, hostsAllocated: 1",
	},
	"start": {
		`hosts: [{id: ` + ownHost + `, scrubLeft: 40m, tags: {` + managedTag + `}}]
instances: [{id: ` + mac + `, host: ` + ownHost + `, state: stopped, image: ` + oldImage + `, tags: {` + managedTag + `}}]`,
		runNow("start " + mac), "10m", onOldImage + "1, launched: 0",
	},
	"launch": {
		`hosts: [{id: ` + ownHost + `, scrubLeft: 40m, tags: {` + inPool + `}}]`,
		runNow(`terraform template '{\"ImageId\": \"`+oldImage+`\", \"InstanceType\": \"mac2.metal\"}'`) + `, {at: 1m, run: terraform apply instance --name a --pool build}`, "10m",
		onOldImage + "1, launched: 1",
	},
	"terminate": {
		"documents: [{name: drain, takes: 20m}]\nhosts: [{id: " + ownHost + ", scrubLeft: 1m, tags: {" + inPool + "}}]",
		runNow(`terraform template '{\"ImageId\": \"`+oldImage+`\", \"InstanceType\": \"mac2.metal\"}'`) +
			`, {at: 1m, run: "terraform apply instance --name a --pool build --tags '{\"macwarden:drain\": \"drain\"}'"}, {at: 30m, run: terraform destroy instance}`, "40m",
		onOldImage + "0, terminated: 1",
	},
	"park":            {macAlone("dataVolumes: 1", "Name: a"), runNow("park " + mac), "5m", onOldImage + "0, terminated: 0"},
	"refresh-swap":    {groupCI + "size: 2, targetGroups: [web], tags: {" + managedTag + "}}]", runNow(refreshCI + " --strategy swap"), "30m", onNewImage + "2, swapped: 2"},
	"refresh-replace": {groupCI + "size: 2, autoAllocate: true, tags: {" + managedTag + "}}]", runNow(refreshCI + " --strategy replace"), "30m", onNewImage + "2, launched: 2, groups.ci.min: 2"},
	"refresh-canary":  {groupCI + "size: 2, spareHosts: 1, tags: {" + managedTag + "}}]", runNow(refreshCI + " --strategy surge --canary 1 --bake-time 10m --init-rate 200"), "15m", onNewImage + "2, launched: 2"},
	"rollout":         {taggedMacs(2, managedTag), runNow(refreshTagged), "20m", onNewImage + "2, swapped: 2"},
	"refresh-surge":   {groupCI + "size: 2, spareHosts: 2, tags: {" + managedTag + "}}]", runNow(refreshCI + " --strategy surge"), "5m", onNewImage + "2, launched: 2, groups.ci.max: 2"},
}

var upgradeFiles = map[string]string{"applied.yaml": "pools: {build: {budget: 1, warm: 1}}\nprices: {hosts: {mac2.metal: 0.65}}\nrefreshWindow: Sat 02:00-06:00"}

// onTheStack is the work that only the stack does or stores.
var onTheStack = map[string]upgrade{
	"wait": {`hosts: [{id: ` + ownHost + `, scrubLeft: 40m}]`, runNow("wait " + ownHost + " --engine aws"), "10m", "status: succeeded, minutes: {min: 43, max: 46}"},
	"recover-terminated": {
		macAlone("dataVolumes: 1", `"macwarden:relaunch": on-terminate`), "{at: 5m, outside: terminate, target: " + mac + "}", "30m",
		onOldImage + "1, launched: 1",
	},
	"recover-stopped": {
		macAlone("dataVolumes: 1", `"macwarden:relaunch": on-stop`), "{at: 5m, outside: stop, target: " + mac + "}", "30m",
		onOldImage + "1, launched: 0",
	},
	"recover-hung": {
		macAndSpare("mac2.metal", "dataVolumes: 1", `"macwarden:relaunch": on-impaired`), "{at: 5m, outside: hang, target: " + mac + "}", "25m",
		onOldImage + "1, terminated: 0",
	},
	"paused": {
		"timings: {scrub: 5m}\nuntil: 65m\n" + macAlone("dataVolumes: 1", `"macwarden:relaunch": always`),
		runNow("pause") + ", {at: 5m, outside: terminate, target: " + mac + "}, {at: 1h, run: unpause}", "30m",
		onOldImage + "1, launched: 1, minutes: {min: 70}",
	},
	"budget": {
		// With host maintenance, the purchase would wait for AWS first, and the account lag behind the record.
		"config: {pools: {build: {budget: 1}}}\n" + strings.Replace(macAlone("dataVolumes: 1", "Name: a"), "id: "+ownHost, "maintenance: false, id: "+ownHost, 1),
		runNow(relaunchMac+" --strategy replace") + ", {at: 30m, outside: fail-host, target: " + ownHost + "}", "36m",
		onNewImage + "1, hostsAllocated: 1",
	},
	"settings": {
		"until: 25m\ntimings: {scrub: 5m}\nconfig: {observeOnly: true}\n" + macAlone("dataVolumes: 1", `"macwarden:relaunch": on-stop`),
		runNow("config apply applied.yaml") + ", {at: 5m, outside: stop, target: " + mac + "}", "2m", onOldImage + "1",
	},
	"cancelled": {
		macAlone("dataVolumes: 1", "Name: a"), runNow(relaunchMac+" --strategy swap") + `, {at: 3m, run: "ops cancel {operation}"}`, "4m",
		"swapped: 1, onImage." + newImage + ": 1",
	},
	"approved": {
		groupCI + "size: 2, tags: {" + managedTag + "}}]", runNow(refreshCI+" --canary 1 --hold") + `, {at: 30m, run: "ops approve {operation}"}`, "35m",
		onNewImage + "2, swapped: 2",
	},
	"auto-refresh": {
		groupCI + "size: 2, tags: {" + managedTag + `, "macwarden:refresh": auto}}]`, "{at: 5m, outside: new-image, target: ci, value: " + newImage + "}", "28m",
		onNewImage + "2",
	},
	"reset": {
		groupCI + "size: 1, tags: {" + managedTag + "}}]", `{at: 1m, outside: tag-member, target: ci, value: "macwarden:reset=now"}`, "5m",
		onOldImage + "1, swapped: 1, terminated: 0",
	},
	"retire": {
		"until: 15m\ntimings: {scrub: 5m}\nconfig: {capacity: {ci: {maxHosts: 2, min: 1}}}\n" + groupCI + "size: 2, min: 0, drain: 10m, tags: {" + managedTag + "}}]", runNow("status"), "5m",
		onOldImage + "1, terminated: 1, groups.ci.desired: 1",
	},
	"launch-hook": {
		groupCI + "size: 1, max: 2, spareHosts: 1, hooks: true, tags: {" + managedTag + "}}]", "{at: 0m, outside: set-desired, target: ci, value: 2}", "5m",
		onOldImage + "2, launched: 1, calls.CompleteLifecycleAction: 1",
	},
	"terminate-hook": {
		"dnsZones: {Z1: ci.example.com}\n" + groupCI + "size: 0, min: 0, max: 1, spareHosts: 1, drain: 90m, tags: {" + managedTag + `, "macwarden:dns": "Z1:{instanceId}.ci.example.com"}}]`,
		"{at: 0m, outside: set-desired, target: ci, value: 1}, {at: 30m, outside: set-desired, target: ci, value: 0}", "50m",
		onOldImage + "0, terminated: 1, calls.SendCommand: 1, calls.ChangeResourceRecordSets: 2",
	},
}

// upgrades gives the scenario of each file in testdata/stored, by the file's name without its version.
func upgrades() map[string]string {
	all := map[string]string{
		"relaunch": upgrade{
			`hosts: [{id: ` + ownHost + `}]
instances: [{id: ` + mac + `, host: ` + ownHost + `, image: ` + oldImage + `, rootGiB: 300, dataVolumes: 1, elasticIp: true, userData: "EXAMPLE=1"}]`,
			runNow(relaunchMac + " --strategy replace"), "30m", onNewImage + "1, launched: 1",
		}.killed(),
		"refresh": upgrade{groupCI + "size: 2, rootGiB: 300, autoAllocate: true}]", runNow(refreshCI + " --strategy replace"), "30m", onNewImage + "2, launched: 2"}.killed(),
	}
	// The command is killed, and leaves its lease in the stack's table.
	all["shared-replace"] = "engine: aws\n" + upgrade{macAlone("dataVolumes: 1", "Name: a"), runNow(replaceShared), "30m", onNewImage + "1, launched: 1"}.killed()
	for name, u := range onEitherEngine {
		all["local-"+name], all["stack-"+name] = u.killed(), u.deployed()
	}
	for name, u := range onTheStack {
		all["stack-"+name] = u.deployed()
	}
	return all
}
