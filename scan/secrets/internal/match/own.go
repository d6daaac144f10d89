package match

// An ownRule is a rule that the catalogue lacks. Its value is its first group
// that matched, other than the one called "name".
type ownRule struct {
	id      string
	class   Class
	pattern string
	// files, if set, limits it to the paths with these endings.
	files []string
	// outsideCode keeps it out of source code.
	outsideCode bool
}

func (o *ownRule) reads(f File) bool {
	return (o.files == nil || f.Is(o.files...)) && (!o.outsideCode || !f.Code)
}

const (
	passwordWord = `(?:pass(?:word|wd|phrase)?|pwd)`
	secretWord   = `(?:secret|token|credential|(?:api|access|auth|private|app|master|signing|encryption|shared|account|nonce|logged_in)[_.-]?key|_salt|psk)`
	anyName      = `(?P<name>` + passwordWord + `|` + secretWord + `)[\w.-]{0,24}`

	becomes = `(?:\\?["'])?(?:\]|\[\d*\])?(?:[ \t:]+&?str(?:ing)?)?[ \t]*(?::=|=>|\?=|<-|[:=])[ \t]*`
	quoted  = `(?:[bru@]?"((?:[^"\\\r\n]|\\.){4,})"|[bru]?'([^'\r\n]{4,})'|\\"([^"\\\r\n]{4,})\\"|"""([^"\r\n]{4,})"|\x60([^\x60\s]{4,})\x60)`
	// blank lists, for a negated class, the bytes that end any unquoted value.
	blank    = `\x00-\x20\x7f`
	bare     = `([^` + blank + `"':\x60][^` + blank + `"'\x60]{3,})`
	either   = `(?:` + quoted + `|` + bare + `)`
	argument = `[^,()\r\n]+,\s*`
	// folded skips YAML's mark for a value on the next line.
	folded = `(?:[|>]-?\r?\n[ \t]+)?`
	// sameCommand skips arguments, over continued lines too.
	sameCommand = `(?:[^\n|;&]|\\\r?\n)*?[ \t]`
)

var ownRules = [...]ownRule{
	{id: "private-key", class: PrivateKey, pattern: `(?i)----[- ]BEGIN[ +A-Z0-9_-]{0,100}(?:PRIVATE[ +]KEY(?:[ +]BLOCK)?|STATIC KEY V1) ?-----?`},
	{id: "putty-private-key", class: PrivateKey, pattern: `Private-Lines: \d+`},
	{id: "kubernetes-secret", class: Manifest, pattern: `(?m)kind:[ \t]*["']?Secret["']?[ \t]*(?:#.*)?\r?$`, outsideCode: true},
	{id: "github-app-token", class: Prefixed, pattern: `ghs_(?:[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}|[\w-]{60,})`},
	{id: "gcp-oauth-client-secret", class: Prefixed, pattern: `GOCSPX-[\w-]{28}`},
	{id: "gcp-oauth-access-token", class: Prefixed, pattern: `ya29\.(?:c\.)?[\w-]{60,}`},
	{id: "stripe-webhook-secret", class: Prefixed, pattern: `whsec_[A-Za-z0-9+/]{32,}`},
	{id: "anthropic-oauth-token", class: Prefixed, pattern: `sk-ant-o[ar]t\d\d-[\w-]{80,}`},
	{id: "tailscale-key", class: Prefixed, pattern: `tskey-(?:auth|api|client|scim|webhook)-[A-Za-z0-9]{10,}-[A-Za-z0-9]{26,}`},
	{id: "mapbox-secret-token", class: Prefixed, pattern: `sk\.eyJ1Ijo[\w-]{30,}\.[\w-]{22}`},
	{id: "discord-webhook-url", class: Prefixed, pattern: `discord(?:app)?\.com/api/webhooks/\d{17,20}/([\w-]{60,})`},
	{id: "telegram-bot-api-token", class: Prefixed, pattern: `(?:^|\D)(\d{8,10}:AA[\w-]{33})(?:[^\w-]|$)`},

	{id: "url-password", class: URL, pattern: `:\\?/\\?/[^:/"'` + blank + `]{0,128}:([^/"'\x60` + blank + `]+)@[\w\[${]`},
	{id: "url-token", class: URL, pattern: `https?://([\w-]{20,})(?::|:x-oauth-basic)?@\w`},
	{id: "database-dsn-password", class: URL, pattern: `\w:([^:"'` + blank + `]{4,100})@(?:tcp|unix)\(`},
	{id: "oracle-connection-password", class: URL, pattern: `jdbc:oracle:\w+:\w+/([^@"'` + blank + `]+)@`},
	{id: "connection-string-password", class: Stored, pattern: `(?i)(?:server|source|host|database|catalog|uid|user(?: ?id|name)?)=[^;\r\n"']*;(?:[^;=\r\n"']+=[^;\r\n"']*;)* ?(?P<name>password|pwd)=([^;"'<` + blank + `]{4,})`},
	{id: "authorization-header", class: Stored, pattern: `(?i)authorization(?:\\?["'])?\]?[ \t]*(?:=>|[:=,])[ \t]*(?:\\?["'\x60])?(?:basic|bearer|token|apikey)[ \t]+([\w.~+/=-]{8,})`},
	{id: "registry-auth", class: Stored, pattern: `(?:"auth\\?"[ \t]*:[ \t]*\\?"|_auth[ \t]*=[ \t]*"?|npmAuthIdent:[ \t]*"?)([A-Za-z0-9+/]{10,}={0,2})(?:[^\w(.]|$)`},
	{id: "aws-secret-key", class: Stored, pattern: `AKIA[A-Z2-7]{16}[\s"',:;|]{1,16}([A-Za-z0-9+/]{40})(?:[^\w+/=]|$)`},
	{id: "aspnet-machine-key", class: Stored, pattern: `(?i)(?:validation|decryption)Key[ \t]*=[ \t]*["']([0-9a-f]{32,})`},
	{id: "laravel-app-key", class: Stored, pattern: `APP_KEY["']?[ \t]*[=:,][ \t]*["']?base64:([A-Za-z0-9+/]{22,}={0,2})`},
	{id: "kubeconfig-client-key", class: Stored, pattern: `client-key-data:[ \t]*["']?([A-Za-z0-9+/]{64,}={0,2})`},
	{id: "mysql-command-password", class: Stored, pattern: `(?:mysql(?:dump|admin|import)?|mariadb(?:-dump)?)\b` + sameCommand + `-p` + either},
	{id: "command-password", class: Stored, pattern: `(?:(?:sshpass|docker login|az login|mongo(?:sh|dump|restore)?)\b` + sameCommand + `-p|redis-cli` + sameCommand + `-a|sqlcmd` + sameCommand + `-P)[ \t]*` + either},
	{id: "command-password", class: Stored, pattern: `(?:ldap(?:search|add|modify|delete)` + sameCommand + `-w|ConvertTo-SecureString(?: -String)?)[ \t]+` + either},
	{id: "command-password", class: Stored, pattern: `\w:([^"'` + blank + `]{4,100})["']? ?\| ?chpasswd`},
	{id: "command-password", class: Stored, pattern: `curl\b` + sameCommand + `(?:-u|--user)[ =]*[\w@.-]+:([\w@.-]*[!#%^*+=?~/][^"'\x60` + blank + `]*)`},
	{id: "password-argument", class: Stored, pattern: `(?:(?:getConnection|mysqli?_p?connect|new (?:PDO|mysqli))\(` + argument + argument + `|(?:\.login|BasicAuth|NetworkCredential|auth ?= ?)\(` + argument + `|[sS]etPassword\()` + quoted + `\s*[,)]`},
	{id: "azure-shared-access-signature", class: Stored, pattern: `\bsv=20\d\d-[^"'` + blank + `]*[&;]sig=([\w%+/=]{40,})`},
	{id: "json-web-key", class: Stored, pattern: `"kty"\s*:\s*"(?:RSA|EC|OKP)"[^{}]*"d"\s*:\s*"([\w-]{40,})"`},
	{id: "sql-password", class: Stored, pattern: `(?i)(?:identified(?: with \w+)? by|(?:with|login|encrypted) password(?: ?=)?)[ \t]+N?` + quoted},

	{id: "pgpass-password", class: Stored, pattern: `(?m)^[^#:\r\n][^:\r\n]*:(?:\d+|\*):[^:\r\n]+:[^:\r\n]+:([^\r\n]+)`, files: []string{"pgpass", "pgpass.conf"}},
	{id: "netrc-password", class: Stored, pattern: `(?:machine|login|user)[ \t]+\S+\s+password[ \t]+` + either, outsideCode: true},
	{id: "config-password", class: Stored, pattern: `(?m)^[^#\r\n]*?\b(?:password|requirepass|masterauth|auth_pass|bindpw|rootpw)[ \t]+` + either + `;?[ \t]*\r?$`, files: []string{"netrc", "authinfo", "smtprc", "fetchmailrc", "redis.conf", "sentinel.conf", "keepalived.conf", "ldap.conf", "slapd.conf", "nslcd.conf"}},
	{id: "password-file-entry", class: Stored, pattern: `(?m)^[\w.@-]+:([^:*!\s][^:\s]{5,})`, files: []string{"htpasswd", "/shadow", "/shadow-", "/passwd", "ftpdpasswd", "ftpd.passwd", ".passwd-s3fs", "rsyncd.secrets"}},
	{id: "pgbouncer-password", class: Stored, pattern: `(?m)^"[^"\r\n]+"[ \t]+"([^"\r\n]+)"`, files: []string{"/userlist.txt"}},
	{id: "password-file-entry", class: Stored, pattern: `(?m)^[^#\s]+[ \t]+[^\s:]+:(\S+)`, files: []string{"sasl_passwd"}},
	{id: "password-file-entry", class: Stored, pattern: `(?m)^[^#\s]+[ \t]+\S+[ \t]+` + either, files: []string{"chap-secrets", "pap-secrets"}},
	{id: "password-file-entry", class: Stored, pattern: `(?m)^[^#\r\n]*:[ \t]*(?:PSK|EAP|XAUTH)[ \t]+` + either, files: []string{".secrets"}},
	{id: "exported-password", class: Stored, pattern: `https?://[^,\s]+,[^,\r\n]*,(?:"([^"\r\n]+)"|([^,"\r\n]+))`, files: []string{"passwords.csv", "logins.csv"}},
	{id: "rails-master-key", class: Stored, pattern: `\A\s*([0-9a-f]{32})\s*\z`, files: []string{".key"}},
	{id: "password-file", class: Stored, pattern: `\A\s*(\S{6,200})\s*\z`, files: []string{"vault_pass", "vault-pass", "vault_pass.txt", "vault_password", "vault-password", ".vault-token", "password.txt", ".password", ".secret", ".erlang.cookie"}},
	{id: "filezilla-password", class: Stored, pattern: `<Pass(?: encoding="base64")?>([^<\r\n]+)</Pass>`},

	{id: "password-assignment", class: Assigned, pattern: `(?i)` + passwordWord + `[\w.-]{0,24}` + becomes + quoted},
	{id: "password-assignment", class: Assigned, pattern: `(?i)` + passwordWord + `[\w.-]{0,24}` + becomes + folded + bare, outsideCode: true},
	{id: "secret-assignment", class: Assigned, pattern: `(?i)` + secretWord + `[\w.-]{0,24}` + becomes + quoted},
	{id: "secret-assignment", class: Assigned, pattern: `(?i)` + secretWord + `[\w.-]{0,24}` + becomes + folded + bare, outsideCode: true},
	{id: "credential-setting", class: Assigned, pattern: `(?i)(?:define|env|environ\.get|env\.fetch|setdefault|property|variable)\([ \t]*["'][\w.-]*` + anyName + `["'][ \t]*(?:,[ \t]*(?:default=)?|\)[ \t]*(?:or|\|\||\?\?|\?:)[ \t]*)` + quoted},
	{id: "credential-setting", class: Assigned, pattern: `(?i)process\.env\.\w*` + anyName + `[ \t]*(?:\|\||\?\?)[ \t]*` + quoted},
	{id: "credential-setting", class: Assigned, pattern: `(?i)(?:name|key)=["'][\w.:-]*` + anyName + `["'](?:[ \t]+value=` + quoted + `|>([^<\r\n]{4,})<)`},
	{id: "credential-setting", class: Assigned, pattern: `(?i)(?:name"?|"key"):[ \t]*["']?\w*` + anyName + `["']?,?\s+"?value"?:[ \t]*` + either, outsideCode: true},
	{id: "credential-setting", class: Assigned, pattern: `(?im)^[ \t]*(?:env|setenv|setx|set -[gu]*x[gu]*)[ \t]+\w*` + anyName + `[ \t]+` + either, outsideCode: true},
	{id: "credential-setting", class: Assigned, pattern: `(?i)` + anyName + `</(?:key>\s*<string|name>\s*<value)>([^<\r\n]{4,})<`, outsideCode: true},
	{id: "credential-setting", class: Assigned, pattern: `(?i)#define[ \t]+\w*` + anyName + `[ \t]+` + quoted},
	{id: "credential-setting", class: Assigned, pattern: `(?i)variable "[\w-]*` + anyName + `"\s*\{[^{}]*?\bdefault[ \t]*=[ \t]*` + quoted},
	{id: "password-assignment", class: Assigned, pattern: `(?im)(?:set[ \t]+:?\w*|(?:^|[{;])[ \t]*\w*)(?P<name>password),?[ \t]+` + quoted + `[ \t]*(?:[;}]|\r?$)`},
	{id: "credential-default", class: Assigned, pattern: `(?i)\$\{[\w.-]{0,40}` + anyName + `:[-=]?([^}$?+"'` + blank + `][^}"'` + blank + `]{3,})\}`},
	{id: "credential-element", class: Assigned, pattern: `(?i)<[\w.:-]{0,40}` + anyName + `(?: [^<>\r\n]*)?>(?:<!\[CDATA\[([^\r\n]{4,}?)\]\]>|([^<\r\n]{4,}))</`},
	{id: "credential-option", class: Assigned, pattern: `(?i)--(?:[a-z]+-)?(?P<name>password|token|secret|api-key)[ \t]+` + either, outsideCode: true},
}
