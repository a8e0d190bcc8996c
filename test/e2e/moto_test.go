//go:build e2e

package e2e

import (
	"crypto/rand"
	"net"
	"net/http"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/macwarden/macwarden/internal/clock"
	"github.com/macwarden/macwarden/internal/store"
	"github.com/macwarden/macwarden/internal/store/storetest"
)

// startMoto returns the endpoint of an empty moto.
func startMoto(t *testing.T) string {
	t.Helper()
	address := freeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	serve(t, address, program(t, nowhere, tool(t, "moto/bin/moto_server"), "-H", host, "-p", port))
	return "http://" + address
}

// oneAtATime makes up for moto's conditional writes, which are not atomic.
type oneAtATime struct{ sync.Mutex }

func (o *oneAtATime) Do(request *http.Request) (*http.Response, error) {
	o.Lock()
	defer o.Unlock()
	return http.DefaultClient.Do(request)
}

func sdkConfig(endpoint string) aws.Config {
	return aws.Config{Region: region, BaseEndpoint: &endpoint, HTTPClient: &oneAtATime{}, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}
}

func createTable(t *testing.T, endpoint, name string) *store.Dynamo {
	t.Helper()
	client := dynamodb.NewFromConfig(sdkConfig(endpoint))
	_, err := client.CreateTable(t.Context(), &dynamodb.CreateTableInput{
		TableName: &name, BillingMode: types.BillingModePayPerRequest,
		KeySchema: []types.KeySchemaElement{
			{AttributeName: new("kind"), KeyType: types.KeyTypeHash}, {AttributeName: new("key"), KeyType: types.KeyTypeRange},
		},
		AttributeDefinitions: []types.AttributeDefinition{
			{AttributeName: new("kind"), AttributeType: types.ScalarAttributeTypeS}, {AttributeName: new("key"), AttributeType: types.ScalarAttributeTypeS},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return store.NewDynamo(client, name, clock.Real{})
}

func TestDynamoMeetsTheStoreContractOnMoto(t *testing.T) {
	endpoint := startMoto(t)
	storetest.Run(t, func(t *testing.T) store.Backend { return createTable(t, endpoint, rand.Text()) })
}
