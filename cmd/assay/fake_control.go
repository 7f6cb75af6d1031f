package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/assay/assay/fakes/control"
	"github.com/assay/assay/internal/text"
	"github.com/assay/assay/traces"
)

func newFakeControl() *cobra.Command {
	var capture string
	cmd := fake[control.Script]{
		name: "control", short: "Be the control plane of a local agent",
		long: `Be the control plane of a local agent. Prints the URL to dial, and then every frame.
It does the handshake, acknowledges results and answers policy checks, and plays the script's steps once.

  format: 1
  token: dummy-token
  policy: allow
  steps:
    - send: config.update
      payload: {configId: 7c9e6679-7425-40de-944b-e07fc1f90ae7}
    - await: config.ack`,
		start: func(script control.Script, addr string, say func(string, ...any)) (func() error, error) {
			if err := script.Validate(); err != nil {
				return nil, err
			}
			file, err := createCapture(capture)
			if err != nil {
				return nil, err
			}
			return startControl(script, addr, file, say)
		},
	}.command()
	cmd.Flags().StringVar(&capture, "capture", "", "also write the traffic to this new `FILE`, for assay verify")
	return cmd
}

// createCapture makes a private file, since frames carry keys and content.
func createCapture(path string) (*os.File, error) {
	if path == "" {
		return os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot use --capture: %w", err)
	}
	return file, nil
}

func startControl(script control.Script, addr string, capture io.WriteCloser, say func(string, ...any)) (func() error, error) {
	var writeErr error
	writer := traces.NewCaptureWriter(capture)
	plane, err := control.Start(control.Config{Addr: addr, Token: script.Token, TenantID: script.Tenant, OnEntry: func(e traces.Entry) {
		if e.Event != "" {
			say("connection: %s", e.Event)
		} else {
			say("%s: %s", e.From, text.Clip(string(e.Data), 1000))
		}
		if writeErr == nil {
			writeErr = writer.Write(e)
		}
	}})
	if err != nil {
		return nil, errors.Join(err, capture.Close())
	}
	say("%s", plane.URL())
	var playing sync.WaitGroup
	playing.Go(func() { script.Play(context.Background(), plane) })
	return func() error {
		err := plane.Close()
		playing.Wait()
		return errors.Join(err, writeErr, capture.Close())
	}, nil
}
