parts:
  literal: &literal
    metavariable-regex: {metavariable: $SECRET, regex: '@?"[^"]{3,}"$'}
  weak-digest: &weak-digest
    pattern-either:
      - patterns:
          - pattern: $DIGEST.$MAKE(...)
          - metavariable-regex: {metavariable: $DIGEST, regex: '([\w.]*\.)?(MD5|SHA1)$'}
          - metavariable-regex: {metavariable: $MAKE, regex: '(Create|HashData)$'}
      - patterns:
          - pattern: new $DIGEST()
          - metavariable-regex: {metavariable: $DIGEST, regex: '([\w.]*\.)?(MD5|SHA1)(CryptoServiceProvider|Managed|Cng)$'}

rules:
  - id: csharp-password-hash-weak
    message: A password is hashed with a fast digest
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-916
      fix: Hash passwords with PasswordHasher<TUser>, Argon2, bcrypt or Rfc2898DeriveBytes.
    mode: taint
    pattern-sources:
      - patterns:
          - pattern-either:
              - pattern: (string $PASSWORD)
              - pattern: $OWNER.$PASSWORD
          - metavariable-regex: {metavariable: $PASSWORD, regex: '(?i)\w*(passw(or)?d|pwd)$'}
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $DIGEST.ComputeHash(...)
              - pattern: $DIGEST.HashData(...)
          # csharp-hash-weak reports these where the digest is chosen.
          - metavariable-regex: {metavariable: $DIGEST, regex: '(?i)(?!.*(md5|sha1))'}
      - pattern: FormsAuthentication.HashPasswordForStoringInConfigFile(...)

  - id: csharp-hash-weak
    message: MD5 or SHA-1 is used on a password, a token or other text
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-328
      fix: Use SHA-256, or for passwords PasswordHasher<TUser>.
    patterns:
      - *weak-digest
      - pattern-inside: $RETURNS $NAME(...) { ... }
      - metavariable-regex: {metavariable: $NAME, regex: '(?i)(?!.*(checksum|etag|cache|file|gravatar|fingerprint|thumbprint|socket))'}
      - pattern-either:
          - pattern-regex: '(?is)\A(?=.*(passw|pwd)).*'
          - pattern-inside: string $NAME(string $TEXT) { ... }

  - id: csharp-cipher-weak
    message: Data is encrypted with a broken cipher or in ECB mode
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-327
      fix: Use AesGcm with a fresh random nonce for each message.
    pattern-either:
      - pattern: DES.Create(...)
      - pattern: TripleDES.Create(...)
      - pattern: RC2.Create(...)
      - pattern: new DESCryptoServiceProvider(...)
      - pattern: new TripleDESCryptoServiceProvider(...)
      - pattern: new RC2CryptoServiceProvider(...)
      - pattern: $CIPHER.Mode = CipherMode.ECB
      - pattern: Mode = CipherMode.ECB

  - id: csharp-key-short
    message: An RSA key is shorter than 2048 bits
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-326
      fix: Generate at least 2048 bits.
    patterns:
      - pattern-either:
          - pattern: RSA.Create($BITS)
          - pattern: new RSACryptoServiceProvider($BITS)
      - metavariable-comparison: {comparison: $BITS < 2048}

  - id: csharp-iv-fixed
    message: A cipher's initialisation vector is a constant
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-329
      fix: Call GenerateIV for each message, and store the vector with the ciphertext.
    pattern-either:
      - pattern: $CIPHER.IV = $ENCODING.GetBytes("...")
      - pattern: $CIPHER.IV = new byte[$SIZE]

  - id: csharp-random-weak
    message: A token, code or password comes from a predictable generator
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-338
      fix: Use RandomNumberGenerator.
    patterns:
      - pattern-regex: '(?s)\A.*?(Random).*'
      - pattern-either:
          - pattern: new Random(...)
          - pattern: new System.Random(...)
          - pattern: Random.Shared
          - patterns:
              - pattern: $RANDOM.$NEXT(...)
              - metavariable-regex: {metavariable: $NEXT, regex: 'Next(Bytes|Int64)?$'}
              - metavariable-regex: {metavariable: $RANDOM, regex: '(?i)_?(random|rand|rnd|rng)$'}
              - pattern-not-inside: |
                  $RETURNS $METHOD(...) { ... var $RANDOM = new Random(...); ... }
              - pattern-not-inside: |
                  $RETURNS $METHOD(...) { ... Random $RANDOM = new Random(...); ... }
      - pattern-either:
          - pattern-inside: $RETURNS $NAME(...) { ... }
          - pattern-inside: $NAME = $VALUE
          - pattern-inside: $DECLARED $NAME = $VALUE;
          - pattern-inside: var $NAME = $VALUE;
      - metavariable-regex:
          metavariable: $NAME
          regex: '[\w.]*((?i:token|passw(or)?d|secret|nonce|salt|session_?(id|key)|api_?key|(reset|verif\w+|activation|auth|confirm\w*|sms|security|invite)_?(code|key|link))|(\botp|Otp|OTP|\bpin|Pin|PIN)(?![a-z]))\w*$'

  - id: csharp-tls-unverified
    message: Every TLS certificate is accepted
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-295
      fix: Keep the default checks. For a private authority, add its certificate to the trust store.
    patterns:
      - pattern-regex: '(?s)\A.*?(ValidationCallback).*'
      - pattern-either:
          - pattern: $CALLBACK = $ACCEPT
          - pattern: $CALLBACK += $ACCEPT
      - metavariable-regex: {metavariable: $CALLBACK, regex: '[\w.]*Certificate(Custom)?ValidationCallback$'}
      - metavariable-regex: {metavariable: $ACCEPT, regex: '(?s).*(=>\s*true\)?$|(=>|\)|delegate)\s*\{\s*return true;\s*\}\)?$|DangerousAcceptAny)'}

  - id: csharp-jwt-unverified
    message: A JWT is accepted without a checked signature
    severity: HIGH
    languages: [csharp]
    metadata:
      cwe: CWE-347
      fix: Leave RequireSignedTokens on and SignatureValidator unset, and give the parameters an IssuerSigningKey.
    patterns:
      - pattern-regex: '(?s)\A.*?(RequireSignedTokens|SignatureValidator).*'
      - pattern-either:
          - pattern: RequireSignedTokens = false
          - pattern: $PARAMETERS.RequireSignedTokens = false
          - patterns:
              - pattern: $VALIDATOR = $ACCEPT
              - metavariable-regex: {metavariable: $VALIDATOR, regex: '([\w.]*\.)?SignatureValidator$'}
              - metavariable-regex: {metavariable: $ACCEPT, regex: '[^{;]*(=>|\{\s*(return|var \w+ =))\s*new (JwtSecurityToken|JsonWebToken)\(\w+\)(;\s*(return \w+;\s*)?\})?$'}
      - pattern-not-inside: if (<... $ENVIRONMENT.IsDevelopment() ...>) { ... }

  - id: csharp-jwt-unexpiring
    message: A JWT is accepted after it has expired
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-613
      fix: Leave ValidateLifetime on.
    patterns:
      - pattern-either:
          - pattern: ValidateLifetime = false
          - pattern: $PARAMETERS.ValidateLifetime = false
      # Refreshing reads an expired token on purpose.
      - pattern-not-inside:
          patterns:
            - pattern: $RETURNS $NAME(...) { ... }
            - metavariable-regex: {metavariable: $NAME, regex: '\w*(Expired|Refresh)'}

  - id: csharp-key-hardcoded
    message: A signing or encryption key is written in the code
    severity: HIGH
    languages: [csharp]
    metadata:
      cwe: CWE-798
      fix: Replace the key, and read the new one from configuration that is not committed, or a secret store.
      secret: true
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: new SymmetricSecurityKey($ENCODING.GetBytes($SECRET))
              - pattern: new SymmetricSecurityKey(Convert.FromBase64String($SECRET))
              - pattern: new HMACSHA256($ENCODING.GetBytes($SECRET))
              - pattern: new HMACSHA512($ENCODING.GetBytes($SECRET))
              - pattern: $CIPHER.Key = $ENCODING.GetBytes($SECRET)
          - *literal
          - focus-metavariable: $SECRET
      # A variable, which is reported where it is given its value.
      - patterns:
          - pattern: '"..."'
          - pattern-regex: |-
              (?x) \b(\w+) \s*=\s* (?:[\w.]+\.GetBytes\()? \K "[^"\n]{3,}+"
              (?= \)?; (?s:.{0,20000}?)
                (?: (?:SymmetricSecurityKey|HMACSHA\d+)\( \s* (?:[\w.]+\.(?:GetBytes|FromBase64String)\()? \1 \)
                  | \.Key \s*=\s* [\w.]+\.GetBytes\( \1 \)
                  | \b(\w++) \s*=\s* [\w.]+\.GetBytes\( \1 \); (?s:.{0,2000}?) SymmetricSecurityKey\( \2 \) ) )

  - id: csharp-password-hardcoded
    message: A password or secret is written in the code
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-798
      fix: Change it, and read the new one from configuration that is not committed, or a secret store.
      secret: true
    patterns:
      - pattern-regex: '(?s)\A.*?((?i:passw|pwd|secret|(api|jwt|signing|encryption|aes)_?key)|Credential|UserManager).*'
      - pattern-either:
          - pattern: new NetworkCredential($USER, $SECRET, ...)
          - pattern: new BasicAWSCredentials($USER, $SECRET)
          - pattern: $USERS.CreateAsync($USER, $SECRET)
          - patterns:
              - pattern: $PASSWORD == $SECRET
              - metavariable-regex: {metavariable: $PASSWORD, regex: '(?i)[\w.]*(passw(or)?d|pwd)(\.Text)?$'}
          - patterns:
              - pattern-either:
                  - pattern: $KEY = $SECRET
                  - pattern: $DECLARED $KEY = $SECRET;
                  - pattern: var $KEY = $SECRET;
              - metavariable-regex: {metavariable: $KEY, regex: '(?i)(\w*\.)*_?(\w*(secret(_?key)?|(api|jwt|signing|encryption|aes)_?key)|((db|database|admin|root|default|smtp|mail|ldap)_?)?(passw(or)?d|pwd))$'}
              # The name of a setting or of a form's field, not its value.
              - metavariable-regex: {metavariable: $SECRET, regex: '(?!"([A-Za-z_./:-]*(?i:password|secret|key|pwd)|[^"]* [^"]*|[*x]+)")'}
          - patterns:
              - pattern-either:
                  - pattern: $KEY = $SECRET
                  - pattern: $DECLARED $KEY = $SECRET;
                  - pattern: var $KEY = $SECRET;
                  - pattern: new $CONNECTION($SECRET)
                  - pattern: $OPTIONS.$USE($SECRET, ...)
              - metavariable-regex: {metavariable: $SECRET, regex: '(?i).*\b(server|host|data source)=.*;\s*(password|pwd)=[^;"{$*<]'}
      - *literal
      - focus-metavariable: $SECRET

  - id: csharp-password-logged
    message: A password is written to the log
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-532
      fix: Leave the password out of the message.
    patterns:
      - pattern-regex: '(?s)\A.*?((?i:passw)).*'
      - pattern-either:
          - pattern: $LOG.$LEVEL($TEXT, ..., $PASSWORD, ...)
          - pattern: $LOG.$LEVEL($TEXT + $PASSWORD, ...)
          - pattern: $LOG.$LEVEL($"...{$PASSWORD}...", ...)
      - metavariable-regex: {metavariable: $LOG, regex: '(?i)(_?log(ger)?|Console)$'}
      - metavariable-regex: {metavariable: $PASSWORD, regex: '(?i)(\w+\.)*(new|old|raw|plain|user)?passw(or)?d$'}
