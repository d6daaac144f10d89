rules:
  - id: templates-jinja-unescaped
    <<: *unescaped
    message: A template prints a value without escaping it
    paths:
      include: ['*.html', '*.htm', '*.jinja', '*.jinja2', '*.j2', '*.njk']
    patterns:
      - pattern-regex: \{\{(?!-?\s*(?:["']|_\(|url_for\())(?:(?!\}\}).){1,300}?\|\s*safe(?:seq)?\b(?:(?!\}\}).){0,300}\}\}
      # Some projects keep plain-text messages in .html files.
      - pattern-regex: (?s)\A(?=.*?(?:</[a-z]|<(?:br|img|input|meta|p|div)\b|\{%-?\s*extends)).*
      # Escaped or serialised first, or markup that a form library made.
      - pattern-not-regex: \{\{[^{}]*(?:\|\s*(?:tojson|e|escape|force_escape|escapejs|urlencode|int|\w*(?:saniti[sz]e|bleach|clean)\w*)\b|help_text|escaped|\bsafe_|csrf|\bform\.(?!\w+\.(?:data|value)\b)|\bfield[(.])[^{}]*\}\}
      - pattern-not-regex: &comment (?s)\{#.{0,2000}?#\}

  - id: templates-autoescape-off
    <<: *unescaped
    message: A template turns escaping off
    paths:
      include: ['*.html', '*.htm', '*.html.jinja', '*.html.j2', '*.jinja2', '*.njk']
    patterns:
      - pattern-regex: \{%-?\s*autoescape\s+(?:off|[fF]alse|None)\s*-?%\}
      - pattern-not-regex: *comment

  - id: templates-tornado-unescaped
    <<: *unescaped
    message: A Tornado template prints a value without escaping it
    paths:
      include: ['*.html', '*.htm']
    pattern-regex: \{%\s*raw\s+(?!\w*(?:xsrf|escape|linkify|json_encode|modules\.|form\b))\w

  - id: templates-ejs-unescaped
    <<: *unescaped
    message: An EJS template prints a value without escaping it
    paths:
      include: ['*.ejs']
    pattern-regex: <%-(?!\s*(?:include\b|partial\(|(?:body|script|style)\s*-?%>|defineContent|["']|\w*(?:escape|saniti[sz]e)))\s*\S

  - id: templates-mustache-unescaped
    <<: *unescaped
    message: A Handlebars or Mustache template prints a value without escaping it
    paths:
      include: ['*.hbs', '*.handlebars', '*.mustache']
    pattern-regex: (?<!\{)\{\{[{&](?!\s*(?:body|yield|outlet|block|t|_sections\.\w+)[\s}])\s*[\w@.]

  - id: templates-pug-unescaped
    <<: *unescaped
    message: A Pug template prints a value without escaping it
    paths:
      include: ['*.pug', '*.jade']
    pattern-regex: (?m)!\{[^}\n]+\}|^[ \t]*(?!(?:if|else|unless|while|when|case)\b)[\w.#-]*(?:\([^\n]*\))?!=[ \t]*(?![\s="'])

  - id: templates-vue-raw-html
    <<: *unescaped
    message: A Vue template inserts a value as HTML
    paths:
      include: ['*.vue', '*.html', '*.htm']
    pattern-regex: \bv-html\s*=\s*"(?![^"]*(?i:saniti[sz]|purif|escape)|\$?t\(|')

  - id: templates-jsp-unescaped
    <<: *unescaped
    message: A JSP page prints request data, or turns escaping off
    paths:
      include: ['*.jsp', '*.jspf']
    pattern-either:
      - pattern-regex: (?:<%=|\bout\.print(?:ln)?\()(?![^%;\n]*(?i:escape|encode))[^%;\n]*\brequest\.get(?:Parameter|Header|QueryString)\(
      - pattern-regex: \bescapeXml\s*=\s*["']false
      - patterns:
          - pattern-regex: \$\{\s*(?:param|header)(?:\.\w+|\[[^\]]+\])\s*\}
          - pattern-not-regex: <\w+:\w+\b[^>]*>

  - id: templates-razor-unescaped
    <<: *unescaped
    message: A Razor page prints a value without escaping it
    paths:
      include: ['*.cshtml', '*.razor']
    pattern-regex: (?:\bHtml\.Raw\(|\(MarkupString\)|\bnew (?:MarkupString|HtmlString)\()(?!\s*"[^"\n]*"\s*\)|[^\n]{0,60}(?:Json\.|Serialize|Saniti[sz]e|Encode|Localizer))

  - id: templates-go-unescaped
    <<: *unescaped
    message: A Go template marks a value as safe HTML
    paths:
      include: ['*.tmpl', '*.gohtml', '*.html']
    pattern-regex: \{\{-?\s*(?:(?:safeHTML|safeJS|noescape|unescaped?|rawHTML)\s+[.$]|[.$][^{}\n]*\|\s*(?:safeHTML|safeJS|noescape|unescaped?|rawHTML)\b)

  - id: templates-thymeleaf-unescaped
    <<: *unescaped
    message: A Thymeleaf template prints a value without escaping it
    paths:
      include: ['*.html']
    pattern-regex: \bth:utext\s*=\s*"[^"]*[$*]\{

  - id: templates-script-writes-html
    <<: *unescaped
    message: A page's script writes a variable into the document as HTML
    paths:
      include: ['*.html', '*.htm', '*.jinja', '*.jinja2', '*.j2', '*.njk', '*.ejs', '*.hbs', '*.handlebars', '*.jsp', '*.cshtml', '*.gohtml']
    pattern-regex: (?:\.(?:inner|outer)HTML\s*\+?=(?!=)|\bdocument\.write(?:ln)?\(|\)\.html\()(?![^;\n]*(?i:escape|saniti[sz]|purif))[^;\n]*\b(?:(?<=\$\{)\w+\.\w*(?:name|title|text|body|content|comment|message)\}|location\.(?:hash|search|href)|document\.(?:URL|referrer|cookie)|decodeURI\w*\(|\w*[pP]arams\.get\(|\w+\.value\b|(?:data|response|result|event\.data|e\.data)\.\w+)
