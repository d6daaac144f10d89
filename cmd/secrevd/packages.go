package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"secrev/app/env"
	"secrev/app/store"
	"secrev/decide"
)

func packagesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "packages NAME [VERSION]",
		Short: "Show which repositories depend on a package",
		Long: `Show which default branches depend on a package. In NAME, * stands for any text.

With VERSION, a package whose version is not pinned is still shown: it may be that one.`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			setting, err := env.Load()
			if err != nil {
				return err
			}
			var report strings.Builder
			if err := inStore(cmd.Context(), setting, func(tx *store.Tx, _ string) {
				writePackages(&report, tx, args[0], append(args, "")[1])
			}); err != nil {
				return err
			}
			_, err = io.WriteString(os.Stdout, report.String())
			return err
		},
	}
}

func writePackages(out io.Writer, tx *store.Tx, name, version string) {
	names, with := map[int64]string{}, 0
	for _, repo := range tx.Repos() {
		if repo.State != store.Removed {
			names[repo.ID], with = repo.Name, with+min(len(tx.PackageFiles(repo.ID)), 1)
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	found := 0
	for _, p := range tx.FindPackages(name) {
		if names[p.Repo] == "" || version != "" && p.Version != "" && strings.TrimPrefix(p.Version, "v") != strings.TrimPrefix(version, "v") {
			continue
		}
		if found++; found == 1 {
			fmt.Fprintln(table, "PACKAGE\tVERSION\tECOSYSTEM\tREPOSITORY\tFILE\tUSE")
		}
		use := p.Scope
		if p.Development {
			use += " development"
		}
		if p.Alias != "" {
			use += " as " + p.Alias
		}
		cells := []string{p.Name, cmp.Or(p.Version, "("+p.Source+")"), p.Ecosystem, names[p.Repo], decide.Place{Path: p.Path, Line: p.Line}.String(), strings.TrimSpace(use)}
		for i, cell := range cells {
			cells[i] = decide.Printable(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush() // It writes to memory.
	fmt.Fprintf(out, "found=%d repositories=%d inventoried=%d\n", found, len(names), with)
}
