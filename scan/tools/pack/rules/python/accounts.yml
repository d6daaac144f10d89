accounts:
  literal: &literal
    metavariable-regex: {metavariable: $SECRET, regex: '[bru]?("[^"\n]+"|''[^''\n]+'')$'}
  # A NAME that is given the literal SECRET.
  named: &named
    pattern-either:
      - pattern: $NAME = $SECRET
      - pattern: '$NAME: $_ = $SECRET'
      - pattern: $_(..., $NAME=$SECRET, ...)
      - pattern: '{..., $NAME: $SECRET, ...}'
      - pattern: os.getenv($NAME, $SECRET)
      - pattern: os.environ.get($NAME, $SECRET)
      - pattern: os.environ.setdefault($NAME, $SECRET)
      - pattern: os.getenv($NAME) or $SECRET
      - pattern: os.environ.get($NAME) or $SECRET
      - pattern: $_($NAME, default=$SECRET)
  # Every test signs in with a made-up password; listing them helps nobody.
  not-tests: &not-tests
    exclude: [tests, test, 'test_*.py', '*_test.py', tests.py, conftest.py]
rules:
  - id: python-hard-coded-signing-key
    <<: *search
    message: Sessions or tokens are signed with a key that is written in the code
    severity: HIGH
    metadata:
      cwe: CWE-798
      secret: true
      fix: Read the key from the environment or a secret store, and replace this one.
    patterns:
      - pattern-either:
          - pattern: app.secret_key = $SECRET
          - pattern: app.config["SECRET_KEY"] = $SECRET
          - pattern: app.config["JWT_SECRET_KEY"] = $SECRET
          - pattern: jwt.encode($_, $SECRET, ...)
          - pattern: jwt.decode($_, $SECRET, ...)
          - pattern: $_.add_middleware($_, ..., secret_key=$SECRET, ...)
      - pattern-not-inside: 'if $_: ...'
      - *literal
      - focus-metavariable: $SECRET

  - id: python-hard-coded-key
    <<: *search
    message: A secret key is written in the code, or is the default of a setting
    severity: MEDIUM
    metadata:
      cwe: CWE-798
      secret: true
      fix: Read the key from the environment or a secret store with no default, and replace this one.
    paths: *not-tests
    patterns:
      - pattern-either:
          - patterns:
              - *named
              - metavariable-regex:
                  metavariable: $NAME
                  regex: '(?i)([\w.]*\[)?["'']?[\w.]*(secret|(secret|signing|encryption|crypto|private|jwt|aes|hmac|fernet|master|api|access)_?key|secret_key_[a-z]*(hmac|base)\w*|(api|auth|admin|access|secret|service|internal|bot)_token)(_?\d)?["'']?\]?$'
          - pattern: jwt.encode($_, $SECRET, ...)
          - pattern: jwt.decode($_, $SECRET, ...)
          - pattern: hmac.new($SECRET, ...)
          - pattern: AES.new($SECRET, ...)
          - pattern: Fernet($SECRET)
          - pattern: URLSafeTimedSerializer($SECRET, ...)
          - pattern: URLSafeSerializer($SECRET, ...)
      - *literal
      - metavariable-regex: {metavariable: $SECRET, regex: &not-a-label '(?!.([*x.-]+|[/<{$%].*|https?:.*|X-.*|[A-Z]+(_[A-Z]+)+|[A-Z][a-z]*( [\w.,!:]+)+|\w+(\.[a-zA-Z_]+){2,}).$)'}
      - pattern-not-regex: &same-word (?i)\b(\w+_\w+)["']?\s*[:=]\s*["']\1["']
      - focus-metavariable: $SECRET

  - id: python-hard-coded-password
    <<: *search
    message: A password is written in the code
    severity: MEDIUM
    metadata:
      cwe: CWE-798
      secret: true
      fix: Read the password from the environment or a secret store, and change this one.
    paths: *not-tests
    patterns:
      - pattern-either:
          - patterns:
              - pattern-either:
                  - *named
                  - pattern: $NAME == $SECRET
                  - pattern: $NAME != $SECRET
              - metavariable-regex:
                  metavariable: $NAME
                  regex: '(?i)(?!.*(reset|change|forgot|invalid|wrong|error|msg|label))([\w.]*(\[|\.get\())?["'']?[\w.]*(password|passwd|(?<![a-z])pwd|_pass)["'']?[\])]?$'
          - pattern: $_.set_password($SECRET)
          - pattern: generate_password_hash($SECRET, ...)
          - pattern: make_password($SECRET)
          - pattern: hash_password($SECRET)
          - pattern: get_password_hash($SECRET)
          - pattern: $_.create_superuser($_, $_, $SECRET)
      - *literal
      - metavariable-regex: {metavariable: $SECRET, regex: *not-a-label}
      - metavariable-regex: {metavariable: $SECRET, regex: '(?!.* |.(Password|!).$)'}
      - pattern-not-regex: *same-word
      - pattern-not-inside: 'class $_(..., Enum, ...): ...'
      - focus-metavariable: $SECRET

  - id: python-password-stored-plain
    <<: *taint
    message: A password is stored as it was typed
    severity: MEDIUM
    metadata:
      cwe: CWE-256
      fix: Store only a hash made by argon2, scrypt, bcrypt or the framework's password functions.
    pattern-sources:
      - *request
      - *likely
      - label: VALUE
        patterns:
          - pattern: 'def $_(..., $PARAM, ...): ...'
          - metavariable-regex: {metavariable: $PARAM, regex: '(new_)?password$'}
          - focus-metavariable: $PARAM
    pattern-sanitizers:
      - &hashed
        exact: true
        patterns:
          - pattern: $HASH(...)
          - metavariable-regex: {metavariable: $HASH, regex: '(?is).*(hash|crypt|digest|md5|sha\d|argon|pbkdf|_password$|_pw$)'}
    pattern-sinks:
      - requires: VALUE
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: $MODEL(..., password=$PASSWORD, ...)
                  - metavariable-regex: {metavariable: $MODEL, regex: '(\w+\.)?\w*(User|Account|Customer|Member|Admin)(Model)?$|.*\.objects\.create$'}
              - patterns:
                  - pattern: $ACCOUNT.password = $PASSWORD
                  - metavariable-regex: {metavariable: $ACCOUNT, regex: '(?i).*(user|account|customer|member)$'}
              - pattern: '$_.insert_one({..., "password": $PASSWORD, ...})'
              - patterns:
                  - pattern: $_.execute($SQL, (..., $PASSWORD, ...))
                  - metavariable-regex: {metavariable: $SQL, constant-propagation: true, regex: '(?is)\W*(insert|update)\b.*password'}
                  - metavariable-regex: {metavariable: $PASSWORD, regex: '(?i)(?!.*hash).*(passw|pwd)'}
          - focus-metavariable: $PASSWORD

  - id: python-password-compared-plain
    <<: *taint
    message: A password is compared with a stored one as plain text
    severity: MEDIUM
    metadata:
      cwe: CWE-256
      fix: Store a hash of the password, and check it with the hashing library's own function.
    pattern-sources: [*outside]
    pattern-sanitizers: [*hashed]
    pattern-sinks:
      - requires: VALUE
        patterns:
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: $STORED == $PASSWORD
                      - pattern: $STORED != $PASSWORD
                      - pattern: $PASSWORD == $STORED
                      - pattern: $PASSWORD != $STORED
                  - metavariable-regex: {metavariable: $STORED, regex: '(?i)\w*(user|account|row|record|customer|member|admin)\w*(\[\w+\])?(\.password|\[.password.\]|\.get\(.password.\))$'}
              - pattern: $_.filter_by(..., password=$PASSWORD, ...)
              - pattern: $_.objects.filter(..., password=$PASSWORD, ...)
              - pattern: $_.objects.get(..., password=$PASSWORD, ...)
          - metavariable-regex: {metavariable: $PASSWORD, regex: '(?i)(?!.*(confirm|repeat|hash|2))'}
          - focus-metavariable: $PASSWORD

  - id: python-account-enumeration
    <<: *search
    message: Sign-in tells a wrong password from an unknown account
    severity: LOW
    metadata:
      cwe: CWE-204
      fix: Give the same answer in both cases.
    patterns:
      - pattern-inside: 'def $VIEW(...): ...'
      - metavariable-regex: {metavariable: $VIEW, regex: '(?i).*(log_?in|sign_?in|forgot|recover)'}
      - pattern-regex: (?i)["'](that |this |the )?((user ?(name)?|account|e-?mail)( address)? (is |was )?(not found|not registered|does ?n.t exist|does not exist)|no (such )?(user|account) (found|with|exists)|unknown (user|account|e-?mail))

  - id: python-mass-assignment
    <<: *taint
    message: A client chooses which fields of a record are set
    severity: MEDIUM
    metadata:
      cwe: CWE-915
      fix: Copy only the fields that this user may change, by name.
    pattern-sources:
      - {<<: *fields, label: VALUE}
      - label: VALUE
        patterns:
          - pattern-either:
              - pattern: 'def $_(..., $PARAM: dict, ...): ...'
              - pattern: 'def $_(..., $PARAM: dict[...], ...): ...'
              - pattern: 'def $_(..., $PARAM: Dict[...], ...): ...'
          - metavariable-regex: {metavariable: $PARAM, regex: (payload|body|updates|changes|patch)$}
          - focus-metavariable: $PARAM
    pattern-sanitizers:
      - *stored
      - *cleaned
      - exact: true
        pattern-either:
          - pattern: '{...}'
          - pattern: '{$_: $_ for $_ in $_ if $_}'
          - pattern: $_.load(...)
          - pattern: $_.validated_data
          - pattern: $_.cleaned_data
    pattern-sinks:
      - requires: VALUE
        patterns:
          - pattern-either:
              - patterns:
                  - pattern: setattr($_, $FIELDS, $_)
                  - pattern-not-inside: 'if <... $FIELDS in $_ ...>: ...'
              - pattern: $_.__dict__.update($FIELDS)
              - patterns:
                  - pattern: $MODEL(..., **$FIELDS)
                  - metavariable-regex: {metavariable: $MODEL, regex: '(?s)(\w+\.)?(?!\w*(Form|Schema|Request|Serializer|Params|Query|In|Create|Update)$)[A-Z]\w+$|.*\.(create|update|create_user)$'}
              - pattern: $_.filter_by(...).update($FIELDS)
              - pattern: '$_.update_one($_, {"$set": $FIELDS}, ...)'
          - focus-metavariable: $FIELDS

  - id: python-role-from-request
    <<: *search
    message: A cookie or a header that the client can write says what its role is
    severity: MEDIUM
    metadata:
      cwe: CWE-807
      fix: Take the role from the signed-in user's record or a signed session.
    patterns:
      - pattern-either:
          - pattern: request.$PART.get($NAME, ...)
          - pattern: request.$PART[$NAME]
      - metavariable-regex: {metavariable: $PART, regex: (cookies|COOKIES|headers|META)$}
      - metavariable-regex: {metavariable: $NAME, regex: '(?i)["''][\w-]*(admin|role|is.staff|superuser|logged.in|authenticated|user.?id)["'']'}
