rules:
  - id: go-path-traversal
    message: Request data chooses a file path
    severity: HIGH
    languages: [go]
    metadata:
      cwe: CWE-22
      fix: Open the file through os.Root, or reject names for which filepath.IsLocal is false.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources: [*request, *decoded]
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *opaque
      - *checked
      - &file-name
        pattern-either:
          - pattern: filepath.Base(...)
          - pattern: path.Base(...)
          - pattern: filepath.Ext(...)
          - pattern: path.Ext(...)
          - pattern: $PATH.Clean("/" + $NAME)
      - pattern: $UPLOAD.Filename # mime/multipart keeps only the base name.
      - pattern: $REQ.URL.Path # ServeMux cleans it, and ServeFile refuses "..".
    pattern-sinks:
      - requires: INPUT
        patterns: &file
          - pattern-either:
              - patterns:
                  - pattern: $OPEN($FILE, ...)
                  - metavariable-regex:
                      metavariable: $OPEN
                      regex: ^(?:(?:os|ioutil)\.(?:Open|OpenFile|Create|ReadFile|WriteFile|ReadDir|Remove|RemoveAll)|(?:c|ctx)\.(?:File|FileAttachment|SendFile|Attachment|Download))$
              - pattern: http.ServeFile($W, $REQ, $FILE)
              - pattern: os.Rename($FROM, $FILE)
              - pattern: $CONTEXT.SaveUploadedFile($UPLOAD, $FILE)
              - pattern: $CONTEXT.SaveFile($UPLOAD, $FILE)
          - focus-metavariable: $FILE

  - id: go-path-unconfined
    message: A name from outside becomes a file path that may leave its folder
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-22
      fix: Open the file through os.Root, or reject names for which filepath.IsLocal is false.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources:
      - *request
      - *decoded
      - label: NAME
        patterns:
          - patterns: *string-parameter
          - metavariable-regex:
              metavariable: $PARAMETER
              regex: (?i)^(?:filename|(?:user|requested)(?:path|file))$
      - label: INPUT
        requires: NAME
        pattern-either:
          - pattern: $PATH.Join($FOLDER, $NAME, ...)
          - pattern: $FOLDER + $NAME
          - pattern: fmt.Sprintf(...)
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *file-name
      - &confined
        by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: strings.HasPrefix($VALUE, ...)
              - pattern: strings.HasPrefix(filepath.Clean($VALUE), ...)
              - pattern: strings.Contains($VALUE, "..")
              - pattern: filepath.IsLocal($VALUE)
              - pattern: filepath.Rel($FOLDER, $VALUE)
          - focus-metavariable: $VALUE
    pattern-sinks:
      - requires: INPUT
        patterns: *file

  - id: go-archive-traversal
    message: The name of an archive entry chooses where it is written
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-22
      fix: Open the file through os.Root, or reject names for which filepath.IsLocal is false.
    mode: taint
    options: *options
    pattern-propagators: *carriers
    pattern-sources:
      - patterns:
          - pattern: $ENTRY.Name
          - pattern-either:
              - pattern-inside: for $_, $ENTRY := range $ZIP.File {...}
              - pattern-inside: |
                  $ENTRY, $ERR := $TAR.Next()
                  ...
    pattern-sanitizers: [*file-name, *confined, *opaque]
    pattern-sinks:
      - patterns: *file

  - id: go-directory-served
    message: The working directory or the whole disk is served
    severity: MEDIUM
    languages: [go]
    metadata:
      cwe: CWE-548
      fix: Serve a folder that holds only public files.
    pattern: http.FileServer(http.Dir("=~/^(\.|\./|/)$/"))
