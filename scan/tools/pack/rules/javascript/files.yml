rules:
  - id: javascript-path-traversal
    message: Request data chooses a file path
    severity: HIGH
    languages: *languages
    metadata:
      cwe: CWE-22
      fix: Resolve the path and check that it is still inside the intended folder, or keep only path.basename of the name.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources: [*request]
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *opaque
      - *checked
      - *checked-field
      - &file-name
        pattern-either:
          - pattern: $PATH.basename(...)
          - pattern: basename(...)
          - pattern: $PATH.extname(...)
          - patterns: # Upload middleware makes these up.
              - pattern: $UPLOAD.$FIELD
              - metavariable-regex:
                  metavariable: $UPLOAD
                  regex: (?i).*(?:file|upload|image|photo|avatar)|f$
              - metavariable-regex:
                  metavariable: $FIELD
                  regex: ^(?:path|filepath|filename|tempFilePath|destination)$
      - pattern: $REQ.file # The multipart parser keeps only the base name, unless told otherwise.
      - pattern: $REQ.files
    pattern-sinks:
      - requires: INPUT
        patterns: &file
          - pattern-either:
              - patterns:
                  - pattern: $OPEN($FILE, ...)
                  - metavariable-regex:
                      metavariable: $OPEN
                      regex: ^(?:(?:(?:fs\w*|promises|require\(.(?:node:)?fs.\))\.)*(?:(?:readFile|writeFile|appendFile|readdir|unlink|rmdir|copyFile)(?:Sync)?|create(?:Read|Write)Stream)|fs\w*\.(?:promises\.)?(?:rm|remove|open|rename)(?:Sync)?|\w[\w.]*\.mv)$
              - patterns:
                  - pattern: $FS.$MOVE($FROM, $FILE, ...)
                  - metavariable-regex:
                      metavariable: $FS
                      regex: ^fs
                  - metavariable-regex:
                      metavariable: $MOVE
                      regex: ^(?:rename|copyFile|move|copy)(?:Sync)?$
              - patterns:
                  - pattern-either:
                      - pattern: $RES.sendFile($FILE, ...)
                      - pattern: res.sendfile($FILE, ...)
                      - pattern: res.download($FILE, ...)
                  - pattern-not: "$RES.$SEND(..., {root: $ROOT}, ...)"
                  - pattern-not: $RES.$SEND($FILE, options, ...)
                  - pattern-not: reply.sendFile(...)
          - focus-metavariable: $FILE

  - id: javascript-path-unconfined
    message: A name from outside becomes a file path that may leave its folder
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-22
      fix: Resolve the path and check that it is still inside the intended folder, or keep only path.basename of the name.
    mode: taint
    options: *options
    pattern-propagators: *collections
    pattern-sources:
      - *request
      - label: NAME
        patterns:
          - &names-file
            pattern-regex: (?si)\A(?=.*?[(,]\s*(?:file_?name|(?:user|requested|relative)_?(?:path|file))\b).*
          - *function
          - metavariable-regex:
              metavariable: $PARAMETER
              regex: (?i)^(?:file_?name|(?:user|requested|relative)_?(?:path|file))$
          - focus-metavariable: $PARAMETER
      - label: INPUT
        requires: NAME
        patterns:
          - *names-file
          - pattern-either:
              - pattern: $PATH.join($FOLDER, $NAME, ...)
              - pattern: $PATH.resolve($FOLDER, $NAME, ...)
              - pattern: $FOLDER + $NAME
              - pattern: "`...${$PIECE}...`"
    pattern-sanitizers:
      - *converted
      - *looked-up
      - *file-name
      - by-side-effect: true
        patterns:
          - pattern: $VALUE.startsWith(...)
          - focus-metavariable: $VALUE
    pattern-sinks:
      - requires: INPUT
        patterns: *file

  - id: javascript-archive-traversal
    message: The name of an archive entry chooses where it is written
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-22
      fix: Resolve the path and check that it is still inside the intended folder, or keep only path.basename of the name.
    mode: taint
    pattern-sources:
      - pattern: $ENTRY.entryName
      - pattern: entry.path
      - pattern: entry.fileName
    pattern-sanitizers: [*checked, {pattern: $PATH.basename(...)}]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $FS.createWriteStream($FILE, ...)
              - pattern: $FS.writeFileSync($FILE, ...)
              - pattern: $FS.writeFile($FILE, ...)
          - focus-metavariable: $FILE

  - id: javascript-directory-listing
    message: A folder is served with a listing of its files
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-548
      fix: Remove serve-index, or put it behind authentication.
    pattern: $APP.use(..., serveIndex(...), ...)

  - id: javascript-upload-name
    message: An upload is stored under the name and extension that its sender chose
    severity: MEDIUM
    languages: *languages
    metadata:
      cwe: CWE-434
      fix: Store it under a name of your own, and accept only a fixed list of extensions.
    patterns:
      - pattern-inside: multer.diskStorage(...)
      - pattern: $DONE(null, <... $FILE.originalname ...>)
      - pattern-not-inside:
          pattern-regex: (?s)\A(?=.*?fileFilter).*
