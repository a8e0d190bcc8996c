package scenario

import (
	"errors"
	"strings"
	"unicode"
)

// A Step is something that happens at a time: a command, or an outside action.
type Step struct {
	At    Duration `yaml:"at"`
	Every Duration `yaml:"every"`
	Times int      `yaml:"times"`

	// Run is a command line. In it, {operation} stands for the newest operation's id, and {operation:GROUP} for that of a group's latest.
	Run string `yaml:"run"`
	// Exit is the status that the command must end with, if that matters.
	Exit *int `yaml:"exit"`

	Outside Action `yaml:"outside"`
	Target  string `yaml:"target"`
	Value   string `yaml:"value"`
}

// SetDefaults implements yamlfile.Defaulter.
func (s *Step) SetDefaults() { *s = Step{Times: 1} }

// An Action is something that is done by anyone but macwarden.
type Action string

// The outside actions; docs/simulator.md says what each does.
const (
	Terminate         Action = "terminate"
	Stop              Action = "stop"
	Start             Action = "start"
	Hang              Action = "hang"
	FailHost          Action = "fail-host"
	DegradeHost       Action = "degrade-host"
	ModifyMac         Action = "modify-mac"
	Launch            Action = "launch"
	ReleaseHost       Action = "release-host"
	HealthNotice      Action = "health-notice"
	Tag               Action = "tag"
	Untag             Action = "untag"
	TagMember         Action = "tag-member"
	SetFirmware       Action = "set-firmware"
	DeregisterImage   Action = "deregister-image"
	SetDesired        Action = "set-desired"
	SetMin            Action = "set-min"
	SetMax            Action = "set-max"
	SetCapacity       Action = "set-capacity"
	LoseMetrics       Action = "lose-metrics"
	NewImage          Action = "new-image"
	NewType           Action = "new-type"
	NativeRefresh     Action = "native-refresh"
	NativeSwap        Action = "native-swap"
	AgentExits        Action = "agent-exits"
	SetParameter      Action = "set-parameter"
	SetAlarm          Action = "set-alarm"
	AbortExecution    Action = "abort-execution"
	Kill              Action = "kill"
	LoseState         Action = "lose-state"
	Interrupt         Action = "interrupt"
	ExpireCredentials Action = "expire-credentials"
)

// SplitLine splits a command line into words as a shell would, with quotes and
// backslashes but no expansion.
func SplitLine(line string) ([]string, error) {
	var words []string
	var word strings.Builder
	var quote rune
	inWord, escaped := false, false
	for _, c := range line {
		switch {
		case escaped:
			word.WriteRune(c)
			escaped = false
		case c == '\\' && quote != '\'':
			escaped, inWord = true, true
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote != 0 || !unicode.IsSpace(c):
			word.WriteRune(c)
			inWord = true
		case inWord:
			words, inWord = append(words, word.String()), false
			word.Reset()
		}
	}
	if quote != 0 || escaped {
		return nil, errors.New("a quote or backslash is left open")
	}
	if inWord {
		words = append(words, word.String())
	}
	return words, nil
}
