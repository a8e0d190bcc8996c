package account

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

type networkInterface struct {
	*resource
	subnet          *subnet
	privateIP       string
	description     string
	groups          []string
	sourceDestCheck bool
	// publicIP is an auto-assigned address, which ends with each stop (I6).
	publicIP string
	// wantsPublicIP is as the launch that made it said, or else its subnet. It goes with it to another instance (I14).
	wantsPublicIP bool
	address       *address

	instance            *instance
	attachmentID        string
	attachment          types.AttachmentStatus
	attached            time.Time
	deviceIndex         int32
	deleteOnTermination bool
	// original is nil unless someone would miss the interface.
	original *original
}

// An interfaceRequest is an interface to attach at launch, or one to create.
type interfaceRequest struct {
	given    types.InstanceNetworkInterfaceSpecification
	existing *networkInterface
	// subnet is nil for the default one of whichever zone the instance lands in.
	subnet *subnet
}

func (a *Account) planInterfaces(in *ec2.RunInstancesInput) ([]interfaceRequest, error) {
	given := slices.Clone(in.NetworkInterfaces)
	if len(given) == 0 {
		given = append(given, types.InstanceNetworkInterfaceSpecification{
			DeviceIndex: new(int32(0)), SubnetId: in.SubnetId, Groups: in.SecurityGroupIds, PrivateIpAddress: in.PrivateIpAddress,
		})
	} else if in.SubnetId != nil || len(in.SecurityGroupIds) > 0 || in.PrivateIpAddress != nil {
		return nil, invalidCombination("Network interfaces and an instance-level subnet, address or security groups may not be specified on the same request")
	}
	slices.SortStableFunc(given, func(x, y types.InstanceNetworkInterfaceSpecification) int {
		return cmp.Compare(valueOr(x.DeviceIndex, -1), valueOr(y.DeviceIndex, -1))
	})
	var requests []interfaceRequest
	for n, specification := range given {
		if valueOr(given[0].DeviceIndex, -1) != 0 || n > 0 && *specification.DeviceIndex == *given[n-1].DeviceIndex {
			return nil, invalidValue("Each network interface requires a device index of its own, and one must be 0.")
		}
		if aws.ToBool(specification.AssociatePublicIpAddress) && len(given) > 1 {
			return nil, invalidCombination("The associatePublicIPAddress parameter cannot be specified when launching with multiple network interfaces.")
		}
		request, err := a.planInterface(specification)
		if err != nil {
			return nil, err
		}
		requests = append(requests, request)
	}
	return requests, nil
}

func (a *Account) planInterface(given types.InstanceNetworkInterfaceSpecification) (r interfaceRequest, err error) {
	r.given = given
	if given.NetworkInterfaceId != nil {
		if given.SubnetId != nil || len(given.Groups) > 0 || given.PrivateIpAddress != nil || given.AssociatePublicIpAddress != nil || aws.ToBool(given.DeleteOnTermination) {
			return r, invalidCombination("A network interface may not specify both a network interface ID and a subnet, an address, security groups or delete on termination as true")
		}
		if r.existing, err = find(a, a.interfaces, interfaceKind, given.NetworkInterfaceId); err == nil {
			r.subnet = r.existing.subnet
		}
		return r, err
	}
	if err := checkSecurityGroups(given.Groups); err != nil {
		return r, err
	}
	if given.PrivateIpAddress != nil {
		for _, n := range a.interfaces {
			if !n.gone && n.privateIP == *given.PrivateIpAddress {
				return r, wire.Errorf("InvalidIPAddress.InUse", "Address %s is in use.", n.privateIP)
			}
		}
	}
	if given.SubnetId != nil {
		r.subnet, err = a.subnetWithID(*given.SubnetId)
	}
	return r, err
}

func checkSecurityGroups(ids []string) error {
	for _, id := range ids {
		if securityGroups[id] == "" {
			return wire.Errorf("InvalidGroup.NotFound", "The security group '%s' does not exist in VPC '%s'", id, VPC)
		}
	}
	return nil
}

// securityGroups gives the name of each that the account has.
var securityGroups = map[string]string{SecurityGroup: "default", "sg-00000000000000002": "builds"}

func (a *Account) connect(i *instance, r interfaceRequest, initial tags) {
	n := r.existing
	if n == nil {
		n = a.addInterface(cmp.Or(r.subnet, i.zone.subnet), r.given, initial)
	}
	n.willChange()
	n.instance, n.attachmentID, n.attachment, n.attached = i, a.newID("eni-attach"), types.AttachmentStatusAttached, a.time.Now()
	n.deviceIndex, n.deleteOnTermination = *r.given.DeviceIndex, valueOr(r.given.DeleteOnTermination, r.existing == nil)
	i.interfaces = append(i.interfaces, n)
}

func (a *Account) addInterface(s *subnet, given types.InstanceNetworkInterfaceSpecification, initial tags) *networkInterface {
	n := &networkInterface{
		resource: a.newResource(interfaceKind, "", initial), subnet: s, privateIP: valueOr(given.PrivateIpAddress, s.nextAddress()),
		description: aws.ToString(given.Description), groups: []string{SecurityGroup}, sourceDestCheck: true,
		wantsPublicIP: valueOr(given.AssociatePublicIpAddress, s.public),
	}
	if len(given.Groups) > 0 {
		n.groups = given.Groups
	}
	a.interfaces[n.id] = n
	a.views.interfaces.add(a, n.resource, n.view)
	n.keepers = append(n.keepers, func() {
		if n.instance != nil {
			n.instance.willChange()
		}
		if n.address != nil {
			n.address.willChange()
		}
	})
	return n
}

// freeInterface is what a termination does to it (I6).
func (a *Account) freeInterface(n *networkInterface, lag time.Duration) {
	n.willChange()
	if n.deleteOnTermination {
		a.auditInterfaceLoss(n)
		if n.address != nil {
			n.address.attachedTo = nil
		}
		n.remove()
		return
	}
	n.attachment = types.AttachmentStatusDetaching
	a.after(lag, func() {
		n.willChange()
		n.instance = nil
	})
}

func (a *Account) newPublicIP() string {
	a.serials["ip"]++
	return fmt.Sprintf("198.18.%d.%d", a.serials["ip"]/250%250, a.serials["ip"]%250+1)
}

func (a *Account) setPublicIP(n *networkInterface, ip string) {
	n.willChange()
	n.publicIP = ip
}

func (n *networkInterface) publicAddress() string {
	if n.address != nil {
		return n.address.ip
	}
	return n.publicIP
}

func (n *networkInterface) privateName() string {
	return "ip-" + strings.ReplaceAll(n.privateIP, ".", "-") + ".ec2.internal"
}

func (n *networkInterface) groupsView() (groups []types.GroupIdentifier) {
	for _, id := range n.groups {
		groups = append(groups, types.GroupIdentifier{GroupId: &id, GroupName: new(securityGroups[id])})
	}
	return groups
}

// association tells an Elastic IP from an auto-assigned address by its owner.
func (n *networkInterface) association() *types.NetworkInterfaceAssociation {
	switch {
	case n.address != nil:
		return &types.NetworkInterfaceAssociation{PublicIp: &n.address.ip, IpOwnerId: new(ID), AllocationId: &n.address.id, AssociationId: new(n.address.associationID)}
	case n.publicIP != "":
		return &types.NetworkInterfaceAssociation{PublicIp: new(n.publicIP), IpOwnerId: new("amazon")}
	}
	return nil
}

func (n *networkInterface) view() types.NetworkInterface {
	view := types.NetworkInterface{
		NetworkInterfaceId: &n.id, SubnetId: &n.subnet.id, VpcId: new(VPC), AvailabilityZone: &n.subnet.zone.name, OwnerId: new(ID),
		Status: types.NetworkInterfaceStatusAvailable, InterfaceType: types.NetworkInterfaceTypeInterface, Description: &n.description,
		PrivateIpAddress: &n.privateIP, PrivateDnsName: new(n.privateName()), Association: n.association(),
		PrivateIpAddresses: []types.NetworkInterfacePrivateIpAddress{{PrivateIpAddress: &n.privateIP, Primary: new(true), Association: n.association()}},
		Groups:             n.groupsView(), SourceDestCheck: new(n.sourceDestCheck), TagSet: n.tags.list(),
	}
	if n.instance != nil {
		view.Status = types.NetworkInterfaceStatusInUse
		view.Attachment = &types.NetworkInterfaceAttachment{
			AttachmentId: new(n.attachmentID), InstanceId: &n.instance.id, InstanceOwnerId: new(ID), Status: n.attachment, AttachTime: new(n.attached),
			DeviceIndex: new(n.deviceIndex), NetworkCardIndex: new(int32(0)), DeleteOnTermination: new(n.deleteOnTermination),
		}
	}
	return view
}

func (n *networkInterface) instanceView() types.InstanceNetworkInterface {
	var association *types.InstanceNetworkInterfaceAssociation
	if full := n.association(); full != nil {
		association = &types.InstanceNetworkInterfaceAssociation{PublicIp: full.PublicIp, IpOwnerId: full.IpOwnerId}
	}
	return types.InstanceNetworkInterface{
		NetworkInterfaceId: &n.id, SubnetId: &n.subnet.id, VpcId: new(VPC), OwnerId: new(ID),
		Status: types.NetworkInterfaceStatusInUse, InterfaceType: new("interface"), Description: &n.description,
		PrivateIpAddress: &n.privateIP, PrivateDnsName: new(n.privateName()), Association: association,
		PrivateIpAddresses: []types.InstancePrivateIpAddress{{PrivateIpAddress: &n.privateIP, Primary: new(true), Association: association}},
		Groups:             n.groupsView(), SourceDestCheck: new(n.sourceDestCheck),
		Attachment: &types.InstanceNetworkInterfaceAttachment{
			AttachmentId: new(n.attachmentID), Status: n.attachment, AttachTime: new(n.attached),
			DeviceIndex: new(n.deviceIndex), NetworkCardIndex: new(int32(0)), DeleteOnTermination: new(n.deleteOnTermination),
		},
	}
}

func (a *Account) describeNetworkInterfaces(_ *wire.Call, in *ec2.DescribeNetworkInterfacesInput) (*ec2.DescribeNetworkInterfacesOutput, error) {
	found, next, err := describe(a, &a.views.interfaces, listing[types.NetworkInterface]{
		kind: interfaceKind, maxPage: 1000, idFilter: "network-interface-id",
		tags: func(n *types.NetworkInterface) []types.Tag { return n.TagSet },
		fields: map[string]func(*types.NetworkInterface) []string{
			"network-interface-id":   func(n *types.NetworkInterface) []string { return text(n.NetworkInterfaceId) },
			"status":                 func(n *types.NetworkInterface) []string { return one(n.Status) },
			"attachment.instance-id": func(n *types.NetworkInterface) []string { return text(orZero(n.Attachment).InstanceId) },
		},
	}, query{in.NetworkInterfaceIds, in.Filters, in.MaxResults, in.NextToken})
	return &ec2.DescribeNetworkInterfacesOutput{NetworkInterfaces: found, NextToken: next}, err
}

func (a *Account) modifyNetworkInterfaceAttribute(call *wire.Call, in *ec2.ModifyNetworkInterfaceAttributeInput) (*ec2.ModifyNetworkInterfaceAttributeOutput, error) {
	n, err := find(a, a.interfaces, interfaceKind, in.NetworkInterfaceId)
	if err != nil {
		return nil, err
	}
	accesses := []wire.Access{on(n.resource)}
	for _, group := range in.Groups {
		accesses = append(accesses, onARN(a.arn("ec2", "security-group/"+group)))
	}
	if err := cmp.Or(call.Authorize(accesses...), checkSecurityGroups(in.Groups)); err != nil {
		return nil, err
	}
	n.willChange()
	switch given := slices.DeleteFunc([]bool{in.Attachment != nil, in.SourceDestCheck != nil, len(in.Groups) > 0}, func(is bool) bool { return !is }); {
	case len(given) != 1:
		return nil, invalidCombination("Exactly one attribute can be modified at a time.")
	case len(in.Groups) > 0:
		n.groups = in.Groups
	case in.SourceDestCheck != nil:
		n.sourceDestCheck = aws.ToBool(in.SourceDestCheck.Value)
	case n.instance == nil || aws.ToString(in.Attachment.AttachmentId) != n.attachmentID:
		return nil, wire.Errorf("InvalidAttachmentID.NotFound", "The interface attachment '%s' does not exist.", aws.ToString(in.Attachment.AttachmentId))
	default:
		n.deleteOnTermination = aws.ToBool(in.Attachment.DeleteOnTermination)
	}
	return &ec2.ModifyNetworkInterfaceAttributeOutput{}, nil
}
