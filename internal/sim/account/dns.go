package account

import (
	"cmp"
	"encoding/xml"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

// A dnsZone is a Route 53 hosted zone. The SDK has no schemas for Route 53, so
// its messages are spelled out here.
type dnsZone struct {
	domain  string
	records []recordSet
}

type recordSet struct {
	Name    string
	Type    string
	TTL     int64
	Records []struct{ Value string }     `xml:"ResourceRecords>ResourceRecord"`
	Others  []struct{ XMLName xml.Name } `xml:",any"`
}

type recordChange struct {
	Action    string
	RecordSet recordSet `xml:"ResourceRecordSet"`
}

type changeRequest struct {
	Changes []recordChange `xml:"ChangeBatch>Changes>Change"`
}

type changeReply struct {
	XMLName     xml.Name  `xml:"https://route53.amazonaws.com/doc/2013-04-01/ ChangeResourceRecordSetsResponse"`
	ID          string    `xml:"ChangeInfo>Id"`
	Status      string    `xml:"ChangeInfo>Status"`
	SubmittedAt time.Time `xml:"ChangeInfo>SubmittedAt"`
}

type listReply struct {
	XMLName        xml.Name    `xml:"https://route53.amazonaws.com/doc/2013-04-01/ ListResourceRecordSetsResponse"`
	RecordSets     []recordSet `xml:"ResourceRecordSets>ResourceRecordSet"`
	IsTruncated    bool
	NextRecordName string `xml:",omitempty"`
	NextRecordType string `xml:",omitempty"`
	MaxItems       int32
}

func qualified(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) + "." }

// compareRecords is Route 53's order: by name with its labels reversed, then by type.
func compareRecords(x, y recordSet) int {
	reversed := func(name string) string {
		labels := strings.Split(strings.TrimSuffix(name, "."), ".")
		slices.Reverse(labels)
		return strings.Join(labels, ".") + "."
	}
	return cmp.Or(cmp.Compare(reversed(x.Name), reversed(y.Name)), cmp.Compare(x.Type, y.Type))
}

func (a *Account) permittedDNSZone(call *wire.Call) (*dnsZone, error) {
	if err := call.Authorize(wire.Access{Resources: []wire.Resource{{ARN: "arn:aws:route53:::hostedzone/" + call.Label}}}); err != nil {
		return nil, err
	}
	z, ok := a.dnsZones[call.Label]
	if !ok {
		return nil, &wire.Error{Status: http.StatusNotFound, Code: "NoSuchHostedZone", Message: "No hosted zone found with ID: " + call.Label}
	}
	return z, nil
}

// changeResourceRecordSets applies all of a batch or none of it.
func (a *Account) changeResourceRecordSets(call *wire.Call, in *changeRequest) (*changeReply, error) {
	z, err := a.permittedDNSZone(call)
	if err != nil {
		return nil, err
	}
	next := dnsZone{z.domain, slices.Clone(z.records)}
	for _, change := range in.Changes {
		if err := next.apply(change); err != nil {
			return nil, err
		}
	}
	*z = next
	return &changeReply{ID: "/change/" + a.newID("C"), Status: "PENDING", SubmittedAt: a.time.Now()}, nil
}

func (z *dnsZone) apply(change recordChange) error {
	set := change.RecordSet
	set.Name = qualified(set.Name)
	refusal := func(why string) error {
		return wire.Errorf("InvalidChangeBatch", "Tried to %s resource record set [name='%s', type='%s'] but %s", strings.ToLower(change.Action), set.Name, set.Type, why)
	}
	at, exists := slices.BinarySearchFunc(z.records, set, compareRecords)
	switch {
	case len(set.Others) > 0:
		return wire.Errorf("InvalidInput", "The simulator does not model %s in a record set.", set.Others[0].XMLName.Local)
	case !slices.Contains([]string{"CREATE", "UPSERT", "DELETE"}, change.Action) || len(set.Records) == 0:
		return wire.Errorf("InvalidInput", "A change needs a valid action, and records.")
	case !strings.HasSuffix("."+set.Name, "."+z.domain):
		return refusal("it is not permitted in zone " + z.domain)
	case change.Action == "CREATE" && exists:
		return refusal("it already exists")
	case change.Action == "DELETE" && !exists:
		return refusal("it was not found")
	case change.Action == "DELETE" && !reflect.DeepEqual(set, z.records[at]):
		return refusal("the values provided do not match the current values")
	case change.Action == "DELETE":
		z.records = slices.Delete(z.records, at, at+1)
	case exists:
		z.records[at] = set
	default:
		z.records = slices.Insert(z.records, at, set)
	}
	return nil
}

// listResourceRecordSets starts at the name that it is given; it does not filter by it.
func (a *Account) listResourceRecordSets(call *wire.Call, _ *struct{}) (*listReply, error) {
	z, err := a.permittedDNSZone(call)
	if err != nil {
		return nil, err
	}
	from, _ := slices.BinarySearchFunc(z.records, recordSet{Name: qualified(call.Query.Get("name")), Type: call.Query.Get("type")}, compareRecords)
	reply := &listReply{RecordSets: z.records[from:], MaxItems: min(valueOr(queryNumber(call, "maxitems"), 300), 300)}
	if reply.MaxItems < 1 {
		return nil, wire.Errorf("InvalidInput", "maxitems must be a positive number.")
	}
	if len(reply.RecordSets) > int(reply.MaxItems) {
		following := reply.RecordSets[reply.MaxItems]
		reply.RecordSets, reply.IsTruncated = reply.RecordSets[:reply.MaxItems], true
		reply.NextRecordName, reply.NextRecordType = following.Name, following.Type
	}
	return reply, nil
}
