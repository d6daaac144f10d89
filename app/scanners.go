package app

import (
	"path/filepath"

	"secrev/app/env"
	"secrev/scan"
	"secrev/scan/deps"
	"secrev/scan/tools"
)

// NewGate returns the App's scanners, as the settings choose them. No tool can
// read the data folder, the settings or the App's key.
func NewGate(get env.Lookup, dataDir string) (scan.Gate, error) {
	dependencies, err := deps.New(deps.Config{URL: get("SECREV_OSV_URL"), Dir: env.Path(get("SECREV_OSV_DIR")), CacheDir: filepath.Join(dataDir, "cache", "osv")})
	if err != nil {
		return scan.Gate{}, err
	}
	outside, err := tools.New(get, tools.Options{Private: append(credentialFiles(get), dataDir)})
	if err != nil {
		return scan.Gate{}, err
	}
	return scan.NewGate(get, append([]scan.Scanner{scan.Secrets{}, dependencies}, outside...))
}

// credentialFiles returns the settings file, and the App's key if a setting names one.
func credentialFiles(get env.Lookup) []string {
	files := []string{env.File()}
	if key := get("GITHUB_PRIVATE_KEY_FILE"); key != "" {
		files = append(files, env.Path(key))
	}
	return files
}
