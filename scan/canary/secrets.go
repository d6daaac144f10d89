package canary

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	cryptorand "crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"strings"
)

// withSecrets replaces each ${NEW_KIND} with a new secret, which opens nothing.
func withSecrets(text string) (string, error) {
	before, rest, found := strings.Cut(text, "${NEW_")
	if !found {
		return text, nil
	}
	kind, rest, _ := strings.Cut(rest, "}")
	secret, err := newSecret(kind)
	if err != nil {
		return "", err
	}
	rest, err = withSecrets(rest)
	return before + secret + rest, err
}

func newSecret(kind string) (string, error) {
	// Without vowels, no value spells a word that marks a placeholder.
	const upper, lower, digits = "BCDFGHJKLMNPQRSTVWZ", "bcdfghjklmnpqrstvwz", "234567"
	mixed := func(n int) string { return draw(n, upper, lower, digits) }
	switch kind {
	case "AWS_ID":
		return "AKIA" + draw(16, upper, digits), nil
	case "AWS":
		return mixed(40), nil
	case "GITLAB":
		return "glpat-" + mixed(20), nil
	case "PASSWORD":
		return mixed(24), nil
	case "SENDGRID":
		return "SG." + mixed(22) + "." + mixed(43), nil
	case "SLACK":
		return "xoxb-" + draw(12, "2468", "3579") + "-" + draw(13, "2468", "3579") + "-" + mixed(24), nil
	case "STRIPE":
		return "sk_live_" + mixed(24), nil
	case "PEM":
		return privateKey()
	}
	return "", fmt.Errorf("there is no kind of secret %q", kind)
}

// draw takes a character from each alphabet in turn, and repeats none before its
// alphabet is used up. So no draw is unlucky: none has a run, or low entropy,
// for which a scanner would rightly pass it over.
func draw(n int, alphabets ...string) string {
	orders := make([][]int, len(alphabets))
	for i, alphabet := range alphabets {
		orders[i] = rand.Perm(len(alphabet))
	}
	value := make([]byte, n)
	for i := range value {
		turn, round := i%len(alphabets), i/len(alphabets)
		value[i] = alphabets[turn][orders[turn][round%len(orders[turn])]]
	}
	return string(value)
}

// privateKey always has the same number of lines.
func privateKey() (string, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), cryptorand.Reader)
	if err != nil {
		return "", err
	}
	der, err := x509.MarshalECPrivateKey(key)
	return strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))), err
}
