package scan

import (
	"slices"
	"strings"
	"unicode"

	"secrev/mirror"
)

// Areas lists the parts of a program in which a flaw costs most, and that no
// rule can vouch for.
var Areas = []string{"payment", "auth", "infrastructure", "input handling"}

// AreaWords gives, with spaces between, the words that put a path in each of Areas.
var AreaWords = map[string]string{
	"payment":        "payment pay billing checkout invoice charge refund payout subscription stripe paypal wallet",
	"auth":           "auth authn authz authentication authorization authorisation login signin signup session permission rbac acl oauth oidc saml sso jwt password",
	"infrastructure": "infra infrastructure terraform cloudformation cdk pulumi k8s kubernetes helm iam",
	"input handling": "handler controller route router endpoint upload webhook parser deserializer serializer validator validation sanitize sanitizer",
}

// Area returns the one of Areas that an item belongs to, judged by its path
// alone, or "". Tests and prose belong to none.
func Area(item mirror.Item) string {
	kinds := Classify(item)
	if kinds&Infrastructure != 0 {
		return "infrastructure"
	}
	words := PathWords(item.Path)
	holds := func(list string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(word string) bool {
			return slices.Contains(words, word) || slices.Contains(words, word+"s")
		})
	}
	if item.Kind != mirror.File || holds("test spec testdata fixture") {
		return ""
	}
	for _, area := range Areas {
		readable := kinds&Source != 0 || area == "infrastructure" && holds("yaml yml json")
		if readable && holds(AreaWords[area]) {
			return area
		}
	}
	return ""
}

// PathWords splits a path at punctuation and at each capital that follows a small letter.
func PathWords(path string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range path {
		if unicode.IsLower(last) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		last = r
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
