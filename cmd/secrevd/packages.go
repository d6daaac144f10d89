package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"secrev/app/env"
	"secrev/app/store"
	"secrev/app/watch"
	"secrev/decide"
	"secrev/scan"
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
			gate, err := loadGate(setting)
			if err != nil {
				return err
			} else if !slices.Contains(scan.Names(gate.Scanners), "deps") {
				return errors.New("SECREV_SCANNERS leaves out deps, so no inventory is kept")
			}
			var report strings.Builder
			if err := readStore(cmd.Context(), setting, func(tx *store.Tx, _ bool) {
				writePackages(&report, tx, watch.ReadInventories(tx, gate.Scanners), args[0], append(args, "")[1])
			}); err != nil {
				return err
			}
			_, err = io.WriteString(os.Stdout, report.String())
			return err
		},
	}
}

func writePackages(out io.Writer, tx *store.Tx, repos []watch.Inventory, name, version string) {
	names, with := map[int64]string{}, 0
	doubts := map[string][]string{}
	for _, s := range repos {
		if names[s.Repo.ID] = s.Repo.Name; s.Doubt != "" {
			doubts[s.Doubt] = append(doubts[s.Doubt], s.Repo.Name)
		}
	}
	for _, id := range tx.ReposWithPackages() {
		if names[id] != "" {
			with++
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
	for _, why := range slices.Sorted(maps.Keys(doubts)) {
		fmt.Fprintln(out, decide.Printable(fmt.Sprintf("note: the record may be incomplete (%s): %s", why, strings.Join(doubts[why], ", "))))
	}
	fmt.Fprintf(out, "found=%d repositories=%d inventoried=%d\n", found, len(names), with)
}
