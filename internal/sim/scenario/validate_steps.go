package scenario

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/duration"
)

const longestRun = Duration(366 * 24 * time.Hour)

// A signature says what an outside action's target may be, and checks its value.
type signature struct {
	targets []kind
	value   func(v *validator, path, value string)
}

func signatures() map[Action]signature {
	instance, host, group := []kind{instanceKind}, []kind{hostKind}, []kind{groupKind}
	member, taggable := []kind{instanceKind, groupKind}, []kind{instanceKind, hostKind, groupKind}
	return map[Action]signature{
		Terminate:         {member, noValue},
		Stop:              {member, noValue},
		Hang:              {member, noValue},
		Start:             {instance, noValue},
		FailHost:          {[]kind{hostKind, groupKind}, anyValue},
		DegradeHost:       {[]kind{hostKind, groupKind}, noValue},
		ModifyMac:         {member, durationValue},
		Launch:            {host, imageValue},
		ReleaseHost:       {host, noValue},
		HealthNotice:      {[]kind{hostKind, instanceKind}, anyValue},
		Tag:               {taggable, someValue},
		Untag:             {taggable, someValue},
		TagMember:         {group, someValue},
		SetFirmware:       {[]kind{hostKind, groupKind}, someValue},
		DeregisterImage:   {[]kind{imageKind}, noValue},
		SetDesired:        {group, countValue},
		SetMin:            {group, countValue},
		SetMax:            {group, countValue},
		SetCapacity:       {[]kind{zoneKind}, countValue},
		LoseMetrics:       {group, durationValue},
		NewImage:          {group, imageValue},
		NewType:           {group, someValue},
		NativeRefresh:     {group, refreshValue},
		NativeSwap:        {group, imageValue},
		AgentExits:        {group, noValue},
		SetParameter:      {[]kind{parameterKind}, someValue},
		SetAlarm:          {[]kind{alarmKind}, alarmValue},
		AbortExecution:    {taggable, noValue},
		Kill:              {nil, noValue},
		LoseState:         {nil, noValue},
		Interrupt:         {nil, noValue},
		ExpireCredentials: {nil, durationValue},
	}
}

func (v *validator) steps() {
	v.require(v.Until <= longestRun, "until", "is more than a year")
	for i, step := range v.Steps {
		at := item("steps", i)
		v.repeats(at, step.At, step.Every, step.Times)
		switch {
		case (step.Run == "") == (step.Outside == ""):
			v.failf(strings.TrimSuffix(at, "."), "want exactly one of run and outside")
		case step.Run != "":
			v.command(at, step)
		default:
			v.outside(at, step)
		}
	}
}

func (v *validator) repeats(at string, first, every Duration, times int) {
	v.between(at+"times", times, 1, 100_000)
	v.require(every > 0 || times == 1, at+"times", "needs every")
	v.require(every == 0 || v.document.Has(at+"times"), at+"every", "needs times")
	v.require(float64(first)+float64(every)*float64(times-1) <= float64(longestRun), at+"at", "the step ends after more than a year")
}

func (v *validator) command(at string, step Step) {
	v.require(step.Target == "" && step.Value == "", at+"run", "takes no target or value")
	switch words, err := SplitLine(step.Run); {
	case err != nil:
		v.failf(at+"run", "%v", err)
	case len(words) == 0 || words[0] == "macwarden":
		v.failf(at+"run", "want a command line without the word macwarden")
	case words[0] == "simulate" || words[0] == "demo":
		v.failf(at+"run", "a simulation cannot run another")
	}
}

func (v *validator) outside(at string, step Step) {
	all := signatures()
	action, known := all[step.Outside]
	if !known {
		var names []string
		for _, name := range slices.Sorted(maps.Keys(all)) {
			names = append(names, string(name))
		}
		v.oneOf(at+"outside", string(step.Outside), names...)
		return
	}
	v.require(step.Exit == nil, at+"exit", "belongs with run")
	v.require(step.Outside != AbortExecution || v.Engine == AWS, at+"outside", "needs engine: aws")
	if len(action.targets) == 0 {
		v.require(step.Target == "", at+"target", "this action takes none")
	} else if !slices.ContainsFunc(action.targets, func(k kind) bool { return v.has(k, step.Target) }) {
		v.refer(at+"target", action.targets[0], step.Target)
	}
	action.value(v, at+"value", step.Value)
}

func anyValue(*validator, string, string) {}
func noValue(v *validator, path, value string) {
	v.require(value == "", path, "this action takes none")
}
func someValue(v *validator, path, value string)  { v.require(value != "", path, "is required") }
func imageValue(v *validator, path, value string) { v.refer(path, imageKind, value) }
func alarmValue(v *validator, path, value string) {
	v.oneOf(path, value, "ALARM", "OK", "INSUFFICIENT_DATA")
}

// refreshValue is nothing, an instance type or an image.
func refreshValue(v *validator, path, value string) {
	if strings.Contains(value, ".") {
		v.matches(path, value, typePattern, defaultType)
	} else if value != "" {
		imageValue(v, path, value)
	}
}

func countValue(v *validator, path, value string) {
	count, err := strconv.Atoi(value)
	v.require(err == nil, path, "want a whole number")
	v.between(path, count, 0, MaxHosts)
}

func durationValue(v *validator, path, value string) {
	if _, err := duration.Parse(value); err != nil {
		v.failf(path, "%v", err)
	}
}
