accounts:
  literal: &literal
    metavariable-regex: {metavariable: $SECRET, regex: '[bru]?("[^"\n]{3,}"|''[^''\n]{3,}'')$'}
  # A NAME that is given the literal SECRET.
  named: &named
    pattern-either:
      - pattern: $NAME = $SECRET
      - pattern: '$NAME: $_ = $SECRET'
      - pattern: '$NAME: $_ = Field($SECRET, ...)'
      - pattern: '$NAME: $_ = Field(..., default=$SECRET, ...)'
      - pattern: $_(..., $NAME=$SECRET, ...)
      - pattern: '{..., $NAME: $SECRET, ...}'
      - pattern: os.getenv($NAME, $SECRET)
      - pattern: os.environ.get($NAME, $SECRET)
      - pattern: os.environ.setdefault($NAME, $SECRET)
      - pattern: os.getenv($NAME) or $SECRET
      - pattern: os.environ.get($NAME) or $SECRET
      - pattern: $_($NAME, default=$SECRET)
      - pattern: env($NAME, $SECRET)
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
          - patterns:
              - pattern-either:
                  - pattern: app.secret_key = $SECRET
                  - pattern: $_.config["SECRET_KEY"] = $SECRET
                  - pattern: $_.config["JWT_SECRET_KEY"] = $SECRET
              - pattern-not-inside: 'if $_: ...'
          - pattern: jwt.encode($_, $SECRET, ...)
          - pattern: jwt.decode($_, $SECRET, ...)
          - pattern: $_.add_middleware($_, ..., secret_key=$SECRET, ...)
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
      - pattern-regex: '(?s)\A(?=.*?(?:(?i:secret|key|_token)|jwt|hmac|AES|Fernet|URLSafe)).*'
      - pattern-either:
          - patterns:
              - *named
              - metavariable-regex:
                  metavariable: $NAME
                  regex: '(?i)([\w.]*\[)?["'']?[\w.]*(secret|(secret|signing|encryption|crypto|private|jwt|aes|hmac|fernet|master|api|access)_?key|secret_key_[a-z]*(hmac|base)\w*|(api|auth|admin|access|secret|service|internal|bot)_token)(_?\d)?["'']?\]?$'
          - pattern: jwt.encode($_, $SECRET, ...)
          - pattern: jwt.decode($_, $SECRET, ...)
          - patterns:
              - pattern: $NAME = $SECRET
              - metavariable-regex: {metavariable: $NAME, regex: '(?i)\w*key$'}
              - metavariable-regex: {metavariable: $SECRET, regex: 'b.{10}'}
          - pattern: hmac.new($SECRET, ...)
          - pattern: AES.new($SECRET, ...)
          - pattern: Fernet($SECRET)
          - pattern: URLSafeTimedSerializer($SECRET, ...)
          - pattern: URLSafeSerializer($SECRET, ...)
      - *literal
      - metavariable-regex: {metavariable: $SECRET, regex: &not-a-label '(?!.([*x.-]+|[/<{$%].*|https?:.*|X-.*|[A-Z]+(_[A-Z]+)+|(?!.*secret)[A-Z][a-z]*( [\w.,!:]+)+|\w+(\.[a-zA-Z_]+){2,}).$)'}
      - pattern-not-regex: &same-word (?i)\b(?!\w*secret)(\w+_\w+)["']?\s*[:=]\s*["']\1["']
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
      - pattern-regex: '(?s)\A(?=.*?(?:(?i:passw|pwd?\b|_pass\b)|(admin|root|guest).:|superuser)).*'
      - pattern-either:
          - patterns:
              - pattern-either:
                  - *named
                  - pattern: $NAME == $SECRET
                  - pattern: $NAME != $SECRET
              - metavariable-regex:
                  metavariable: $NAME
                  regex: '(?i)(?!.*(reset|change|forgot|invalid|wrong|error|msg|label))([\w.]*(\[|\.get\())?["'']?[\w.]*(password|passwd|(?<![a-z])pwd?|_pass)["'']?[\])]?$'
          - patterns:
              - pattern: '$NAME = {..., $USER: $SECRET, ...}'
              - metavariable-regex: {metavariable: $NAME, regex: '(?i)\w*(users|credentials|accounts|passwords)$'}
              - metavariable-regex: {metavariable: $USER, regex: '.(admin|root|guest).$'}
          - pattern: $_.set_password($SECRET)
          - pattern: generate_password_hash($SECRET, ...)
          - pattern: make_password($SECRET)
          - pattern: hash_password($SECRET)
          - pattern: get_password_hash($SECRET)
          - pattern: $_.create_superuser($_, $_, $SECRET)
      - *literal
      - metavariable-regex: {metavariable: $SECRET, regex: *not-a-label}
      - metavariable-regex: {metavariable: $SECRET, regex: '(?!.* |.(Password|[A-Z][a-z]+\.|[A-Z]{3,5}).$)'}
      - pattern-not-regex: *same-word
      - pattern-not-inside: 'class $_(..., Enum, ...): ...'
      - focus-metavariable: $SECRET

  - id: python-seeded-account
    <<: *search
    message: An account is created with a password that is written in the code
    severity: MEDIUM
    metadata:
      cwe: CWE-798
      secret: true
      fix: Ask for the first password at set-up, or make a random one, and store only its hash.
    paths: *not-tests
    patterns:
      - pattern-regex: (?i)\binsert\s+(?:or\s+\w+\s+)?into\s+(?:users?|accounts?|admins?)\s*\(\s*(?:id,\s*)?\w+,\s*password\b[^()]*\)[\s"]*values\s*\(\s*(?:\d+,\s*)?'[\w.@-]+',\s*\K'[^'"{%$\s]{3,}'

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
                  - metavariable-regex: {metavariable: $SQL, constant-propagation: true, regex: '(?is)\W*((insert|update)\b.*password|insert into (users?|accounts?) values)'}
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
          - pattern-regex: '(?s)\A(?=.*?(?:password\W{0,3}[=!]=|[=!]= ?\S*password|(filter|filter_by|get)\([^()]*password ?=)).*'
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

  - id: python-reset-link-from-host
    <<: *search
    message: A password reset link takes its host from the request
    severity: MEDIUM
    metadata:
      cwe: CWE-640
      fix: Build the link from a configured address.
    patterns:
      - pattern-regex: '(?s)\A(?=.*?(?:reset|forgot)).*'
      - pattern-inside: 'def $VIEW(...): ...'
      - metavariable-regex: {metavariable: $VIEW, regex: '.*(reset|forgot)'}
      - pattern-either:
          - pattern: request.host
          - pattern: request.host_url
          - pattern: request.url_root
          - pattern: request.headers.get("=~/^(x-forwarded-)?host$/i", ...)
          - pattern: request.headers["=~/^(x-forwarded-)?host$/i"]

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
          - pattern-regex: '(?s)\A(?=.*?(?:setattr|__dict__|[(,]\s*\*\*(?!kw)|\)\.update\(|update_one)).*'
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

  - id: python-privilege-assignable
    <<: *search
    message: A client can set its own role or staff flag
    severity: MEDIUM
    metadata:
      cwe: CWE-915
      fix: Leave the role out of what a user may send, or make it read-only.
    pattern-either:
      - patterns:
          - pattern-inside: 'def $VIEW(...): ...'
          - metavariable-regex: {metavariable: $VIEW, regex: '(?i)(?!.*admin).*(register|sign_?up|profile)'}
          - pattern-either:
              - pattern: $INPUT.get($FIELD, ...)
              - pattern: $INPUT[$FIELD]
          - metavariable-regex: {metavariable: $INPUT, regex: 'request\.|(\w+_)?(data|body|payload|form)$'}
          - metavariable-regex: {metavariable: $FIELD, regex: '["''](role|admin|is_admin|is_staff|is_superuser)["'']'}
      - patterns:
          - pattern-inside:
              patterns:
                - pattern: |
                    class Meta:
                      ...
                      model = $MODEL
                      ...
                - metavariable-regex: {metavariable: $MODEL, regex: '\w*(User|Account|Profile)$|get_user_model'}
                - pattern-not-regex: read_only
          - pattern-not-inside:
              patterns:
                - pattern: 'class $CLASS(...): ...'
                - metavariable-regex: {metavariable: $CLASS, regex: '.*(Admin|Filter|Table)'}
          - pattern: fields = $FIELDS
          - metavariable-regex: {metavariable: $FIELDS, regex: '(?s).*["''](__all__|is_admin|is_staff|is_superuser)["'']'}

  - id: python-record-of-any-user
    <<: *search
    message: A view needs a sign-in, then loads a record by its id without asking whose it is
    severity: MEDIUM
    metadata:
      cwe: CWE-639
      fix: Look the record up among those of the signed-in user, or check the owner before using it.
    patterns:
      - pattern-regex: '(?s)\A(?=.*?(?:(login|jwt|token|auth)_required|requires?_(auth|login)|current_\w*user|LoginRequiredMixin|not in session)).*'
      - pattern-inside:
          patterns:
            - pattern-either:
                - patterns:
                    - pattern-either:
                        - pattern: |
                            @$GUARD
                            def $_(...): ...
                        - pattern: |
                            @$GUARD(...)
                            def $_(...): ...
                    - metavariable-regex: {metavariable: $GUARD, regex: '(\w+\.)*((login|jwt|token|auth)_required|requires?_(auth|login))(\(\))?$'}
                - patterns:
                    - pattern: 'def $_(..., $_=Depends($GUARD), ...): ...'
                    - metavariable-regex: {metavariable: $GUARD, regex: '(\w+\.)?(get_)?current_(active_)?user$'}
                - pattern: 'class $_(LoginRequiredMixin, View): ...'
                - pattern: |
                    def $_(...):
                      if "..." not in session: ...
                      ...
            - pattern-not-regex: (?:#.*|"""[\s\S]*?"""|["']\w+["'] not in session)(*SKIP)(*FAIL)|request\.user|\bg\.\w|\bsession(\[|\.get\(["'])|\b(current_)?user\b(?!\s*[:=])|(?i:identity|admin|staff|perm|role|owner|authori[sz]|access|\bcan_|passes_test)|(?<!def )\b(?!render|redirect)\w+\(request[,)](?![^\n]*:\n)
      - pattern-either:
          - pattern: get_object_or_404($_, $_=$ID)
          - pattern: $_.objects.get($_=$ID)
          - pattern: $_.query.get($ID)
          - pattern: $_.query.get_or_404($ID)
          - pattern: $_.query.filter_by(id=$ID)
          - pattern: db.get_or_404($_, $ID)
          - pattern: db.session.get($_, $ID)
          - pattern: db.get($_, $ID)
          - pattern: $_.query($_).filter($_.id == $ID)
          - pattern: $_.query($_).get($ID)
          - pattern: select($_).where($_.id == $ID)
          - pattern: $_.objects.filter($_=$ID).delete()
          - pattern: $_.execute("=~/(?i)(select .*|delete) from \w+ where id ?= ?(\?|%s)$/", ($ID,))
      - metavariable-regex: {metavariable: $ID, regex: '(\w+_|\w)?(id|pk)$|request\.'}

  - id: python-open-admin-route
    <<: *search
    message: An administration or debugging route shows no check of who is calling
    severity: MEDIUM
    metadata:
      cwe: CWE-306
      fix: Require an administrator's sign-in, or remove the route.
    patterns:
      - pattern-regex: '(?s)\A(?!.*?(?:before_(app_)?request|dependencies ?=|middleware\(["'']))(?=.*?["''](/api)?(/v\d)?/(admin|debug|internal)).*'
      - pattern: |
          @$_.$VERB($URL, ...)
          def $_(...): ...
      - metavariable-regex: {metavariable: $VERB, regex: (route|get|post|put|patch|delete)$}
      - metavariable-regex: {metavariable: $URL, regex: '["''](/api)?(/v\d)?/(admin|debug|internal)\b'}
      - pattern-not:
          patterns:
            - pattern: 'def $_(...): ...'
            - pattern-either:
                - pattern: |
                    @$OTHER
                    def $_(...): ...
                - pattern: |
                    @$OTHER(...)
                    def $_(...): ...
            - metavariable-regex: {metavariable: $OTHER, regex: '(?!\w+\.(route|get|post|put|patch|delete)\b)'}
      - pattern-not-regex: (?i)(?:#.*|"""[\s\S]*?""")(*SKIP)(*FAIL)|requir|auth|log_?in|(?<!\.)\bsession\b(?! ?[=:)])|current_|\bg\.|token|cookie|header|permi|is_?admin|Depends\((?!get_db)|\b40[13]\b|check_|verify|ensure

  - id: python-timing-compare
    <<: *search
    message: A signature is compared in a way whose timing shows how much of it is right
    severity: LOW
    metadata:
      cwe: CWE-208
      fix: Compare with hmac.compare_digest.
    patterns:
      - pattern-inside: |
          $MAC = <... hmac.new(...) ...>
          ...
      - pattern-either:
          - pattern: $MAC == $_
          - pattern: $_ == $MAC
          - pattern: $MAC != $_
          - pattern: $_ != $MAC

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
