rules:
  - id: javascript-prototype-pollution
    message: Request data chooses the keys of a nested write, which can reach Object.prototype
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-1321
      fix: Reject the keys __proto__, constructor and prototype, or keep the data in a Map.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*request]
    pattern-sanitizers: [*converted, *looked-up, *checked]
    pattern-sinks:
      - requires: INPUT
        patterns:
          - pattern-either:
              - pattern: $OBJECT[$INPUT][$KEY] = $VALUE
              - patterns:
                  - pattern: $MERGE($TARGET, ..., $INPUT, ...)
                  - metavariable-regex:
                      metavariable: $MERGE
                      regex: ^(?:(?:_|lodash|utils?)\.)?(?:merge|mergeWith|defaultsDeep|deep(?:Merge|Extend|Assign)|mergeDeep|unsafeMerge|mergeObjects)$
              - pattern: _.set($TARGET, $INPUT, ...)
          - focus-metavariable: $INPUT

  - id: javascript-recursive-merge
    message: A recursive merge copies every key, including __proto__
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-1321
      fix: Skip the keys __proto__, constructor and prototype.
    patterns:
      - pattern: $MERGE($TARGET[$KEY], $SOURCE[$KEY], ...)
      - metavariable-regex:
          metavariable: $MERGE
          regex: (?i)^(?:this\.)?\w*(?:merge|extend|assign)\w*$
      - pattern-regex: (?s)\A(?=.*?\w\[\w+\], *\w+\[).*
      - pattern-not-inside:
          pattern-regex: (?s)\A(?=.*?["']__proto__["']).*

  - id: javascript-mass-assignment
    message: A whole request body is written to a record
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-915
      fix: Copy only the fields that this caller may set.
    patterns:
      - *serves
      - pattern-either:
          - pattern: Object.assign($RECORD, $BODY)
          - patterns:
              - pattern-either:
                  - pattern: new $MODEL($BODY)
                  - pattern: $MODEL.$WRITE(..., $BODY, ...)
                  - pattern: $MODEL.$WRITE(..., {...$BODY}, ...)
                  - pattern: "$MODEL.$WRITE(..., {$KEY: $BODY}, ...)"
              - metavariable-regex:
                  metavariable: $MODEL
                  regex: (?i)^[\w.]*(?:user|account|profile|member|customer)s?(?:model|repo|repository)?$
              - pattern-not:
                  patterns:
                    - pattern: $MODEL.$METHOD(...)
                    - metavariable-regex:
                        metavariable: $METHOD
                        regex: ^(?!create$|insert|update|save$|set$|build$|upsert$|find\w+AndUpdate$)
      - metavariable-regex:
          metavariable: $BODY
          regex: ^(?:ctx\.)?(?:req|request)\.body$
