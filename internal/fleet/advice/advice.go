// Package advice holds what a user could do about a failure, as data. The command
// words a setting as a flag and a step as a command line; another front end words them its own way.
package advice

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
)

// A Setting is something that a user can set, by its name in an execution's input.
type Setting string

// The settings that advice names.
const (
	Image           Setting = "imageId"
	Type            Setting = "instanceType"
	Host            Setting = "hostId"
	UserData        Setting = "userData"
	Strategy        Setting = "strategy"
	Force           Setting = "force"
	MaxNewHosts     Setting = "maxNewHosts"
	TemplateVersion Setting = "templateVersion"
	MinHealthy      Setting = "minHealthy"
	MaxHealthy      Setting = "maxHealthy"
	Canary          Setting = "canary"
	Checkpoints     Setting = "checkpoints"
	CheckpointDelay Setting = "checkpointDelay"
	BakeTime        Setting = "bakeTime"
	Warmup          Setting = "warmup"
	UseSpares       Setting = "useSpares"
	Hold            Setting = "hold"
	Gate            Setting = "gate"
	Tolerate        Setting = "tolerate"
	InitRate        Setting = "initRate"
	Tag             Setting = "tag"
	NoSkipMatching  Setting = "noSkipMatching"
	Undo            Setting = "rollback"
	Protected       Setting = "protected"
	Standby         Setting = "standby"
	Timeout         Setting = "timeout"
	Settle          Setting = "settle"
	Poll            Setting = "poll"
	BootTimeout     Setting = "bootTimeout"
	DrainTimeout    Setting = "drainTimeout"
	WaitForCapacity Setting = "waitForCapacity"
	// The rest are a front end's own.
	Engine      Setting = "engine"
	Table       Setting = "table"
	Bucket      Setting = "bucket"
	Region      Setting = "region"
	Profile     Setting = "profile"
	Detach      Setting = "detach"
	WhenAllowed Setting = "whenAllowed"
	DrainTakes  Setting = "drainTakes"
	Jobs        Setting = "jobs"
	Name        Setting = "name"
	Pool        Setting = "pool"
	Import      Setting = "import"
	Recreate    Setting = "recreate"
)

// A Step is something that a user can have macwarden do.
type Step string

// The steps that advice names.
const (
	Relaunch      Step = "relaunch"
	Park          Step = "park"
	Start         Step = "start"
	Refresh       Step = "refresh"
	Restore       Step = "restore"
	RollBack      Step = "rollback"
	Approve       Step = "approve"
	Adopt         Step = "adopt"
	ListRoots     Step = "listRoots"
	PlanCapacity  Step = "planCapacity"
	Resume        Step = "resume"
	Cancel        Step = "cancel"
	Follow        Step = "follow"
	List          Step = "list"
	Status        Step = "status"
	Doctor        Step = "doctor"
	Offerings     Step = "offerings"
	AllocateHosts Step = "allocate"
	ReleaseHosts  Step = "release"
	Deploy        Step = "deploy"
	DeleteStack   Step = "deleteStack"
	ApplyConfig   Step = "applyConfig"
	RemoveHooks   Step = "removeHooks"
)

// A Part is plain words, or one Setting or Step with its Values.
type Part struct {
	Words   string   `json:"words,omitempty"`
	Setting Setting  `json:"setting,omitempty"`
	Step    Step     `json:"step,omitempty"`
	Values  []string `json:"values,omitempty"`
}

// A Text is sentences in which settings and steps are still data.
type Text []Part

// To is the setting with a value.
func (s Setting) To(value any) Text { return Text{{Setting: s, Values: []string{fmt.Sprint(value)}}} }

// On is the step taken on some targets.
func On[Target ~string](step Step, targets ...Target) Text {
	part := Part{Step: step}
	for _, target := range targets {
		part.Values = append(part.Values, string(target))
	}
	return Text{part}
}

// An Adviser is an argument of New that stays data.
type Adviser interface{ Advice() Text }

// Advice implements Adviser.
func (s Setting) Advice() Text { return Text{{Setting: s}} }

// Advice implements Adviser.
func (s Step) Advice() Text { return Text{{Step: s}} }

// Advice implements Adviser.
func (t Text) Advice() Text { return t }

// New is fmt.Sprintf, except that each Adviser, written %s, is kept as data.
func New(format string, args ...any) (text Text) {
	// No user's text can hold the separator, so none can pass for a part.
	separator, plain := rand.Text(), slices.Clone(args)
	var kept []Text
	for i, arg := range args {
		if adviser, ok := arg.(Adviser); ok {
			plain[i], kept = separator, append(kept, adviser.Advice())
		}
	}
	for i, words := range strings.Split(fmt.Sprintf(format, plain...), separator) {
		if words != "" {
			text = append(text, Part{Words: words})
		}
		if i < len(kept) {
			text = append(text, kept[i]...)
		}
	}
	return text
}

// Lines puts each text that is not empty on a line of its own.
func Lines(texts ...Text) (all Text) {
	for _, text := range texts {
		if len(all) > 0 && len(text) > 0 {
			all = append(all, Part{Words: "\n"})
		}
		all = append(all, text...)
	}
	return all
}

// Words writes the text out, with a front end's name for each setting and step.
func (t Text) Words(name func(Part) string) (words string) {
	for _, part := range t {
		if words += part.Words; part.Words == "" {
			words += name(part)
		}
	}
	return words
}

// String names settings as an execution's input does.
func (t Text) String() string {
	return t.Words(func(p Part) string {
		return strings.Join(append([]string{string(p.Setting) + string(p.Step)}, p.Values...), " ")
	})
}
