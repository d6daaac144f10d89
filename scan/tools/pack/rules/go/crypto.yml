rules:
  - id: go-password-fast-hash
    message: A password is hashed with MD5 or SHA-1
    severity: HIGH
    languages: [go]
    metadata:
      cwe: CWE-916
      fix: Hash passwords with bcrypt, scrypt or Argon2.
    patterns:
      - pattern-either:
          - pattern: md5.Sum($PASSWORD)
          - pattern: sha1.Sum($PASSWORD)
          - patterns:
              - pattern-either:
                  - pattern-inside: |
                      $HASH := md5.New()
                      ...
                  - pattern-inside: |
                      $HASH := sha1.New()
                      ...
              - pattern-either:
                  - pattern: $HASH.Write($PASSWORD)
                  - pattern: io.WriteString($HASH, $PASSWORD)
      - metavariable-regex: &password
          metavariable: $PASSWORD
          regex: (?i).*(?:passw(?:or)?d|\bpwd|\bpass)\b
      - metavariable-regex: # "user:password" is a digest that a protocol asks for.
          metavariable: $PASSWORD
          regex: ^(?!.*":")
      # A record's password with a salt, not stored as its hash, may answer a challenge.
      - pattern-not-inside:
          pattern-regex: (?m)^(?![ \t]*[\w.]*(?i:pass|pwd|hash)\w*\s*:?=).*\w\.Password\s*\+\s*\w*(?i:salt|nonce|challenge).*$
      # A breach lookup is by SHA-1, and some login protocols are by MD5.
      - pattern-not-inside: &protocol
          pattern-regex: (?is)\A.*(?:pwned|hibp|\brealm\b|scramble).*\z

  - id: go-password-plain-hash
    message: A password is hashed with a fast hash
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-916
      fix: Hash passwords with bcrypt, scrypt or Argon2.
    paths: &not-tests {exclude: ['*_test.go']}
    patterns:
      - pattern-regex: (?s)\A(?=.*?(?:(?i:md5|sha1|sha256|sha512))).*
      - pattern-either:
          - pattern: sha256.Sum256($PASSWORD)
          - pattern: sha512.Sum512($PASSWORD)
          - pattern: md5.Sum($PASSWORD)
          - pattern: sha1.Sum($PASSWORD)
          - patterns:
              - pattern-inside: |
                  $HASH := $PACKAGE.New()
                  ...
              - metavariable-regex: {metavariable: $PACKAGE, regex: '^(?:md5|sha\d+)$'}
              - pattern-either:
                  - pattern: $HASH.Write($PASSWORD)
                  - pattern: io.WriteString($HASH, $PASSWORD)
          - patterns:
              - pattern: $HASH($PASSWORD)
              - metavariable-regex:
                  metavariable: $HASH
                  regex: (?i)^(?:\w+\.)?\w*(?:md5|sha1)\w*$
      - metavariable-regex: *password
      - pattern-not-inside: *protocol

  - id: go-weak-hash
    message: MD5 or SHA-1 is used in code that handles passwords or tokens
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-328
      fix: Use bcrypt for passwords, crypto/rand for tokens, and HMAC with SHA-256 for signatures.
    paths: *not-tests
    patterns:
      - pattern-either:
          - pattern: md5.New()
          - pattern: md5.Sum(...)
          - pattern: sha1.New()
          - pattern: sha1.Sum(...)
      - pattern-inside:
          pattern-regex: (?si)\A(?=.*?(?:password|jwt|(?:reset|session|auth)_?token|\btoken :?=)).*
      - pattern-not-inside: *protocol
      - pattern-not-inside: # Uses that need no secrecy, and what the password rules report.
          pattern-regex: (?mi)^.*(?:etag|checksum|avatar|cache|file|passw(?:or)?d\b|\bpwd|\bpass\b|md5\.New\(\)\s+.*passw).*$

  - id: go-weak-cipher
    message: Data is encrypted with a broken cipher
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-327
      fix: Use AES-GCM or ChaCha20-Poly1305 with a fresh random nonce for each message.
    pattern-either:
      - pattern: des.NewCipher(...)
      - pattern: des.NewTripleDESCipher(...)
      - pattern: rc4.NewCipher(...)

  - id: go-short-key
    message: An RSA key is shorter than 2048 bits
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-326
      fix: Generate a key of at least 2048 bits.
    patterns:
      - pattern: rsa.GenerateKey($RANDOM, $BITS)
      - metavariable-comparison:
          comparison: $BITS < 2048

  - id: go-weak-random
    message: math/rand makes a value that must not be guessed
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-338
      fix: Use crypto/rand, such as its Text function.
    patterns:
      - pattern: rand.$DRAW(...)
      - metavariable-regex:
          metavariable: $DRAW
          regex: ^(?:Int[nN]|Int(?:31|32|63|64)[nN]?|Uint(?:32|64)|Float64)$
      - pattern-either:
          - pattern-inside: $NAME := $VALUE
          - pattern-inside: $NAME = $VALUE
          - pattern-inside: func $NAME(...) {...}
          - pattern-inside: func ($RECEIVER $TYPE) $NAME(...) {...}
      - metavariable-regex:
          metavariable: $NAME
          regex: (?i)^[\w.]*(?:token|secret|password|otp|nonce|salt|session(?:id|key)?|apikey|(?:reset|verification|auth|invite|otp|recovery)code)$

  - id: go-tls-unchecked
    message: TLS certificates or SSH host keys are not checked
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-295
      fix: Leave the check on. For a private authority, add its certificate to RootCAs.
    patterns:
      - pattern-either:
          - patterns:
              - pattern-regex: 'InsecureSkipVerify:\s*true'
              - pattern-inside: "tls.Config{..., InsecureSkipVerify: true, ...}"
              - pattern-not-inside: "tls.Config{..., VerifyConnection: $CHECK, ...}"
              - pattern-not-inside: "tls.Config{..., VerifyPeerCertificate: $CHECK, ...}"
          - pattern: $CONFIG.InsecureSkipVerify = true
          - pattern: ssh.InsecureIgnoreHostKey()
      - pattern-not-inside:
          patterns:
            - pattern: if $OPTION {...}
            - metavariable-regex:
                metavariable: $OPTION
                regex: (?is).*(?:ignore|insecure|skip|selfsigned|verify|dev)

  - id: go-jwt-unverified
    message: A JWT is read without checking its signature
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-347
      fix: Parse it with the key, and name the algorithm with jwt.WithValidMethods.
    pattern-either:
      - pattern: $PARSER.ParseUnverified(...)
      - pattern: jwt.UnsafeAllowNoneSignatureType

  - id: go-key-in-code
    message: A signing or encryption key is written in the code
    severity: HIGH
    languages: [go]
    metadata:
      cwe: CWE-798
      secret: true
      fix: Read the key from the environment or a secret store, and replace the one that was committed.
    patterns:
      - pattern-either:
          - pattern: $TOKEN.SignedString([]byte($KEY))
          - pattern: sessions.NewCookieStore([]byte($KEY), ...)
          - pattern: cookie.NewStore([]byte($KEY), ...)
          - pattern: aes.NewCipher([]byte($KEY))
          - pattern: hmac.New($HASH, []byte($KEY))
          - pattern: csrf.Protect([]byte($KEY), ...)
          - patterns:
              - pattern-inside: func($TOKEN *jwt.Token) ($RESULT, error) {...}
              - pattern: return []byte($KEY), nil
      - metavariable-regex:
          metavariable: $KEY
          regex: ^\(?"(?!WebAppData)[^"]+"\)?$
      - &literal # The operand of a conversion includes its parentheses.
        pattern-regex: '"(?:[^"\\\n]|\\.)*"'
      - focus-metavariable: $KEY

  - id: go-secret-in-code
    message: A key or password, or its default, is written in the code
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-798
      secret: true
      fix: Read it from the environment with no default, and replace the one that was committed.
    patterns:
      - pattern-regex: (?s)\A(?=.*?(?:(?i:secret|key|pass)\w*\s*(?:string\s*)?[:=]+\s*(?:\[\]byte\()?")).*
      - pattern-either:
          - pattern: $NAME = $KEY
          - pattern: $NAME = []byte($KEY)
          - pattern: $NAME := $KEY
          - pattern: $NAME := []byte($KEY)
          - pattern: var $NAME = $KEY
          - pattern: var $NAME = []byte($KEY)
          - pattern: const $NAME = $KEY
          - pattern: "$TYPE{..., $NAME: $KEY, ...}"
          - pattern: $NAME == $KEY
      - metavariable-regex:
          metavariable: $NAME
          regex: (?i)^[\w.]*(?:secret(?:_?key)?|(?:jwt|signing|encryption|hmac)_?key|(?:admin|db|root|master|database|default)_?pass(?:word)?)$
      - metavariable-regex: # Not a label, nor the name of a setting.
          metavariable: $KEY
          regex: ^\(?"(?![A-Z_]+"|[A-Z][a-z]* [\w ]+"|(?:[a-z]+|[A-Z]{2,}[A-Za-z]*)(?:Secret|Key|Password)"|client_secret|[<*/]|.*[{%])[^"]{4,}"\)?$
      - *literal
      - focus-metavariable: $KEY
