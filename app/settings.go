package app

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"secrev/app/access"
	"secrev/app/env"
	"secrev/app/github"
	"secrev/app/night"
	"secrev/app/slack"
	"secrev/app/watch"
	"secrev/mirror"
	"secrev/scan"
)

// Settings are those of secrevd serve, checked.
type Settings struct {
	Home
	Role                   Role
	Listen, PublicURL      string
	APIURL, ServerURL, Org string
	WebhookSecret          string
	Admins                 access.Admins
	// GitHub is nil if there are no credentials, and Slack if alarms go to the log.
	GitHub  github.Client
	Slack   slack.Sender
	Targets []mirror.Remote
	Gate    scan.Gate
	// Poll is 0 unless SECREV_POLL is set.
	Poll time.Duration
	// DiskLimit is 0 unless SECREV_DISK_LIMIT is set.
	DiskLimit int64
	SkipFile  string
	Night     watch.NightConfig
	Tier2     watch.Tier2

	// token is GH_TOKEN, and targetsFrom how an error names the source of Targets.
	token, targetsFrom string
	// previousSecret is the webhook's during a rotation. The client's two are empty without GitHub sign-in.
	previousSecret, clientID, clientSecret string
	// guest is set if the data folder must be left to GitHub's repositories, should it have any.
	guest bool
	// secrets are the configured values that no log or stored error may show.
	secrets []string
}

// LoadSettings reads and checks every setting. An error names the setting and
// the fix, and never quotes a value that could be a credential.
func LoadSettings(get env.Lookup) (s Settings, err error) {
	if s.Home, err = LoadHome(get); err != nil {
		return s, err
	}
	if s.Gate, err = NewGate(get, s.DataDir); err != nil {
		return s, err
	}
	if s.Tier2, err = LoadTier2(get); err != nil {
		return s, err
	}
	s.secrets = append(s.secrets, get("ANTHROPIC_API_KEY"), get("OPENAI_API_KEY"), get("CLAUDE_CODE_OAUTH_TOKEN"))
	for _, load := range []func(env.Lookup) error{s.loadRole, s.loadAddresses, s.loadTargets, s.loadGitHub, s.loadSlack, s.loadNight, s.loadDiskLimit} {
		if err := load(get); err != nil {
			return s, err
		}
	}
	if value := get("SECREV_POLL"); value != "" {
		if s.Poll, err = time.ParseDuration(value); err != nil || s.Poll < time.Second {
			return s, fmt.Errorf("SECREV_POLL: %q is not a time of at least a second; write it as 30s or 5m", value)
		}
	}
	return s, nil
}

// A Role is the part of the App that a process is.
type Role string

// A Web process takes webhooks and shows pages, a Worker runs the jobs, and All does both.
const (
	All    Role = "all"
	Web    Role = "web"
	Worker Role = "worker"
)

func (s *Settings) loadRole(get env.Lookup) error {
	if u, err := url.Parse(s.Database); err == nil {
		password, _ := u.User.Password()
		s.secrets = append(s.secrets, password, u.Query().Get("password"))
	}
	switch s.Role = Role(cmp.Or(strings.ToLower(get("SECREV_ROLE")), string(All))); {
	case s.Role != All && s.Role != Web && s.Role != Worker:
		return fmt.Errorf("SECREV_ROLE: %q is not a role; write web, worker or all", s.Role)
	case s.Role != All && !s.shared():
		return errors.New("SECREV_ROLE: processes share their work through PostgreSQL; set DATABASE_URL too, or unset this")
	}
	return nil
}

// address returns a setting that is a URL, without a slash at its end.
func address(get env.Lookup, name, fallback string) (string, error) {
	value := strings.TrimRight(cmp.Or(get(name), fallback), "/")
	if value == "" {
		return "", nil
	}
	if err := mirror.CheckHTTP(value); err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return value, nil
}

func (s *Settings) loadAddresses(get env.Lookup) (err error) {
	s.Listen = cmp.Or(get("SECREV_LISTEN"), "127.0.0.1:8080")
	_, port, _ := net.SplitHostPort(s.Listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("SECREV_LISTEN: %q is not an address; write it as 127.0.0.1:8080", s.Listen)
	}
	if s.PublicURL, err = address(get, "SECREV_PUBLIC_URL", ""); err != nil {
		return err
	}
	if s.ServerURL, err = address(get, "GITHUB_SERVER_URL", "https://github.com"); err != nil {
		return err
	}
	// A token for one GitHub must not go to another's API by default.
	if s.ServerURL != "https://github.com" && get("GITHUB_API_URL") == "" {
		return errors.New("GITHUB_API_URL: it is needed with GITHUB_SERVER_URL; for GitHub Enterprise Server it is https://HOST/api/v3")
	}
	s.APIURL, err = address(get, "GITHUB_API_URL", "https://api.github.com")
	return err
}

func (s *Settings) loadTargets(get env.Lookup) error {
	targets := strings.FieldsFunc(get("TARGETS"), func(r rune) bool { return strings.ContainsRune(" ,\t\n", r) })
	if _, err := os.Stat(env.Path(get("TARGETS"))); err == nil {
		targets = []string{get("TARGETS")} // One path, which may have spaces.
	}
	s.token, s.targetsFrom = get("GH_TOKEN"), "TARGETS: "
	return s.addTargets(targets)
}

func (s *Settings) addTargets(targets []string) error {
	for i, target := range targets {
		remote, err := mirror.ParseRemote(env.Path(target))
		if err != nil {
			return fmt.Errorf("%sentry %d: %w; give paths or URLs of git repositories, with spaces between", s.targetsFrom, i+1, err)
		}
		if slices.ContainsFunc(s.Targets, func(other mirror.Remote) bool { return other.URL == remote.URL }) {
			continue
		}
		if remote.User == "" && strings.HasPrefix(remote.URL, s.ServerURL+"/") && s.token != "" {
			remote.User, remote.Password = "x-access-token", s.token
		}
		s.Targets, s.secrets = append(s.Targets, remote), append(s.secrets, cmp.Or(remote.Password, remote.User))
	}
	return nil
}

func (s *Settings) loadNight(get env.Lookup) (err error) {
	if s.Night.Schedule, err = night.ParseSchedule(cmp.Or(get("SECREV_NIGHTLY"), "02:00")); err != nil {
		return fmt.Errorf("SECREV_NIGHTLY: %w", err)
	}
	limit := cmp.Or(get("SECREV_NIGHT_LIMIT"), "6h")
	if s.Night.Limit, err = time.ParseDuration(limit); err != nil || s.Night.Limit < time.Second {
		return fmt.Errorf("SECREV_NIGHT_LIMIT: %q is not a time of at least a second; write it as 90m or 6h", limit)
	}
	if _, err := address(get, "SECREV_HEARTBEAT_URL", ""); err != nil {
		return err
	}
	s.Night.Heartbeat = get("SECREV_HEARTBEAT_URL")
	u, _ := url.Parse(s.Night.Heartbeat) // address has parsed it.
	s.secrets = append(s.secrets, u.Path, u.RawQuery)
	s.SkipFile = env.Path(cmp.Or(get("SECREV_SKIP_FILE"), "~/.secrev-skip.txt"))
	if _, err := night.ReadSkipList(s.SkipFile); err != nil {
		return fmt.Errorf("SECREV_SKIP_FILE: %w; it is a text file with one repository on each line", err)
	}
	return nil
}

func (s *Settings) loadDiskLimit(get env.Lookup) error {
	if value := get("SECREV_DISK_LIMIT"); value != "" {
		limit, err := humanize.ParseBytes(value)
		if s.DiskLimit = int64(limit); err != nil || s.DiskLimit < 1e6 {
			return fmt.Errorf("SECREV_DISK_LIMIT: %q is not a size of at least 1MB; write it as 500MB or 20GB", value)
		}
	}
	return nil
}

func (s *Settings) loadSlack(get env.Lookup) error {
	token, channel := get("SLACK_BOT_TOKEN"), get("SLACK_CHANNEL")
	webhook, err := address(get, "SLACK_WEBHOOK_URL", "")
	if err != nil {
		return err
	}
	api, err := address(get, "SLACK_API_URL", "")
	switch {
	case err != nil:
		return err
	case webhook != "" && token != "":
		return errors.New("SLACK_WEBHOOK_URL and SLACK_BOT_TOKEN are both set; keep the one that alarms should go through")
	case webhook != "":
		u, _ := url.Parse(webhook) // address has parsed it.
		s.Slack, s.secrets = slack.NewWebhook(webhook), append(s.secrets, u.Path)
	case token != "" && channel == "":
		return errors.New("SLACK_CHANNEL: it is needed with SLACK_BOT_TOKEN; set it to the id of a channel that the bot is in")
	case token != "":
		s.Slack, s.secrets = slack.NewBot(api, token, channel), append(s.secrets, token)
	case channel != "":
		return errors.New("SLACK_BOT_TOKEN: it is needed with SLACK_CHANNEL; set it, or use SLACK_WEBHOOK_URL")
	}
	return nil
}

// Redact takes configured and recognisable secrets out of text.
func (s Settings) Redact(text string) string {
	// Replacing a value shorter than this would only garble ordinary words.
	const shortest = 8
	for _, secret := range s.secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[REDACTED]")
		}
	}
	return scan.Redact(text)
}
