crypto:
  broken-hash: &broken-hash
    patterns:
      - pattern-either:
          - pattern: hashlib.md5(...)
          - pattern: hashlib.sha1(...)
          - pattern: hashlib.new("=~/^(md[245]|sha-?1?)$/i", ...)
          - pattern: MD5.new(...)
          - pattern: SHA1.new(...)
          - pattern: hashes.MD5()
      - pattern-not: $_(..., usedforsecurity=False, ...)
  password-hash: &password-hash
    patterns:
      - pattern: hashlib.$HASH(...)
      - metavariable-regex: {metavariable: $HASH, regex: (md5|sha\d\w*|new)$}
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: $_(..., $TEXT)
                  - pattern-inside: |
                      $DIGEST = hashlib.$_()
                      $DIGEST.update($TEXT)
              - metavariable-regex: {metavariable: $TEXT, regex: '(?is).*(passw|(?<![a-z])(pwd?|pass)(?![a-z]))'}
          - patterns:
              - pattern-inside: 'def $PURPOSE(...): ...'
              - metavariable-regex: {metavariable: $PURPOSE, regex: '_?(hash_(password|pw)|(get_|make_)?password_hash)$'}
              - pattern-not-inside: bcrypt.$_(...)
rules:
  - id: python-weak-password-hash
    <<: *search
    message: A password is hashed with a fast hash, which makes it cheap to guess
    severity: MEDIUM
    metadata:
      cwe: CWE-916
      fix: Use argon2, scrypt or bcrypt, or the framework's own password functions.
    pattern-either:
      - *password-hash
      - patterns:
          - pattern: PASSWORD_HASHERS = [$FIRST, ...]
          - metavariable-regex: {metavariable: $FIRST, regex: '.*\.(Unsalted\w+|MD5|SHA1|Crypt)PasswordHasher'}
      - pattern: generate_password_hash(..., method="=~/^(md5|sha\d+|plain)$/", ...)
      - pattern: CryptContext(..., schemes=["=~/md5|des_crypt|plaintext|hex_sha/", ...], ...)

  - id: python-weak-hash
    <<: *search
    message: MD5 and SHA-1 are broken, and must not protect anything
    severity: MEDIUM
    metadata:
      cwe: CWE-328
      fix: Use SHA-256, or HMAC-SHA-256 for a signature. For a cache key or a checksum, say usedforsecurity=False.
    patterns:
      - *broken-hash
      - pattern-not: *password-hash
      - pattern-not-inside:
          patterns:
            - pattern-either:
                - pattern: 'def $PURPOSE(...): ...'
                - pattern: $PURPOSE = $_
            - metavariable-regex: {metavariable: $PURPOSE, regex: '(?i).*(cache|checksum|etag|avatar|colou?r)'}

  - id: python-weak-cipher
    <<: *search
    message: A broken cipher, the ECB mode or a short key is used
    severity: MEDIUM
    metadata:
      cwe: CWE-327
      fix: Use AES-GCM or Fernet with a fresh nonce, and RSA keys of at least 2048 bits.
    pattern-either:
      - patterns:
          - pattern: $CIPHER.new(...)
          - metavariable-regex: {metavariable: $CIPHER, regex: '(.*\.)?(DES3?|ARC[24]|Blowfish|XOR)$'}
      - patterns:
          - pattern: algorithms.$CIPHER(...)
          - metavariable-regex: {metavariable: $CIPHER, regex: (TripleDES|ARC4|Blowfish|IDEA|CAST5)$}
      - pattern: $_.new(..., $_.MODE_ECB, ...)
      - pattern: modes.ECB()
      - patterns:
          - pattern-either:
              - pattern: RSA.generate($BITS, ...)
              - pattern: rsa.generate_private_key(..., key_size=$BITS, ...)
          - metavariable-comparison: {comparison: $BITS < 2048}

  - id: python-weak-random
    <<: *search
    message: A token or a code is made with a predictable generator
    severity: MEDIUM
    metadata:
      cwe: CWE-330
      fix: Use the secrets module.
    paths: *not-tests
    patterns:
      - pattern-either:
          - patterns:
              - pattern: random.$DRAW(...)
              - metavariable-regex: {metavariable: $DRAW, regex: '(random|rand\w+|choices?|sample|getrandbits|uniform|\w+variate|gauss)$'}
          - pattern: uuid.uuid1()
          - patterns:
              - pattern-inside: |
                  $GENERATOR = random.Random(...)
                  ...
              - pattern: $GENERATOR.$_(...)
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern-inside: 'def $PURPOSE(...): ...'
                  - pattern-inside: $PURPOSE = $_
              - metavariable-regex: {metavariable: $PURPOSE, regex: &secret-name '(?i)(?!.*(colou?r|(status|zip|postal|country|area|exit|error)_?code)).*(token|secret|passw|otp|nonce|salt|session|cookie|csrf|reset|verif|invite|captcha|(?<![a-z])(pin|key|code|sid|iv)(?![a-z]))'}
          - pattern-inside: '"".join(...)'
          - pattern: random.randint($_, 999999)
          - patterns:
              - pattern-inside: |
                  $DRAWN = $_
                  ...
                  $PURPOSE[$_] = $DRAWN
              - pattern-inside: $DRAWN = $_
              - metavariable-regex: {metavariable: $PURPOSE, regex: *secret-name}

  - id: python-token-from-clock
    <<: *search
    message: A token is made from the time, so it can be guessed
    severity: MEDIUM
    metadata:
      cwe: CWE-330
      fix: Use secrets.token_urlsafe.
    patterns:
      - pattern: $NAME = $VALUE
      - metavariable-regex: {metavariable: $NAME, regex: '(?i)[\w.]*(token|otp|session_id|reset_code|api_key)$'}
      - metavariable-regex: {metavariable: $VALUE, regex: '(?s)(?!.*(?i:secret|urandom|uuid4|hmac|key))(str\(|f["'']|hashlib\.|base64\.).*(time\.time|now)\(\)'}
