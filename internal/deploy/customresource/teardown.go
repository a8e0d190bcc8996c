package customresource

import (
	"context"
	"strings"

	"github.com/aws/aws-lambda-go/cfn"

	"github.com/macwarden/macwarden/internal/cloud"
	"github.com/macwarden/macwarden/internal/cloud/deployed"
	"github.com/macwarden/macwarden/internal/deploy/wiring"
	"github.com/macwarden/macwarden/internal/fleet"
	"github.com/macwarden/macwarden/internal/fleet/advice"
	"github.com/macwarden/macwarden/internal/wording"
)

// TeardownProperties say where a fleet's hosts are, and whom to tell of them.
type TeardownProperties struct {
	Fleet, ResourceGroup, Topic string
	// Owner is "fleet" if the resource group is deleted with the fleet.
	Owner string
}

// OwnedByFleet is the Owner of a resource group that the fleet made.
const OwnedByFleet = "fleet"

// Teardown acts only when it is deleted, after the group and before the host
// resource group, which AWS will not delete while it holds a host. It releases
// none: a host that is given up may not be had again.
func Teardown(ctx context.Context, account *cloud.Account, request Request[TeardownProperties]) (Answer, error) {
	asked := request.Asked
	answer := Answer{ID: asked.ResourceGroup}
	if request.Type != cfn.RequestDelete {
		return answer, nil
	}
	hosts, err := account.ResourceGroupHosts(ctx, asked.ResourceGroup)
	if refusal, refused := cloud.AsRefusal(err); refused && refusal.Kind == fleet.Missing || err == nil && len(hosts) == 0 {
		return answer, nil
	}
	if err != nil {
		return answer, err
	}
	answer.Note = wording.Text(advice.New("The fleet %s no longer uses %s, which AWS still bills. Release with: %s %s %s",
		asked.Fleet, fleet.Count(len(hosts), "host"), advice.ReleaseHosts, advice.WhenAllowed, strings.Join(fleet.Strings(hosts), " ")))
	// They are named first: once out of the resource group, nothing says whose they were.
	if err := deployed.Open(account, wiring.Stack{TopicARN: asked.Topic}).Notify(ctx, deployed.Notice{Title: "hosts are still billed", Lines: []string{answer.Note}}); err != nil {
		answer.Note += "\nThe topic could not be told: " + wording.Text(cloud.Explain(err).Advice())
	}
	if asked.Owner != OwnedByFleet {
		return answer, nil
	}
	if err := account.LeaveResourceGroup(ctx, asked.ResourceGroup, hosts); err != nil {
		return answer, cloud.Explain(err).Then("%s", answer.Note)
	}
	return answer, nil
}
