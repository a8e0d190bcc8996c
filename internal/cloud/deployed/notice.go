package deployed

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sns"
)

// A Notice is a message for people. Its Title and Lines may hold what users wrote; its NextSteps must not.
type Notice struct {
	Title     string
	Lines     []string
	NextSteps []string
	// Thread is the same for the notices that belong together in a chat.
	Thread string
}

// A chatMessage is a custom notification of Amazon Q Developer in chat applications, which was AWS Chatbot.
type chatMessage struct {
	Version string `json:"version"`
	Source  string `json:"source"`
	Content struct {
		TextType    string   `json:"textType"`
		Title       string   `json:"title"`
		Description string   `json:"description"`
		NextSteps   []string `json:"nextSteps,omitempty"`
		Keywords    []string `json:"keywords"`
	} `json:"content"`
	Metadata struct {
		Thread string `json:"threadId,omitempty"`
	} `json:"metadata,omitzero"`
}

// Notify publishes a notice on the topic: as plain text for email and SMS, and as a chatMessage for every other subscriber.
func (s *Stack) Notify(ctx context.Context, notice Notice) error {
	// SNS takes under 100 characters, and no control characters. A chat takes more of the other two.
	const longestSubject, longestTitle, longestDescription = 99, 240, 7900
	title := "macwarden: " + notice.Title
	chat := chatMessage{Version: "1.0", Source: "custom"}
	chat.Content.TextType, chat.Content.NextSteps, chat.Content.Keywords = "client-markdown", notice.NextSteps, []string{s.Account, s.Region}
	chat.Content.Title = "`" + first(longestTitle, asCode(strings.Join(strings.Fields(title), " "))) + "`"
	chat.Content.Description = "```\n" + first(longestDescription, asCode(strings.Join(notice.Lines, "\n"))) + "\n```"
	chat.Metadata.Thread = notice.Thread
	forChat, _ := json.Marshal(chat) // only strings
	plain := strings.Join(slices.Concat(notice.Lines, notice.NextSteps, []string{"", "Account " + s.Account + ", " + s.Region}), "\n")
	byProtocol, _ := json.Marshal(struct { // only strings
		Default string `json:"default"`
		Email   string `json:"email"`
		SMS     string `json:"sms"`
	}{string(forChat), plain, title})
	subject := string(slices.DeleteFunc([]rune(title), func(r rune) bool { return r < ' ' || r > '~' }))
	_, err := sns.NewFromConfig(s.config).Publish(ctx, &sns.PublishInput{
		TopicArn: aws.String(s.TopicARN), Subject: aws.String(first(longestSubject, subject)), MessageStructure: aws.String("json"), Message: aws.String(string(byProtocol)),
	})
	return err
}

// asCode makes text safe between backticks, where a chat shows it as it is. A backtick would end
// that, and Slack takes <…> for a mention or a link even there.
var asCode = strings.NewReplacer("`", "'", "<", "‹", ">", "›").Replace

func first(characters int, text string) string {
	all := []rune(text)
	return string(all[:min(len(all), characters)])
}
