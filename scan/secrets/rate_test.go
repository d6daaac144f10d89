package secrets

import (
	"strings"
	"testing"

	"secrev/decide"
)

// In these texts § stands for a password, and ¶ for a long random key.
var credentialFiles = []struct {
	path, text, rule string
	line             int
}{
	{".pgpass", "# host:port:db:user:password\ndb.acme.io:5432:*:app:§\n", "pgpass-password", 2},
	{".netrc", "machine api.acme.io\n  login deploy\n  password §\n", "netrc-password", 3},
	{"ci/_netrc", "machine acme.io password §\r\n", "netrc-password", 1},
	{".msmtprc", "account work\npassword §\n", "config-password", 2},
	{"redis.conf", "port 6379\nrequirepass §\n", "config-password", 2},
	{".my.cnf", "[client]\nuser=root\npassword=§\n", "password-assignment", 3},
	{".git-credentials", "https://deploy:§@git.acme.io\n", "generic-credential-uri", 1},
	{".git-credentials", "https://¶@git.acme.io\n", "url-token", 1},
	{".npmrc", "//npm.acme.io/:_authToken=¶\n", "secret-assignment", 1},
	{".pypirc", "[pypi]\nusername = me\npassword = §\n", "password-assignment", 3},
	{".env", "DEBUG=1\nDB_PASS=§\n", "password-assignment", 2},
	{".env.production", "MAPS_KEY=¶\n", "generic-api-key", 1},
	{"prod.env", "JWT_SECRET=\"§\" # rotate\n", "secret-assignment", 1},
	{".env", "DATABASE_URL=postgresql+psycopg2://app:§@db:5432/app\n", "url-password", 1},
	{".bashrc", "export PGPASSWORD='§'\n", "password-assignment", 1},
	{"config.fish", "set -gx VAULT_PASSWORD §\n", "credential-setting", 1},
	{"backup.sh", "mysqldump -h db \\\n  -u root -p§ shop > a.sql\n", "mysql-command-password", 2},
	{"up.sh", "sshpass -p '§' scp a b:\n", "command-password", 1},
	{"up.sh", "tool login --password § --quiet\n", "credential-option", 1},
	{"up.sh", "curl -u deploy:§ https://acme.io\n", "curl-auth-user", 1},
	{"api.http", "GET /v1/me\nAuthorization: Bearer ¶\n", "authorization-header", 2},
	{"init.sql", "CREATE USER 'app'@'%' IDENTIFIED BY '§';\n", "sql-password", 1},
	{"config/database.yml", "production:\n  adapter: mysql2\n  password: §\n", "password-assignment", 3},
	{"config/secrets.yml", "production:\n  secret_key_base: ¶\n", "secret-assignment", 2},
	{"wp-config.php", "<?php\ndefine( 'DB_PASSWORD', '§' );\n", "credential-setting", 2},
	{"wp-config.php", "<?php\ndefine('NONCE_SALT',       '¶');\n", "credential-setting", 2},
	{"site/settings.py", "DEBUG = False\nSECRET_KEY = '¶'\n", "secret-assignment", 2},
	{"app.py", "app.config[\"SECRET_KEY\"] = \"§\"\n", "secret-assignment", 1},
	{"app.py", "pw = os.environ.get('DB_PASSWORD', '§')\n", "credential-setting", 1},
	{"db.js", "const p = process.env.DB_PASSWORD || '§';\n", "credential-setting", 1},
	{"db.go", "sql.Open(\"mysql\", \"app:§@tcp(db:3306)/app\")\n", "database-dsn-password", 1},
	{"src/main/java/com/example/Db.java", "String dbPassword = \"§\";\n", "password-assignment", 1},
	{"application.properties", "spring.datasource.password=${DB_PASSWORD:§}\n", "credential-default", 1},
	{"application.properties", "url=jdbc:mysql://db/app?user=a&password=§&ssl=true\n", "password-assignment", 1},
	{"Db.cs", "var c = \"Server=db;Database=app;User Id=sa;Password=§;\";\n", "connection-string-password", 1},
	{"web.config", "<add key=\"SmtpPassword\" value=\"§\" />\n", "credential-setting", 1},
	{".m2/settings.xml", "<server>\n<username>ci</username>\n<password>§</password>\n</server>\n", "credential-element", 3},
	{".vscode/sftp.json", "{\n\"host\": \"acme.io\",\n\"password\": \"§\"\n}", "password-assignment", 3},
	{".ftpconfig", "{\"user\":\"me\",\"pass\":\"§\"}", "password-assignment", 1},
	{".idea/WebServers.xml", "<fileTransfer host=\"a\" password=\"§\" />", "password-assignment", 1},
	{"sitemanager.xml", "<Server>\n<Pass>§</Pass>\n</Server>", "filezilla-password", 2},
	{".s3cfg", "[default]\nsecret_key = ¶\n", "secret-assignment", 2},
	{".aws/credentials", "[default]\naws_secret_access_key = ¶\n", "secret-assignment", 2},
	{".kube/config", "users:\n- name: ci\n  user:\n    token: ¶\n", "secret-assignment", 4},
	{"prod.tfvars", "db_password = \"§\"\n", "password-assignment", 1},
	{"compose.yaml", "    environment:\n      - MYSQL_ROOT_PASSWORD=§\n", "password-assignment", 2},
	{"pod.yaml", "env:\n- name: DB_PASSWORD\n  value: §\n", "credential-setting", 3},
	{"s.yaml", "kind: ConfigMap\ndata:\n  a: §\n---\nstringData:\n  user: deploy\n  db-password: §\nkind: Secret\n", "kubernetes-secret", 7},
	{"Dockerfile", "FROM a\nENV ADMIN_PASSWORD §\n", "credential-setting", 2},
	{"build.gradle", "release {\n  storePassword \"§\"\n}", "password-assignment", 2},
	{"deploy.rb", "set :password, '§'\n", "password-assignment", 1},
	{"app.toml", "password = \"\"\"§\"\"\"", "password-assignment", 1},
	{"app.yml", "password: >-\n  §\n", "password-assignment", 2},
	{"Info.plist", "<key>APISecret</key>\n<string>¶</string>", "credential-setting", 2},
	{"Db.java", "DriverManager.getConnection(url, \"shop\", \"§\");", "password-argument", 1},
	{"get.py", "requests.get(url, auth=('svc', '§'))", "password-argument", 1},
	{"run.ps1", "ConvertTo-SecureString '§' -AsPlainText", "command-password", 1},
	{"setup.sh", "echo 'root:§' | chpasswd", "command-password", 1},
	{"key.json", `{"kty":"EC","d":"¶"}`, "json-web-key", 1},
	{"links", "https://a.blob.core.windows.net/c?sv=2022-11-02&sp=rw&sig=¶", "azure-shared-access-signature", 1},
	{"wifi.h", "#define WIFI_PASSWORD \"§\"\n", "credential-setting", 1},
	{"wifi.ino", "const char password[] = \"§\";\n", "password-assignment", 1},
	{"db.R", "password <- \"§\"\n", "password-assignment", 1},
	{"build.gradle", "release { storePassword '§' }", "password-assignment", 1},
	{"core-site.xml", "<name>db.ConnectionPassword</name>\n<value>§</value>", "credential-setting", 2},
	{"variables.tf", "variable \"db_password\" {\n  type = string\n  default = \"§\"\n}", "credential-setting", 3},
	{"postman.json", "{\"key\": \"password\",\n\"value\": \"§\"}", "credential-setting", 2},
	{"s.yaml", "kind: Secret\nstringData:\n  db: ¶\n", "kubernetes-secret", 3},
	{"ppp/chap-secrets", "me * § *\n", "password-file-entry", 1},
	{"ipsec.secrets", "a b : PSK \"§\"\n", "password-file-entry", 1},
	{"sasl_passwd", "[smtp.acme.io]:587 me:§\n", "password-file-entry", 1},
	{"Chrome Passwords.csv", "name,url,username,password\nbank,https://acme.io/,me,§\n", "exported-password", 2},
	{"pasted.yml", "password:\u00a0§\u00a0\n", "password-assignment", 1},
	{".vault_pass", "§\n", "password-file", 1},
	{"", "Rotate\n\nthe new password: §\n", "password-assignment", 3},
}

func TestCredentialFiles(t *testing.T) {
	m := newMaker(t)
	for _, c := range credentialFiles {
		t.Run(c.path+" "+c.rule, func(t *testing.T) {
			value := m.password()
			if strings.Contains(c.text, "¶") {
				value = m.from(alnum, 40)
			}
			text := strings.NewReplacer("§", value, "¶", value).Replace(c.text)
			expect(t, scan(c.path, text), decide.Checked, want{rule: c.rule, value: value, line: c.line})
			if c.path != "" {
				expect(t, scan("tests/"+c.path, text), decide.Checked, want{rule: c.rule, value: value, line: c.line, listed: true})
			}
		})
	}
}

func TestEncodedCredentialFiles(t *testing.T) {
	m := newMaker(t)
	password, key, body, django := m.password(), m.hex(32), m.keyBody(), m.from(digits+"abcdefghijklmnopqrstuvwxyz!@#$%^&*(-_=+)", 50)
	appKey, word := b64(string(m.bytes(32))), strings.Join([]string{"butter", "scotch"}, "")
	for _, c := range []struct {
		path, text string
		want       want
	}{
		{".docker/config.json", `{"auths":{"acme.io":{"auth":"` + b64("ci:"+password) + `"}}}`, want{rule: "registry-auth", value: password}},
		{".npmrc", "_auth=" + b64("ci:"+password), want{rule: "registry-auth", value: password}},
		{"sitemanager.xml", `<Pass encoding="base64">` + b64(password) + "</Pass>", want{rule: "filezilla-password", value: password}},
		{"config/master.key", key + "\n", want{rule: "rails-master-key", value: key}},
		{".env", "APP_KEY=base64:" + appKey, want{rule: "laravel-app-key", value: appKey}},
		{"web.config", `<machineKey decryptionKey="` + key + `" />`, want{rule: "aspnet-machine-key", value: key}},
		{"settings.py", `SECRET_KEY = "django-insecure-` + django + `"`, want{rule: "secret-assignment", value: "django-insecure-" + django}},
		{"a.conf", "amqp://app:" + password + "%40%2F@mq.acme.io", want{rule: "generic-credential-uri", value: password + "@/"}},
		{".env", "DB_PASSWORD=" + word, want{rule: "password-assignment", value: word}},
		{"app.yml", "password: " + word, want{rule: "password-assignment", value: word, listed: true}},
		{"a.ppk", "Private-Lines: 25\r\n" + wrap(body, 64, "\r\n") + "\r\nPrivate-MAC: " + key, want{rule: "putty-private-key", value: strings.TrimRight(body, "=")}},
		{"ed25519.ppk", "Private-Lines: 1\n" + body[:48] + "\nPrivate-MAC: " + key, want{rule: "putty-private-key", value: body[:48]}},
		{"up.sh", "curl -u deploy:" + password + "! https://acme.io", want{rule: "command-password", value: password + "!"}},
		{"a.conf", "url=db?password=" + password + "&b=1", want{rule: "password-assignment", value: password}},
		{"web.config", `<add key="Password" value="` + password + `&amp;1" />`, want{rule: "credential-setting", value: password + "&1"}},
		{".htpasswd", "me:$apr1$" + m.from(alnum, 8) + "$" + m.from(alnum, 22), want{rule: "password-file-entry", listed: true}},
		{"etc/shadow", "root:$6$" + m.from(alnum, 8) + "$" + m.from(alnum, 86) + ":19000:0:99999:7:::", want{rule: "password-file-entry", listed: true}},
	} {
		t.Run(c.path+" "+c.want.rule, func(t *testing.T) {
			c.want.line = 1
			expect(t, scan(c.path, c.text), decide.Checked, c.want)
		})
	}
}

func TestListed(t *testing.T) {
	m := newMaker(t)
	for _, c := range []struct{ text, rule string }{
		{"ghp_" + strings.Repeat("x", 36), "github-pat"},
		{"ghp_" + strings.Repeat(digits, 4)[:36], "github-pat"},
		{"ACCA" + m.from("ACGT", 16), "aws-access-token"},
		{"AKIA" + m.from(capitals, 9) + "EXAMPLE", "aws-access-token"},
		{"https://b.s3.amazonaws.com/a?X-Amz-Credential=" + m.awsID() + "&b", "aws-access-token"},
		{"discord_client_id = 1" + m.from(digits, 17), "discord-client-id"},
		{"STRIPE_KEY=pk_live_" + m.from(alnum, 30), "generic-api-key"},
		{"cache_key: " + m.hex(40), "generic-api-key"},
		{"netlify_commit: " + m.hex(40), "netlify-access-token"},
		{"API_KEY=your-api-key-here", "secret-assignment"},
		{"password: password2", "password-assignment"},
		{"secret: " + b64("my-secret-which-should-be-changed-in-production"), "secret-assignment"},
		{`filterFirstPass = "vpp_rkrga=format=bgra:afbc=1"`, "password-assignment"},
		{"SECRET_KEY=changethis", "secret-assignment"},
		{"xoxb-" + digits + "-9876543210-" + alnum[10:22] + alnum[48:60], "slack-bot-token"},
		{"password: changeme", "password-assignment"},
		{"POSTGRES_PASSWORD: postgres", "password-assignment"},
		{"postgres://user:password@localhost/app", "generic-credential-uri"},
		{"password: $2y$10$" + m.from(alnum, 53), "password-assignment"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			expect(t, scan("app.yml", c.text), decide.Checked, want{rule: c.rule, line: 1, listed: true})
		})
	}
}

func TestQuiet(t *testing.T) {
	m := newMaker(t)
	for path, text := range map[string]string{
		".env":     "DB_PASSWORD=${DB_PASSWORD}\nSECRET_KEY=<redacted>\nPASSWORD=\nTOKEN=$CI_TOKEN\nPASSWORD_FILE=/run/secrets/db\nPASSWORD_MIN_LENGTH=12\nPWD=/home/me\n",
		"a.go":     "password := os.Getenv(\"DB_PASSWORD\")\ntoken = base64.StdEncoding.EncodeToString(b)\nconst passwordField = \"user_password\"\nsecretKey := \"session.secret\"\n",
		"a.py":     "def login(user, password=None):\n    self.password = password2\n    error = {'password': 'Must have 8 characters!'}\n",
		"ci.yml":   "password: ${{ secrets.REGISTRY }}\ntoken: '{{ vault_token }}'\nsecretName: tls-cert-2024\nsecret: !Ref DbSecret\nuses: actions/checkout@" + m.hex(40),
		"run.sh":   "mysql -u root -p\"$DB_PASSWORD\" app\nmysql -p app\ncase ${A_PASSWORD:+has-password} in\ncurl -H \"Authorization: Bearer $TOKEN\" a\n",
		"notes":    "Give your user and password whenever asked.\n--- PASS: ExampleLogin (0.00s)\nssh://git@host:22/a\n",
		"prod.env": "VENDOR_KEY=\nPING_BODY_LIMIT=10000\n",
		"ssh.py":   "private_key = ed25519.Ed25519PrivateKey.generate()\n",
		"bin/tool": "\x7fELF\x00gotowaitExecPWD=PATHermssse3bmi1bmi2 ",
		"check.sh": "[[ $password==expected2 ]]\n",
		"a.html":   "Try (password=&quot;admin&quot;).",
		"go.sum":   "golang.org/x/oauth2 v0.1.0 h1:" + b64(string(m.bytes(32))),
		"cert.pem": "-----BEGIN CERTIFICATE-----\n" + wrap(m.keyBody(), 64, "\n") + "\n-----END CERTIFICATE-----\n",
	} {
		t.Run(path, func(t *testing.T) { expect(t, scan(path, text), decide.Checked) })
	}
}

func TestListedByItsNeighbours(t *testing.T) {
	m := newMaker(t)
	table := func(names ...string) (rows string) {
		for _, name := range names {
			rows += `"` + name + `": "` + m.hex(64) + "\",\n"
		}
		return rows
	}
	found := want{rule: "secret-assignment", line: 3}
	expect(t, scan("ids.go", table("zone_id", "account_id", "api_key", "app_id", "user_id")), decide.Checked, found)
	found.listed = true
	expect(t, scan("views.go", table("about", "bookmarks", "create_api_key", "create_user", "feeds")), decide.Checked, found)
	expect(t, scan("a.py", `    >>> connect(password="`+m.password()+`")`), decide.Checked, want{rule: "password-assignment", line: 1, listed: true})
}

func TestGeneratedPasswordsBlock(t *testing.T) {
	const tries, allowed = 1000, 3
	m := newMaker(t)
	for _, alphabet := range []string{alnum, alnum[10:], alnum + "+/", alnum + "!@#$%^&*()-_=+", digits + alnum[36:]} {
		for _, form := range [][3]string{{`password = "`, `"`, "a.py"}, {"DB_PASSWORD=", "", ".env"}} {
			path := form[2]
			var missed []string
			for range tries {
				value, in := m.from(alphabet, 16), newSetting(path, nil)
				all, _ := new(searcher).search(&in, []byte(form[0]+value+form[1]), false, nil)
				if len(choose(all, (*candidate).blocks)) == 0 {
					missed = append(missed, value)
				}
			}
			if len(missed) > allowed {
				t.Errorf("%d of %d do not block in %s: %q", len(missed), tries, path, missed)
			}
		}
	}
}
