shared:
  # A template does not show where a value came from, so these rules only list.
  unescaped: &unescaped
    languages: [regex]
    severity: MEDIUM
    metadata:
      cwe: CWE-79
      fix: Let the template escape the value. If it has to hold HTML, pass it through an HTML sanitiser first.
