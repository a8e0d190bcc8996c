package wire

import (
	"context"
	"strings"

	"github.com/aws/smithy-go/middleware"
)

// A handover carries a describe call's answer to a client in this process, past
// the XML, whose parsing would take most of a large simulation's time. The
// answer shares memory with the account, and must not be changed.
type handover struct {
	// output points to one of the SDK's …Output types.
	output any
}

type handoverKey struct{}

func handOver(stack *middleware.Stack) error {
	if !strings.HasPrefix(stack.ID(), "Describe") {
		return nil
	}
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("simulator.Handover",
		func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
			slot := &handover{}
			out, metadata, err := next.HandleDeserialize(context.WithValue(ctx, handoverKey{}, slot), in)
			if err == nil && slot.output != nil {
				out.Result = slot.output
			}
			return out, metadata, err
		}), middleware.Before)
}
