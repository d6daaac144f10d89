execution:
  shell: &shell
    requires: VALUE
    patterns:
      - pattern-either:
          - pattern: os.system($COMMAND)
          - pattern: os.popen($COMMAND, ...)
          - pattern: subprocess.getoutput($COMMAND, ...)
          - pattern: subprocess.getstatusoutput($COMMAND, ...)
          - pattern: commands.getoutput($COMMAND)
          - pattern: commands.getstatusoutput($COMMAND)
          - pattern: subprocess.$_($COMMAND, ..., shell=True, ...)
          - pattern: subprocess.$_(..., args=$COMMAND, ..., shell=True, ...)
          - pattern: asyncio.create_subprocess_shell($COMMAND, ...)
          - pattern: $_.exec_command($COMMAND, ...)
      - focus-metavariable: $COMMAND
  # An argument list is a shell's script when it names a shell and its -c.
  shell-name: &shell-name
    label: SHELL
    pattern-regex: '["''](/usr)?(/bin/)?(sh|bash|zsh|dash|cmd|powershell)(\.exe)?["'']'
  shell-flag: &shell-flag
    label: SCRIPT
    pattern-regex: '["''](-l?c|/[cC]|-Command)["'']'
  argv: &argv
    requires: VALUE and SHELL and SCRIPT
    patterns:
      - pattern: subprocess.$_($COMMAND, ...)
      - pattern-not: subprocess.$_([$_, $_, "...", ...], ...)
      - focus-metavariable: $COMMAND
  quoted: &quoted
    exact: true
    pattern-either:
      - pattern: shlex.quote(...)
      - pattern: shlex.join(...)
      - pattern: pipes.quote(...)
  code: &code
    patterns:
      - pattern-either:
          - pattern: eval($CODE, ...)
          - pattern: exec($CODE, ...)
          - pattern: builtins.eval($CODE, ...)
          - pattern: builtins.exec($CODE, ...)
          - pattern: ImageMath.eval($CODE, ...)
          - pattern: pandas.eval($CODE, ...)
          - pattern: sympy.sympify($CODE, ...)
      - pattern-not: $_("...", ...)
      - focus-metavariable: $CODE
  template: &template
    patterns:
      - pattern-either:
          - pattern: render_template_string($SOURCE, ...)
          - pattern: flask.render_template_string($SOURCE, ...)
          - pattern: jinja2.Template($SOURCE, ...)
          - pattern: django.template.Template($SOURCE, ...)
          - pattern: mako.template.Template($SOURCE, ...)
          - pattern: tornado.template.Template($SOURCE, ...)
          - pattern: bottle.SimpleTemplate($SOURCE, ...)
          - patterns:
              - pattern: $ENGINE.from_string($SOURCE, ...)
              - metavariable-regex: {metavariable: $ENGINE, regex: '(?is)(?!.*sandbox).*(env|jinja|engine|template)'}
              - pattern-not-inside: |
                  $ENGINE = jinja2.sandbox.$_(...)
                  ...
      - focus-metavariable: $SOURCE
  loader: &loader
    patterns:
      - pattern-either:
          - patterns:
              - pattern-either:
                  - pattern: pickle.$LOAD($DATA, ...)
                  - pattern: cPickle.$LOAD($DATA, ...)
                  - pattern: _pickle.$LOAD($DATA, ...)
                  - pattern: dill.$LOAD($DATA, ...)
                  - pattern: cloudpickle.$LOAD($DATA, ...)
                  - pattern: marshal.$LOAD($DATA, ...)
                  - pattern: jsonpickle.$LOAD($DATA, ...)
              - metavariable-regex: {metavariable: $LOAD, regex: '(loads?|decode|Unpickler)$'}
          - pattern: pandas.read_pickle($DATA, ...)
          - pattern: numpy.load($DATA, ..., allow_pickle=True, ...)
          - pattern: torch.load($DATA, ..., weights_only=False, ...)
          - pattern: yaml.unsafe_load($DATA)
          - pattern: yaml.unsafe_load_all($DATA)
          - pattern: yaml.load($DATA)
          - pattern: yaml.load_all($DATA)
          - patterns:
              - pattern-either:
                  - pattern: yaml.$_($DATA, $LOADER)
                  - pattern: yaml.$_($DATA, Loader=$LOADER)
              - metavariable-regex: {metavariable: $LOADER, regex: '(yaml\.)?C?(Unsafe)?Loader$'}
      - pattern-not-inside: |
          yaml = YAML(...)
          ...
      - focus-metavariable: $DATA
rules:
  - id: python-command-injection
    <<: *direct
    message: Request data is put into a shell command
    severity: CRITICAL
    metadata: &command
      cwe: CWE-78
      fix: Run a fixed program with a list of arguments and no shell, or pass each value through shlex.quote.
    pattern-sources: [*request, *shell-name, *shell-flag]
    pattern-sanitizers: [*numeric, *validated, *checked]
    pattern-sinks: [*shell, *argv]

  - id: python-command-built-from-strings
    <<: *taint
    message: A command is built from a variable that is not quoted
    severity: MEDIUM
    metadata: *command
    pattern-sources:
      - *outside
      - *attribute
      - *shell-name
      - *shell-flag
      - {<<: *fields, label: REQUEST}
      - label: VALUE
        patterns:
          - pattern: $GET(...)
          - metavariable-regex: {metavariable: $GET, regex: '(\w+\.)?(get|read)_'}
    pattern-sanitizers: [*harmless, *allowed, *quoted]
    pattern-sinks:
      - *shell
      - *argv
      - requires: REQUEST
        patterns:
          - pattern-either:
              - pattern: subprocess.$_($COMMAND.split(...), ...)
              - pattern: subprocess.$_(shlex.split($COMMAND), ...)
              - pattern: subprocess.$_([$COMMAND, ...], ...)
              - pattern: os.execv($COMMAND, ...)
              - pattern: os.execvp($COMMAND, ...)
          - focus-metavariable: $COMMAND

  - id: python-code-injection
    <<: *direct
    message: Request data is run as code
    severity: CRITICAL
    metadata: &code-notes
      cwe: CWE-94
      fix: Parse the value with json.loads or ast.literal_eval, and never pass it to eval or exec.
    pattern-sources: [*request]
    pattern-sanitizers: [*numeric, *validated, *checked]
    pattern-sinks: [{<<: *code, requires: VALUE}]

  - id: python-dynamic-code
    <<: [*search, *code]
    message: A string that is not constant is run as code
    severity: MEDIUM
    metadata: *code-notes

  - id: python-unsafe-reflection
    <<: *taint
    message: Request data chooses the module or function to run
    severity: MEDIUM
    metadata:
      cwe: CWE-470
      fix: Look the name up in a fixed table of what may be called.
    pattern-sources: [*request, *likely]
    pattern-sanitizers: [*harmless, *stored, *validated, *checked]
    pattern-sinks:
      - requires: VALUE
        patterns:
          - pattern-either:
              - pattern: importlib.import_module($NAME, ...)
              - pattern: __import__($NAME, ...)
              - pattern: import_string($NAME)
              - pattern: getattr($_, $NAME, ...)(...)
              - pattern: globals()[$NAME]
              - pattern: globals().get($NAME, ...)
          - focus-metavariable: $NAME

  - id: python-template-injection
    <<: *direct
    message: Request data becomes part of a template's source
    severity: CRITICAL
    metadata: &template-notes
      cwe: CWE-1336
      fix: Keep the template constant and pass the value to it as a variable. Escaping HTML does not help.
    pattern-sources:
      - *request
      - {label: VALUE, pattern-either: [pattern: request.url, pattern: request.path, pattern: request.full_path]}
    pattern-sanitizers: [*numeric, *validated, *checked]
    pattern-sinks: [{<<: *template, requires: VALUE}]

  - id: python-template-built-from-strings
    <<: *taint
    message: A template's source comes from a variable
    severity: MEDIUM
    metadata: *template-notes
    pattern-sources:
      - *outside
      - {label: VALUE, exact: true, pattern-either: [pattern: '"..." % $_', pattern: '"...".format(...)', pattern: 'f"...{$_(...)}..."']}
    pattern-sanitizers: [*harmless, {exact: true, pattern-either: [pattern: open(...), pattern: $_.read_text(...)]}]
    pattern-sinks: [{<<: *template, requires: VALUE}]

  - id: python-deserialisation
    <<: *direct
    message: Request data is loaded by a deserialiser that can run code
    severity: CRITICAL
    metadata: &loader-notes
      cwe: CWE-502
      fix: Use json.loads or yaml.safe_load for anything that another party can write.
    pattern-sources: [*request]
    pattern-sanitizers: [*validated]
    pattern-sinks: [{<<: *loader, requires: VALUE}]

  - id: python-unsafe-deserialiser
    <<: [*search, *loader]
    message: This deserialiser runs code that its input names
    severity: MEDIUM
    metadata: *loader-notes

  - id: python-xml-external-entities
    <<: *search
    message: An XML parser is set to resolve external entities
    severity: MEDIUM
    metadata: &xml
      cwe: CWE-611
      fix: Leave entities and DTD loading off, or parse with defusedxml.
    pattern-either:
      - pattern: $_(..., resolve_entities=True, ...)
      - patterns:
          - pattern-either:
              - pattern: $_.XMLParser(..., load_dtd=True, ...)
              - pattern: $_.XMLParser(..., no_network=False, ...)
          - pattern-not: $_(..., resolve_entities=False, ...)
      - patterns:
          - pattern: $_.setFeature($FEATURE, True)
          - metavariable-regex: {metavariable: $FEATURE, regex: '.*external[_-](ges|pes|general|parameter)'}

  - id: python-xml-from-request
    <<: *taint
    message: Request data is parsed by lxml, which resolves external entities before version 5
    severity: MEDIUM
    metadata: *xml
    pattern-sources: [*request, *likely]
    pattern-sanitizers: [*stored]
    pattern-sinks:
      - requires: VALUE
        patterns:
          - pattern-either:
              - pattern: lxml.etree.fromstring($XML)
              - pattern: lxml.etree.parse($XML)
              - pattern: lxml.etree.XML($XML)
          - focus-metavariable: $XML

  - id: python-xml-entity-expansion
    <<: *taint
    message: Request data is parsed as XML with no limit of its own on entity expansion
    severity: LOW
    metadata:
      cwe: CWE-776
      fix: Parse with defusedxml; the standard parsers are only as safe as the Expat that they were built with.
    pattern-sources: [*request]
    pattern-sinks:
      - requires: VALUE
        patterns:
          - pattern-either:
              - pattern: xml.etree.ElementTree.fromstring($XML)
              - pattern: xml.etree.ElementTree.parse($XML)
              - pattern: xml.dom.minidom.parseString($XML)
          - focus-metavariable: $XML

  - id: python-regex-from-request
    <<: *taint
    message: Request data is used as a regular expression
    severity: MEDIUM
    metadata:
      cwe: CWE-1333
      fix: Pass the value through re.escape, or search for it as plain text.
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless, *stored, {exact: true, pattern: re.escape(...)}]
    pattern-sinks:
      - requires: VALUE
        patterns:
          - pattern-regex: '(?s)\A(?=.*?(?:\bre\.\w+\(\s*(?!r?["''][^"'']*["'']\s*[,)])\S)).*'
          - pattern: re.$MATCH($REGEX, ...)
          - metavariable-regex: {metavariable: $MATCH, regex: '(?!escape)'}
          - focus-metavariable: $REGEX

  - id: python-regex-backtracking
    <<: *search
    message: A regular expression repeats a repetition, and can take exponential time
    severity: MEDIUM
    metadata:
      cwe: CWE-1333
      fix: Rewrite it so that a text can match in only one way, and limit the input's length.
    patterns:
      - pattern: re.$_($REGEX, ...)
      - metavariable-regex:
          metavariable: $REGEX
          constant-propagation: true
          regex: '.*(?<!\\)\((\?:)?\(?(\[[^\]]+\]|\\\w|[\w.])\)?[+*]\)?((\[[^\]]+\]|\\.|[\w. -])[?*])*\)([+*]|\{\d+,\})'
