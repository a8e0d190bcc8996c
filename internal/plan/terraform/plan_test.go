package terraform_test

import (
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/plan/terraform"
)

func TestWhatIsNotAPlanIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"PK\x03\x04": "a saved plan, not its JSON",
		`{"@level":"info"}` + "\n" + `{"@level":"info"}`:              "the log of plan -json",
		`{"format_version":"1.0","values":{}}`:                        "may be a state",
		`{"format_version":"2.0","planned_values":{}}`:                "upgrade macwarden",
		`{"format_version":"1.2","planned_values":{},"errored":true}`: "the plan failed",
		"{\n s3cret": "line 2 is not valid JSON at column 2",
		"":           "the file is empty",
		"{\x00}\x00": "UTF-16 without a byte order mark",
		planOf("", strings.Replace(replacement, "aws_instance.mac", "module.caf\xe9.aws_instance.mac", 1)): "save the file as UTF-8",
		planOf("", resource("aws_instance.mac", "update", mac, `"host_id":7`, "")):                         "aws_instance.mac: host_id is not",
	} {
		if _, err := terraform.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAPlanThatPowerShellSavedIsRead(t *testing.T) {
	saved := []byte{0xff, 0xfe}
	for _, b := range []byte(planOf("", replacement) + "\r\n") {
		saved = append(saved, b, 0)
	}
	if plan, err := terraform.Parse(saved); err != nil || !reviewOffline(t, plan).Downtime() {
		t.Errorf("got %+v, %v", plan, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(planOf(waits, replacement, gate("create", "h-1"), newVersion, resource("aws_autoscaling_group.ci", "update", refreshes+onVersion, refreshes+onNext, ""))))
	f.Fuzz(func(t *testing.T, data []byte) {
		plan, err := terraform.Parse(data)
		if err != nil {
			return
		}
		for _, finding := range reviewOffline(t, plan).Findings {
			if finding.Problem == "" || finding.Alternative == "" {
				t.Errorf("%+v", finding)
			}
		}
	})
}
