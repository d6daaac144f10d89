parts:
  password: &password '(?i)[\w.]*(passw(or)?d|pwd)\w*(\(\))?$'
  literal: &literal
    metavariable-regex: {metavariable: $SECRET, regex: '"(?![$#]\{)[^"]{3,}"$'}

rules:
  - id: java-password-hash-weak
    message: A password is hashed with a fast digest
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-916
      fix: Hash passwords with Argon2, bcrypt, scrypt or PBKDF2.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: (String $PASSWORD)
              - pattern: $OWNER.$PASSWORD()
          - metavariable-regex: {metavariable: $PASSWORD, regex: *password}
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: (MessageDigest $DIGEST).update($TEXT, ...)
              - pattern: (MessageDigest $DIGEST).digest($TEXT)
              - pattern: MessageDigest.getInstance(...).digest($TEXT)
          # java-hash-weak reports these where the digest is chosen.
          - pattern-not-inside: $RETURNS $NAME(...) { ... MessageDigest.getInstance("=~/(?i)(MD[245]|SHA-?1?)$/"); ... }
          - focus-metavariable: $TEXT
      - pattern: DigestUtils.$HASH(...)
      - pattern: Hashing.$HASH().hashString(...)

  - id: java-hash-weak
    message: MD5 or SHA-1 is used for something other than a checksum
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-328
      fix: Use SHA-256, or for passwords Argon2, bcrypt, scrypt or PBKDF2.
    patterns:
      - pattern: MessageDigest.getInstance("=~/(?i)(MD[245]|SHA-?1?)$/", ...)
      - pattern-inside: $RETURNS $NAME(...) { ... }
      - metavariable-regex: {metavariable: $NAME, regex: '(?i)(?!.*(checksum|etag|cache|file|gravatar|fingerprint|thumbprint|socket))'}
      - pattern-either:
          - pattern-inside: $RETURNS $NAME(..., String $TEXT, ...) { ... }
          - patterns:
              - pattern-inside: $RETURNS $NAME(...) { $...STEPS }
              - metavariable-regex: {metavariable: $...STEPS, regex: '(?is).*(passw|pwd|secret|token)'}

  - id: java-password-encoder-weak
    message: Passwords are stored in the clear or under a fast digest
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-916
      fix: Use PasswordEncoderFactories.createDelegatingPasswordEncoder or BCryptPasswordEncoder.
    patterns:
      - pattern-either:
          - pattern: NoOpPasswordEncoder.getInstance()
          - pattern: new MessageDigestPasswordEncoder(...)
          - pattern: new StandardPasswordEncoder(...)
          - pattern: new Md5PasswordEncoder(...)
          - pattern: new Md4PasswordEncoder(...)
          - pattern: new LdapShaPasswordEncoder(...)
      # Kept to read old hashes, beside a better default.
      - pattern-not-inside: $ENCODERS.put(...)

  - id: java-cipher-weak
    message: Data is encrypted with a broken cipher or in ECB mode
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-327
      fix: Use AES/GCM/NoPadding with a fresh random nonce for each message.
    pattern-either:
      - pattern: Cipher.getInstance("=~/(?i)((DES(ede)?|TripleDES|RC[24]|ARCFOUR|Blowfish)(\/.*)?|AES(\/ECB.*)?|PBEWithMD5AndDES)$/", ...)
      - pattern: new NullCipher()

  - id: java-key-short
    message: An RSA or DSA key is shorter than 2048 bits
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-326
      fix: Generate at least 2048 bits.
    patterns:
      - pattern-inside: |
          $KEYS = KeyPairGenerator.getInstance("=~/[RD]SA/", ...);
          ...
      - pattern: $KEYS.initialize($BITS, ...)
      - metavariable-comparison: {comparison: $BITS < 2048}

  - id: java-iv-fixed
    message: A cipher's initialisation vector is a constant
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-329
      fix: Fill the vector from SecureRandom for each message, and store it with the ciphertext.
    pattern-either:
      - pattern: new IvParameterSpec("...".getBytes(...))
      - pattern: new IvParameterSpec(new byte[$SIZE])
      - pattern: new GCMParameterSpec($BITS, "...".getBytes(...))
      - pattern: new GCMParameterSpec($BITS, new byte[$SIZE])

  - id: java-random-weak
    message: A token, code or password comes from a predictable generator
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-338
      fix: Use SecureRandom.
    patterns:
      - pattern-regex: '(?s)\A.*?([rR]andom).*'
      - pattern-either:
          - pattern: new Random(...)
          - pattern: new java.util.Random(...)
          - pattern: Math.random()
          - pattern: ThreadLocalRandom.current()
          - patterns:
              - pattern: RandomStringUtils.$DRAW(...)
              - metavariable-regex: {metavariable: $DRAW, regex: 'random'}
              - pattern-not: RandomStringUtils.random($COUNT, $START, $END, $LETTERS, $DIGITS, $CHARACTERS, $SOURCE)
          - patterns:
              - pattern-inside: class $OWNER { ... Random $RANDOM = new Random(...); ... }
              - pattern: $RANDOM.$DRAW(...)
              - pattern-not-inside: |
                  Random $RANDOM = $LOCAL;
                  ...
                  return $ANY;
      - pattern-either:
          - pattern-inside: $RETURNS $NAME(...) { ... }
          - pattern-inside: $NAME = $VALUE
          - pattern-inside: $OWNER.$NAME(...)
      - metavariable-regex:
          metavariable: $NAME
          regex: '[\w.]*((?i:token|passw(or)?d|secret|nonce|salt|session_?(id|key)|api_?key|(reset|verif\w+|activation|auth|confirm\w*|sms|security|invite)_?(code|key|link))|(\botp|Otp|OTP|\bpin|Pin|PIN)(?![a-z]))\w*$'

  - id: java-tls-unverified
    message: TLS certificates or host names are not verified
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-295
      fix: Keep the default checks. For a private authority, add its certificate to a trust store.
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: void $CHECK(X509Certificate[] $CHAIN, ...) { }
              - pattern: void $CHECK(java.security.cert.X509Certificate[] $CHAIN, ...) { }
          - metavariable-regex: {metavariable: $CHECK, regex: 'checkServerTrusted$'}
          - focus-metavariable: $CHECK
      - patterns:
          - pattern: boolean verify(String $HOST, SSLSession $SESSION) { return true; }
          - focus-metavariable: $HOST
      - patterns:
          - pattern: $CLIENT.$SET(($HOST, $SESSION) -> true)
          - metavariable-regex: {metavariable: $SET, regex: '\w*[hH]ostnameVerifier$'}
          - focus-metavariable: $SET
      - pattern: HostnameVerifier $VERIFIER = ($HOST, $SESSION) -> true;
      - pattern: TrustStrategy $STRATEGY = ($CHAIN, $KIND) -> true;
      - pattern: $BUILDER.loadTrustMaterial(..., ($CHAIN, $KIND) -> true)
      - pattern: NoopHostnameVerifier.INSTANCE
      - pattern: new NoopHostnameVerifier()
      - pattern: TrustAllStrategy.INSTANCE
      - pattern: new TrustAllStrategy()
      - pattern: new TrustSelfSignedStrategy()
      - pattern: InsecureTrustManagerFactory.INSTANCE
      - pattern: $FACTORY.ALLOW_ALL_HOSTNAME_VERIFIER

  - id: java-jwt-unverified
    message: A JWT is accepted without a checked signature
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-347
      fix: Read claims only from parseSignedClaims, parseClaimsJws or JWTVerifier.verify, with a key.
    pattern-either:
      - patterns:
          - pattern: Jwts. ... .$PARSE($TOKEN)
          - metavariable-regex: {metavariable: $PARSE, regex: 'parse(ClaimsJwt|PlaintextJwt|UnsecuredClaims)?$'}
          - pattern-not: Jwts. ... .verifyWith(...). ... .parse(...)
          - focus-metavariable: $PARSE
      - pattern: Algorithm.none()
      - pattern: PlainJWT.parse(...)
      - pattern: $BUILDER.setSkipSignatureVerification()
      - patterns:
          - pattern-either:
              - pattern: JWT.decode(...)
              - pattern: SignedJWT.parse(...)
          - pattern-not-inside:
              patterns:
                - pattern: class $OWNER { $...MEMBERS }
                - metavariable-regex: {metavariable: $...MEMBERS, regex: '(?s).*\.(verify|process|validate)\('}

  - id: java-key-hardcoded
    message: A signing or encryption key is written in the code
    severity: HIGH
    languages: [java]
    metadata:
      cwe: CWE-798
      fix: Replace the key, and read the new one from the environment or a secret store.
      secret: true
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: new SecretKeySpec($SECRET.getBytes(...), ...)
              - pattern: new DESKeySpec($SECRET.getBytes(...))
              - pattern: Keys.hmacShaKeyFor($SECRET.getBytes(...))
              - pattern: $JWT.signWith($ALGORITHM, $SECRET)
              - pattern: $JWT.setSigningKey($SECRET)
              - pattern: $JWT.setSigningKey($SECRET.getBytes(...))
              - pattern: Algorithm.HMAC256($SECRET)
              - pattern: Algorithm.HMAC512($SECRET)
              - pattern: new MACSigner($SECRET)
          - *literal
          - focus-metavariable: $SECRET
      # A variable, which is reported where it is given its value.
      - patterns:
          - pattern: '"..."'
          - pattern-regex: |-
              (?x) \b(\w+) \s*=\s* \K "(?![$\#]\{)[^"\n]{3,}+"
              (?= (?:\.getBytes\([^()]*\))? ; (?s:.{0,20000}?)
                (?: (?:SecretKeySpec|DESKeySpec|hmacShaKeyFor|setSigningKey|HMAC\d+|MACSigner)\( | signWith\(\s*SignatureAlgorithm\.\w+, )
                \s* (?:[\w.()]*\.decode\()? (?:this\.)? \1 (?:\.getBytes|\s*[,)]) )

  - id: java-password-hardcoded
    message: A password or secret is written in the code
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-798
      fix: Change it, and read the new one from the environment or a secret store.
      secret: true
    patterns:
      - pattern-regex: '(?s)\A.*?((?i:passw|pwd|pass\b|secret|(api|jwt|signing|encryption|aes)_?key|credentials|bcrypt)|DriverManager).*'
      - pattern-either:
          - pattern: DriverManager.getConnection($ADDRESS, $USER, $SECRET)
          - pattern: new BasicAWSCredentials($USER, $SECRET)
          - pattern: new UsernamePasswordCredentials($USER, $SECRET)
          - pattern: new PasswordAuthentication($USER, $SECRET)
          - pattern: $SETTINGS.put(Context.SECURITY_CREDENTIALS, $SECRET)
          - pattern: $ACCOUNT.setPassword($SECRET)
          - pattern: $ACCOUNT.password($SECRET)
          - patterns:
              - pattern: $ENCODER.encode($SECRET)
              - metavariable-regex: {metavariable: $ENCODER, regex: '(?i).*(password|bcrypt)\w*(\(\))?$'}
          - patterns:
              - pattern-either:
                  - pattern: $PASSWORD.equals($SECRET)
                  - pattern: $SECRET.equals($PASSWORD)
              - metavariable-regex: {metavariable: $PASSWORD, regex: '(?i)[\w.]*(passw(or)?d|pwd)(\(\))?$'}
          - patterns:
              - pattern: String $KEY = $SECRET;
              - metavariable-regex: {metavariable: $KEY, regex: '(?i)(\w*(secret(_?key)?|(api|jwt|signing|encryption|aes)_?key)|((db|database|admin|root|default|smtp|mail|jwt|ldap)_?)?(passw(or)?d|pwd|pass))$'}
              # The name of a setting or of a form's field, not its value.
              - metavariable-regex: {metavariable: $SECRET, regex: '(?!"([A-Za-z_./:-]*(?i:password|secret|key|pwd|pass)|[^"]* [^"]*)")'}
      - *literal
      - metavariable-regex: {metavariable: $SECRET, regex: '(?!"([*x]+|\[.*\]|\{\w+\})")'}
      - focus-metavariable: $SECRET

  - id: java-password-logged
    message: A password is written to the log
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-532
      fix: Leave the password out of the message.
    patterns:
      - pattern-regex: '(?s)\A.*?((?i:passw)).*'
      - pattern-either:
          - pattern: $LOG.$LEVEL($TEXT, ..., $PASSWORD, ...)
          - pattern: $LOG.$LEVEL($TEXT + $PASSWORD, ...)
          - pattern: $LOG.$LEVEL($TEXT + $PASSWORD + $REST, ...)
      - metavariable-regex: {metavariable: $LOG, regex: '(?i)(_?log(ger)?|System\.(out|err))$'}
      - metavariable-regex: {metavariable: $PASSWORD, regex: '(\w+\.)*(get)?(?i:(new|old|raw|plain|user)?passw(or)?d)(\(\))?$'}
