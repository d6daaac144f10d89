package confine

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/landlock-lsm/go-landlock/landlock"
	kernel "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// executable stays valid when an upgrade replaces our file.
func executable() (string, error) { return "/proc/self/exe", nil }

// The versions of Landlock that add something that we use.
const (
	abiFiles = 1
	abiMoves = 2
	abiTCP   = 4
)

func abi() int {
	version, err := kernel.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return version
}

// Sandboxed reports whether a program's reading of files is restricted.
func Sandboxed() bool { return abi() >= abiFiles }

// Describe says in one line what restricts a program's files and network.
func Describe() string {
	const files = "Landlock %d: a tool reads only the system, its installation and its copy"
	switch version := abi(); {
	case version >= abiTCP:
		return fmt.Sprintf(files+", and has no TCP unless it needs it", version)
	case version >= abiFiles:
		return fmt.Sprintf(files+"; its network is open, since closing it takes Linux 6.7", version)
	}
	return "this kernel has no Landlock: a tool can read what this user can, and its network is open"
}

// system is what any program may read. Most of /etc is left out, since services
// keep their keys there, and so is every process's folder in /proc.
var system = []string{
	"/usr", "/bin", "/sbin", "/lib*", "/nix/store", "/gnu/store",
	"/etc/ld.so.*", "/etc/ld-musl-*", "/etc/alternatives", "/etc/python*", "/etc/localtime", "/etc/timezone", "/etc/mime.types",
	"/etc/*-release", "/etc/debian_version", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/hosts", "/etc/host.conf",
	"/etc/resolv.conf", "/etc/gai.conf", "/etc/services", "/etc/protocols", "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf",
	"/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/pki/tls/openssl.cnf", "/etc/ca-certificates", "/etc/crypto-policies",
	"/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/sys/vm", "/sys/devices/system/cpu", "/sys/fs/cgroup", "/sys/kernel/mm",
	"/dev/zero", "/dev/random", "/dev/urandom",
}

// restrict confines this process and all that it starts, as far as the kernel can.
func restrict(c Command) error {
	if !Sandboxed() {
		return nil
	}
	read := slices.Clone(c.Read)
	for _, pattern := range system {
		found, _ := filepath.Glob(pattern) // The patterns are valid.
		read = append(read, found...)
	}
	scratch := landlock.RWDirs(c.Scratch)
	if abi() >= abiMoves {
		scratch = scratch.WithRefer()
	}
	rules := []landlock.Rule{scratch, landlock.RWFiles(os.DevNull)}
	for _, path := range without(read, c.Private, filepath.Dir(c.Scratch)) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.RODirs(path).IgnoreIfMissing())
		} else if err == nil {
			rules = append(rules, landlock.ROFiles(path).IgnoreIfMissing())
		}
	}
	config := landlock.V10.BestEffort()
	if !c.Network {
		return config.Restrict(rules...)
	}
	if err := config.RestrictPaths(rules...); err != nil {
		return err
	}
	return config.RestrictScoped()
}

const memoryInterval = 200 * time.Millisecond

// resident sums the resident bytes of a process group, without its leader.
func resident(group int) (total int64) {
	const groupField, pagesField = 2, 21 // Counted from the field after the name.
	processes, _ := os.ReadDir("/proc")
	id := strconv.Itoa(group)
	for _, process := range processes {
		if name := process.Name(); name[0] > '9' || name == id {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + process.Name() + "/stat")
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > pagesField && string(fields[groupField]) == id {
			pages, _ := strconv.ParseInt(string(fields[pagesField]), 10, 64)
			total += pages * int64(os.Getpagesize())
		}
	}
	return total
}
