// Command ecs-service is a CDK app in a Go module of its own. It builds a load
// balancer and an ECS cluster around a fleet of ordinary instances.
package main

import (
	"log"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsecs"
	elb "github.com/aws/aws-cdk-go/awscdk/v2/awselasticloadbalancingv2"
	"github.com/aws/jsii-runtime-go"
	"github.com/cdklabs/cdk-nag-go/cdknag/v2"

	"github.com/macwarden/macwarden/infra"
)

func main() {
	err := synthesize()
	jsii.Close()
	if err != nil {
		log.Fatal(err)
	}
}

func synthesize() error {
	app := awscdk.NewApp(nil)
	warden, err := infra.NewWarden(awscdk.NewStack(app, new("macwarden"), nil), "Warden", infra.WardenProps{
		Config: infra.Config{Allow: infra.Allow{Fleets: []string{"web"}}},
	})
	if err != nil {
		return err
	}

	stack := awscdk.NewStack(app, new("web"), nil)
	vpc := awsec2.NewVpc(stack, new("Vpc"), &awsec2.VpcProps{MaxAzs: new(2.0), NatGateways: new(1.0)})
	vpc.AddFlowLog(new("FlowLog"), nil)
	var subnets []string
	for _, subnet := range *vpc.PrivateSubnets() {
		subnets = append(subnets, *subnet.SubnetId())
	}

	balancer := elb.NewApplicationLoadBalancer(stack, new("Balancer"), &elb.ApplicationLoadBalancerProps{Vpc: vpc})
	targets := elb.NewApplicationTargetGroup(stack, new("Targets"), &elb.ApplicationTargetGroupProps{Vpc: vpc, Port: new(80.0), TargetType: elb.TargetType_INSTANCE})
	balancer.AddListener(new("Http"), &elb.BaseApplicationListenerProps{Port: new(80.0), Open: new(false), DefaultTargetGroups: &[]elb.IApplicationTargetGroup{targets}})
	balancer.Connections().AllowFrom(awsec2.Peer_Ipv4(awsec2.Vpc_DEFAULT_CIDR_RANGE()), awsec2.Port_HTTP(), new("From inside the VPC"))
	cdknag.NagSuppressions_AddResourceSuppressions(balancer, &[]*cdknag.NagPackSuppression{
		{Id: new("AwsSolutions-ELB2"), Reason: new("It is internal, and the VPC's flow log records who connects.")},
	}, nil)

	cluster := awsecs.NewCluster(stack, new("Cluster"), &awsecs.ClusterProps{Vpc: vpc, ContainerInsightsV2: awsecs.ContainerInsights_ENABLED})
	join := awsec2.UserData_ForLinux(nil)
	join.AddCommands(new("echo ECS_CLUSTER=" + *cluster.ClusterName() + " >>/etc/ecs/ecs.config"))

	fleet, err := infra.NewFleet(stack, "Fleet", infra.FleetProps{Name: "web", Warden: warden, UserData: join, Settings: infra.FleetSettings{
		Type:         "m7g.large",
		Image:        "resolve:ssm:/aws/service/ecs/optimized-ami/amazon-linux-2023/arm64/recommended/image_id",
		Network:      infra.Network{VPC: *vpc.VpcId(), Subnets: subnets},
		Min:          2,
		Max:          new(6),
		Role:         infra.Role{Policies: []string{"service-role/AmazonEC2ContainerServiceforEC2Role"}},
		TargetGroups: []string{*targets.TargetGroupArn()},
		// A swap would keep the instance, and not run the user data that joins the cluster.
		Refresh: infra.Refresh{Strategy: "surge"},
	}})
	if err != nil {
		return err
	}
	// What the settings do not name is done on the fleet's own constructs.
	fleet.Group.Node().AddDependency(vpc.InternetConnectivityEstablished())
	instances := awsec2.SecurityGroup_FromSecurityGroupId(stack, new("Instances"), fleet.SecurityGroup.AttrGroupId(), nil)
	balancer.Connections().AllowTo(instances, awsec2.Port_HTTP(), new("From the load balancer"))

	// One container on each instance answers on the port that the target group expects.
	task := awsecs.NewEc2TaskDefinition(stack, new("Task"), nil)
	task.AddContainer(new("web"), &awsecs.ContainerDefinitionOptions{
		Image: awsecs.ContainerImage_FromRegistry(new("public.ecr.aws/nginx/nginx:stable"), nil), MemoryReservationMiB: new(256.0),
		PortMappings: &[]*awsecs.PortMapping{{ContainerPort: new(80.0), HostPort: new(80.0)}},
		Logging:      awsecs.LogDrivers_AwsLogs(&awsecs.AwsLogDriverProps{StreamPrefix: new("web")}),
	})
	awsecs.NewCfnService(stack, new("Service"), &awsecs.CfnServiceProps{
		Cluster: cluster.ClusterName(), TaskDefinition: task.TaskDefinitionArn(), LaunchType: new("EC2"), SchedulingStrategy: new("DAEMON"),
	}).Node().AddDependency(fleet.Group)

	awscdk.Aspects_Of(app).Add(cdknag.NewAwsSolutionsChecks(nil), nil)
	app.Synth(nil)
	return nil
}
