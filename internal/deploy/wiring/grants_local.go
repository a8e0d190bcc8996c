package wiring

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/macwarden/macwarden/internal/config"
	"github.com/macwarden/macwarden/internal/fleet"
)

// LocalPolicy is what a person needs to run operations on the embedded engine, and
// to adopt, examine, plan, and buy and release hosts. It is the steps' own grants,
// without the limits that keep the stack to what is managed.
//
// Roles, documents and parameters are ways to run code or to read secrets, so it
// allows only those that s.Config names. s.Table is empty unless records are shared.
func LocalPolicy(s Stack) Policy {
	named := s.Config.Deployed()
	s.Config = config.Config{KMSKeyARN: s.Config.KMSKeyARN, Allow: config.Allow{
		Roles: named.Roles(), Documents: named.Allow.Documents, ImageParameters: named.Allow.ImageParameters, LaunchTemplates: []string{"*"},
		ResourceGroups: []string{s.ARN("resource-groups", "group/*")}, Keys: []string{s.arnIn("*", "kms", "key/*")},
	}}
	grants := []Grant{findStack, readPrices, readMetrics, examineAccount, adoptTargets, releaseHosts}
	for _, name := range []string{RelaunchSteps, RefreshSteps} {
		function, _ := FunctionNamed(name)
		grants = append(grants, function.Grants...)
	}
	stacksOwn := policyOf(s, []Grant{keepRecords, announce, startExecutions})
	whole := slices.DeleteFunc(policyOf(s, grants), func(statement Statement) bool {
		return statement.Deny || slices.ContainsFunc(stacksOwn, func(own Statement) bool { return own.Sid == statement.Sid })
	})
	if s.Table != "" {
		whole = append(whole, policyOf(s, []Grant{keepRecords})...)
	}
	for i := range whole {
		whole[i].Conditions = slices.DeleteFunc(slices.Clone(whole[i].Conditions), Condition.confinesTheStack)
	}
	return whole.compact()
}

// StackUserPolicy is what a person needs to run operations on the stack, and to examine
// a group for it. It cannot adopt: tagging a Mac hands it to the stack, which is a right of its own.
func StackUserPolicy(s Stack) Policy {
	s.Config = s.Config.Deployed()
	return append(CommandPolicy(s), policyOf(s, []Grant{examineAccount})...)
}

// FitsAManagedPolicy reports whether IAM would take p as one managed policy (P2).
func (p Policy) FitsAManagedPolicy() bool {
	text, _ := json.Marshal(p) // only strings
	return len(text) <= MostManaged
}

// confinesTheStack tells the conditions that keep the stack from what its owner has not handed to it.
func (c Condition) confinesTheStack() bool {
	return strings.HasSuffix(c.Key, "/"+fleet.TagManaged) || slices.Contains([]string{"ec2:Owner", "ec2:LaunchTemplate", "ec2:CreateAction"}, c.Key)
}

// examineAccount is what doctor and adopt read, and no function does.
func examineAccount(s Stack) []Statement {
	iam := "arn:" + s.Partition + ":iam::" + s.Account + ":"
	return []Statement{
		allow("ReadLimits", "ec2:GetEbsDefaultKmsKeyId", "servicequotas:ListAWSDefaultServiceQuotas", "servicequotas:ListServiceQuotas", "ssm:DescribeInstanceInformation").on("*"),
		allow("ReadDocuments", "ssm:DescribeDocument").on(s.arnIn("*", "ssm", "document/*")),
		allow("ReadKeys", "kms:DescribeKey", "kms:GetKeyPolicy", "kms:ListGrants").on(s.arnIn("*", "kms", "key/*")),
		allow("ReadProfiles", "iam:GetInstanceProfile").on(iam + "instance-profile/*"),
		allow("ReadRoles", "iam:GetRole").on(iam + "role/*"),
		allow("TryPolicies", "iam:SimulatePrincipalPolicy").on(iam+"role/*", iam+"user/*"),
	}
}

// adoptTargets is what it takes besides the steps' rights to tag.
func adoptTargets(s Stack) []Statement {
	return []Statement{s.onManagedGroups("KeepHooks", "autoscaling:DeleteLifecycleHook", "autoscaling:PutLifecycleHook")}
}

// compact says the same in fewer characters. It gathers each action's resources,
// and then the actions that have the same ones. The changes in EC2 share one list,
// since AWS authorizes each against only the types that it is about.
func (p Policy) compact() Policy {
	var byAction, merged Policy
	for _, statement := range p {
		for _, action := range statement.Actions {
			i := slices.IndexFunc(byAction, func(other Statement) bool { return other.Actions[0] == action && other.hasConditionsOf(statement) })
			if i < 0 {
				i, byAction = len(byAction), append(byAction, Statement{Actions: []string{action}, Conditions: statement.Conditions})
			}
			byAction[i].Resources = union(byAction[i].Resources, statement.Resources)
		}
	}
	for _, statement := range byAction {
		i := slices.IndexFunc(merged, func(other Statement) bool {
			return other.hasConditionsOf(statement) && (slices.Equal(other.Resources, statement.Resources) || other.changesEC2() && statement.changesEC2())
		})
		if i < 0 {
			merged = append(merged, statement)
		} else {
			merged[i].Actions, merged[i].Resources = union(merged[i].Actions, statement.Actions), union(merged[i].Resources, statement.Resources)
		}
	}
	return merged
}

func union(some, others []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(some, others))))
}

// changesEC2 leaves out launching and tagging, which reach many more types.
func (s Statement) changesEC2() bool {
	return !slices.Contains(s.Resources, "*") && !slices.ContainsFunc(s.Actions, func(action string) bool {
		return !strings.HasPrefix(action, "ec2:") || action == "ec2:RunInstances" || strings.HasSuffix(action, "Tags")
	})
}

func (s Statement) hasConditionsOf(other Statement) bool {
	return len(s.Conditions)+len(other.Conditions) == 0 || reflect.DeepEqual(s.Conditions, other.Conditions)
}

// DocumentARN names an SSM document as the grant to run it does.
func (s Stack) DocumentARN(name string) string {
	s.Config.Allow.Documents = []string{name}
	return runDocuments(s)[0].Resources[0]
}
