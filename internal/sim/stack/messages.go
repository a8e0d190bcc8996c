package stack

import (
	"cmp"
	"crypto/md5"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/macwarden/macwarden/internal/sim/wire"
)

func (s *Stack) keep(message Message) {
	if message.DeadLetter {
		s.figures.DeadLetters++
	} else {
		s.figures.Notifications++
	}
	s.inspect("a notification or dead letter", []byte(message.Subject+"\n"+message.Body+"\n"+message.Chat))
	s.figures.Messages = append(s.figures.Messages, message)
}

func (s *Stack) sns() *wire.Service {
	service := &wire.Service{Name: "sns", Protocol: wire.Query}
	wire.Handle(service, s.publish, "TopicArn Subject Message MessageStructure")
	return service
}

func (s *Stack) publish(call *wire.Call, in *sns.PublishInput) (*sns.PublishOutput, error) {
	topic, subject, body := aws.ToString(in.TopicArn), aws.ToString(in.Subject), aws.ToString(in.Message)
	switch err := call.Authorize(on(topic)); {
	case err != nil:
		return nil, err
	case topic != s.description.TopicARN:
		return nil, wire.Errorf("NotFound", "Topic does not exist")
	case body == "" || len(body) > 256<<10:
		return nil, wire.Errorf("InvalidParameter", "Invalid parameter: Message")
	case in.Subject != nil && (subject == "" || utf8.RuneCountInString(subject) >= 100 || strings.ContainsFunc(subject, unicode.IsControl)):
		return nil, wire.Errorf("InvalidParameter", "Invalid parameter: Subject must be one line of fewer than 100 characters")
	}
	message := Message{Subject: subject, Body: body}
	if structure := aws.ToString(in.MessageStructure); structure != "" {
		var byProtocol map[string]string
		if structure != "json" || json.Unmarshal([]byte(body), &byProtocol) != nil || byProtocol["default"] == "" {
			return nil, wire.Errorf("InvalidParameter", "Invalid parameter: Message Structure - No default entry in JSON message body")
		}
		message.Body, message.Chat = cmp.Or(byProtocol["email"], byProtocol["default"]), cmp.Or(byProtocol["https"], byProtocol["default"])
	}
	s.keep(message)
	return &sns.PublishOutput{MessageId: new(s.newID())}, nil
}

func (s *Stack) sqs() *wire.Service {
	service := &wire.Service{Name: "sqs", Protocol: wire.JSON}
	wire.Handle(service, s.sendMessage, "QueueUrl MessageBody MessageAttributes")
	return service
}

var notXML = regexp.MustCompile(`[^\t\n\r\x{20}-\x{FFFD}\x{10000}-\x{10FFFF}]`)

func (s *Stack) sendMessage(call *wire.Call, in *sqs.SendMessageInput) (*sqs.SendMessageOutput, error) {
	body := aws.ToString(in.MessageBody)
	switch err := call.Authorize(on(s.description.DeadLetterQueueARN())); {
	case err != nil:
		return nil, err
	case aws.ToString(in.QueueUrl) != s.description.DeadLetterQueueURL:
		return nil, wire.Errorf("QueueDoesNotExist", "The specified queue does not exist.")
	case body == "" || len(body) > 1<<20:
		return nil, wire.Errorf("InvalidParameterValue", "The message body must have 1 byte to 1 MiB.")
	case notXML.MatchString(body):
		return nil, wire.Errorf("InvalidMessageContents", "The message contains characters outside the allowed set.")
	}
	var attributes []string
	for name, attribute := range in.MessageAttributes {
		attributes = append(attributes, name+"="+aws.ToString(attribute.StringValue))
	}
	slices.Sort(attributes)
	s.keep(Message{DeadLetter: true, Subject: strings.Join(attributes, "; "), Body: body})
	// The SDK checks this digest.
	return &sqs.SendMessageOutput{MessageId: new(s.newID()), MD5OfMessageBody: new(fmt.Sprintf("%x", md5.Sum([]byte(body))))}, nil
}
