package decide

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"

	"golang.org/x/crypto/argon2"
)

// Users keep ids in their suppression files: nothing in this file may change
// the id of an input.
const (
	idBytes = 8
	// shortSecret is the length below which a value may be a guessable password.
	shortSecret = 32
	// slowKiB makes one guess cost a few milliseconds and defeats most of a
	// GPU's lead. A scan pays it once for each distinct short value.
	slowKiB = 4 << 10
)

// ID returns the id of a finding from the parts that say what was found. The
// parts must hold no line number, commit or secret.
func ID(kind Kind, parts ...string) string {
	text := []byte("secrev/" + kind)
	for _, part := range parts {
		text = strconv.AppendInt(append(text, 0), int64(len(part)), 10)
		text = append(append(text, ':'), part...)
	}
	sum := sha256.Sum256(text)
	return string(kind) + "-" + hex.EncodeToString(sum[:idBytes])
}

// SecretID returns the id of a secret, which depends on its decoded value
// alone. A short value goes through Argon2id first, so that an id is no cheap
// test of a guessed password; callers should remember the answer.
func SecretID(value string) string {
	if len(value) < shortSecret {
		value = string(argon2.IDKey([]byte(value), []byte("secrev/secret"), 1, slowKiB, 1, sha256.Size))
	}
	return ID(Secret, value)
}

// CodeID returns the id of a flaw in code, from its CWE and the whole lines that
// hold it, redacted. So a scanner and a model that see one flaw give one id.
func CodeID(cwe, lines string) string { return ID(Code, cwe, strings.Join(strings.Fields(lines), " ")) }

var idShape = lazily(`^[a-z]+-[0-9a-f]{16}$`)

// IsID reports whether s has the shape of a finding's id.
func IsID(s string) bool { return idShape().MatchString(s) }
