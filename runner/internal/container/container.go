package container

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	moby "github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
)

// startLimit is generous, because some storage drivers copy the whole image for each container.
const startLimit = 5 * time.Minute

// A Container runs assay's binary as its first process. It is deleted when that process ends, and
// the process's input is closed when we go, so even kill -9 leaves none running.
type Container struct {
	// Out is the process's standard output.
	Out io.Reader

	id     string
	engine *engine
	stream client.HijackedResponse
	ended  chan struct{}
}

// Start runs the binary with those arguments. The folders of memory get a tmpfs of that many bytes each.
// The caller must Wait.
func (im *Image) Start(args []string, memory map[string]int, stderr io.Writer) (*Container, error) {
	// Ctrl-C does not cut this short: an engine goes on with a request that was dropped, and nobody would know the id.
	ctx, cancel := context.WithTimeout(context.Background(), startLimit)
	defer cancel()
	made, err := im.engine.CreateContainer(ctx, im.request(args, memory))
	if err != nil {
		if made != nil {
			im.engine.remove(made.GetContainerID())
		}
		return nil, err
	}
	c := &Container{id: made.GetContainerID(), engine: im.engine, ended: make(chan struct{})}
	if err := c.launch(ctx, im.payload); err != nil {
		c.Kill()
		return nil, err
	}
	out, feed := io.Pipe()
	c.Out = out
	go func() {
		defer close(c.ended)
		_, err := stdcopy.StdCopy(feed, stderr, c.stream.Reader)
		feed.CloseWithError(err)
	}()
	return c, nil
}

func (im *Image) request(args []string, memory map[string]int) testcontainers.ContainerRequest {
	tmpfs := map[string]string{}
	for folder, size := range memory {
		tmpfs[folder] = fmt.Sprintf("rw,exec,nosuid,nodev,mode=1777,size=%d", size)
	}
	tasks, withInit := im.limits.Tasks(), false
	return testcontainers.ContainerRequest{
		// The id, not the name, so that all containers of a run are of the image in its report.
		Image: im.ID, Entrypoint: []string{BinaryPath}, Cmd: args, Labels: map[string]string{label: "true"}, Tmpfs: tmpfs,
		ConfigModifier: func(c *moby.Config) {
			c.User, c.WorkingDir = "0:0", "/"
			c.OpenStdin, c.StdinOnce, c.AttachStdin, c.AttachStdout, c.AttachStderr = true, true, true, true, true
			// An image's health check would run as the worker's user.
			c.Healthcheck = &moby.HealthConfig{Test: []string{"NONE"}}
		},
		HostConfigModifier: func(h *moby.HostConfig) {
			h.NetworkMode, h.AutoRemove, h.Init, h.LogConfig = "none", true, &withInit, moby.LogConfig{Type: "none"}
			h.Memory, h.MemorySwap, h.PidsLimit = im.limits.MemoryBytes(), im.limits.MemoryBytes(), &tasks
			// These are the worker's, to hand folders to the target's user, to start processes as that user, and to answer on ports 53 and 443.
			h.CapDrop, h.CapAdd = []string{"ALL"}, []string{"CHOWN", "DAC_OVERRIDE", "SETUID", "SETGID", "NET_BIND_SERVICE"}
			h.SecurityOpt = []string{"no-new-privileges"}
		},
		// Testcontainers adds the engine's default network when that has an unusual name.
		EndpointSettingsModifier: func(endpoints map[string]*network.EndpointSettings) { clear(endpoints) },
	}
}

func (c *Container) launch(ctx context.Context, payload []byte) error {
	api := c.engine.api
	// Testcontainers would compress the binary again for each container, which takes seconds.
	if _, err := api.CopyToContainer(ctx, c.id, client.CopyToContainerOptions{DestinationPath: "/", Content: bytes.NewReader(payload)}); err != nil {
		return fmt.Errorf("copying the worker in: %w", err)
	}
	attached, err := api.ContainerAttach(ctx, c.id, client.ContainerAttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return fmt.Errorf("attaching to the container: %w", err)
	}
	c.stream = attached.HijackedResponse
	if _, err := api.ContainerStart(ctx, c.id, client.ContainerStartOptions{}); err != nil {
		c.stream.Close()
		return fmt.Errorf("starting the container: %w", err)
	}
	return nil
}

// Write feeds the process's standard input.
func (c *Container) Write(data []byte) (int, error) { return c.stream.Conn.Write(data) }

// Close ends the process's standard input.
func (c *Container) Close() error { return c.stream.CloseWrite() }

// Kill ends the container at once.
func (c *Container) Kill() { c.engine.remove(c.id) }

// Wait returns when the container has ended and is gone.
func (c *Container) Wait() {
	_, _ = io.Copy(io.Discard, c.Out)
	<-c.ended
	c.stream.Close()
	c.engine.remove(c.id)
}
