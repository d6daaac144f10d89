sinks:
  command: &command
    patterns:
      - pattern-regex: '(?s)\A.*?(Runtime\b|ProcessBuilder|CommandLine|(?i:"[-/](l?c|command)")).*'
      - pattern-either:
          # One string, which is split into the program and its arguments.
          - patterns:
              - pattern-either:
                  - pattern: Runtime.getRuntime().exec($COMMAND, ...)
                  - pattern: (Runtime $RUNTIME).exec($COMMAND, ...)
                  - pattern: CommandLine.parse($COMMAND)
                  - pattern: new ProcessBuilder($COMMAND, ...)
                  - pattern: (ProcessBuilder $PROCESS).command($COMMAND, ...)
              - metavariable-regex: {metavariable: $COMMAND, regex: '(?!new String\s*\[|List\.of|Arrays\.asList)'}
              - pattern-not-inside: |
                  String[] $COMMAND = {"...", ...};
                  ...
              - pattern-not-inside: |
                  String[] $COMMAND = new String[] {"...", ...};
                  ...
              - pattern-not-inside: |
                  List<String> $COMMAND = $LIST;
                  ...
              - pattern-not-inside:
                  patterns:
                    - pattern: |
                        $COMMAND = $LIST;
                        ...
                    - metavariable-regex: {metavariable: $LIST, regex: '(List\.of|Arrays\.asList)\("|new (Array|Linked)List|new String\[\]\s*\{\s*"'}
          # The script of a shell, however the list of arguments is written.
          - patterns:
              - pattern-either:
                  - pattern: new ProcessBuilder(..., $SHELL, $FLAG, ..., $COMMAND, ...)
                  - pattern: $PROCESS.command(..., $SHELL, $FLAG, $COMMAND, ...)
                  - pattern: Arrays.asList($SHELL, $FLAG, $COMMAND, ...)
                  - pattern: List.of($SHELL, $FLAG, $COMMAND, ...)
                  - pattern: new String[] {$SHELL, $FLAG, $COMMAND, ...}
                  - pattern: String[] $ARGUMENTS = {$SHELL, $FLAG, $COMMAND, ...};
              - metavariable-regex: {metavariable: $SHELL, regex: '(?i)"(.*/)?((ba|z|da)?sh|cmd|powershell|pwsh)(\.exe)?"|\w*shell'}
              - metavariable-regex: {metavariable: $FLAG, regex: '(?i)"[-/](l?c|command)"'}
          - pattern: |
              $ARGUMENTS.add("-c");
              $ARGUMENTS.add($COMMAND);
      - focus-metavariable: $COMMAND
  script: &script
    patterns:
      - pattern-regex: '(?s)\A.*?(ScriptEngine|Groovy|Eval\.me|Interpreter|"js"|getEngineByName).*'
      - pattern-either:
          - pattern: (ScriptEngine $ENGINE).eval($CODE, ...)
          - pattern: $MANAGER.getEngineByName(...).eval($CODE, ...)
          - pattern: (GroovyShell $ENGINE).evaluate($CODE, ...)
          - pattern: (GroovyShell $ENGINE).parse($CODE, ...)
          - pattern: new GroovyShell(...).evaluate($CODE, ...)
          - pattern: (GroovyClassLoader $ENGINE).parseClass($CODE, ...)
          - pattern: Eval.me($CODE)
          - pattern: (Interpreter $ENGINE).eval($CODE)
          - pattern: (PythonInterpreter $ENGINE).exec($CODE)
          - pattern: (Context $ENGINE).eval("js", $CODE)
      - focus-metavariable: $CODE
  expression: &expression
    patterns:
      - pattern-regex: '(?s)\A.*?(parseExpression|parseRaw|Ognl|MVEL|ELProcessor|Jexl|createValueExpression).*'
      - pattern-either:
          - pattern: (ExpressionParser $PARSER).parseExpression($CODE, ...)
          - pattern: (SpelExpressionParser $PARSER).parseExpression($CODE, ...)
          - pattern: (SpelExpressionParser $PARSER).parseRaw($CODE)
          - pattern: new SpelExpressionParser(...).parseExpression($CODE, ...)
          - pattern: Ognl.getValue($CODE, ...)
          - pattern: MVEL.eval($CODE, ...)
          - pattern: MVEL.compileExpression($CODE, ...)
          - pattern: (ELProcessor $PARSER).eval($CODE)
          - pattern: (JexlEngine $PARSER).createExpression($CODE)
          - pattern: (JexlEngine $PARSER).createScript($CODE)
          - pattern: $FACTORY.createValueExpression($CONTEXT, $CODE, $TYPE)
      - pattern-not-inside: |
          $RETURNS $NAME(...) { ... SimpleEvaluationContext.$BUILDER(...); ... }
      - focus-metavariable: $CODE

rules:
  - id: java-command-injection
    message: Request data is part of a command line
    severity: CRITICAL
    languages: [java]
    metadata: &command-advice
      cwe: CWE-78
      fix: Give ProcessBuilder a fixed program and each value as an argument of its own, with no shell.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: *strict
    pattern-sinks: [*command]

  - id: java-command-built
    message: A command line is put together from a variable
    severity: MEDIUM
    languages: [java]
    metadata: *command-advice
    mode: taint
    options: *options
    pattern-sources:
      - *request
      - *text-parameter
      - patterns:
          - pattern: '"..." + $RIGHT'
          - pattern-not: '"..." + "..."'
          - metavariable-regex: {metavariable: $RIGHT, regex: *variable}
    pattern-propagators: *propagators
    pattern-sanitizers: *lenient
    pattern-sinks: [*command]

  - id: java-code-injection
    message: Request data is run as a script
    severity: CRITICAL
    languages: [java]
    metadata: &script-advice
      cwe: CWE-94
      fix: Keep the script fixed and hand it values through its bindings.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: *strict
    pattern-sinks: [*script]

  - id: java-code-from-caller
    message: Text from a caller is run as a script
    severity: MEDIUM
    languages: [java]
    metadata: *script-advice
    mode: taint
    options: *options
    pattern-sources: [*request, *parameter]
    pattern-propagators: *propagators
    pattern-sanitizers: *lenient
    pattern-sinks: [*script]

  - id: java-expression-injection
    message: Request data is evaluated as SpEL, OGNL or another expression language
    severity: CRITICAL
    languages: [java]
    metadata: &expression-advice
      cwe: CWE-917
      fix: Keep the expression fixed and pass values as variables. If users must write SpEL, evaluate it in a SimpleEvaluationContext.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: *strict
    pattern-sinks: [*expression]

  - id: java-expression-from-caller
    message: Text from a caller is evaluated as SpEL, OGNL or another expression language
    severity: MEDIUM
    languages: [java]
    metadata: *expression-advice
    mode: taint
    options: *options
    pattern-sources: [*request, *text-parameter]
    pattern-propagators: *propagators
    pattern-sanitizers: *lenient
    pattern-sinks: [*expression]

  - id: java-template-injection
    message: Request data is compiled as a template
    severity: HIGH
    languages: [java]
    metadata:
      cwe: CWE-1336
      fix: Load a fixed template and pass the value in its model.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: *strict
    pattern-sinks:
      - patterns:
          - pattern-regex: '(?s)\A.*?(Velocity|new Template\(|TemplateLoader|TemplateEngine|Jinjava|getLiteralTemplate|compileInline).*'
          - pattern-either:
              - pattern: Velocity.evaluate($CONTEXT, $OUT, $TAG, $TEMPLATE)
              - pattern: (VelocityEngine $ENGINE).evaluate($CONTEXT, $OUT, $TAG, $TEMPLATE)
              - pattern: new Template($TITLE, $TEMPLATE, (Configuration $ENGINE), ...)
              - pattern: new Template($TITLE, new StringReader($TEMPLATE), ...)
              - pattern: (StringTemplateLoader $ENGINE).putTemplate($TITLE, $TEMPLATE)
              - pattern: (TemplateEngine $ENGINE).process($TEMPLATE, ...)
              - pattern: (SpringTemplateEngine $ENGINE).process($TEMPLATE, ...)
              - pattern: (Jinjava $ENGINE).render($TEMPLATE, ...)
              - pattern: $ENGINE.getLiteralTemplate($TEMPLATE)
              - pattern: $ENGINE.compileInline($TEMPLATE)
          - focus-metavariable: $TEMPLATE

  - id: java-jndi-injection
    message: Request data is looked up in JNDI, which can load remote code
    severity: CRITICAL
    languages: [java]
    metadata:
      cwe: CWE-74
      fix: Look up only names from a fixed list.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers: *strict
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: (Context $JNDI).lookup($ADDRESS)
              - pattern: (InitialContext $JNDI).lookup($ADDRESS)
              - pattern: (JndiTemplate $JNDI).lookup($ADDRESS, ...)
              - pattern: new InitialContext(...).lookup($ADDRESS)
              - pattern: InitialContext.doLookup($ADDRESS)
          - pattern-not: $ANY.lookup("..." + $REST)
          - focus-metavariable: $ADDRESS

  - id: java-reflection
    message: Request data names a class or a method to load
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-470
      fix: Map the allowed names to classes or methods in code.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers: *strict
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: Class.forName($TARGET, ...)
              - pattern: $LOADER.loadClass($TARGET)
              - pattern: $LOADER.getDeclaredMethod($TARGET, ...)
              - pattern: $LOADER.getClass().getMethod($TARGET, ...)
          - focus-metavariable: $TARGET

  - id: java-regex-injection
    message: Request data is compiled as a regular expression
    severity: MEDIUM
    languages: [java]
    metadata:
      cwe: CWE-1333
      fix: Pass the value through Pattern.quote.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless, *doubtful]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: Pattern.compile($REGEX, ...)
              - pattern: Pattern.matches($REGEX, ...)
          - focus-metavariable: $REGEX
