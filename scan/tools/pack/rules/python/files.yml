files:
  file: &file
    patterns:
      - pattern-regex: '(?s)\A(?=.*?(?:\bopen\(|send_f|FileResponse|os\.(re|unl|rmd|listd|scand)|shutil|\.(read|write)_(text|bytes)|\.unlink|\.iterdir|\.save\([^)])).*'
      - pattern-either:
          - patterns:
              - pattern: $OPEN($PATH, ...)
              - metavariable-regex:
                  metavariable: $OPEN
                  regex: '((io|codecs|aiofiles|os)\.)?open$|(\w+\.)?(send_file|FileResponse)$|os\.(remove|unlink|rmdir|listdir|scandir|rename)$|shutil\.(rmtree|copy2?|copyfile|copytree|move)$'
          # It takes an open file too.
          - patterns:
              - pattern: gzip.open($PATH, ...)
              - metavariable-regex: {metavariable: $PATH, regex: '(?i).*(path|name|\+|f["''])'}
          - pattern: send_from_directory($PATH, $_, ...)
          - pattern: FileResponse(..., path=$PATH, ...)
          - pattern: shutil.copy($_, $PATH)
          - pattern: shutil.copyfile($_, $PATH)
          - pattern: shutil.move($_, $PATH)
          - patterns:
              - pattern: $PATH.$USE(...)
              - metavariable-regex: {metavariable: $USE, regex: ((read|write)_(text|bytes)|unlink|iterdir)$}
          - patterns:
              - pattern: $PATH.open(...)
              - metavariable-regex: {metavariable: $PATH, regex: '\w*(path|target|dest\w*)$|\(.* / '}
          - patterns:
              - pattern: $UPLOAD.save($PATH)
              - metavariable-regex: {metavariable: $UPLOAD, regex: '(?i)f$|.*(file|upload|image|img|photo|avatar|pic|attachment|doc)(?!.*storage)'}
              - pattern-not: $_.save($_.stream)
      - pattern-not-inside: |
          $PATH = open(...)
          ...
      - focus-metavariable: $PATH
  basename: &basename
    exact: true
    pattern-either:
      - patterns:
          - pattern: $STRIP(...)
          - metavariable-regex: {metavariable: $STRIP, regex: '(.*\.)?(secure_filename|basename|safe_join|get_valid_filename|slugify|read|BytesIO|StringIO|mkstemp|NamedTemporaryFile)$'}
      - pattern: $_.name
      - pattern: $_.suffix
      - pattern: $_.stem
      - pattern: os.path.splitext(...)[$_]
      - pattern: $_.rsplit(".", 1)[$_]
      - pattern: $_.split(...)[-1]
  contained: &contained
    by-side-effect: true
    patterns:
      - pattern-either:
          - pattern: $PATH.startswith(...)
          - pattern: str($PATH).startswith(...)
          - pattern: os.path.$_($PATH).startswith(...)
          - pattern: $PATH.is_relative_to(...)
          - pattern: $PATH.resolve().is_relative_to(...)
          - pattern: $PATH.relative_to(...)
          - pattern: $_ in $PATH.parents
          - pattern: $_ not in $PATH.parents
          - pattern: os.path.commonpath([..., $PATH, ...])
          - pattern: '".." in $PATH'
          - pattern: '"../" in $PATH'
      - focus-metavariable: $PATH
  fetch: &fetch
    patterns:
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: requests.$VERB($URL, ...)
                  - pattern: httpx.$VERB($URL, ...)
                  - pattern: requests.$VERB(..., url=$URL, ...)
                  - pattern: httpx.$VERB(..., url=$URL, ...)
                  - pattern: requests.Session().$VERB($URL, ...)
                  - patterns:
                      - pattern: $CLIENT.$VERB($URL, ...)
                      - pattern-either:
                          - pattern-inside: 'with httpx.$_(...) as $CLIENT: ...'
                          - pattern-inside: 'with aiohttp.ClientSession(...) as $CLIENT: ...'
                          - pattern-inside: 'with requests.Session() as $CLIENT: ...'
                          - pattern-inside: |
                              $CLIENT = requests.Session()
                              ...
                          - pattern-inside: |
                              $CLIENT = httpx.Client(...)
                              ...
                          - pattern-inside: |
                              $CLIENT = httpx.AsyncClient(...)
                              ...
              - metavariable-regex: {metavariable: $VERB, regex: (get|post|put|patch|delete|head)$}
          - pattern: requests.request($_, $URL, ...)
          - pattern: httpx.request($_, $URL, ...)
          - pattern: httpx.stream($_, $URL, ...)
          - pattern: urllib3.PoolManager(...).request($_, $URL, ...)
          - pattern: $_.urlopen($URL, ...)
          - pattern: urlopen($URL, ...)
          - pattern: urllib.request.urlretrieve($URL, ...)
          - pattern: http.client.HTTPConnection($URL, ...)
          - pattern: http.client.HTTPSConnection($URL, ...)
          - pattern: $_.AsyncHTTPClient().fetch($URL, ...)
          - patterns:
              - pattern-regex: '(?s)\A(?=.*?HTTPClient\().*'
              - pattern: $CLIENT.fetch($URL, ...)
              - metavariable-regex: {metavariable: $CLIENT, regex: '(?i).*(client|http)(\(\))?$'}
      - focus-metavariable: $URL
  # A URL whose start is fixed: what follows cannot choose the host.
  anchored: &anchored
    exact: true
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: $START + $_
              - pattern: $START % $_
              - pattern: $START.format(...)
          - metavariable-regex: {metavariable: $START, regex: '(?s)f?["''](https?://[\w.:-]+[/?]|/\w|\w+/|[?#]|\{([A-Z_]+|[\w.]*(settings|config|self|base|api)[\w.]*|[\w.]*(config|environ)(\[[^\]]+\]|\.get\([^()]+\))|os\.getenv\([^()]+\))\}[/?])|[A-Z_]+\b|(settings|config)\.|[\w.]*(config|environ)(\[|\.get\()|os\.getenv\(|self\.\w*(base|api)'}
      - patterns:
          - pattern: f"..."
          - pattern-regex: '(?s)f["'']{1,3}(https?://[\w.:-]+[/?]|/\w|\w+/|[?#]|\{([A-Z_]+|[\w.]*(settings|config|self|base|api)[\w.]*|[\w.]*(config|environ)(\[[^\]]+\]|\.get\([^()]+\))|os\.getenv\([^()]+\))\}).*?["''](?![\]\w])'
      - pattern: $_.Request("...", ...)
  # What follows the host, wherever the host came from.
  after-host: &after-host
    pattern-either:
      - pattern-regex: \bf(["'])(?:https?://)?(?:\{[^{}]*\}|[\w.:-])+(?<!:)[/?](?!/)\K(?:\{[^{}]*\}|(?!\1).)+
      - patterns:
          - pattern: $START + $REST
          - metavariable-regex: {metavariable: $START, regex: '(?s).*\+\s*["''][/?](?!/)'}
          - focus-metavariable: $REST
      - patterns:
          - pattern-either:
              - pattern: $START.format($_, ..., $REST, ...)
              - pattern: $START % ($_, ..., $REST, ...)
          - metavariable-regex: {metavariable: $START, regex: '["''](https?://)?(\{0?\}|%s)[/?](?!/)'}
          - focus-metavariable: $REST
rules:
  - id: python-path-traversal
    <<: *direct
    message: Request data chooses the path of a file
    severity: HIGH
    metadata: &path
      cwe: CWE-22
      fix: Reduce the value to a bare name with secure_filename, or resolve the path and check that it stays inside the intended folder.
    pattern-sources: [{<<: *fields, label: VALUE}]
    pattern-sanitizers:
      - *validated
      - *checked
      - *basename
      - *contained
    pattern-sinks: [{<<: *file, requires: VALUE}]

  - id: python-path-from-variable
    <<: *taint
    message: A file's path includes a name that may come from a client
    severity: MEDIUM
    metadata: *path
    paths: *not-tooling
    pattern-sources:
      - *request
      - *likely
      - label: NAME
        patterns:
          - pattern: 'def $_(..., $PARAM, ...): ...'
          - metavariable-regex: {metavariable: $PARAM, regex: '(\w*_)?(file_?name|fname)$|(rel|relative|requested|user|file|sub)?_?path$|(doc|document|report|attachment|export|asset|image|log|backup|page)_name$|(name|file)$'}
          - focus-metavariable: $PARAM
      - {label: NAME, pattern-either: [pattern: $_.filename, pattern: $_.namelist(), pattern: $_.getmembers()]}
      - label: JOINED
        requires: NAME
        exact: true
        patterns:
          - pattern-either:
              - pattern: os.path.join($_, ..., $PART)
              - pattern: $_.joinpath($PART)
              - pattern: $_ / $PART
              - pattern: $_ + $PART
              - patterns:
                  - patterns: [pattern: 'f"...{$PART}..."', focus-metavariable: $PART]
                  - pattern-regex: /\{[^{}]+\}
          - focus-metavariable: $PART
    pattern-sanitizers: [*harmless, *stored, *cleaned, *validated, *basename, *contained]
    pattern-sinks:
      - {<<: *file, requires: VALUE or JOINED}

  - id: python-archive-extraction
    <<: *search
    message: A tar archive is unpacked without checking where its members go
    severity: MEDIUM
    metadata:
      cwe: CWE-22
      fix: Pass filter="data", which refuses members that leave the folder.
    patterns:
      - pattern-either:
          - pattern: tarfile.open(...).extractall(...)
          - pattern: shutil.unpack_archive(...)
          - patterns:
              - pattern-either:
                  - pattern: $TAR.extractall(...)
                  - pattern: $TAR.extract(...)
              - pattern-either:
                  - pattern-inside: 'with tarfile.$_(...) as $TAR: ...'
                  - pattern-inside: |
                      $TAR = tarfile.$_(...)
                      ...
      - pattern-not: $_(..., filter="data", ...)
      - pattern-not: $_(..., filter="tar", ...)
      - pattern-not: $_(..., filter=tarfile.data_filter, ...)
      - pattern-not: $_(..., members=$_, ...)

  - id: python-unchecked-upload
    <<: *search
    message: An uploaded file is stored under its own name with no check of its type
    severity: MEDIUM
    metadata:
      cwe: CWE-434
      fix: Accept only a list of extensions, and store the file under a name of your own outside the served folders.
    patterns:
      - pattern-either:
          - patterns:
              - pattern-inside: |
                  $UPLOAD = <... request.files ...>
                  ...
              - pattern: $UPLOAD.save(...)
          - patterns:
              - pattern-inside: |
                  $UPLOAD = <... request.FILES ...>
                  ...
              - pattern-either:
                  - pattern: $_.save(<... $UPLOAD.name ...>, $UPLOAD)
                  - pattern: $UPLOAD.chunks()
          - patterns:
              - pattern-inside: 'def $_(..., $UPLOAD: UploadFile, ...): ...'
              - pattern-either:
                  - pattern: shutil.copyfileobj($UPLOAD.file, ...)
                  - pattern: open($_, "wb")
                  - pattern: $_.write_bytes(...)
      - pattern-not-inside:
          patterns:
            - pattern: |
                def $_(...):
                  ...
                  if $TEST: ...
                  ...
            - metavariable-regex: {metavariable: $TEST, regex: '(?is).*(allow|valid|\bext\b|extension|suffix|endswith|content_type|mime)'}

  - id: python-world-writable
    <<: *search
    message: A file is made writable by every user of the machine
    severity: MEDIUM
    metadata:
      cwe: CWE-732
      fix: Give write access to the owner only, as with 0o600 or 0o755.
    patterns:
      - pattern: $_.chmod(..., $MODE)
      - metavariable-regex: {metavariable: $MODE, regex: '0o?[0-7]{2}[2367]$'}

  - id: python-temporary-name
    <<: *search
    message: A temporary name is chosen without creating the file, so another user can take it
    severity: LOW
    metadata:
      cwe: CWE-377
      fix: Use tempfile.NamedTemporaryFile or tempfile.mkstemp.
    pattern: tempfile.mktemp(...)

  - id: python-ssrf
    <<: *direct
    message: Request data chooses the address that the server fetches
    severity: HIGH
    metadata: &ssrf
      cwe: CWE-918
      fix: Accept only hosts from a fixed list, or refuse private addresses after resolving the name, and do not follow redirects.
    pattern-sources: [*request]
    pattern-sanitizers:
      - *numeric
      - *validated
      - *checked
      - *anchored
      - *after-host
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: urlparse($URL)
              - pattern: urlsplit($URL)
              - pattern: $_.urlparse($URL)
              - pattern: $_.urlsplit($URL)
              - pattern: $URL.startswith(...)
          - focus-metavariable: $URL
    pattern-sinks: [{<<: *fetch, requires: VALUE}]

  - id: python-fetch-from-variable
    <<: *taint
    message: The server fetches an address that may come from a client
    severity: MEDIUM
    metadata: *ssrf
    pattern-sources:
      - *request
      - *likely
      - label: VALUE
        patterns:
          - pattern: 'def $_(..., $PARAM, ...): ...'
          - metavariable-regex: {metavariable: $PARAM, regex: '(?!base|api)\w*(url|uri|link|target|webhook|callback|endpoint)$'}
          - focus-metavariable: $PARAM
      - label: VALUE
        patterns:
          - pattern: $_.$ADDRESS
          - metavariable-regex: {metavariable: $ADDRESS, regex: (webhook|callback|target|source|feed|remote)_url$}
      - label: VALUE
        patterns:
          - pattern: $RECORD.url
          - metavariable-regex: {metavariable: $RECORD, regex: '\w*(hook|feed|subscription|integration|payload|body)$'}
    pattern-sanitizers: [*harmless, *cleaned, *validated, *anchored, *after-host]
    pattern-sinks: [{<<: *fetch, requires: VALUE}]

  - id: python-open-redirect
    <<: *taint
    message: Request data chooses where the browser is sent
    severity: MEDIUM
    metadata:
      cwe: CWE-601
      fix: Redirect only to a path of your own site; Django has url_has_allowed_host_and_scheme for the check.
    pattern-sources: [*request, *likely]
    pattern-sanitizers:
      - *harmless
      - *stored
      - *cleaned
      - *validated
      - *checked
      - *anchored
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: urlparse($URL)
              - pattern: urlsplit($URL)
              - pattern: url_parse($URL)
              - pattern: not $URL or <... $_($URL).netloc ...>
              - pattern: $URL and <... $_($URL).netloc ...>
              - pattern: $_.urlparse($URL)
              - pattern: $_.urlsplit($URL)
          # Parsing the request's own address is how its query is read, and no check.
          - metavariable-regex: {metavariable: $URL, regex: '(?!self\.path$)'}
          - focus-metavariable: $URL
      - exact: true
        patterns:
          - pattern: $ROUTE(...)
          - metavariable-regex: {metavariable: $ROUTE, regex: '(?s)(.*\.)?(url_for|url_path_for|reverse\w*|urlencode|\w+_url|\w+_location|\w*redirect_\w+|url|save)$'}
      - exact: true
        patterns:
          - pattern: $RECORD.$LINK
          - metavariable-regex: {metavariable: $LINK, regex: '(\w+_)?path$'}
          - metavariable-regex: {metavariable: $RECORD, regex: '(?!self$)\w+$'}
    pattern-sinks:
      - requires: VALUE
        patterns:
          - pattern-regex: '(?s)\A(?=.*?(?:redirect\(|Redirect|HTTP(Found|See|Moved)|Location|get_(success|redirect)_url)).*'
          - pattern-either:
              - patterns:
                  - pattern-either:
                      - pattern: $REDIRECT($URL, ...)
                      - pattern: $REDIRECT(..., url=$URL, ...)
                      - pattern: $REDIRECT(..., location=$URL, ...)
                  - metavariable-regex: {metavariable: $REDIRECT, regex: '(\w+\.)*(redirect|RedirectResponse|HttpResponse(Permanent)?Redirect|HTTP(Found|SeeOther|TemporaryRedirect|MovedPermanently))$'}
              - pattern: $_["Location"] = $URL
              - pattern: self.send_header("Location", $URL)
              - pattern: self.set_header("Location", $URL)
              - patterns:
                  - pattern: return $URL
                  - pattern-inside: 'def $NEXT(self, ...): ...'
                  - metavariable-regex: {metavariable: $NEXT, regex: get_(success|redirect)_url$}
          - focus-metavariable: $URL
