rules:
  - id: javascript-password-fast-hash
    message: A password is hashed with MD5 or SHA-1
    severity: HIGH
    languages: *languages
    metadata:
      cwe: CWE-916
      fix: Hash passwords with scrypt, Argon2 or bcrypt.
    patterns:
      - pattern-either:
          - pattern: $CREATE("=~/^(md5|MD5|sha-?1|SHA-?1)$/").update($PASSWORD, ...)
          - pattern: md5($PASSWORD)
          - pattern: sha1($PASSWORD)
          - pattern: CryptoJS.MD5($PASSWORD)
          - pattern: CryptoJS.SHA1($PASSWORD)
      - metavariable-regex: &password
          metavariable: $PASSWORD
          regex: (?i).*(?:passw(?:or)?d|\bpwd|\bpass)\b(?!\.(?!to))
      # A breach lookup is by SHA-1, and digest authentication by MD5.
      - pattern-not-inside: &protocol
          pattern-regex: (?is)\A.*(?:pwned|hibp|\brealm\b).*\z

  - id: javascript-password-plain-hash
    message: A password is hashed with a fast hash
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-916
      fix: Hash passwords with scrypt, Argon2 or bcrypt.
    patterns:
      - pattern-either:
          - pattern: $CRYPTO.createHash(...).update($PASSWORD, ...)
          - pattern: createHash(...).update($PASSWORD, ...)
          - pattern: CryptoJS.SHA256($PASSWORD)
          - pattern: sha256($PASSWORD)
          - patterns:
              - pattern-inside: |
                  $HASH = $CRYPTO.createHash(...);
                  ...
              - pattern: $HASH.update($PASSWORD, ...)
      - metavariable-regex: *password
      - pattern-not-inside: *protocol

  - id: javascript-weak-hash
    message: MD5 or SHA-1 is used in code that handles passwords or tokens
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-328
      fix: Use scrypt for passwords, crypto.randomBytes for tokens, and HMAC with SHA-256 for signatures.
    patterns:
      - pattern-either:
          - pattern: $CRYPTO.createHash("=~/^(md5|MD5|sha1|SHA1)$/")
          - pattern: createHash("=~/^(md5|MD5|sha1|SHA1)$/")
          - pattern: md5(...)
      - pattern-inside:
          pattern-regex: (?si)\A(?=.*?(?:password|jwt|(?:reset|session|auth)_?token|\btoken =)).*
      - pattern-not-inside: *protocol
      - pattern-not-inside: # Uses that need no secrecy, and what the password rules report.
          pattern-regex: (?mi)^.*(?:etag|checksum|avatar|cache|file|colou?r|passw(?:or)?d\b(?!\w*\s*=)|\bpwd|\bpass\b).*$

  - id: javascript-weak-cipher
    message: Data is encrypted with a broken cipher or mode
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-327
      fix: Use createCipheriv with aes-256-gcm and a fresh random nonce for each message.
    pattern-either:
      - pattern: $CRYPTO.createCipher(...)
      - pattern: $CRYPTO.createCipheriv("=~/(?i)^(des|rc[24]|bf|blowfish|.*ecb)/", ...)
      - pattern: createCipheriv("=~/(?i)^(des|rc[24]|bf|blowfish|.*ecb)/", ...)
      - pattern: CryptoJS.DES.encrypt(...)
      - pattern: CryptoJS.TripleDES.encrypt(...)
      - pattern: CryptoJS.RC4.encrypt(...)
      - pattern: CryptoJS.mode.ECB

  - id: javascript-fixed-iv
    message: Data is encrypted with a fixed initialisation vector
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-329
      fix: Make a new one with crypto.randomBytes for each message, and store it beside the ciphertext.
    options:
      symbolic_propagation: true
    pattern-either:
      - pattern: $CRYPTO.createCipheriv($CIPHER, $KEY, "=~/./")
      - pattern: $CRYPTO.createCipheriv($CIPHER, $KEY, Buffer.from("...", ...))
      - pattern: $CRYPTO.createCipheriv($CIPHER, $KEY, Buffer.alloc($SIZE, 0))

  - id: javascript-weak-random
    message: Math.random makes a value that must not be guessed
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-338
      fix: Use crypto.randomBytes, crypto.randomInt or crypto.randomUUID.
    patterns:
      - pattern: Math.random()
      - pattern-either:
          - pattern-inside: $NAME = $VALUE
          - pattern-inside: $NAME += $VALUE
          - pattern-inside: function $NAME(...) {...}
          - pattern-inside:
              patterns:
                - pattern: "({$NAME: $VALUE})"
                - focus-metavariable: $VALUE
      - metavariable-regex:
          metavariable: $NAME
          regex: (?i)^[\w.]*(?:token|secret|password|otp|nonce|salt|(?<!for)session_?(?:id|key)?|api_?key|(?:reset|verification|verify|auth|invite|otp|recovery|mfa)_?code|\bpin)$

  - id: javascript-tls-unchecked
    message: TLS certificates are not checked
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-295
      fix: Leave the check on. For a private authority, pass its certificate in the ca option.
    patterns:
      - pattern-regex: '\b(?:rejectUnauthorized|strictSSL)\s*:\s*false\b'
      - pattern-either:
          - pattern-inside: "({rejectUnauthorized: false})"
          - pattern-inside: "({strictSSL: false})"
      - pattern-not-inside: &optional
          patterns:
            - pattern-either:
                - pattern: if ($OPTION) {...}
                - pattern: "$OPTION ? $YES : $NO"
            - metavariable-regex:
                metavariable: $OPTION
                regex: (?is).*(?:ignore|insecure|skip|self_?signed|unauthori|verify|dev)

  - id: javascript-tls-unchecked-everywhere
    message: TLS certificates are not checked anywhere in the process
    severity: HIGH
    languages: *languages
    metadata:
      cwe: CWE-295
      fix: Remove the setting. For a private authority, name its certificate in NODE_EXTRA_CA_CERTS.
    patterns:
      - pattern-either:
          - pattern: process.env.NODE_TLS_REJECT_UNAUTHORIZED = $OFF
          - pattern: process.env["NODE_TLS_REJECT_UNAUTHORIZED"] = $OFF
      - metavariable-regex:
          metavariable: $OFF
          regex: ^["']?0["']?$
      - pattern-not-inside: if (...) {...}

  - id: javascript-jwt-unsigned
    message: A JWT is accepted without a signature
    severity: HIGH
    languages: *languages
    metadata:
      cwe: CWE-347
      fix: List only the algorithm that signs your tokens.
    pattern-either:
      - patterns:
          - pattern-regex: '\balgorithms\s*:\s*\[[^\]]*["'']none["'']'
          - pattern-inside: '({algorithms: [..., "none", ...]})'
      - pattern: jwt.decode($TOKEN, $KEY, true)

  - id: javascript-jwt-unverified
    message: A JWT is read without checking its signature
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-347
      fix: Call verify with the key and a fixed algorithm before trusting any claim.
    patterns:
      - pattern-either:
          - pattern: jwt.decode($TOKEN)
          - pattern: jwt.decode($TOKEN, {...})
          - pattern: jsonwebtoken.decode($TOKEN, ...)
          - pattern: this.jwtService.decode($TOKEN, ...)
      - pattern-not-inside:
          patterns:
            - pattern-either:
                - pattern: function (...) { $...BODY }
                - pattern: function $FUNCTION(...) { $...BODY }
            - metavariable-regex:
                metavariable: $...BODY
                regex: (?s).*\.verify(?:Async)?\(

  - id: javascript-jwt-never-expires
    message: An expired JWT is accepted
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-613
      fix: Remove ignoreExpiration, and issue a new token when one expires.
    patterns:
      - pattern-regex: '\bignoreExpiration\s*:\s*true'
      - pattern-inside: "({ignoreExpiration: true})"

  - id: javascript-key-in-code
    message: A signing or encryption key is written in the code
    severity: HIGH
    languages: *languages
    metadata:
      cwe: CWE-798
      secret: true
      fix: Read the key from the environment or a secret store, and replace the one that was committed.
    patterns:
      - pattern-either:
          - pattern: jwt.sign($CLAIMS, $KEY, ...)
          - pattern: jwt.verify($TOKEN, $KEY, ...)
          - pattern: jsonwebtoken.sign($CLAIMS, $KEY, ...)
          - pattern: $CRYPTO.createHmac($HASH, $KEY)
          - pattern: $CRYPTO.createCipheriv($CIPHER, $KEY, ...)
          - pattern: CryptoJS.AES.encrypt($TEXT, $KEY, ...)
          - pattern: cookieParser($KEY)
          - pattern: "session({..., secret: $KEY, ...})"
          - pattern: "cookieSession({..., secret: $KEY, ...})"
          - pattern: "cookieSession({..., keys: [..., $KEY, ...], ...})"
          - pattern: "JwtModule.register({..., secret: $KEY, ...})"
          - pattern: "({..., secretOrKey: $KEY, ...})"
          - pattern: app.keys = [..., $KEY, ...]
      - metavariable-regex:
          metavariable: $KEY
          regex: ^["'](?!-----BEGIN PUBLIC|WebAppData).+["']$
      - focus-metavariable: $KEY

  - id: javascript-secret-in-code
    message: A key or password, or its default, is written in the code
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-798
      secret: true
      fix: Read it from the environment with no default, and replace the one that was committed.
    pattern-either:
      - patterns:
          - pattern-regex: (?si)\A(?=.*?(?:secret|key|pass)\w*["']?\s*(?:[:=]|\|\||\?\?)\s*["']).*
          - pattern-either:
              - pattern: $NAME = $KEY
              - pattern: "({..., $NAME: $KEY, ...})"
              - pattern: process.env.$NAME || $KEY
              - pattern: process.env.$NAME ?? $KEY
          - metavariable-regex:
              metavariable: $NAME
              regex: (?i)^[\w.]*(?:secret(?:_?key)?|(?:jwt|signing|encryption|crypto|hmac|session)_key|(?:jwt|signing|encryption|crypto|hmac)key|(?:admin|db|root|master|database|default)_?pass(?:word)?)$
          - metavariable-regex: &literal # Not a label, nor the name of a setting.
              metavariable: $KEY
              regex: ^["'](?![A-Z_]+["']|[A-Z][a-z]* [\w ]+["']|[a-z]+(?:Secret|Key|Password)["']|client_secret|[<*/]|.*[{])[^"']{4,}["']$
          - focus-metavariable: $KEY
      - patterns:
          - pattern-either:
              - pattern: "({..., host: $HOST, ..., password: $KEY, ...})"
              - pattern: new Sequelize($DATABASE, $USER, $KEY, ...)
              - patterns:
                  - pattern: $PASSWORD === $KEY
                  - metavariable-regex:
                      metavariable: $PASSWORD
                      regex: (?i)^[\w.]*passw(?:or)?d$
          - metavariable-regex: *literal
          - focus-metavariable: $KEY

  - id: javascript-password-in-clear
    message: A stored password is compared as plain text
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-256
      fix: Store a hash made by scrypt, Argon2 or bcrypt, and verify against that.
    patterns:
      - pattern-either:
          - pattern: $RECORD.password === $GIVEN
          - pattern: $RECORD.password == $GIVEN
          - pattern: $RECORD.password !== $GIVEN
          - pattern: $RECORD.password != $GIVEN
          - pattern: $GIVEN === $RECORD.password
          - pattern: $GIVEN == $RECORD.password
          - pattern: $GIVEN !== $RECORD.password
          - pattern: $GIVEN != $RECORD.password
      - metavariable-regex:
          metavariable: $RECORD
          regex: (?i)^(?:u|\w*user|account|rows?|results?)(?:\[0\])?$
      - metavariable-regex:
          metavariable: $GIVEN
          regex: ^(?:req\.\w+\.|auth\.|credentials\.)?password$
