package scan

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"secrev/decide"
	"secrev/mirror"
)

const isLink = "it is a symbolic link or lies behind one, and links are never followed; put the file itself there"

// PolicyAt returns the policy that a repository gives itself at a commit,
// redacted. An error means that git could not say.
func PolicyAt(ctx context.Context, repo *mirror.Repo, commit string) (decide.Policy, error) {
	folder := path.Dir(decide.PolicyFile)
	items, err := repo.Lookup(ctx, commit, folder, decide.PolicyFile, decide.SkipMarker)
	if err != nil {
		return decide.Policy{}, err
	}
	var policy decide.Policy
	switch file, exists := items[decide.PolicyFile]; {
	case items[folder].Kind != mirror.File || file.Kind != mirror.File:
		policy = decide.Policy{Source: decide.PolicyFile, Broken: isLink}
	case exists:
		content, err := repo.Read(ctx, file)
		if err == nil {
			policy, err = readPolicy(decide.PolicyFile, content)
		}
		if err != nil {
			return decide.Policy{}, err
		}
	}
	_, policy.Skip = items[decide.SkipMarker]
	return policy.Redacted(Redact), nil
}

func readPolicy(source string, content io.ReadCloser) (decide.Policy, error) {
	data, err := io.ReadAll(io.LimitReader(content, decide.MaxPolicySize+1))
	return decide.ParsePolicy(source, data), errors.Join(err, content.Close())
}

// PolicyFiles lists where a laptop looks for the suppressions of the folder
// root, the strongest first. machineDir holds those kept out of repositories;
// repo is nil for a plain folder.
func PolicyFiles(ctx context.Context, machineDir, root string, repo *mirror.Repo) []string {
	var files []string
	// Most people have no such folder, and then need not wait for git.
	if _, err := os.Stat(machineDir); err == nil {
		files = MachineFiles(ctx, machineDir, root, repo)
	}
	if root != "" {
		files = append(files, filepath.Join(root, decide.PolicyFile))
	}
	return files
}

// MachineFiles lists those of PolicyFiles that lie in machineDir, even if it does not exist.
func MachineFiles(ctx context.Context, machineDir, root string, repo *mirror.Repo) []string {
	const name = "suppressions.json"
	var files []string
	folder := filepath.Base(root)
	if repo != nil {
		if owner, project := repo.Origin(ctx); project != "" {
			files = []string{filepath.Join(machineDir, owner, project, name), filepath.Join(machineDir, project, name)}
		}
		folder = repo.Folder()
	}
	return slices.Compact(append(files, filepath.Join(machineDir, folder, name)))
}

// LocalPolicy reads the first of files that exists, and names those it shadows.
func LocalPolicy(files []string) decide.Policy {
	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, err := os.Lstat(file)
		return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	})
	if len(files) == 0 {
		return decide.Policy{}
	}
	file := files[0]
	policy := decide.Policy{Source: file, Broken: isLink}
	if !isSymlink(file) && !isSymlink(filepath.Dir(file)) {
		content, err := mirror.OpenRegular(file)
		if err == nil {
			policy, err = readPolicy(file, content)
		}
		if err != nil {
			policy = decide.Policy{Source: file, Broken: err.Error()}
		}
	}
	policy.Shadows = files[1:]
	return policy
}

func isSymlink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
