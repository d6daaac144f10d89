//go:build unix

package main

import "syscall"

// keepFilesPrivate covers the files that git and SQLite make for us too.
func keepFilesPrivate() { syscall.Umask(0o077) }
