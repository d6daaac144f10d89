// Command secrev is the companion: the gate on a laptop, with no server and no account.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"secrev/cmd/internal/cli"
	"secrev/scan/tools"
)

func main() {
	tools.Main()
	os.Exit(cli.Run(rootCommand()))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "secrev",
		Short: "A security gate whose every verdict shows what it covered",
	}
	root.AddCommand(scanCommand(), installCommand(), uninstallCommand(), verifyCommand(), doctorCommand(), suppressCommand(), importCommand(), hookCommand())
	return root
}
