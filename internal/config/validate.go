package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
)

// retentionDays are the periods that CloudWatch Logs accepts.
var retentionDays = []int{1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653}

// A form is what an entry must look like, and how to say so.
type form struct {
	// pattern is compiled when it is first used, which in a Lambda is never.
	pattern func() *regexp.Regexp
	want    string
}

func newForm(pattern, want string) form {
	return form{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)$`) }), want}
}

var (
	roleForm      = newForm(`\*|arn:[\w*-]+:iam::[\d*?]+:role/[\w+=,.@/*?-]+`, "a role's ARN, such as arn:aws:iam::111122223333:role/ci-mac")
	ownerForm     = newForm(`\*|\d{12}|amazon|aws-marketplace|aws-backup-vault`, "an account id of 12 digits, or aws-marketplace")
	parameterForm = newForm(`[\w./*?-]+`, "a parameter's name, such as /images/macos/*")
	templateForm  = newForm(`\*|lt-[0-9a-f*?]+`, "a launch template's id, such as lt-0123456789abcdef0")
	groupForm     = newForm(`[\w.*?-]+|arn:[\w*-]+:resource-groups:[\w*-]+:[\d*]+:group/[\w./*?-]+`, "a resource group's name or ARN")
	documentForm  = newForm(`[\w.*?-]+|arn:[\w*-]+:ssm:[\w*-]+:[\d*]*:document/[\w.*?-]+`, "an SSM document's name or ARN")
	zoneForm      = newForm(`\*|Z[A-Z0-9*?]+`, "a hosted zone's id, such as Z0123456789ABCDEFGHIJ")
	keysForm      = newForm(`\*|arn:[\w*-]+:kms:[\w*-]+:[\d*]+:key/[\w*?-]+`, "a KMS key's ARN (IAM does not accept an alias here)")
	keyForm       = newForm(`arn:[\w-]+:kms:[\w-]+:\d{12}:key/[\w-]+`, "a KMS key's ARN, such as arn:aws:kms:us-east-1:111122223333:key/…")
	boundaryForm  = newForm(`[\w+=,.@/-]+|arn:[\w-]+:iam::(?:\d{12}|aws):policy/[\w+=,.@/-]+`, "a managed policy's name or ARN")
	daysForm      = newForm(`[1-9]\d{0,3}d`, "a number of days from 1 to 9999, such as 30d")
	emailForm     = newForm(`[^@\s]+@[^@\s]+\.[^@\s]+`, "an email address")
)

// A Form is what the values of a key must look like, for a tool that checks them itself.
type Form struct {
	Pattern string `json:"pattern"`
	Want    string `json:"want"`
}

// texts are the keys that hold text of some form, with their values.
func (c Config) texts() []text {
	return []text{
		{"allow.fleets", fleetsForm, c.Allow.Fleets, ""},
		{"allow.roles", roleForm, c.Allow.Roles, ""},
		{"allow.imageOwners", ownerForm, c.Allow.ImageOwners, ""},
		{"allow.imageParameters", parameterForm, c.Allow.ImageParameters, ""},
		{"allow.launchTemplates", templateForm, c.Allow.LaunchTemplates, ""},
		{"allow.resourceGroups", groupForm, c.Allow.ResourceGroups, ""},
		{"allow.documents", documentForm, c.Allow.Documents, ""},
		{"allow.dnsZones", zoneForm, c.Allow.DNSZones, ""},
		{"allow.keys", keysForm, c.Allow.Keys, ""},
		{"notify.emails", emailForm, c.Notify.Emails, ""},
		{"permissionsBoundary", boundaryForm, nil, c.PermissionsBoundary},
		{"kmsKeyArn", keyForm, nil, c.KMSKeyARN},
		{"rootRetention", daysForm, nil, c.RootRetention},
	}
}

// A text is a key that holds a list, or else a single value.
type text struct {
	key    string
	form   form
	list   []string
	single string
}

// Forms are by key, such as allow.roles.
func Forms() map[string]Form {
	forms := map[string]Form{
		"prices.hosts":   {typeForm.pattern().String(), typeForm.want},
		"prices.volumes": {volumeTypeForm.pattern().String(), volumeTypeForm.want},
	}
	for _, t := range (Config{}).texts() {
		forms[t.key] = Form{t.form.pattern().String(), t.form.want}
	}
	return forms
}

// An errorf makes the error for a mistake at a path.
type errorf = func(path, format string, args ...any) error

// inCode is the errorf for settings that come from no file.
func inCode(path, format string, args ...any) error {
	return fmt.Errorf("%s: %s", path, fmt.Sprintf(format, args...))
}

// A check collects every mistake: a deployment is slow to try again.
type check struct {
	errorf   errorf
	mistakes []error
}

func (c *check) require(ok bool, path, format string, args ...any) {
	if !ok {
		c.mistakes = append(c.mistakes, c.errorf(path, format, args...))
	}
}

func (c *check) matches(path, value string, f form) {
	c.require(f.pattern().MatchString(value), path, "expected %s, found %.80q", f.want, value)
}

// Validate checks a Config that was built in code. Load and Parse do it themselves.
func (c Config) Validate() error { return c.ValidateWith(inCode) }

// ValidateWith is Validate for a Config that is part of another file, whose errorf knows the lines.
func (c Config) ValidateWith(errorf errorf) error {
	v := check{errorf: errorf}
	for _, t := range c.texts() {
		for i, value := range t.list {
			v.matches(fmt.Sprintf("%s[%d]", t.key, i), value, t.form)
		}
		if t.single != "" {
			v.matches(t.key, t.single, t.form)
		}
	}
	v.mistakes = append(v.mistakes, c.Prices.Validate(errorf))
	for _, name := range sorted(c.Pools) {
		v.require(c.Pools[name].Budget >= 0, "pools."+name+".budget", "cannot be negative")
		v.require(c.Pools[name].Warm >= 0, "pools."+name+".warm", "cannot be negative")
	}
	for _, name := range sorted(c.Capacity) {
		_, err := c.Capacity[name].read(name, errorf)
		v.mistakes = append(v.mistakes, err)
	}
	if c.RefreshWindow != "" {
		_, err := parseWindow(c.RefreshWindow)
		v.require(err == nil, "refreshWindow", "%v", err)
	}
	v.require(c.LogRetentionDays == 0 || slices.Contains(retentionDays, c.LogRetentionDays),
		"logRetentionDays", "CloudWatch Logs accepts only %v", retentionDays)
	for _, name := range sorted(c.Fleets) {
		v.mistakes = append(v.mistakes, c.Fleets[name].Validate(name))
	}
	return errors.Join(v.mistakes...)
}
