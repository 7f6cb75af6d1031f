package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/vectors"
)

func newContract() *cobra.Command {
	cmd := group("contract COMMAND", "Work with the link contract's pack")
	cmd.AddCommand(&cobra.Command{
		Use:   "export DIR",
		Short: "Write the built-in pack: its index, schemas, vectors and traces",
		Long:  "Write the built-in pack: its index, schemas, vectors and traces. Edit the copy, and pass it as --contract.",
		Args:  takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			pack := vectors.Builtin()
			if err := pack.Export(args[0]); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote revision %s of the link contract to %s\n", pack.Index.Revision, text.Line(args[0]))
			return nil
		},
	})
	return cmd
}
