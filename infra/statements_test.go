package infra_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
)

// These tests hold each statement against AWS's published list of actions, with
// their resource types and condition keys. The list is a tool that is pinned in
// tools/package.json.

type listedAction struct {
	Name          string
	ConditionKeys []string
	ResourceTypes []struct {
		Name          string
		Required      bool
		ConditionKeys []string
	}
}

type listedType struct {
	ARN           string
	ConditionKeys []string
}

// A service's maps are by names in lower case.
type service struct {
	actions map[string]listedAction
	types   map[string]listedType
}

type awsList map[string]service

func (list awsList) service(t *testing.T, prefix string) service {
	read := func(folder string, into any) {
		tools := cmp.Or(os.Getenv("MACWARDEN_TOOLS"), filepath.Join("..", ".tools"))
		text, err := os.ReadFile(filepath.Join(tools, "node", "node_modules", "@cloud-copilot", "iam-data", "data", folder, prefix+".json"))
		if err != nil {
			t.Fatalf("AWS's list has no service %q, or is not installed; make test installs it: %v", prefix, err)
		}
		convert(t, json.RawMessage(text), into)
	}
	s, known := list[prefix]
	if !known {
		read("actions", &s.actions)
		read("resourceTypes", &s.types)
		list[prefix] = s
	}
	return s
}

// unused are the resource types that AWS may authorize an action against, and that a role which has the action can do without.
var unused = map[string]string{
	"ec2:RunInstances elastic-gpu":                       "AWS has retired it",
	"ec2:RunInstances elastic-inference":                 "AWS has retired it",
	"ec2:RunInstances secondary-interface":               "no Mac has a secondary network",
	"ec2:RunInstances secondary-subnet":                  "no Mac has a secondary network",
	"ec2:ModifyInstanceAttribute security-group":         "security groups are never changed",
	"ec2:ModifyNetworkInterfaceAttribute security-group": "security groups are never changed",
	"ec2:ModifyNetworkInterfaceAttribute subnet":         "subnets are never changed",
	"ec2:ModifyInstancePlacement placement-group":        "only the host is changed",
	"ssm:SendCommand bucket":                             "no output goes to S3",
	"ssm:SendCommand managed-instance":                   "commands go to EC2 instances only",
}

// unusedWithoutTemplates are those that only a launch template brings into a launch.
var unusedWithoutTemplates = []string{"capacity-reservation", "launch-template", "spot-instances-request"}

var placeholder = regexp.MustCompile(`\\\$\\\{\w+\\\}`)

// fits reports whether a policy's resource can be of a type. A reference to another part of the stack can be of any.
func fits(resource string, to listedType) bool {
	if !strings.HasPrefix(resource, "arn:") {
		return true
	}
	return slices.ContainsFunc(strings.Split(to.ARN, ", "), func(form string) bool {
		matches := regexp.MustCompile("^" + placeholder.ReplaceAllString(regexp.QuoteMeta(form), ".*") + "$").MatchString
		// A last wildcard may stand for a name and an id.
		return matches(resource) || strings.HasSuffix(resource, "*") && matches(resource+"/*")
	})
}

func hasKey(listed []string, key string) bool {
	// IAM documents this one as a property of a role's session, which any action has.
	return key == "ec2:SourceInstanceARN" || slices.ContainsFunc(listed, func(form string) bool {
		prefix, _, isFamily := strings.Cut(form, "${")
		return strings.EqualFold(form, key) || isFamily && strings.HasPrefix(key, prefix)
	})
}

// mistakes lists what AWS would ignore in one principal's statements, and what they leave out.
func (list awsList) mistakes(t *testing.T, policy policyDocument) (found []string) {
	// covered holds the resource types on which each action is allowed.
	covered := map[string][]string{}
	for _, s := range policy.Statement {
		resources, idle := asList(s.Resource), asList(s.Resource)
		for _, pattern := range asList(s.Action) {
			prefix, name, _ := strings.Cut(pattern, ":")
			service, matched := list.service(t, prefix), false
			for _, action := range service.actions {
				if is, _ := path.Match(name, action.Name); !is {
					continue
				}
				matched = true
				full, reached := prefix+":"+action.Name, false
				reach := func(resource string, keys []string) {
					reached, idle = true, slices.DeleteFunc(idle, func(other string) bool { return other == resource })
					for _, tests := range s.Condition {
						for key := range tests {
							if !hasKey(keys, key) {
								found = append(found, fmt.Sprintf("%s on %s has no condition key %s", full, resource, key))
							}
						}
					}
				}
				if len(action.ResourceTypes) == 0 && slices.Contains(resources, "*") {
					reach("*", action.ConditionKeys)
				}
				for _, wanted := range action.ResourceTypes {
					described := service.types[strings.ToLower(wanted.Name)]
					for _, resource := range resources {
						if fits(resource, described) {
							reach(resource, slices.Concat(action.ConditionKeys, wanted.ConditionKeys, described.ConditionKeys))
							if s.Effect == "Allow" {
								covered[full] = append(covered[full], wanted.Name)
							}
						}
					}
				}
				if !reached {
					found = append(found, fmt.Sprintf("%s is never authorized against any of %v", full, resources))
				}
			}
			if !matched {
				found = append(found, "there is no action "+pattern)
			}
		}
		for _, resource := range idle {
			found = append(found, fmt.Sprintf("none of %v is authorized against %s", s.Action, resource))
		}
	}
	return append(found, list.gaps(t, covered)...)
}

// gaps are about the calls that AWS authorizes against several resources at once, which are EC2's and SendCommand.
func (list awsList) gaps(t *testing.T, covered map[string][]string) (found []string) {
	templates := slices.Contains(covered["ec2:RunInstances"], "launch-template")
	for _, full := range slices.Sorted(maps.Keys(covered)) {
		prefix, name, _ := strings.Cut(full, ":")
		if prefix != "ec2" && full != "ssm:SendCommand" || name == "CreateTags" || name == "DeleteTags" {
			continue
		}
		for _, wanted := range list.service(t, prefix).actions[strings.ToLower(name)].ResourceTypes {
			excused := unused[full+" "+wanted.Name] != "" || name == "RunInstances" && !templates && slices.Contains(unusedWithoutTemplates, wanted.Name)
			if !slices.Contains(covered[full], wanted.Name) && (wanted.Required || !excused) {
				found = append(found, fmt.Sprintf("%s is also authorized against the resource type %s", full, wanted.Name))
			}
		}
	}
	for _, tagged := range []string{"instance", "volume", "network-interface", "spot-instances-request"} { // G11
		if templates && !slices.Contains(covered["ec2:CreateTags"], tagged) {
			found = append(found, "a launch template can need ec2:CreateTags on the resource type "+tagged)
		}
	}
	return found
}

// checkStatements covers the Warden's roles, each fleet's, and the command's policy.
func (all fleets) checkStatements(t *testing.T) {
	type attached struct{ PolicyDocument policyDocument }
	policies := map[string]policyDocument{}
	for stack, document := range all {
		resources := templateOf(t, document)
		managed := ofType[attached](t, resources, "AWS::IAM::ManagedPolicy")
		for id, role := range ofType[struct {
			Policies          []attached
			ManagedPolicyArns []string
		}](t, resources, "AWS::IAM::Role") {
			for _, name := range role.ManagedPolicyArns {
				role.Policies = append(role.Policies, managed[name])
			}
			var whole policyDocument
			for _, p := range role.Policies {
				whole.Statement = append(whole.Statement, p.PolicyDocument.Statement...)
			}
			policies[stack+"/"+id] = whole
		}
		for id, p := range ofType[attached](t, resources, "AWS::IAM::Policy") {
			policies[stack+"/"+id] = p.PolicyDocument
		}
	}
	// No fleet of the example has a key for the stack itself, so wiring is asked for those statements.
	own := wiring.Stack{Partition: "aws", Region: region, Account: account, Table: "records", TopicARN: "arn:aws:sns:" + region + ":" + account + ":alerts"}
	own.Config.KMSKeyARN = "arn:aws:kms:" + region + ":" + account + ":key/1"
	own.Config.Allow.Keys = []string{own.Config.KMSKeyARN}
	teardown, _ := wiring.FunctionNamed(wiring.FleetTeardown)
	user := own
	user.Config.Allow = config.Allow{Roles: []string{"arn:aws:iam::" + account + ":role/mac"}, Documents: []string{"drain"}, ImageParameters: []string{"/ci/image"}}
	local := wiring.LocalPolicy(user)
	for name, policy := range map[string]wiring.Policy{"the command": wiring.CommandPolicy(own), "a local user": local, "a teardown with a key": teardown.Policy(own)} {
		var document policyDocument
		convert(t, policy, &document)
		policies[name] = document
	}
	if least := len(wiring.Functions) + len(wiring.Machines) + len(wiring.FleetFunctions); len(policies) < least {
		t.Fatalf("found %d policies, and there are at least %d", len(policies), least)
	}
	list := awsList{}
	for _, name := range slices.Sorted(maps.Keys(policies)) {
		for _, mistake := range list.mistakes(t, policies[name]) {
			t.Errorf("%s: %s", name, mistake)
		}
	}
}

func TestAWSsListFindsEachKindOfMistake(t *testing.T) {
	const instance, list = `"arn:aws:ec2:us-east-1:1:instance/*"`, `"Effect":"Allow","Action":`
	for statement, want := range map[string]string{
		`"ec2:StopInstance","Resource":"*"`:                                                            "there is no action ec2:StopInstance",
		`"ec2:DescribeHosts","Resource":` + instance:                                                   "ec2:DescribeHosts is never authorized against",
		`"ec2:StopInstances","Resource":[` + instance + `,"arn:aws:ec2:us-east-1:1:volume/*"]`:         "against arn:aws:ec2:us-east-1:1:volume/*",
		`"ec2:StopInstances","Resource":` + instance + `,"Condition":{"Null":{"ec2:Owner":["false"]}}`: "has no condition key ec2:Owner",
		`"ec2:StartInstances","Resource":` + instance:                                                  "also authorized against the resource type group",
	} {
		var policy policyDocument
		convert(t, json.RawMessage(`{"Statement":[{`+list+statement+`}]}`), &policy)
		if got := (awsList{}).mistakes(t, policy); !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("%s: got %q, want %s", statement, got, want)
		}
	}
}
