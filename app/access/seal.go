package access

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
)

// sealer has a key that comes from a session's cookie alone, so that no copy of
// the store, the settings or the data folder gives a user's token.
func sealer(cookie string) cipher.AEAD {
	// These fail only for a wrong size of key or block.
	key, _ := hkdf.Key(sha256.New, []byte(cookie), nil, "secrev user token", 32)
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

func seal(cookie, token string) string {
	return base64.StdEncoding.EncodeToString(sealer(cookie).Seal(nil, nil, []byte(token), nil))
}

func unseal(cookie, sealed string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(sealed)
	if err != nil {
		return "", err
	}
	token, err := sealer(cookie).Open(nil, nil, data, nil)
	return string(token), err
}
