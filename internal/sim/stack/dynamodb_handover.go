package stack

import (
	"encoding/base64"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

type attributeValues = map[string]types.AttributeValue

// handOverItems serves the table's frequent calls in the SDK's types. Each call's first few are
// encoded, and those are where a parameter that the simulator does not model is refused.
func (s *Stack) handOverItems(service *wire.Service) {
	wire.HandOver(service, func(call *wire.Call, in *dynamodb.GetItemInput) (*dynamodb.GetItemOutput, error) {
		out, err := s.getItem(call, &getRequest{aws.ToString(in.TableName), itemFrom(in.Key), aws.ToBool(in.ConsistentRead)})
		if err != nil {
			return nil, err
		}
		return &dynamodb.GetItemOutput{Item: out.Item.values()}, nil
	})
	wire.HandOver(service, func(call *wire.Call, in *dynamodb.PutItemInput) (*dynamodb.PutItemOutput, error) {
		_, err := s.putItem(call, &writeRequest{
			TableName: aws.ToString(in.TableName), Item: itemFrom(in.Item), ConditionExpression: aws.ToString(in.ConditionExpression),
			ReturnValuesOnConditionCheckFailure: string(in.ReturnValuesOnConditionCheckFailure),
			placeholders:                        placeholders{in.ExpressionAttributeNames, itemFrom(in.ExpressionAttributeValues)},
		})
		return &dynamodb.PutItemOutput{}, err
	})
	wire.HandOver(service, func(call *wire.Call, in *dynamodb.QueryInput) (*dynamodb.QueryOutput, error) {
		page, err := s.query(call, &queryRequest{
			aws.ToString(in.TableName), aws.ToString(in.KeyConditionExpression), aws.ToBool(in.ConsistentRead), itemFrom(in.ExclusiveStartKey),
			placeholders{in.ExpressionAttributeNames, itemFrom(in.ExpressionAttributeValues)},
		})
		if err != nil {
			return nil, err
		}
		out := &dynamodb.QueryOutput{Items: make([]attributeValues, len(page.Items)), Count: int32(page.Count), LastEvaluatedKey: page.LastEvaluatedKey.values()}
		for n, found := range page.Items {
			out.Items[n] = found.values()
		}
		return out, nil
	})
}

func itemFrom(values attributeValues) item {
	i := make(item, len(values))
	for name, value := range values {
		switch value := value.(type) {
		case *types.AttributeValueMemberS:
			i[name] = attribute{S: value.Value}
		case *types.AttributeValueMemberN:
			i[name] = attribute{N: value.Value}
		case *types.AttributeValueMemberB:
			i[name] = attribute{B: base64.StdEncoding.EncodeToString(value.Value)}
		}
	}
	return i
}

func (i item) values() attributeValues {
	if i == nil {
		return nil
	}
	values := make(attributeValues, len(i))
	for name, value := range i {
		switch {
		case value.N != "":
			values[name] = &types.AttributeValueMemberN{Value: value.N}
		case value.B != "":
			decoded, _ := base64.StdEncoding.DecodeString(value.B) // The SDK, or itemFrom, has encoded it.
			values[name] = &types.AttributeValueMemberB{Value: decoded}
		default:
			values[name] = &types.AttributeValueMemberS{Value: value.S}
		}
	}
	return values
}
