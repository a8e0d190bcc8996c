package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"strings"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/encoding/cbor"
)

const requestID = "00000000-0000-4000-8000-000000000000"

// A request is the encoded side of a call.
type request struct {
	protocol    Protocol
	cbor        bool
	contentType string
	body        []byte
	form        url.Values
}

// parseRequest finds out the protocol, and fills in the call's action.
func parseRequest(r *http.Request, body []byte, call *Call) *request {
	req := &request{protocol: call.service.Protocol, body: body, contentType: "text/xml;charset=UTF-8"}
	target := r.Header.Get("X-Amz-Target")
	switch {
	case r.Header.Get("Smithy-Protocol") == "rpc-v2-cbor":
		req.protocol, req.cbor, req.contentType = JSON, true, "application/cbor"
		call.Action = path.Base(r.URL.Path)
	case target != "":
		req.protocol, req.contentType = JSON, r.Header.Get("Content-Type")
		call.Action = target[strings.LastIndex(target, ".")+1:]
	case req.protocol == RESTJSON || req.protocol == RESTXML:
		if req.protocol == RESTJSON {
			req.contentType = "application/json"
		}
		call.Action = r.Method + " " + r.URL.Path
		for _, route := range call.service.routes {
			if label, ok := route.match(r.Method, r.URL.Path); ok {
				call.Action, call.Label = route.action, label
			}
		}
	default:
		req.form, _ = url.ParseQuery(string(body)) // What is malformed shows as a missing action or parameter.
		call.Action = req.form.Get("Action")
		delete(req.form, "Action")
		delete(req.form, "Version")
	}
	return req
}

func (r *request) decode(schema *smithy.Schema, into reflect.Value) error {
	if r.protocol == EC2Query || r.protocol == Query {
		return formReader{ec2: r.protocol == EC2Query}.read(formTree(r.form), schema, into, "")
	}
	if len(r.body) == 0 {
		return nil
	}
	var document any
	if r.cbor {
		value, err := cbor.Decode(r.body)
		if err != nil {
			return Errorf("SerializationException", "The request is not CBOR: %v.", err)
		}
		document = fromCBOR(value)
	} else if err := json.Unmarshal(r.body, &document); err != nil {
		return Errorf("SerializationException", "The request is not JSON: %v.", err)
	}
	return readDocument(document, schema, into, "")
}

func (r *request) encode(call *Call, schema *smithy.Schema, output reflect.Value) ([]byte, error) {
	var out bytes.Buffer
	switch {
	case r.cbor:
		return cbor.Encode(toCBOR(writeDocument(schema, output))), nil
	case r.protocol == EC2Query:
		fmt.Fprintf(&out, `<%sResponse xmlns="http://ec2.amazonaws.com/doc/2016-11-15/"><requestId>%s</requestId>`, call.Action, requestID)
		writeXMLContent(&out, schema, output)
		fmt.Fprintf(&out, "</%sResponse>", call.Action)
	case r.protocol == Query:
		fmt.Fprintf(&out, "<%[1]sResponse><%[1]sResult>", call.Action)
		writeXMLContent(&out, schema, output)
		fmt.Fprintf(&out, "</%[1]sResult><ResponseMetadata><RequestId>%s</RequestId></ResponseMetadata></%[1]sResponse>", call.Action, requestID)
	default:
		return json.Marshal(writeDocument(schema, output))
	}
	return out.Bytes(), nil
}

func (r *request) reply(status int, body []byte) reply {
	header := http.Header{"Content-Type": {r.contentType}, "X-Amzn-Requestid": {requestID}}
	if r.cbor {
		header.Set("Smithy-Protocol", "rpc-v2-cbor")
	}
	return reply{status, header, body}
}

func (r *request) refusal(e *Error) reply {
	if r.protocol == JSON || r.protocol == RESTJSON {
		document := map[string]any{"__type": e.Code, "message": e.Message, "Message": e.Message}
		body, _ := json.Marshal(document) // Strings always marshal.
		if r.cbor {
			body = cbor.Encode(toCBOR(document))
		}
		answer := r.reply(e.Status, body)
		answer.header.Set("X-Amzn-Errortype", e.Code)
		return answer
	}
	format := "<ErrorResponse><Error><Type>Sender</Type><Code>%s</Code><Message>%s</Message></Error><RequestId>%s</RequestId></ErrorResponse>"
	if r.protocol == EC2Query {
		format = "<Response><Errors><Error><Code>%s</Code><Message>%s</Message></Error></Errors><RequestID>%s</RequestID></Response>"
	}
	return r.reply(e.Status, fmt.Appendf(nil, format, e.Code, html.EscapeString(e.Message), requestID))
}
