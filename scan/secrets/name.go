package secrets

import (
	"slices"
	"strings"
)

// A role is what a name says of the value that it is given.
type role int

const (
	otherName    role = iota // no credential, or something about one, such as its id
	looseKey                 // a key of some kind, secret or not
	tokenName                // a credential if the value is random
	secretName               // a credential, which a person may have chosen
	passwordName             // likewise, and it may be a plain word
)

const (
	secretKeyKinds = "api access auth private priv app application master signing sign encryption encrypt crypto shared account nonce in license client consumer session hmac jwt aes admin service server subscription deploy write"
	// These words, before the credential word, make it something harmless.
	harmlessBefore = "public pub publishable cache csrf xsrf page next continuation cursor hashed encrypted example fake dummy mock sample site gpg pgp idempotency " +
		"partition sort primary foreign routing search docsearch verification verify commit checksum sha invalid bad wrong"
	// These words, after it, make the value something about the credential.
	harmlessAfter = "id ids name names hash hashed digest sha md checksum fingerprint thumbprint commit rev revision version file files path dir url uri endpoint " +
		"address addr type length len size count field label header prefix suffix param pattern regex regexp format chars charset alphabet " +
		"arn ref encrypted policy message msg error err text hint prompt placeholder title description algorithm method mode class command env var expiry expires"
	// Only these words may follow "password" in the name of a password.
	neutralAfter = "key base value string str prod production staging dev live default plain plaintext admin root db user"
)

// nameAt returns the identifier around text[at].
func nameAt(text []byte, at int) string {
	const reach = 60
	start, end := at, at
	for start > max(at-reach, 0) && isNameByte(text[start-1]) {
		start--
	}
	for end < min(at+reach, len(text)) && isNameByte(text[end]) {
		end++
	}
	return string(text[start:end])
}

func endsIn(word string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(e string) bool { return strings.HasSuffix(word, e) })
}

// saysHarmless reports whether a name's words make its value something about a credential.
func saysHarmless(words []string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return among(w, harmlessAfter) })
}

func roleOf(name string) role {
	words := splitWords(name)
	best, last := otherName, 0
	for i, word := range words {
		r := otherName
		switch {
		case word == "pass" && i > 0 && among(words[i-1], "first second last next single multi two one render compiler low high"):
		case endsIn(word, "password", "passwd", "passphrase") || among(word, "pass pwd pw psw dbpass dbpwd sshpass storepass keypass requirepass psk"):
			r = passwordName
		case endsIn(word, "secret", "secretkey"):
			r = secretName
		case endsIn(word, "token", "apikey", "accesskey", "privatekey", "authkey", "appkey") || among(word, "credential credentials creds auth authorization"),
			among(word, "key salt") && i > 0 && among(words[i-1], secretKeyKinds):
			r = tokenName
		case endsIn(word, "key"):
			r = looseKey
		}
		if r != otherName {
			best, last = max(best, r), i
		}
	}
	if best == otherName {
		return otherName
	}
	before, after := words[max(last-2, 0):last], words[last+1:]
	switch {
	case slices.ContainsFunc(before, func(w string) bool {
		return among(w, harmlessBefore) && (best < secretName || among(w, "hashed encrypted example fake dummy mock sample invalid bad wrong"))
	}),
		saysHarmless(after):
		return otherName
	case slices.ContainsFunc(after, func(w string) bool { return !among(w, neutralAfter) && !isDigit(w[0]) }),
		among(words[last], "token auth credential credentials"):
		return min(best, tokenName)
	}
	return best
}
