package terraform

import (
	"cmp"
	"encoding/json"

	"github.com/macwarden/macwarden/internal/fleet"
)

// These are the attributes that matter of each kind of resource.

type instance struct {
	ID       string        `json:"id"`
	Image    string        `json:"ami"`
	Type     string        `json:"instance_type"`
	State    string        `json:"instance_state"`
	Host     string        `json:"host_id"`
	Subnet   string        `json:"subnet_id"`
	Zone     string        `json:"availability_zone"`
	Template []templateRef `json:"launch_template"`
}

func (i instance) isUp() bool { return i.State != "stopped" && i.State != "terminated" }

type host struct {
	ID            string `json:"id"`
	Type          string `json:"instance_type"`
	Family        string `json:"instance_family"`
	Zone          string `json:"availability_zone"`
	AutoPlacement string `json:"auto_placement"`
}

// takes is empty for a family of several sizes. Each Mac family has one.
func (h host) takes() string {
	if fleet.IsMac(h.Family) {
		return cmp.Or(h.Type, h.Family+".metal")
	}
	return h.Type
}

type subnet struct {
	ID     string `json:"id"`
	Zone   string `json:"availability_zone"`
	ZoneID string `json:"availability_zone_id"`
}

// A template is a launch template or a launch configuration.
type template struct {
	Image     string `json:"image_id"`
	Type      string `json:"instance_type"`
	Latest    int64  `json:"latest_version"`
	Default   int64  `json:"default_version"`
	Placement []struct {
		Host string `json:"host_id"`
	} `json:"placement"`
}

type templateRef struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

// A specification is a templateRef in a mixed instances policy.
type specification struct {
	ID      string `json:"launch_template_id"`
	Name    string `json:"launch_template_name"`
	Version string `json:"version"`
}

type group struct {
	Name          string        `json:"name"`
	Min           int           `json:"min_size"`
	Max           *int          `json:"max_size"`
	Desired       *int          `json:"desired_capacity"`
	WaitsFor      string        `json:"wait_for_capacity_timeout"`
	Subnets       []string      `json:"vpc_zone_identifier"`
	Zones         []string      `json:"availability_zones"`
	Configuration string        `json:"launch_configuration"`
	Template      []templateRef `json:"launch_template"`
	Mixed         []struct {
		Template []struct {
			Specification []specification `json:"launch_template_specification"`
			Overrides     []struct {
				Type string `json:"instance_type"`
			} `json:"override"`
		} `json:"launch_template"`
	} `json:"mixed_instances_policy"`
	Refreshes []struct {
		Triggers []string `json:"triggers"`
	} `json:"instance_refresh"`
	Tags []struct{ Key, Value string } `json:"tag"`
}

// A target is what one of macwarden's own resources asks for.
type target struct {
	TemplateID string         `json:"launch_template_id"`
	Version    string         `json:"launch_template_version"`
	Image      string         `json:"image_id"`
	Type       string         `json:"instance_type"`
	Strategy   fleet.Strategy `json:"strategy"`
}

// A declaredMac is a macwarden_instance.
type declaredMac struct {
	target
	Instance     string   `json:"instance_id"`
	State        string   `json:"instance_state"`
	Host         string   `json:"host_id"`
	Hosts        []string `json:"host_ids"`
	Subnet       string   `json:"subnet_id"`
	CurrentImage string   `json:"current_image_id"`
	CurrentType  string   `json:"current_instance_type"`
}

// A rollout is a macwarden_refresh.
type rollout struct {
	target
	Group      string `json:"group_name"`
	MinHealthy *int   `json:"min_healthy"`
	Reset      bool   `json:"no_skip_matching"`
	UpToDate   bool   `json:"up_to_date"`
}

// A stopper is a resource that acts on an instance of another.
type stopper struct {
	Instance     string `json:"instance_id"`
	State        string `json:"state"`
	StopToDetach bool   `json:"stop_instance_before_detaching"`
	SkipDestroy  bool   `json:"skip_destroy"`
	Source       string `json:"source_instance_id"`
	NoReboot     bool   `json:"snapshot_without_reboot"`
}

// An invocation is of one of Terraform's actions.
type invocation struct {
	Address, Type string
	Values        struct {
		Instance json.RawMessage `json:"instance_id"`
	} `json:"config_values"`
}

// A note is a terraform_data. Those of our modules say in their input what they do.
type note struct {
	Input json.RawMessage `json:"input"`
}

type noteInput struct {
	Gate     string `json:"macwarden_gate"`
	Swap     string `json:"macwarden_swap"`
	From, To string
}

func (n note) input() (input noteInput) {
	if json.Unmarshal(n.Input, &input) != nil {
		return noteInput{} // Someone else's input can be anything.
	}
	return input
}
