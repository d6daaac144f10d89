package secrets

import (
	"crypto/sha256"
	"strings"
	"sync"

	"secrev/decide"
	"secrev/scan/secrets/internal/match"
)

const (
	// shortValue is the length below which decide.SecretID is slow.
	shortValue     = 32
	maxRememberIDs = 1 << 14
)

// slowIDs remembers the ids of short values, by digest so as to keep no secret.
var slowIDs struct {
	sync.Mutex
	byDigest map[[sha256.Size]byte]string
}

func secretID(value string) string {
	if len(value) >= shortValue {
		return decide.SecretID(value)
	}
	digest := sha256.Sum256([]byte(value))
	slowIDs.Lock()
	id, ok := slowIDs.byDigest[digest]
	slowIDs.Unlock()
	if ok {
		return id
	}
	id = decide.SecretID(value)
	slowIDs.Lock()
	defer slowIDs.Unlock()
	if slowIDs.byDigest == nil || len(slowIDs.byDigest) >= maxRememberIDs {
		slowIDs.byDigest = map[[sha256.Size]byte]string{}
	}
	slowIDs.byDigest[digest] = id
	return id
}

func (c *candidate) finding(place decide.Place) decide.Finding {
	cwe, note := "CWE-798", c.note
	if c.class == match.PrivateKey || among(c.rule, "age-secret-key aspnet-machine-key laravel-app-key rails-master-key kubeconfig-client-key json-web-key") {
		cwe = "CWE-321"
	}
	if c.encoding != "" {
		note = strings.TrimPrefix(note+"; in "+c.encoding, "; ")
	}
	return decide.Finding{
		ID: secretID(c.value), Kind: decide.Secret, Scanners: []string{"secrets"}, Rule: c.rule, Title: title(c.rule),
		Severity: c.severity, CWE: []string{cwe}, Evidence: decide.Oracle, Note: note, Advice: advice(c),
		Places: []decide.Place{place},
	}
}

// spellings lists the words of rule ids that are not written in lower case.
const spellings = "AD AI API AWS CI CLI DSN GCP IBM ID JSON JWT OVH SCIM SDK SQL STS URI URL OAuth GitHub GitLab OpenAI PyPI MySQL MongoDB NuGet PuTTY " +
	"PKCS12 SendGrid DigitalOcean HashiCorp FileZilla PgBouncer CircleCI PayPal LinkedIn RubyGems PlanetScale PagerDuty OpenRouter npm"

// title makes a few words of a rule's id.
func title(rule string) string {
	switch rule {
	case "aws-access-token":
		return "AWS access key id"
	case "password-assignment", "generic-password":
		return "Hard-coded password"
	case "secret-assignment", "generic-api-key", "credential-setting", "credential-default", "credential-element", "credential-option":
		return "Hard-coded credential"
	case "generic-credential-uri", "url-password":
		return "Password in a URL"
	case "aspnet-machine-key":
		return "ASP.NET machine key"
	}
	rule, _, _ = strings.Cut(rule, ".")
	words := strings.Split(rule, "-")
	words[0] = strings.ToUpper(words[0][:1]) + words[0][1:]
	for i, word := range words {
		if word == "pat" {
			words[i] = "personal access token"
		}
		for spelling := range strings.FieldsSeq(spellings) {
			if strings.EqualFold(word, spelling) {
				words[i] = spelling
			}
		}
	}
	return strings.Join(words, " ")
}

// revocations says how to revoke a secret, by the start of its rule's id.
var revocations = [...]struct{ rule, how string }{
	{"github-app", "Revoke it with DELETE /installation/token, or suspend the GitHub App's installation"},
	{"github-oauth", "Revoke the application's access at https://github.com/settings/applications"},
	{"github-refresh", "Revoke the application's access at https://github.com/settings/apps/authorizations"},
	{"github", "Delete it at https://github.com/settings/tokens"},
	{"gitlab", "Revoke it in GitLab, under the access tokens of its user, project or group"},
	{"aws-access", "Deactivate and delete the key in IAM (aws iam delete-access-key), and look for its use in CloudTrail"},
	{"gcp", "Delete it at https://console.cloud.google.com/apis/credentials"},
	{"azure-ad", "Delete it under the app registration's Certificates & secrets in Microsoft Entra"},
	{"azure", "Regenerate the key on the resource's page in the Azure portal"},
	{"slack-webhook", "Remove the webhook from its app at https://api.slack.com/apps"},
	{"slack", "Revoke it with Slack's auth.revoke, or at https://api.slack.com/apps"},
	{"stripe", "Roll it at https://dashboard.stripe.com/apikeys"},
	{"openai", "Delete it at https://platform.openai.com/api-keys"},
	{"anthropic-oauth", "Revoke the session in the settings of the Claude account"},
	{"anthropic", "Delete it at https://console.anthropic.com/settings/keys"},
	{"npm", "Revoke it with npm token revoke"},
	{"pypi", "Remove it under API tokens in the settings of the PyPI account"},
	{"huggingface", "Invalidate it at https://huggingface.co/settings/tokens"},
	{"dockerhub", "Delete it under the access tokens of the Docker account"},
	{"digitalocean", "Delete it at https://cloud.digitalocean.com/account/api/tokens"},
	{"sendgrid", "Delete it at https://app.sendgrid.com/settings/api_keys"},
	{"twilio", "Delete it under API keys in the Twilio console"},
	{"telegram", "Send /revoke to BotFather"},
	{"vault", "Revoke it with vault token revoke"},
	{"jwt", "End its session, or replace the key that signed it"},
	{"rails", "Encrypt the credentials under a new key, and change every secret that they hold"},
}

func advice(c *candidate) string {
	how := "Change it wherever it is accepted, and read the new one from the environment or a secret store"
	switch {
	case c.class == match.PrivateKey:
		how = "Make a new key, and revoke this one's certificates and every authorisation of it"
	case c.class.Provider():
		how = "Revoke it with its provider and issue a new one"
	}
	for _, r := range revocations {
		if strings.HasPrefix(c.rule, r.rule) {
			how = r.how
			break
		}
	}
	return how + ". Removing it from git does not undo the leak."
}
