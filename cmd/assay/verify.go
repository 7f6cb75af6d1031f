package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/assay/assay/internal/verify"
	"github.com/assay/assay/vectors"
)

var verifyCodes = map[verify.Verdict]int{verify.Rejected: exitFailed, verify.Unreadable: exitBadInput}

func newVerify() *cobra.Command {
	var asJSON bool
	var contract string
	cmd := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Judge traces and captures by the link contract",
		Long: `Judge each file by the link contract, and name the first rule that it breaks. The file - is standard input.

A capture is JSON Lines of any length, with entries such as these:
  {"at": 0, "event": "open"}
  {"at": 5, "from": "control", "frame": {"seq": 1, "type": "hello", ...}}
A trace is one JSON object, with such entries in "frames" and the verdict that it should get in "expect".

Exit 0 if every file is accepted, 2 if one is unreadable or unrecognised, and otherwise 1.
A trace that breaks a rule is rejected even if it expects that.`,
		Example: `  assay verify link.jsonl
  zcat link.jsonl.gz | assay verify --json -`,
		Args: takes(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			verifier := verify.Verifier{Pack: vectors.Builtin(), Stdin: cmd.InOrStdin()}
			if contract != "" {
				if verifier.Pack, err = vectors.Load(contract); err != nil {
					return err
				}
			} else if cmd.Flags().Changed("contract") {
				return errors.New("--contract cannot be empty; leave it out for the default")
			}
			return verifyFiles(cmd, verifier, paths, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the results as one JSON object")
	contractFlag(cmd.Flags(), &contract)
	return cmd
}

func verifyFiles(cmd *cobra.Command, verifier verify.Verifier, paths []string, asJSON bool) error {
	var results []verify.Result
	code := 0
	for _, path := range paths {
		result, err := verifier.File(cmd.Context(), path)
		if err != nil {
			break
		}
		results, code = append(results, result), max(code, verifyCodes[result.Verdict])
		if !asJSON {
			fmt.Fprint(cmd.OutOrStdout(), result)
		}
	}
	interrupted := len(results) < len(paths)
	if asJSON {
		if err := verify.WriteJSON(cmd.OutOrStdout(), results, interrupted); err != nil {
			return exit{exitUndecided, fmt.Errorf("cannot write the results: %w", err)}
		}
	}
	if !interrupted {
		return exitWith(code)
	} else if code == 0 {
		code = exitUndecided
	}
	return exit{code, fmt.Errorf("interrupted before the end of %s", paths[len(results)])}
}
