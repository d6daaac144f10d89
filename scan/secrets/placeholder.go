package secrets

import (
	"slices"
	"strings"
)

// published holds a piece of each well-known example in providers' documentation.
var published = [...]string{
	"4eC39HqLyjWD", "BQokikJOvBiI", // Stripe
	"16C7e42F292c",                 // GitHub
	"Eby8vdM02xNO", "C2y6yDjf5/R+", // Azure's emulators
	"eyJzdWIiOiIxMjM0NTY3ODkw", // jwt.io
}

const (
	// One of these words makes a readable value a placeholder.
	telltaleWords = "your yours example sample dummy fake placeholder redacted changeme changeit change changed replace replaceme insert here todo fixme mock xxx xxxx notreal invalid"
	// A value made of these words alone is a default or a stand-in.
	stockWords = "a an the my our some any new old not no is very super top long strong secure random real this that please me it in for of to " +
		"password passwd pass pwd pw passphrase secret secrets token key api access auth client app db database user username name admin " +
		"administrator root guest test testing dev development local localhost default demo prod production foo bar baz abc qwerty letmein " +
		"postgres postgresql mysql mariadb mongo redis rabbitmq minio minioadmin elastic docker android sa value string none null empty " +
		"hidden masked change"
)

// isPlaceholder reports whether a token is plainly made up or published.
func isPlaceholder(value string) bool {
	marked := func(piece string) bool { return strings.Contains(value, piece) }
	// The words are too long to turn up in a random value.
	return slices.ContainsFunc([]string{"EXAMPLE", "example", "Example", "xxxxxxxx", "XXXXXXXX", "REDACTED", "PLACEHOLDER", "placeholder", "abcdefghijkl", "ABCDEFGHIJKL"}, marked) ||
		slices.ContainsFunc(published[:], marked) || isFiller(value) || len(value) >= 20 && distinct(value, isAlnum) <= 6 ||
		wordShare(value) >= 0.6 && scramble(value) < surelyGenerated && slices.ContainsFunc(splitWords(value), func(w string) bool { return among(w, telltaleWords) })
}

var respeller = strings.NewReplacer("@ss", "ass", "@55", "ass", "w0rd", "word", "s3cr3t", "secret", "s3cret", "secret")

// isStock reports whether a password is one that people write when they mean none.
func isStock(value string) bool {
	words := splitWords(respeller.Replace(value))
	return len(words) > 0 && !slices.ContainsFunc(words, func(w string) bool {
		return !joinsStockWords(w) && w != "1234567890"[:min(len(w), 10)] && (len(w) > 1 || !isDigit(w[0]))
	})
}

// joinsStockWords reports whether word is one stock word, or several run together.
func joinsStockWords(word string) bool {
	const longest = 32
	for n := 2; n <= len(word)-2 && len(word) <= longest; n++ {
		if among(word[:n], stockWords) && joinsStockWords(word[n:]) {
			return true
		}
	}
	return among(word, stockWords)
}

// isReference reports whether a value only says where the secret is, or is code.
func isReference(value string) bool {
	has := func(pieces ...string) bool {
		return slices.ContainsFunc(pieces, func(p string) bool { return strings.Contains(value, p) })
	}
	starts := func(pieces ...string) bool {
		return slices.ContainsFunc(pieces, func(p string) bool { return strings.HasPrefix(value, p) })
	}
	first, last := value[0], value[len(value)-1]
	if isKeyboardNoise(value) && !starts("${", "{{") {
		return false
	}
	if isMixed(value, surelyGenerated) && !has("{", "<", "[", ".", ":", "/") && (first != '$' || count(value, isPunctuation) > 1 && last != ')') {
		return false
	}
	named := func(s string) bool {
		return count(s, isNameByte) == len(s) && (wordShare(s) >= 0.5 || strings.ToUpper(s) == s)
	}
	field, _, isField := strings.Cut(value[1:], "}")
	call, _, isCall := strings.Cut(strings.Replace(value, "[", "(", 1), "(")
	return has("${", "{{", "#{", "%{", "$(", "%(", "<%", "<?", "://", mask[:len(mask)-1], `\n`, `\x`, `\u`) ||
		starts("&quot;", "&lt;", "&#", "arn:", "vault:", "ref+", "env:", "file:", "classpath:", "secret:", "~/", "./", "../", "--", "!vault", "!Ref", "!Sub", "!secret", "$env:", "%s", "%v", "%q", "%d") ||
		first == '<' && (last == '>' || named(value[1:])) || first == '{' && (last == '}' || isField && isWords(field)) || first == '[' && last == ']' || first == '(' && last == ')' ||
		first == last && strings.IndexByte("%@_#", first) >= 0 && named(strings.Trim(value, "%@#")) ||
		strings.IndexByte("$@:*&", first) >= 0 && named(strings.TrimRight(value[1:], ")}].,")) && count(value, isDigit) < 3 ||
		first == '/' && wordShare(value) >= 0.5 ||
		isCall && call != "" && named(call) && (strings.IndexByte(")]([", last) >= 0 || wordShare(value) >= 0.6)
}

// isKeyboardNoise reports whether a value was generated from all of the
// keyboard, so that its brackets and dollar signs mean nothing.
func isKeyboardNoise(value string) bool {
	usual, odd := pairs(value)
	return len(value) >= 16 && distinct(value, isPunctuation) >= 4 && distinct(value, isAlnum) >= 8 && count(value, isDigit) > 0 &&
		odd > usual && wordShare(value) < 0.3 && !strings.Contains(value, `\`) && !strings.Contains(value, "://")
}

// isHash reports whether a value is a password's hash in a well-known notation.
func isHash(value string) bool {
	if rest, ok := strings.CutPrefix(value, "$"); ok {
		scheme, _, ok := strings.Cut(rest, "$")
		return ok && (among(scheme, "1 2 2a 2b 2x 2y 5 6 7 y gy apr1 P H S scrypt sha1") || strings.HasPrefix(scheme, "argon2") || strings.HasPrefix(scheme, "pbkdf2"))
	}
	return slices.ContainsFunc([]string{"{SHA", "{SSHA", "{MD5}", "{CRYPT}", "{bcrypt}", "pbkdf2_", "pbkdf2:", "SCRAM-SHA-", "sha256:", "sha256-", "sha512-", "sha1-"},
		func(p string) bool { return strings.HasPrefix(value, p) })
}
