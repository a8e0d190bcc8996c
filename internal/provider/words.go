package provider

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/wording"
)

var (
	attributes = map[advice.Setting]string{
		advice.Host: "host_ids", advice.TemplateVersion: "launch_template_version", advice.Tag: "instance_tags",
		advice.Detach: "wait = false", advice.Recreate: "-replace", advice.Force: `strategy = "replace"`,
	}
	capital = regexp.MustCompile(`[A-Z]`)
)

// words puts advice in the provider's terms: a setting is an argument. A step is a command line, with the flags that follow it.
func words(text advice.Text) (all string) {
	inCommand := false
	for _, part := range text {
		switch inCommand = part.Step != "" || inCommand && strings.TrimSpace(part.Words) == "" && !strings.Contains(part.Words, "\n"); {
		case part.Words != "":
			all += part.Words
		case inCommand:
			all += wording.Part(part)
		default:
			all += argument(part)
		}
	}
	return all
}

func argument(part advice.Part) string {
	name := cmp.Or(attributes[part.Setting], strings.ToLower(capital.ReplaceAllString(string(part.Setting), "_$0")))
	if len(part.Values) == 0 {
		return name
	}
	value := part.Values[0]
	if _, err := strconv.Atoi(value); part.Setting == advice.Checkpoints {
		value = "[" + value + "]"
	} else if err != nil {
		value = strconv.Quote(value)
	}
	if part.Setting == advice.Import {
		return "an import block whose id is " + value
	}
	return name + " = " + value
}

// lines joins the sentences that are not empty.
func lines(sentences ...string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(sentence string) bool { return sentence == "" }), "\n")
}

// takes words a forecast.
func takes(forecast fleet.Forecast) string {
	text := "about " + fleet.Span(forecast.Usual)
	if forecast.Most > forecast.Least {
		text += fmt.Sprintf(" (from %s to %s, if %s)", fleet.Span(forecast.Least), fleet.Span(forecast.Most), forecast.Scrubs)
	}
	if forecast.Drains > 0 {
		text += ", besides the time to drain"
	}
	return text
}

// spends says what hosts will be bought.
func spends(will, may int, instanceType string) string {
	switch {
	case will > 0:
		return fmt.Sprintf("It buys %s, billed for at least 24 hours.", fleet.Count(will, instanceType+" host"))
	case may > 0:
		return fmt.Sprintf("It buys no host unless one fails, and then at most %d.", may)
	}
	return "It buys no host."
}

// maySpend is spends for a change that cannot be worked out yet.
func maySpend(maxNewHosts types.Int64) string {
	switch {
	case maxNewHosts.IsUnknown():
		return "It may buy hosts, up to max_new_hosts, each billed for at least 24 hours."
	case maxNewHosts.ValueInt64() > 0:
		return fmt.Sprintf("It may buy up to %s, each billed for at least 24 hours.", fleet.Count(int(maxNewHosts.ValueInt64()), "host"))
	}
	return "It buys no host."
}

func initCost(cost fleet.InitCost) string {
	if cost.Roots == 0 {
		return ""
	}
	return fmt.Sprintf("Loading %s at %d MiB/s costs at most $%.2f.", fleet.Count(cost.Roots, "root volume"), cost.Rate, cost.USD)
}
