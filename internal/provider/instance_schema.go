package provider

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/macwarden/macwarden/internal/client"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/relaunch"
)

type instanceModel struct {
	changeModel
	Name       types.String `tfsdk:"name"`
	TemplateID types.String `tfsdk:"launch_template_id"`
	Version    types.String `tfsdk:"launch_template_version"`
	Subnet     types.String `tfsdk:"subnet_id"`
	Hosts      types.Set    `tfsdk:"host_ids"`
	Pool       types.String `tfsdk:"pool"`
	DeleteRoot types.Bool   `tfsdk:"delete_root"`
	Tags       types.Map    `tfsdk:"tags"`
	AllTags    types.Map    `tfsdk:"tags_all"`
	instanceResults
}

type instanceResults struct {
	Instance     types.String `tfsdk:"instance_id"`
	State        types.String `tfsdk:"instance_state"`
	Host         types.String `tfsdk:"host_id"`
	Zone         types.String `tfsdk:"availability_zone"`
	Interface    types.String `tfsdk:"network_interface_id"`
	PrivateIP    types.String `tfsdk:"private_ip"`
	PublicIP     types.String `tfsdk:"public_ip"`
	CurrentImage types.String `tfsdk:"current_image_id"`
	CurrentType  types.String `tfsdk:"current_instance_type"`
}

func (instanceResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	required := func(description string, c check) schema.Attribute {
		return schema.StringAttribute{Required: true, Description: description, Validators: []validator.String{c}}
	}
	subnet := text("The subnet, in place of the template's. With neither, the Mac goes to the default subnet of its host's zone. Another subnet replaces the resource.", isSubnet)
	subnet.Computed = true
	resp.Schema = schema.Schema{
		Description: "Keeps one Mac running from a version of a launch template, on given hosts or on a pool.",
		Attributes: withChange(map[string]schema.Attribute{
			"name":                    required("Tells this Mac from every other in the account and Region, whatever its instance id. It is kept in the tag `macwarden:name`, and can be changed in place.", relaunch.ValidateName),
			"launch_template_id":      required("The launch template.", isTemplate),
			"launch_template_version": required("A number, `$Latest` or `$Default`. Give the template's `latest_version`, so that one apply changes both.", fleet.ValidateVersion),
			"image_id":                text("An image in place of the template's: `ami-…` or `resolve:ssm:NAME`.", check(fleet.ValidateImage)),
			"instance_type":           text("An instance type in place of the template's.", check(fleet.ValidateType)),
			"subnet_id":               subnet,
			"host_ids": schema.SetAttribute{
				ElementType: types.StringType, Optional: true, Validators: []validator.Set{setvalidator.SizeAtLeast(1), setvalidator.NoNullValues(), setvalidator.ValueStringsAre(isHost)},
				Description: "The hosts that it may use, which may be of several types. With neither this nor `pool`, it uses the template's host or host resource group, or else hosts with auto-placement.",
			},
			"pool":          text("Lets it use the hosts that have this value in the tag `macwarden:pool`."),
			"max_new_hosts": number("How many hosts one change may buy, each billed for at least 24 hours. One is bought only if no allowed host is free or being scrubbed. The default is 0."),
			"strategy":      text("`auto` (the default), `swap`, `move`, `surge` or `replace`. With any but `auto`, a change that the strategy cannot make is refused.", stringvalidator.OneOf("auto", "swap", "move", "surge", "replace")),
			"delete_root":   flag("Deletes the old root volume once a change is healthy. By default it is kept, outside the state."),
			"tags":          schema.MapAttribute{ElementType: types.StringType, Optional: true, Description: "Tags for the instance, over the template's. `macwarden:drain` and macwarden's other tags go here."},

			"tags_all":              schema.MapAttribute{ElementType: types.StringType, Computed: true, Description: "`tags` and the provider's `default_tags`. Other tags of the instance are left alone."},
			"instance_id":           result("The instance that now stands for the Mac."),
			"instance_state":        result("The state of that instance: `terminated` while its successor is awaited."),
			"host_id":               result("The host that it is on."),
			"availability_zone":     result("Its zone."),
			"network_interface_id":  result("Its primary interface, which outlasts each strategy but `surge`. Associate an Elastic IP with this."),
			"private_ip":            result("Its private address."),
			"public_ip":             result("Its public address, if it has one."),
			"current_image_id":      result("The image that its root volume came from."),
			"current_instance_type": result("The type that it has."),
			"up_to_date":            schema.BoolAttribute{Computed: true, Description: "Turns false, and so causes an update, when the Mac is stopped, differs from its arguments, or has an unfinished change."},
		}),
	}
}

// wanted is what the model asks for. prior is the state, which is zero for a new Mac.
func (m instanceModel) wanted(prior instanceModel) client.Wanted {
	tags, untag := tagsIn(m.AllTags), tagsIn(prior.AllTags).Keys()
	if !prior.Pool.IsNull() {
		untag = append(untag, fleet.TagPool)
	}
	return client.Wanted{
		Declaration: relaunch.Declaration{
			Name: m.Name.ValueString(), Template: fleet.TemplateRef{ID: m.TemplateID.ValueString(), Version: m.Version.ValueString()}, Subnet: m.Subnet.ValueString(),
			Hosts: fleet.IDs[fleet.HostID](stringsIn(m.Hosts)), Pool: m.Pool.ValueString(), Tags: tags,
			// A host that the stack has moved it to is no drift.
			Leave: !slices.Equal(stringsIn(m.Hosts), stringsIn(prior.Hosts)) || m.Pool.ValueString() != prior.Pool.ValueString(),
		},
		Change: m.change(), DeleteRoot: m.DeleteRoot.ValueBool(), Last: prior.last(), Untag: untag,
	}
}

func (m instanceModel) last() fleet.InstanceID { return fleet.InstanceID(m.Instance.ValueString()) }

// subject names the Mac in a message.
func (m instanceModel) subject() string {
	if name := m.Name.ValueString(); name != "" {
		return "the Mac " + strconv.Quote(name)
	}
	return cmp.Or(m.Instance.ValueString(), "a Mac")
}

// take fills in what has been found of the Mac. While it has no instance, the rest stays as it was.
func (m *instanceModel) take(mac client.Mac) {
	instance := mac.Instance
	if instance.ID == "" {
		m.Instance, m.State = orNull(mac.Last), orNull(fleet.Terminated)
		return
	}
	nic, _ := fleet.InterfaceAt(instance.Interfaces, 0)
	m.Subnet, m.instanceResults = orNull(nic.Subnet), instanceResults{
		Instance: orNull(instance.ID), State: orNull(instance.State), Host: orNull(instance.Placement.Host), Zone: orNull(instance.Placement.Zone),
		Interface: orNull(nic.ID), PrivateIP: orNull(nic.PrivateIP), PublicIP: orNull(cmp.Or(nic.ElasticIP, nic.PublicIP)),
		CurrentImage: orNull(instance.Image), CurrentType: orNull(instance.Type),
	}
}
