package dist_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"secrev/internal/gittest"
)

const deploy = "../../deploy"

// Each unit stands alone, so that none can be copied without its hardening.
func TestUnitsAreHardenedAlike(t *testing.T) {
	hardening := func(unit string) string {
		_, text, _ := strings.Cut(read(t, deploy, "systemd", unit), "\nUser=")
		text, _, _ = strings.Cut(text, "\n[Install]")
		return text
	}
	service := hardening("secrevd.service")
	gittest.Same(t, "the sweep's hardening", hardening("secrevd-sweep.service"), service)
	// Were these refused, the scanners would take it for a kernel without Landlock.
	holds(t, service, "\nSystemCallFilter=landlock_create_ruleset landlock_add_rule landlock_restrict_self\n")
	for setting := range strings.FieldsSeq("RestrictSUIDSGID ProtectKernelTunables ProtectKernelLogs ProtectHostname ProcSubset MemoryDenyWriteExecute") {
		gittest.Same(t, setting+", which breaks audits, is set", strings.Contains(service, "\n"+setting+"="), false)
	}
}

// unitsLoad checks the units of an unpacked package, with the machine's targets beside them.
func unitsLoad(t *testing.T, root string) {
	sh := in(t, root+"/usr/lib/systemd/system")
	sh.run("sh", "-c", "cp /lib/systemd/system/*.target .")
	// It only warns of a setting that it does not know.
	gittest.Same(t, "systemd's remarks", sh.run("systemd-analyze", "verify", "--root", root, "--recursive-errors=no",
		"secrevd.service", "secrevd-sweep.service", "secrevd-sweep.timer"), "")
	for _, unit := range []string{"./secrevd.service", "./secrevd-sweep.service"} {
		sh.run("systemd-analyze", "security", "--offline=true", "--threshold=39", unit)
	}
}

// imageHasItsSources builds from only what .dockerignore lets through.
func imageHasItsSources(t *testing.T, source string) {
	context := t.TempDir()
	for line := range strings.Lines(read(t, source, ".dockerignore")) {
		if name, kept := strings.CutPrefix(strings.TrimSpace(line), "!"); kept {
			in(t, source).run("cp", "-R", "--parents", name, context)
		}
	}
	build := building(t, context)
	build.run("make", "build")
	holds(t, build.run("env", "CGO_ENABLED=0", "go", "run", "-trimpath", "./internal/dist/notices", "linux-amd64", "./cmd/secrevd"), "modernc.org/sqlite")
	for line := range strings.Lines(read(t, source, "deploy/Dockerfile")) {
		_, names, _ := strings.Cut(line, " install-scanners /opt/secrev ")
		for name := range strings.FieldsSeq(names) {
			holds(t, build.exits(2, "deploy/install-scanners"), " "+name+"=")
		}
	}
}

func TestScannersAreKeptWithoutAFitInterpreter(t *testing.T) {
	folder := gittest.Folder(t)
	folder.Write(gittest.Files{"semgrep/pyvenv.cfg": "as it was"})
	refusal := in(t, deploy, "PYTHON=false").exits(1, "sh", "install-scanners", folder.Dir, "semgrep")
	holds(t, refusal, "semgrep needs Python 3.14")
	gittest.Same(t, "the old environment", read(t, folder.Dir, "semgrep/pyvenv.cfg"), "as it was")
}

func TestCompose(t *testing.T) {
	config := []string{filepath.Join(deployTools(t), "docker-compose"), "--env-file", os.DevNull, "config", "--format", "json"}
	holds(t, in(t, deploy).exits(1, config...), "POSTGRES_PASSWORD is missing a value")

	var project struct {
		Services map[string]struct {
			Environment map[string]string
			Restart     string
			Ports       []struct {
				HostIP string `json:"host_ip"`
			}
			Volumes []struct{ Source, Target string }
		}
	}
	password := gittest.Token()
	gittest.Check(t, json.Unmarshal([]byte(in(t, deploy, "POSTGRES_PASSWORD="+password).run(config...)), &project))
	roles, published, volumes := map[string]int{}, map[string]string{}, map[string]int{}
	for name, service := range project.Services {
		gittest.Same(t, name+" restarts", service.Restart, "unless-stopped")
		for _, port := range service.Ports {
			published[name] += port.HostIP + ";"
		}
		if role := service.Environment["SECREV_ROLE"]; role != "" {
			roles[role]++
			holds(t, service.Environment["DATABASE_URL"], "postgres://secrev:"+password+"@database/")
		}
		for _, volume := range service.Volumes {
			volumes[volume.Source+":"+volume.Target]++
		}
	}
	gittest.Same(t, "roles", roles, map[string]int{"web": 1, "worker": 2})
	gittest.Same(t, "published", published, map[string]string{"web": "127.0.0.1;"})
	gittest.Same(t, "volumes", volumes, map[string]int{
		"/srv/secrev:/etc/secrev": 3, "web:/var/lib/secrev": 1, "worker-1:/var/lib/secrev": 1, "worker-2:/var/lib/secrev": 1, "database:/var/lib/postgresql/data": 1,
	})
}
