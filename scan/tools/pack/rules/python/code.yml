rules:
  - id: python-code-injection
    message: Request data is run as code
    severity: CRITICAL
    languages: [python]
    metadata:
      cwe: CWE-94
      fix: Parse the value with json.loads or ast.literal_eval, and never pass it to eval or exec.
    mode: taint
    pattern-sources: *request
    pattern-sinks:
      - pattern: eval(...)
