package infra

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awsssm"

	"github.com/macwarden/macwarden/documents"
)

// addDocuments deploys the agents' documents. Having them allows nothing: only
// those under allow.documents can be sent.
func (w *Warden) addDocuments() {
	for _, document := range documents.All() {
		awsssm.NewCfnDocument(w.Construct, &document.Name, &awsssm.CfnDocumentProps{
			Name: &document.Name, DocumentType: new("Command"), TargetType: new("/AWS::EC2::Instance"), Content: asObject(document),
			// The default is to replace it, which its fixed name forbids.
			UpdateMethod: new("NewVersion"),
		})
	}
}
