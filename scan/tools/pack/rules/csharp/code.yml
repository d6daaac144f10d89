sinks:
  program: &program
    patterns:
      - pattern-regex: '(?s)\A.*?(Process\.Start|StartInfo|AddScript).*'
      - pattern-either:
          - pattern: Process.Start((string $COMMAND), ...)
          - pattern: Process.Start($COMMAND, $ARGUMENTS)
          - pattern: new ProcessStartInfo($COMMAND, ...)
          - pattern: $PROCESS.StartInfo.FileName = $COMMAND
          - pattern: (ProcessStartInfo $START).FileName = $COMMAND
          - patterns:
              - pattern-inside: new ProcessStartInfo(...) { ... }
              - pattern: FileName = $COMMAND
          - pattern: $SHELL.AddScript($COMMAND, ...)
      - focus-metavariable: $COMMAND
  arguments: &arguments
    patterns:
      - pattern-regex: '(?s)\A.*?(Process\.Start|StartInfo|ArgumentList).*'
      - pattern-either:
          - pattern: Process.Start($PROGRAM, $COMMAND)
          - pattern: System.Diagnostics.Process.Start($PROGRAM, $COMMAND)
          - pattern: new ProcessStartInfo($PROGRAM, $COMMAND)
          - pattern: new ProcessStartInfo($PROGRAM, $COMMAND) { ... }
          - pattern: $PROCESS.StartInfo.Arguments = $COMMAND
          - pattern: (ProcessStartInfo $START).Arguments = $COMMAND
          - patterns:
              - pattern-either:
                  - pattern-inside: new ProcessStartInfo(...) { ... }
                  - pattern-inside: new System.Diagnostics.ProcessStartInfo(...) { ... }
                  - pattern-inside: new Process(...) { ... }
                  - pattern-inside: ProcessStartInfo $START = $SETTINGS;
              - pattern: Arguments = $COMMAND
          - pattern: |
              $START.ArgumentList.Add("-c");
              $START.ArgumentList.Add($COMMAND);
      - focus-metavariable: $COMMAND

rules:
  - id: csharp-command-injection
    message: Request data is part of a command line
    severity: CRITICAL
    languages: [csharp]
    metadata: &command-advice
      cwe: CWE-78
      fix: Start a fixed program with no shell, and add each value to ArgumentList.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: *strict
    pattern-sinks: [*program, *arguments]

  - id: csharp-command-built
    message: A shell's command line is put together from a variable
    severity: MEDIUM
    languages: [csharp]
    metadata: *command-advice
    mode: taint
    options: *options
    pattern-sources:
      - *request
      - *page-property
      # A file that names a shell.
      - patterns:
          - *parameter
          - pattern-regex: '(?is)\A(?=.*"([\w/]*/)?((ba|z)?sh|cmd|powershell|pwsh)(\.exe)?").*'
    pattern-propagators: *propagators
    pattern-sanitizers: *lenient
    pattern-sinks: [*arguments]

  - id: csharp-code-injection
    message: Request data is run as code
    severity: CRITICAL
    languages: [csharp]
    metadata: &code-advice
      cwe: CWE-94
      fix: Keep the code fixed and hand it values as globals or parameters.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-propagators: *propagators
    pattern-sanitizers: *strict
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: CSharpScript.$RUN($CODE, ...)
              - pattern: $COMPILER.CompileAssemblyFromSource($SETTINGS, $CODE)
              - pattern: Assembly.LoadFrom($CODE)
              - pattern: Assembly.LoadFile($CODE)
          - focus-metavariable: $CODE

  - id: csharp-code-from-caller
    message: Outside text is compiled as code or as a dynamic LINQ expression
    severity: MEDIUM
    languages: [csharp]
    metadata: *code-advice
    mode: taint
    options: *options
    pattern-sources: [*request, *text-parameter]
    pattern-propagators: *propagators
    pattern-sanitizers: *lenient
    pattern-sinks:
      - patterns:
          - pattern-regex: '(?s)\A.*?(CSharpScript|CompileAssemblyFromSource|ParseLambda|\.Where\(\s*[$@]*").*'
          - pattern-either:
              - pattern: CSharpScript.$RUN($CODE, ...)
              - pattern: $COMPILER.CompileAssemblyFromSource($SETTINGS, $CODE)
              - pattern: DynamicExpressionParser.ParseLambda(..., (string $CODE), ...)
              - pattern: $ROWS.Where($"...{$CODE}...")
              - pattern: $ROWS.Where("..." + $CODE + ...)
          - focus-metavariable: $CODE

  - id: csharp-template-injection
    message: Request data is compiled as a Razor template
    severity: CRITICAL
    languages: [csharp]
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
          - pattern-either:
              - pattern: Razor.Parse($TEMPLATE, ...)
              - pattern: $RAZOR.RunCompile($TEMPLATE, ...)
              - pattern: $RAZOR.CompileRenderStringAsync($KEY, $TEMPLATE, ...)
              - pattern: (RazorEngine $RAZOR).Compile($TEMPLATE, ...)
          - focus-metavariable: $TEMPLATE

  - id: csharp-reflection
    message: Request data names a type to load
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-470
      fix: Map the allowed names to types in code.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers: *strict
    pattern-sinks:
      - patterns:
          - pattern: Type.GetType($TARGET, ...)
          - focus-metavariable: $TARGET

  - id: csharp-regex-injection
    message: Request data is compiled as a regular expression with no time limit
    severity: MEDIUM
    languages: [csharp]
    metadata:
      cwe: CWE-1333
      fix: Pass the value through Regex.Escape, or use RegexOptions.NonBacktracking.
    mode: taint
    options: *options
    pattern-sources: [*request]
    pattern-sanitizers: [*harmless, *doubtful]
    pattern-sinks:
      - patterns:
          - pattern-regex: '(?s)\A.*?(Regex[(.]).*'
          - pattern-either:
              - pattern: new Regex($REGEX)
              - pattern: new Regex($REGEX, RegexOptions.IgnoreCase)
              - pattern: Regex.$MATCH($TEXT, $REGEX)
          - focus-metavariable: $REGEX
